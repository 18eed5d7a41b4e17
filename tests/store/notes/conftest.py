import pytest

from tests.checkouts import checkout


@pytest.fixture
def shop(tmp_path):
    return checkout(tmp_path / "work" / "shop", "app.py", "docs/read me.md", "größe.py")
