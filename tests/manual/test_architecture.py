import re

from tests.manual.pages import CHECKOUT

PAGE = (CHECKOUT / "docs" / "architecture.md").read_text("utf-8")
STORE = CHECKOUT / "store" / "aidememo_store"


def test_every_path_that_it_names_exists():
    paths = set(re.findall(r"`([a-z_]+/[a-z_/]*(?:\.py)?)`", PAGE))
    roots = CHECKOUT, CHECKOUT / "mcp_bridge", STORE
    assert len(paths) > 40
    assert [path for path in paths if not any((root / path).exists() for root in roots)] == []


def test_it_names_every_folder_of_the_store():
    folders = [init.parent.name for init in STORE.glob("*/__init__.py")]
    assert [name for name in folders if not re.search(rf"[ `]{name}/", PAGE)] == []
