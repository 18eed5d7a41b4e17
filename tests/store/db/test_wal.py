"""When the WAL is copied into the store's file, and what may be going on meanwhile."""

import sqlite3
import subprocess
import time
from contextlib import closing, suppress

import pytest

from aidememo_store.backups.creating import create_backup
from aidememo_store.backups.restoring import restore_backup
from aidememo_store.db import wal
from aidememo_store.store import Store
from tests.helpers.support import add

pytestmark = pytest.mark.sqlite_only


@pytest.fixture(autouse=True)
def quick_ticks(monkeypatch):
    monkeypatch.setattr(wal, "TICK_SECONDS", 0.01)


def in_the_file_alone(path):
    # Another process copies it, since closing the file here would drop our locks.
    subprocess.run(["cp", path, "alone.sqlite"], check=True)
    with (
        suppress(sqlite3.DatabaseError),
        closing(sqlite3.connect("file:alone.sqlite?immutable=1", uri=True)) as alone,
    ):
        return [text for (text,) in alone.execute("SELECT content FROM am_facts ORDER BY num")]


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_the_file_alone_becomes_whole_whoever_wrote(store, agent):
    add(store, agent, "Ours")
    wait_until(lambda: in_the_file_alone(store.location) == ["Ours"])
    with Store(store.location) as passing:
        add(passing, agent, "A command's")
    wait_until(lambda: in_the_file_alone(store.location) == ["Ours", "A command's"])


def test_it_becomes_whole_once_a_reader_of_older_pages_has_left(store, agent):
    with closing(sqlite3.connect(store.location)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM am_facts").fetchall()
        add(store, agent, "Held back")
        time.sleep(5 * wal.TICK_SECONDS)
        assert in_the_file_alone(store.location) == []
    wait_until(lambda: in_the_file_alone(store.location) == ["Held back"])


def test_every_checkpoint_runs_while_the_write_lock_is_held(location, agent, person, monkeypatch):
    """SQLite's WAL-reset bug needs a write during a checkpoint."""
    checkpoints, automatic, connect = [], set(), sqlite3.connect

    def look(statement):
        if "wal_checkpoint" in statement:
            with closing(connect(location, timeout=0)) as writer:
                try:
                    writer.execute("BEGIN IMMEDIATE")
                    checkpoints.append(f"{statement} with a writer")
                except sqlite3.OperationalError:
                    checkpoints.append(statement)

    class Watched(sqlite3.Connection):
        unlocked_at = None

        def __init__(self, path, *rest, **options):
            super().__init__(path, *rest, **options)
            self.is_store = str(location) in str(path) and "-restoring" not in str(path)
            self.set_trace_callback(look if self.is_store else None)

        def close(self):
            if self.is_store:
                automatic.update(self.execute("PRAGMA wal_autocheckpoint").fetchone())
            super().close()

    monkeypatch.setattr(sqlite3, "connect", lambda *a, **k: connect(*a, **k | {"factory": Watched}))
    with Store(location) as store:
        secret = add(store, agent, "A secret")
        wait_until(lambda: checkpoints)
        backup = create_backup(location, "backups").destination
        store.upkeep.purge.facts(person, [secret])
        restore_backup(location, backup, force=True)
    assert set(checkpoints) == {"PRAGMA wal_checkpoint(PASSIVE)"}
    assert automatic == {0}
