import pytest

from tests.generators.references import DOCS, PAGES


@pytest.mark.parametrize("page", PAGES)
def test_the_reference_is_up_to_date(page):
    stored = (DOCS / page).read_text(encoding="utf-8")
    assert stored == PAGES[page](), "run: python -m tests.generators.references"
