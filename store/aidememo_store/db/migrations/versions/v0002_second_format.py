"""The second format. Each step is a function, and `upgrade` runs them in order."""

from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    """The steps use only this file and SQL, since the store's own code moves on."""
    # This stays last: the steps above know the change log as am_changes.
    _rename_the_change_log()


def _rename_the_change_log() -> None:
    """A process of the earlier release can then neither search nor log a write."""
    op.rename_table("am_changes", "am_change_log")
