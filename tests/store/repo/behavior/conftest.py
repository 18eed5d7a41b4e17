import shutil

import pytest

from tests.helpers.maps import Mapper, shop_at


@pytest.fixture(autouse=True)
def tools(tmp_path, monkeypatch):
    """The only folder on PATH, so that no real `gh` is ever found."""
    (folder := tmp_path / "bin").mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(folder))
    return folder


@pytest.fixture
def shop(store, tmp_path):
    return Mapper(store, shop_at(tmp_path / "shop"))
