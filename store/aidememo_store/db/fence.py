"""Stops a running process of the release that wrote format 1, once its store has been upgraded.

That release checks the format only when it opens a store. Later ones check it in every
transaction, and need no fence.

- Each table gets triggers that fail for any connection but ours, so it can write nothing.
- The old name of the change log becomes a view that fails, so its searches and panes stop too.
"""

import sqlite3
from collections.abc import Iterable

MESSAGE = "this store was upgraded to format 2; restart with the new AideMemo Workbench"
OLD_LOG = "am_changes"
POSTGRES_PASS = "SET LOCAL aidememo.checks_format = on"

_TRIGGER = "am_fence"


def let_through(connection: sqlite3.Connection) -> None:
    """Let a connection past the fence. Others get 'no such function', followed by the message."""
    connection.create_function(MESSAGE, 0, int)


def for_sqlite(tables: Iterable[str]) -> list[str]:
    """The statements that fence an SQLite store. Their function is looked up, but never runs."""
    triggers = [
        f"CREATE TRIGGER IF NOT EXISTS {_TRIGGER}_{table}_{event} BEFORE {event} ON {table} "
        f'WHEN 0 BEGIN SELECT "{MESSAGE}"(); END'
        for table in _guarded(tables)
        for event in ("insert", "update", "delete")
    ]
    return [*triggers, f'CREATE VIEW IF NOT EXISTS {OLD_LOG} AS SELECT "{MESSAGE}"()']


def for_postgres(tables: Iterable[str]) -> list[str]:
    refusal = f"LANGUAGE plpgsql AS $$ BEGIN RAISE EXCEPTION '{MESSAGE}'; END $$"
    triggers = [
        f"CREATE TRIGGER {_TRIGGER} BEFORE INSERT OR UPDATE OR DELETE OR TRUNCATE ON {table} "
        "WHEN (current_setting('aidememo.checks_format', true) IS DISTINCT FROM 'on') "
        "EXECUTE FUNCTION am_refuse_write()"
        for table in _guarded(tables)
    ]
    return [
        f"CREATE FUNCTION am_refuse_write() RETURNS trigger {refusal}",
        f"CREATE FUNCTION am_refuse_read() RETURNS SETOF am_change_log {refusal}",
        *triggers,
        f"CREATE VIEW {OLD_LOG} AS SELECT * FROM am_refuse_read()",
    ]


def remove_if_alone(connection: sqlite3.Connection) -> None:
    """Remove the fence, or fail at once if any other connection has the file open.

    Its triggers slow large writes by a third, and a later process is refused anyway.
    """
    connection.executescript(
        "PRAGMA busy_timeout=0; PRAGMA locking_mode=EXCLUSIVE; BEGIN EXCLUSIVE"
    )
    ours = f"SELECT name FROM sqlite_master WHERE type = 'trigger' AND name GLOB '{_TRIGGER}_*'"
    for (name,) in connection.execute(ours).fetchall():
        connection.execute(f"DROP TRIGGER {name}")
    connection.execute(f"DROP VIEW IF EXISTS {OLD_LOG}")
    connection.execute("COMMIT")


def _guarded(tables: Iterable[str]) -> list[str]:
    """The tables to fence. The keyword index takes no triggers, and changes only with others."""
    return [
        table
        for table in tables
        if table.startswith("am_") and not table.startswith(("am_terms", "am_postings"))
    ]
