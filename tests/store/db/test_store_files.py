"""Only SQLite opens the files of an open store: closing any other handle would drop its locks."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from aidememo_store.base.errors import StoreError
from aidememo_store.repo.workspaces.values import Where
from aidememo_store.store import Store
from aidememo_tui.cli.files import output_file, read_text
from tests.helpers.maps import Mapper, shop_at
from tests.helpers.support import add

pytestmark = pytest.mark.sqlite_only

# Every connection locks the store's file, and byte 128 of the shared memory, while it is open.
UNLOCKED = """
import fcntl, sys
for name, start in ((sys.argv[1], 2**30 + 2), (sys.argv[1] + "-shm", 128)):
    try:
        fcntl.lockf(open(name, "r+b"), fcntl.LOCK_EX | fcntl.LOCK_NB, 1, start)
        print(name)
    except (BlockingIOError, PermissionError):
        pass
"""


def unlocked(store):
    command = [sys.executable, "-S", "-c", UNLOCKED, store.location]
    return subprocess.check_output(command, text=True).split()


@pytest.fixture
def shop(tmp_path, monkeypatch):
    monkeypatch.chdir(shop := shop_at(tmp_path / "shop"))
    return shop


@pytest.fixture
def location(shop):
    return shop / "memory.sqlite"


@pytest.fixture
def names(store, agent, shop):
    """The store's files, and links to each that look like documents."""
    add(store, agent, "Redis")
    names = [Path(f"{store.location}{ending}") for ending in ("", "-wal", "-shm")]
    for number, file in enumerate(list(names)):
        os.link(file, hard := shop / f"hard{number}.md")
        (soft := shop / f"soft{number}.md").symlink_to(file)
        names += hard, soft
    return names


def test_the_check_sees_a_lock_that_was_dropped(store):
    store.location.read_bytes()
    assert unlocked(store) == [str(store.location)]


def test_a_note_leaves_the_store_out_of_its_snapshot(store, agent, shop, names):
    (shop / "changed.py").write_text("new")
    store.repo.notes.save(agent, Where(shop), "cart", "Half done")
    [note] = store.repo.notes.newest(agent, None)
    store.repo.notes.resume(agent, Where(shop), note)
    assert list(note.snapshot.dirty) == ["changed.py"]
    assert unlocked(store) == []


def test_a_behavior_that_is_anchored_in_it_does_not_open_it(store, shop, names):
    mapper = Mapper(store, shop)
    mapper.add("cart/total", "memory.sqlite", "memory.sqlite-shm", "hard2.md")
    mapper.check()
    assert unlocked(store) == []


def test_ingesting_its_folder_does_not_open_it(store, agent, shop, names):
    assert "a file of the store itself" in str(store.repo.wiki.ingest(agent, shop))
    assert unlocked(store) == []


def test_naming_it_as_an_input_or_an_output_does_not_open_it(store, agent, names):
    for name in names:
        with suppress(StoreError):
            store.transfer.files.import_file(agent, name)
        with pytest.raises(StoreError, match="store"):
            read_text(name)
        with pytest.raises(StoreError, match="store"), output_file(name, store.location):
            pass
    assert unlocked(store) == []


def test_a_new_store_in_the_place_of_a_moved_one_shares_nothing_with_it(store, agent):
    add(store, agent, "Moved away")
    shared = Path(f"{store.location}-shm").stat()
    store.location.rename("moved.sqlite")
    with Store(store.location) as new:
        add(new, agent, "New")
        assert not os.path.samestat(shared, Path(f"{store.location}-shm").stat())
        assert [fact.content for fact in new.facts.newest(agent)] == ["New"]
        assert new.upkeep.integrity.verify(agent) == []
