"""What the upgrade from format 1 does about checkouts."""

import shutil
from contextlib import closing

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.git.checkout import root_commits
from aidememo_store.base.settings import personal_store
from aidememo_store.repo.checkouts.identity import encoded
from aidememo_store.store import Store
from tests.formats.files import STORE, unpack
from tests.formats.first import FIRST, connect
from tests.helpers.checkouts import checkout
from tests.store.upkeep.sources.test_repositories import git


@pytest.fixture
def old(tmp_path):
    personal_store().parent.mkdir()
    return shutil.copy(unpack(FIRST, tmp_path / "files") / STORE, personal_store())


@pytest.mark.parametrize(
    ("origin", "source_id"), [("acme/wiki", "project:wiki"), ("fork/cart", "project:cart")]
)
def test_clones_that_went_on_sharing_a_source_part(old, tmp_path, origin, source_id):
    [root] = root_commits(template := checkout(tmp_path / "starter", "app.py"))
    with closing(connect(old)) as database:
        for num, (name, address) in enumerate({"cart": "acme/cart", "wiki": origin}.items(), 10**6):
            git(tmp_path, "clone", template, name)
            git(tmp_path / name, "remote", "set-url", "origin", f"git@example.com:{address}")
            row = num, "project:cart", encoded(tmp_path / name), f"example.com/{address}", root
            database.execute("INSERT INTO am_checkouts VALUES (?, ?, ?, ?, ?)", row)
    with Store(old) as store:
        found = [store.at_home(Caller(), tmp_path / name).source_id for name in ("wiki", "cart")]
    assert found == [source_id, "project:cart"]
