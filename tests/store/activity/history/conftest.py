import shutil

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.settings import personal_store
from tests.helpers.checkouts import checkout


@pytest.fixture
def location(home, empty_store):
    """The personal store. A database server keeps no conversations."""
    personal_store().parent.mkdir(exist_ok=True)
    shutil.copy(empty_store, personal_store())
    return personal_store()


@pytest.fixture
def shop(tmp_path):
    return checkout(tmp_path / "shop", "app.py")


@pytest.fixture
def agent():
    return Caller("project:shop", "codex")
