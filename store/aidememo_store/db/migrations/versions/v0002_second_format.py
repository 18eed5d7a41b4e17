"""The second format. Each step is a function, and `upgrade` runs them in order."""

import sqlalchemy as sa
from alembic import op

from aidememo_store.db.migrations.versions.v0001_first_format import TEXT
from aidememo_store.db.tables import Int64

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    """The steps use only this file and SQL, since the store's own code moves on."""
    _add_purges()
    # This stays last: the steps above know the change log as am_changes.
    _rename_the_change_log()


def _add_purges() -> None:
    op.create_table(
        "am_purges",
        sa.Column("num", Int64(), primary_key=True),
        sa.Column("id", TEXT, nullable=False, unique=True),
        sa.Column("origin", TEXT, nullable=False),
        sa.Column("at", Int64(), nullable=False),
        sa.Column("marks", TEXT, nullable=False),
    )


def _rename_the_change_log() -> None:
    """A process of the earlier release can then neither search nor log a write."""
    op.rename_table("am_changes", "am_change_log")
