import json
import sqlite3
from contextlib import closing

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.importers.running import ImportRequest, import_from
from aidememo_store.memory.facts.values import FactFilter

SHOP = Caller("shop")


@pytest.fixture
def take(store):
    def run(name, path, caller=SHOP, **request):
        return import_from(store, caller, name, path, ImportRequest(**request))

    return run


@pytest.fixture
def memory():
    def make(id_, content, day=1, **fields):
        times = {"created_at": "2026-03-01T10:00:00", "updated_at": f"2026-03-{day:02}T10:00:00"}
        usual = {"agent_id": "ann", "namespace": "default", "scope": "global"}
        return {"id": id_, "content": content} | usual | times | fields

    return make


@pytest.fixture
def aegis(take, tmp_path):
    """Imports these memories as an export."""

    def run(*memories, **request):
        (path := tmp_path / "aegis.jsonl").write_text("\n".join(map(json.dumps, memories)))
        return take("aegis", path, **request)

    return run


@pytest.fixture
def database():
    """Replaces tables in a SQLite file, in which lists and objects are JSON text."""

    def write(path, **tables):
        with closing(sqlite3.connect(path)) as db, db:
            for table, rows in tables.items():
                names = list({name: None for row in rows for name in row})
                db.execute(f"DROP TABLE IF EXISTS {table}")
                db.execute(f"CREATE TABLE {table} ({', '.join(names)})")
                for row in rows:
                    cells = [row.get(name) for name in names]
                    cells = [json.dumps(c) if isinstance(c, list | dict) else c for c in cells]
                    db.execute(f"INSERT INTO {table} VALUES ({','.join('?' * len(names))})", cells)
        return path

    return write


@pytest.fixture
def seen(store):
    def texts(actor=None, source="shop"):
        return {fact.content for fact in store.facts.newest(Caller(source, actor))}

    return texts


@pytest.fixture
def tagged(store, person):
    """The newest fact with an original id."""

    def find(tag):
        where = FactFilter(tag=tag, current_only=False, include_archived=True)
        return max(store.facts.newest(person, where), key=lambda fact: fact.num)

    return find
