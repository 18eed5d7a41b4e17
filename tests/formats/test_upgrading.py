"""The first opening of an older store: its backup, its failures, and processes beside it."""

import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import psycopg
import pytest
import sqlalchemy as sa
from alembic import op
from alembic.migration import MigrationContext
from alembic.operations import Operations

from aidememo_store.backups.creating import create_backup
from aidememo_store.backups.restoring import restore_backup
from aidememo_store.base.errors import Unavailable
from aidememo_store.db import upgrading
from aidememo_store.db.schema import declared
from aidememo_store.store import Store
from tests.formats.files import BACKUP, REPLICA, STORE, unpack
from tests.formats.first import FIRST, connect, copy_into_postgres, dump, tables_of
from tests.formats.seeing import AGENT, PERSON
from tests.helpers.disk import no_room
from tests.helpers.support import AIDEMEMO, add

REFUSED = (sqlite3.Error, psycopg.Error)
RESTART = "upgraded to format 2; restart"


@pytest.fixture
def folder(tmp_path):
    return unpack(FIRST, tmp_path / "files")


@pytest.fixture
def file(folder):
    return folder / STORE


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def old(request, file):
    if request.param == "sqlite":
        return file
    url = request.getfixturevalue("cluster").new_database("template0")
    copy_into_postgres(file, url)
    return url


def ask(location, sql):
    with closing(connect(location)) as database:
        return database.execute(sql).fetchall()


def backups(tmp_path):
    return list(tmp_path.rglob("*.before-format-*"))


def after_the_steps(monkeypatch, step):
    """Run one more step in the last migration."""

    def run(connection, version):
        real(connection, version)
        if version != "0001":
            with Operations.context(MigrationContext.configure(connection)):
                step()

    real = upgrading.run_migrations
    monkeypatch.setattr(upgrading, "run_migrations", run)


def test_the_backup_is_the_old_store_and_is_named_and_restorable(old, file, tmp_path):
    before = dump(file)
    with Store(old) as store:
        [backup] = backups(tmp_path)
        assert f"{backup}. Run" in store.notices[0]
        assert store._db.upgrade_backups() == [str(backup)]
        facts = store.facts.newest(PERSON)
    assert backup.stat().st_mode & 0o777 == 0o700
    kept = dump(backup / "wiki.sqlite")
    # PostgreSQL does not keep the order of a fact's terms.
    for tables in (before, kept):
        tables["am_postings"] = sorted(row[:2] for row in tables["am_postings"])
    assert kept == before
    restore_backup(tmp_path / "restored.sqlite", backup)
    with Store(tmp_path / "restored.sqlite") as restored, Store(old) as again:
        assert restored.facts.newest(PERSON) == facts
        assert (
            restored.upkeep.integrity.verify(PERSON) == again.upkeep.integrity.verify(PERSON) == []
        )
        assert again.notices == []
    assert backups(tmp_path) == [backup]


@pytest.mark.slow
@pytest.mark.parametrize("old", ["postgres"], indirect=True)
def test_another_machine_is_told_where_a_databases_backup_is(old, tmp_path, monkeypatch):
    with Store(old) as store:
        [backup] = backups(tmp_path)
        monkeypatch.setenv("HOME", str(tmp_path / "another home"))
        [named] = store._db.upgrade_backups()
    assert named.startswith(f"{backup} on ")


def test_a_replica_gets_no_backup_that_would_outlive_the_servers_purges(folder, tmp_path):
    Store(folder / REPLICA).close()
    assert backups(tmp_path) == []


def test_a_step_that_fails_leaves_the_old_store_and_no_backup(old, tmp_path, monkeypatch):
    after_the_steps(monkeypatch, lambda: op.execute("SELECT nothing FROM nowhere"))
    with pytest.raises(Unavailable, match="failed"):
        Store(old)
    assert ask(old, "SELECT version_num FROM am_format") == [("0001",)]
    assert ask(old, "SELECT seq FROM am_changes")
    assert backups(tmp_path) == []


def test_a_step_can_rebuild_a_table_that_others_refer_to(file, monkeypatch):
    def rebuild():
        with op.batch_alter_table("am_facts", recreate="always") as batch:
            batch.add_column(sa.Column("more", sa.Integer()))

    after_the_steps(monkeypatch, rebuild)
    with Store(file) as store:
        assert store.upkeep.integrity.verify(PERSON) == []
        with pytest.raises(Unavailable, match="FOREIGN KEY"), store._db.write() as tx:
            tx.run(sa.text("DELETE FROM am_facts"))


def test_a_step_that_breaks_references_is_rolled_back(file, monkeypatch):
    before = dump(file)
    after_the_steps(monkeypatch, lambda: op.execute("DELETE FROM am_facts"))
    with pytest.raises(Unavailable, match="break its references"):
        Store(file)
    assert dump(file) == before


def test_no_rebuild_has_lost_what_alembic_does_not_compare(empty_store):
    made = dict(ask(empty_store, "SELECT name, sql FROM sqlite_master"))
    for name, table in declared().tables.items():
        options = table.dialect_options["sqlite"]
        assert ("WITHOUT ROWID" not in made[name]) == options["with_rowid"], name
        assert ("AUTOINCREMENT" in made[name]) == options["autoincrement"], name
        for index in table.indexes:
            is_partial = index.dialect_options["sqlite"]["where"] is not None
            assert (" WHERE " in made[index.name]) == is_partial, index.name


def test_with_no_room_for_the_backup_nothing_changes_until_there_is(file, tmp_path):
    before = dump(file)
    with no_room(size=100_000), pytest.raises(Unavailable, match=r"needs a backup.*disk is full"):
        Store(file)
    assert (dump(file), backups(tmp_path)) == (before, [])
    Store(file).close()
    assert len(backups(tmp_path)) == 1


def test_with_room_for_the_backup_only_nothing_changes(file, tmp_path, monkeypatch):
    before = dump(file)
    after_the_steps(monkeypatch, lambda: op.execute("CREATE TABLE big AS SELECT zeroblob(5000000)"))
    with no_room(size=4_000_000), pytest.raises(Unavailable, match="disk is full"):
        Store(file)
    assert (dump(file), backups(tmp_path)) == (before, [])


@pytest.mark.slow
def test_processes_that_open_it_at_once_upgrade_it_once(old, tmp_path):
    store = getattr(old, "with_password", old)
    adding = [
        subprocess.Popen(
            [AIDEMEMO, "--store", store, "fact", "add", f"Racer {n}"],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        for n in range(6)
    ]
    said = "".join(process.communicate()[1] for process in adding)
    assert [process.returncode for process in adding] == [0] * 6, said
    assert (said.count("Upgraded"), len(backups(tmp_path))) == (1, 1)
    assert ask(old, "SELECT count(*) FROM am_facts WHERE content LIKE 'Racer%'") == [(6,)]


def assert_fenced(running, tables):
    with pytest.raises(REFUSED, match=RESTART):
        running.execute("SELECT max(seq) FROM am_changes")
    for table in set(tables) & set(declared().tables):
        column = declared().tables[table].c.keys()[0]
        for statement in (
            f"INSERT INTO {table} SELECT * FROM {table}",
            f'UPDATE {table} SET "{column}" = "{column}"',
            f"DELETE FROM {table}",
        ):
            with pytest.raises(REFUSED, match=RESTART):
                running.execute(statement)


def test_a_connection_from_before_the_upgrade_can_change_no_table(old, file):
    tables = tables_of(file)
    with closing(connect(old)) as running:
        running.execute("SELECT max(seq) FROM am_changes").fetchall()
        for _ in range(2):
            with Store(old) as store:
                add(store, AGENT, "Written by the new release")
            assert_fenced(running, tables)
    if isinstance(old, Path):
        Store(old).close()
        assert ask(old, "SELECT name FROM sqlite_master WHERE type IN ('trigger', 'view')") == []


def test_nor_can_it_once_a_new_backup_is_restored_under_it(file, store):
    tables, backup = tables_of(file), create_backup(store.location, "backups").destination
    with closing(connect(file)) as running:
        running.execute("SELECT max(seq) FROM am_changes").fetchall()
        restore_backup(file, backup, force=True)
        assert_fenced(running, tables)


def test_a_store_that_the_earlier_release_restores_is_not_used_as_format_2(store, folder):
    with (
        closing(connect(folder / BACKUP / "wiki.sqlite")) as backup,
        closing(connect(store.location)) as target,
    ):
        backup.backup(target)
    with pytest.raises(Unavailable, match="put back to format 0001 while open"):
        store.facts.newest(PERSON)


def test_a_running_process_stops_when_a_later_release_upgrades_the_store(either_database):
    with Store(either_database) as store, closing(connect(either_database)) as later:
        later.execute("UPDATE am_format SET version_num = '9999'")
        for call in (lambda: store.facts.newest(AGENT), lambda: add(store, AGENT, "Too late")):
            with pytest.raises(Unavailable, match="newer format 9999"):
                call()


def test_a_vector_of_another_script_is_made_again(old):
    embedded = "SELECT fact_num FROM am_vectors ORDER BY fact_num"
    with closing(connect(old)) as database:
        first, *others = database.execute(embedded).fetchall()
        database.execute(f"UPDATE am_facts SET content = 'Кошка спит' WHERE num = {first[0]}")
        database.commit()
    Store(old).close()
    with closing(connect(old)) as database:
        kept = database.execute(embedded).fetchall()
    assert kept and first not in kept and set(kept) <= set(others)
