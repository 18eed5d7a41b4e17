"""`store.behavior`."""

from aidememo_store.caller import Caller
from aidememo_store.db.database import Database
from aidememo_store.settings import Settings
from aidememo_store.workspaces.values import Where


class Behavior:
    def __init__(self, db: Database, settings: Settings) -> None:
        self._db = db
        self._settings = settings

    def touched_text(self, caller: Caller, where: Where, since: str | None = None) -> str:
        """For a packet: the entries that the changes since a commit touch, as plain text."""
        return ""
