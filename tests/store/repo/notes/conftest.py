import pytest

from tests.helpers.checkouts import checkout


@pytest.fixture
def shop(tmp_path):
    return checkout(tmp_path / "work" / "shop", "app.py", "docs/read me.md", "größe.py")
