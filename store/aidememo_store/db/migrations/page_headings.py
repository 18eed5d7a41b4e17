"""A step of the second format: facts carry their pages' headings."""

import sqlalchemy as sa
from alembic import op

from aidememo_store.db.migrations.versions.v0001_first_format import TEXT
from aidememo_store.db.tables import Int64


def add_columns() -> None:
    """The next ingest fills them in, since it reads each page that has no title."""
    op.add_column("am_facts", sa.Column("heading", TEXT))
    op.add_column("am_wiki_pages", sa.Column("title", TEXT))
    op.add_column("am_wiki_pages", sa.Column("status", TEXT))
    op.add_column("am_wiki_pages", sa.Column("named", sa.Boolean()))
    op.add_column("am_wiki_sections", sa.Column("heading", TEXT))
    op.add_column("am_wiki_sections", sa.Column("retired_at", Int64()))
