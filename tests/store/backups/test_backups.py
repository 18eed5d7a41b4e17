import hashlib
import json
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from aidememo_store.backups.creating import create_backup
from aidememo_store.backups.restoring import restore_backup
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import StoreError
from aidememo_store.db.backup_manifest import describe
from aidememo_store.memory.facts.values import RETIRED_TOO
from aidememo_store.store import Store
from tests.helpers.original import OriginalFile, fact
from tests.helpers.support import add

pytestmark = pytest.mark.sqlite_only

pytestmark = pytest.mark.sqlite_only

WRITER = """
import itertools, pathlib, sys, time
from aidememo_store.base.caller import Caller
from aidememo_store.memory.facts.values import Draft
from aidememo_store.memory.facts.values import RETIRED_TOO
from aidememo_store.store import Store
store = Store(pathlib.Path(sys.argv[1]))
for n in itertools.count():
    store.facts.add_many(Caller("shop"), [Draft(f"pair {n} {half}") for half in "ab"])
    print(n, flush=True)
    time.sleep(0.002)
"""
KILLED = """
import os, pathlib, sys
from aidememo_store.backups import creating, restoring
def progress(stage, done, total):
    if stage == sys.argv[3]:
        os.kill(os.getpid(), 9)
if sys.argv[3] == "Copying":
    creating.create_backup(pathlib.Path(sys.argv[1]), sys.argv[2], progress)
restoring.restore_backup(pathlib.Path(sys.argv[1]), sys.argv[2], force=True, progress=progress)
"""


def texts(path):
    with Store(path) as store:
        return {fact.content for fact in store.facts.newest(Caller())}


@contextmanager
def writing(path):
    command = [sys.executable, "-c", WRITER, path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as writer:
        try:
            assert writer.stdout.readline()
            yield writer
            assert writer.poll() is None
        finally:
            writer.kill()


@pytest.fixture
def backup(store, agent, tmp_path):
    """Holds "Before.", and the store has gone on to "After."."""
    add(store, agent, "Before.")
    made = create_backup(store.location, tmp_path / "backups")
    add(store, agent, "After.")
    return made.destination


def amend(backup, **changes):
    path = backup / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_layout_and_checksum(backup):
    modes = {path.name: path.stat().st_mode & 0o777 for path in backup.iterdir()}
    assert modes == {"manifest.json": 0o600, "wiki.sqlite": 0o600}
    assert list(backup.parent.iterdir()) == [backup]
    manifest = json.loads((backup / "manifest.json").read_text())
    digest = hashlib.sha256((backup / "wiki.sqlite").read_bytes()).hexdigest()
    assert (manifest["database"]["sqlite_sha256"], manifest["head"]) == (digest, 1)


def test_a_backup_under_live_writes_is_one_moment(store, tmp_path, monkeypatch):
    monkeypatch.setattr("aidememo_store.db.snapshots._PAGES_PER_STEP", 8)
    with writing(store.location) as writer:
        # Each step of the copy waits for another write.
        made = create_backup(store.location, "backups", lambda *_: writer.stdout.readline())
    restored = restore_backup(tmp_path / "new" / "copy.sqlite", made.destination).restored_store
    head = made.manifest["head"]
    assert 0 < head < store.changes.head()
    assert texts(restored) == {f"pair {n} {half}" for n in range(head // 2) for half in "ab"}
    assert restored.stat().st_mode & 0o777 == 0o600


def test_a_restore_under_live_writes_loses_none(store, backup):
    with writing(store.location) as writer:
        restored = restore_backup(store.location, backup, force=True)
        head = store.changes.head()
        while store.changes.head() == head:
            last = int(writer.stdout.readline())
        last = int(writer.stdout.readline())
    now, before = texts(store.location), texts(restored.previous_store)
    assert "After." in before - now
    assert now | before >= {f"pair {n} a" for n in range(last + 1)}


def test_an_open_store_sees_the_restore(store, agent, backup):
    add(store, agent, "Redis.")
    assert len(store.search.find(agent, "redis").hits) == 1
    restore_backup(store.location, backup, force=True)
    add(store, agent, "Later.")
    assert store.search.find(agent, "redis").hits == []
    assert texts(store.location) == {"Before.", "Later."}


def test_what_was_purged_since_stays_purged(store, agent, person, backup):
    store.upkeep.purge.facts(person, [store.facts.newest(agent)[-1].id])
    [notice] = restore_backup(store.location, backup, force=True).notices
    assert (texts(store.location), notice[:13]) == (set(), "1 fact purged")
    assert not any(b"Before." in file.read_bytes() for file in Path().glob("memory.sqlite*"))


@pytest.mark.parametrize("damage", ["header", "pages", "truncated", "empty", "only a wal"])
def test_restoring_onto_a_damaged_store(store, backup, tmp_path, damage):
    wal = Path(f"{store.location}-wal").read_bytes()
    store.close()
    good = store.location.read_bytes()
    half = len(good) // 8192 * 4096
    ruin = {"header": b"x" * 100 + good[100:], "pages": good[:half].ljust(len(good), b"x")}
    ruin |= {"truncated": good[:half], "empty": b"", "only a wal": wal}
    path = tmp_path / "ruin.sqlite"
    Path(f"{path}{'-wal' * (damage == 'only a wal')}").write_bytes(ruin[damage])
    restored = restore_backup(path, backup, force=True)
    assert texts(path) == {"Before."}
    if damage not in ("only a wal", "empty"):
        assert restored.previous_store.read_bytes()[100:] == ruin[damage][100:]


def flip(backup):
    data = bytearray((backup / "wiki.sqlite").read_bytes())
    data[-1] ^= 1
    (backup / "wiki.sqlite").write_bytes(data)


def newer(backup):
    with closing(sqlite3.connect(backup / "wiki.sqlite")) as db, db:
        db.execute("UPDATE am_format SET version_num = '9999'")
    amend(backup, database=describe(backup / "wiki.sqlite"))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (flip, "does not match the manifest's stored_sha256"),
        (newer, "backup-.*wiki.sqlite has the newer format"),
        (lambda backup: (backup / "wiki.sqlite").unlink(), "incomplete"),
        (lambda backup: (backup / "manifest.json").write_text("{"), "damaged"),
        (lambda backup: amend(backup, schema=2), "upgrade"),
        (lambda backup: amend(backup, database={"object": "../x"}), "names no file"),
    ],
)
def test_a_bad_backup_is_refused_before_the_store_is_touched(store, backup, spoil, message):
    spoil(backup)
    with pytest.raises(StoreError, match=message):
        restore_backup(store.location, backup, force=True)
    assert texts(store.location) == {"Before.", "After."}
    assert not list(store.location.parent.glob("*before-restore*"))


def test_a_damaged_store_gives_no_backup(store, backup):
    store.close()
    with store.location.open("r+b") as file:
        file.seek(store.location.stat().st_size // 2)
        file.write(b"x" * 20_000)
    with pytest.raises(StoreError, match=r"memory\.sqlite is damaged"):
        create_backup(store.location, backup.parent)
    assert list(backup.parent.iterdir()) == [backup]


def test_aidememos_backup_restores_under_an_open_store_with_its_archive(store, backup):
    main = OriginalFile(backup / "wiki.sqlite")
    cold = OriginalFile(backup / "wiki.cold.sqlite", empty=True)
    archived = cold.put("facts", fact("Long ago."))
    amend(backup, database=describe(main.path), cold_database=describe(cold.path))
    first = restore_backup(store.location, backup, force=True)
    assert store.facts.count(Caller(), RETIRED_TOO) == 40
    assert store.facts.get(Caller(), archived["id"]).archived_at
    again = create_backup(store.location, backup.parent)
    assert again.cold_database_uri.is_file()
    second = restore_backup(store.location, again.destination, force=True)
    assert (first.previous_cold_store, second.previous_cold_store.is_file()) == (None, True)


@pytest.mark.slow
@pytest.mark.parametrize("stage", ["Copying", "Keeping the old store", "Restoring"])
def test_kill_9_leaves_the_store_and_no_half_backup(store, backup, stage):
    folder = backup.parent if stage == "Copying" else backup
    killed = subprocess.run([sys.executable, "-c", KILLED, store.location, folder, stage])
    assert killed.returncode == -signal.SIGKILL
    assert texts(store.location) == {"Before.", "After."}
    assert list(backup.parent.glob("backup-*")) == [backup]
    restore_backup(store.location, backup, force=True)
    assert texts(store.location) == {"Before."}
