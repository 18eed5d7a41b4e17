"""`store.digests`."""

from aidememo_store.db.database import Database
from aidememo_store.settings import Settings


class Digests:
    def __init__(self, db: Database, settings: Settings) -> None:
        self._db = db
        self._settings = settings

    def close(self) -> None:
        pass
