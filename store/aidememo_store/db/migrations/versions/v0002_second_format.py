"""The second format. Each step is a function, and `upgrade` runs them in order."""

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    """The steps use only this file and SQL, since the store's own code moves on."""
