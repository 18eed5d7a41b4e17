"""Files as AideMemo writes them. The sample was written by its 0.1.0 library."""

import hashlib
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from aidememo_store.base.ids import new_id
from tests.helpers.support import NOON

SAMPLE = Path(__file__).parents[1] / "fixtures" / "aidememo-0.1.0-store.sqlite"
REDIS_SESSION = "session-01MB858GFGZ858WCSCG0G74P3P"
PINNED = "01MB858GDHDNCG8KWNE8RQYPDM"
POOL_OF_10, POOL_OF_32 = "01MB858GDEPJX4FDPKTX9WK0B8", "01MB858GFWHD9JDQPX74M8KTEX"
TABLES = "entities", "entity_names", "facts", "fact_entities", "relations", "search_feedback"


def fact(content, **keys):
    times = dict.fromkeys(("created_at", "updated_at"), NOON)
    required = {"fact_type": "note", "entity_ids": [], "tags": [], "source_confidence": 0.5}
    return {"id": new_id(), "content": content, **required, **times, **keys}


def entity(name, entity_type="unknown", **keys):
    named = {"id": new_id(), "name": name, "name_lower": name.lower(), "entity_type": entity_type}
    return {**named, "aliases": [], "tags": [], "created_at": NOON, "updated_at": NOON, **keys}


def relation(origin, kind, target, **keys):
    ends = {"source_id": origin["id"], "target_id": target["id"], "relation_type": kind}
    return {**ends, "weight": 1.0, "evidence": [], "created_at": NOON, **keys}


class OriginalFile:
    def __init__(self, path, empty=False):
        self.path = Path(shutil.copyfile(SAMPLE, path))
        for table in (*TABLES, "facts_fts") if empty else ():
            self.run(f"DELETE FROM {table}")

    def run(self, sql, *values):
        with closing(sqlite3.connect(self.path)) as db, db:
            return db.execute(sql, values).fetchall()

    def to_dev_layout(self):
        self.run("CREATE TABLE entity_tags (entity_id TEXT, tag TEXT)")
        self.run("ALTER TABLE relations ADD COLUMN scope_source_id TEXT NOT NULL DEFAULT ''")
        return self

    def put(self, table, record):
        """Adds or replaces a record, and fills the columns that index it."""
        digest = hashlib.sha256(record.get("id", "").encode()).hexdigest()
        columns = [row[1] for row in self.run(f"PRAGMA table_info({table})")]
        row = {name: record[name] for name in columns if record.get(name) is not None}
        row |= {"content_hash": digest} if table == "facts" else {}
        row = {k: str(v) if isinstance(v, dict) else v for k, v in row.items()}
        row["record_json"] = json.dumps(record).encode()
        marks = ", ".join("?" * len(row))
        self.run(f"REPLACE INTO {table} ({', '.join(row)}) VALUES ({marks})", *row.values())
        return record

    def get(self, table, record_id):
        return json.loads(
            self.run(f"SELECT record_json FROM {table} WHERE id = ?", record_id)[0][0]
        )

    def contents(self):
        return [self.run(f"SELECT * FROM {table}") for table in TABLES]

    def exported(self):
        """As its `export` writes them: each relation comes twice."""
        kinds = ("entity", "entities", 1), ("relation", "relations", 2), ("fact", "facts", 1)
        return [{"exported_by": "aidememo 0.1.0", "schema_version": 1}] + [
            {"type": kind, "data": json.loads(record)}
            for kind, table, times in kinds
            for (record,) in self.run(f"SELECT record_json FROM {table} ORDER BY 1") * times
        ]
