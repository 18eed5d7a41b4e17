import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import inspect
from sqlmodel import AutoString

from aidememo_store.base.errors import Unavailable
from aidememo_store.db.schema import declared
from aidememo_store.store import Store
from tests.helpers.support import add

# Permissions mean nothing to root, so it gives up its rights once everything is imported.
WRITE_WITHOUT_RIGHTS = """
import os, pathlib, sys
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import Unavailable
from aidememo_store.memory.facts.values import Draft
from aidememo_store.store import Store
Store(pathlib.Path("warm-up.sqlite")).facts.add(Caller(), Draft("x"))
if os.getuid() == 0:
    os.setuid(65534)
for path in sys.argv[1:]:
    try:
        Store(pathlib.Path(path)).facts.add(Caller(), Draft("x"))
    except Unavailable as error:
        print(error)
"""


def run_sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def copy_database(origin, target):
    with closing(sqlite3.connect(origin)) as reader, closing(sqlite3.connect(target)) as writer:
        reader.backup(writer)


def contents(store, caller):
    return [fact.content for fact in store.facts.newest(caller)]


def test_the_migrated_schema_is_the_declared_one(store):
    def is_declared(name, kind, _parents):
        return kind != "table" or not name.startswith(("am_terms", "am_postings", "am_format"))

    def differs(context, _stored, _declared, stored_type, declared_type):
        """Every text is ordered by code point in PostgreSQL. None leaves it to Alembic."""
        if context.dialect.name == "postgresql" and isinstance(declared_type, AutoString):
            return stored_type.compile(context.dialect) != 'TEXT COLLATE "C"'
        return None

    options = {"include_name": is_declared, "compare_type": differs}
    with store._db._backend.engine.connect() as connection:
        context = MigrationContext.configure(connection, opts=options)
        assert compare_metadata(context, declared()) == []
        # Alembic does not compare primary keys.
        keys = inspect(connection).get_multi_pk_constraint()
    for name, table in declared().tables.items():
        assert keys[None, name]["constrained_columns"] == table.primary_key.columns.keys(), name


def test_only_the_owner_can_read_a_new_store(tmp_path, agent):
    with Store(tmp_path / "new" / "memory.sqlite") as store:
        add(store, agent, "x")
        assert [file.stat().st_mode & 0o777 for file in store.location.parent.iterdir()] == [
            0o600
        ] * 3


@pytest.mark.parametrize(
    ("ours", "script", "message"),
    [
        (True, "UPDATE am_format SET version_num = '9999'", "newer format 9999"),
        (True, "DELETE FROM am_format", "damaged"),
        (False, "CREATE TABLE orders (id)", "another program's database"),
        (False, "PRAGMA journal_mode=WAL; CREATE TABLE orders (id)", "another program's database"),
    ],
)
def test_a_database_that_we_cannot_use_is_refused_untouched(tmp_path, ours, script, message):
    path = tmp_path / "other.sqlite"
    if ours:
        Store(path).close()
    run_sql(path, script)
    before = path.read_bytes()
    with pytest.raises(Unavailable, match=message):
        Store(path)
    assert path.read_bytes() == before
    assert list(tmp_path.glob("other*")) == [path]


@pytest.mark.parametrize("text", ["# Notes\n" * 200, "x"], ids=["long", "one byte"])
def test_a_file_that_is_no_database_is_refused_untouched(tmp_path, text):
    path = tmp_path / "notes.md"
    path.write_text(text)
    with pytest.raises(Unavailable, match="is not an AideMemo Workbench store"):
        Store(path)
    assert path.read_text() == text


def test_a_folder_is_no_store(tmp_path):
    with pytest.raises(Unavailable, match="is not a file"):
        Store(tmp_path)


def test_a_read_only_folder_is_refused_in_one_line():
    with tempfile.TemporaryDirectory() as name:
        new, old = Path(name, "new.sqlite"), Path(name, "old.sqlite")
        Store(old).close()
        old.chmod(0o444)
        Path(name).chmod(0o555)
        command = [sys.executable, "-c", WRITE_WITHOUT_RIGHTS, new, old]
        assert subprocess.check_output(command, text=True).splitlines() == [
            f"cannot create the store {new}: Permission denied",
            f"{old} or its folder is read-only",
        ]
        assert list(Path(name).iterdir()) == [old]


@pytest.mark.sqlite_only
def test_a_lock_that_is_held_too_long_is_reported(store, agent):
    with (
        closing(sqlite3.connect(store.location)) as other,
        Store(store.location, lock_wait_ms=20) as ours,
    ):
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(Unavailable, match="locked by another process"):
            add(ours, agent, "x")
        other.rollback()
        add(ours, agent, "y")
        assert contents(ours, agent) == ["y"]


@pytest.mark.sqlite_only
def test_a_backup_restored_through_sqlite_is_followed(tmp_path, store, agent, clock):
    add(store, agent, "kept")
    copy_database(store.location, tmp_path / "backup")
    add(store, agent, "undone")
    assert store.search.find(agent, "undone").total == 1
    copy_database(tmp_path / "backup", store.location)
    clock.now += 1
    add(store, agent, "later")
    assert [store.search.find(agent, word).total for word in ("undone", "later")] == [0, 1]
    with Store(store.location) as reopened:
        assert contents(reopened, agent) == ["later", "kept"]


@pytest.mark.parametrize("restore", [os.replace, shutil.copyfile])
@pytest.mark.sqlite_only
def test_a_store_whose_files_were_replaced_refuses_to_write(tmp_path, store, agent, restore):
    add(store, agent, "kept")
    copy_database(store.location, tmp_path / "backup")
    for sidecar in tmp_path.glob(f"{store.location.name}-*"):
        sidecar.unlink()
    restore(tmp_path / "backup", store.location)
    with pytest.raises(Unavailable, match="replaced or removed"):
        add(store, agent, "would be lost")
