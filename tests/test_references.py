from pathlib import Path

import pytest

from aidememo_mcp.daemon import greetings
from tests.generators.greetings import recorded
from tests.generators.references import DOCS, PAGES


@pytest.mark.parametrize("page", PAGES)
def test_the_reference_is_up_to_date(page):
    stored = (DOCS / page).read_text(encoding="utf-8")
    assert stored == PAGES[page](), "run: python -m tests.generators.references"


def test_the_relay_greets_as_the_server_does():
    stored = Path(greetings.FILE).read_text(encoding="utf-8")
    assert stored == recorded(), "run: python -m tests.generators.greetings"
