"""Stores of the first format in either database, and connections like those of its release."""

import sqlite3
from contextlib import closing
from pathlib import Path

import psycopg

from aidememo_store.db.postgres import Postgres
from aidememo_store.db.upgrading import run_migrations
from tests.formats.files import FIXTURES

FIRST = FIXTURES / "format-1"


def connect(location):
    if isinstance(location, Path):
        return sqlite3.connect(location, isolation_level=None)
    return psycopg.connect(location.with_password, autocommit=True)


def tables_of(file):
    """Without the keyword index's own."""
    with closing(connect(file)) as database:
        named = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        return [n for (n,) in named if n.startswith("am_") and not n.startswith("am_terms")]


def dump(file):
    with closing(connect(file)) as database:
        return {
            table: sorted(database.execute(f"SELECT * FROM {table}"), key=repr)
            for table in tables_of(file)
        }


def copy_into_postgres(file, url):
    backend = Postgres(url, 1000)
    with backend.migrating() as connection:
        run_migrations(connection, "0001")
        connection.commit()
    with closing(connect(file)) as source, connect(url) as target:
        target.execute("SET session_replication_role = replica")
        for table in set(tables_of(file)) - {"am_format"}:
            columns = "term, doc" if table == "am_postings" else "*"
            with target.cursor().copy(f"COPY {table} FROM STDIN") as copy:
                for row in source.execute(f"SELECT {columns} FROM {table}"):
                    copy.write_row(row)
    backend.after_filling()
    backend.close()
