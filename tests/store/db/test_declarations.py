from pathlib import Path

import pytest
from sqlalchemy import select
from sqlalchemy.schema import CreateTable
from sqlmodel import Field, SQLModel

import aidememo_store
from aidememo_store.base.caller import Caller
from aidememo_store.db.declarations import Export, Purge, table_of
from aidememo_store.db.schema import declarations
from aidememo_store.memory.reads.tables import calls
from aidememo_store.work.learning.tables import looks
from tests.helpers.support import add


@pytest.fixture
def turn_model(store):
    declarations()

    class TurnRow(SQLModel, table=True):
        __tablename__ = "am_trial_turns"

        num: int = Field(primary_key=True)
        source_id: str
        said: str
        role: str

    yield TurnRow
    SQLModel.metadata.remove(TurnRow.__table__)
    SQLModel._sa_registry._dispose_cls(TurnRow)


def test_every_table_is_declared_where_it_is_looked_for():
    files = Path(aidememo_store.__file__).parent.rglob("*.py")
    models = [file.name for file in files for _ in range(file.read_text().count("table=True"))]
    assert models == ["tables.py"] * len(declarations())


def test_a_text_column_must_be_prose_or_not(turn_model):
    with pytest.raises(TypeError, match=r"prose or not_prose; see \['role'\]"):
        table_of(turn_model, Export.LOCAL, Purge.REDACT, prose="said")
    with pytest.raises(TypeError, match=r"see \['sayd'\]"):
        table_of(turn_model, Export.LOCAL, Purge.REDACT, prose="said sayd", not_prose="role")


def test_a_table_must_say_what_export_and_purge_do(turn_model):
    with pytest.raises(KeyError, match="declaration"):
        declarations()
    with pytest.raises(TypeError, match="'export' and 'purge'"):
        table_of(turn_model, prose="said", not_prose="role")
    with pytest.raises(TypeError, match="a purge must reach it"):
        table_of(turn_model, Export.LOCAL, Purge.KEEP, prose="said", not_prose="role")


def test_a_new_table_is_purged_and_moved_by_its_declaration(store, person, turn_model):
    turns = table_of(turn_model, Export.IN_RECORDS, Purge.REDACT, prose="said", not_prose="role")
    with store._db.write() as tx:
        tx._cursor.execute(str(CreateTable(turns)))
        tx.insert(turns, num=1, source_id="old", said="Typed quzxsecret", role="user")
    assert store.upkeep.purge.text(person, "quzxsecret").records == {"trial turn": 1}
    store.upkeep.sources.rename(person, "old", "new")
    with store._db.read() as tx:
        assert tuple(tx.first(select(turns))) == (1, "new", "Typed [REDACTED]", "user")


def test_a_rename_leaves_the_old_name_in_no_table(store, person):
    add(store, Caller("old", "codex"), "The pool has 32 connections")
    with store._db.write() as tx:
        tx.insert_many(looks, view=["old", "new"], at=1)
    store.upkeep.sources.rename(person, "old", "new")
    with store._db.read() as tx:
        for table, one in declarations().items():
            assert not one.source or "old" not in tx.column(select(table.c[one.source])), table


def test_a_source_with_only_entities_can_be_renamed(store, person):
    store.graph.add(Caller("old", "codex"), "Redis")
    store.upkeep.sources.rename(person, "old", "new")
    assert store.graph.get(Caller("new"), "Redis").name == "Redis"


def test_a_purge_leaves_the_numbers_that_a_call_was_told(store, person):
    row = {"num": 1, "at": 1, "source_id": "", "transport": "stdio", "tool": "search"}
    with store._db.write() as tx:
        tx.insert(calls, summary="pin 1234 5678", told=" 1234 5678 ", **row)
    store.upkeep.purge.text(person, "1234 5678")
    with store._db.read() as tx:
        assert tuple(tx.first(select(*calls.c["summary", "told"]))) == (
            "pin [REDACTED]",
            " 1234 5678 ",
        )
