"""`store.notes`."""

from aidememo_store.db.database import Database
from aidememo_store.sessions.service import Sessions


class Notes:
    def __init__(self, db: Database, sessions: Sessions) -> None:
        self._db = db
        self._sessions = sessions
