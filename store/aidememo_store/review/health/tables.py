"""No table of its own: only the index that finds the latest ingest without reading the log."""

from sqlalchemy import Index, literal_column

from aidememo_store.db.tables import changes

# A literal, since the planner cannot match a bound value with a partial index.
is_ingest = changes.c.kind == literal_column("'wiki'")
Index("am_changes_ingests", changes.c.seq, sqlite_where=is_ingest)
