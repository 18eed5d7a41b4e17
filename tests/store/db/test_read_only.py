"""A store in a folder that cannot be written, as in an agent's sandbox."""

import os
from pathlib import Path

import pytest

from aidememo_store.backups.creating import create_backup
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import Unavailable
from aidememo_store.base.settings import personal_store
from aidememo_store.store import Store
from tests.formats.files import STORE, unpack
from tests.formats.first import FIRST
from tests.helpers.checkouts import checkout
from tests.helpers.support import add

pytestmark = pytest.mark.sqlite_only


@pytest.fixture
def sandboxed(location, agent):
    """A link where the WAL belongs fails as a read-only folder does, even for root: SQLite follows
    none. Returns a function that adds a fact from outside the sandbox."""
    wal = Path(f"{location}-wal")

    def add_outside(text):
        wal.unlink(missing_ok=True)
        with Store(location) as outside:
            add(outside, agent, text)
        wal.symlink_to("nowhere/wal")

    add_outside("Redis is the cache")
    return add_outside


def found(store, agent):
    return {hit.fact.content for hit in store.search.find(agent, "redis").hits}


def test_it_is_read_and_later_writes_are_seen(location, agent, sandboxed):
    with Store(location) as store:
        sandboxed("Redis has a replica")
        assert found(store, agent) == {"Redis is the cache", "Redis has a replica"}
        sandboxed("Redis restarts at night")
        assert len(found(store, agent)) == 3
        with pytest.raises(Unavailable, match="read-only"):
            add(store, agent, "From inside")


def test_a_read_during_which_the_file_changed_is_refused(location, agent, sandboxed):
    os.utime(location, (0, 0))
    with Store(location) as store:
        with pytest.raises(Unavailable, match="written to while it was read"), store._db.read():
            sandboxed("Redis has a replica")
        assert len(found(store, agent)) == 2


def test_it_can_be_backed_up(location, agent, sandboxed):
    with Store(create_backup(location, "backups").database_uri) as copy:
        assert found(copy, agent) == {"Redis is the cache"}


def test_an_older_one_says_how_to_get_it_upgraded(tmp_path):
    old = unpack(FIRST, tmp_path / "files") / STORE
    Path(f"{old}-wal").symlink_to("nowhere/wal")
    with pytest.raises(Unavailable, match="needs its format upgraded, and is read-only here"):
        Store(old)
    assert list(old.parent.glob("*before-format*")) == []


def test_a_repository_that_it_has_not_seen_can_read_it(tmp_path):
    shop = checkout(tmp_path / "shop", "app.py")
    with Store(personal_store()) as store:
        add(store, store.at_home(Caller(), shop), "Redis is the cache")
    Path(f"{personal_store()}-wal").symlink_to("nowhere/wal")
    with Store(personal_store()) as store:
        moved = store.at_home(Caller(), shop.rename(tmp_path / "moved"))
        other = store.at_home(Caller(), checkout(tmp_path / "other/shop", "app.py"))
        assert [found(store, moved), found(store, other)] == [{"Redis is the cache"}, set()]
