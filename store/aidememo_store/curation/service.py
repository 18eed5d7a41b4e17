"""`store.curation`."""

from aidememo_store.db.database import Database
from aidememo_store.facts.service import Facts
from aidememo_store.meaning.service import Meaning
from aidememo_store.undo.service import Undo


class Curation:
    def __init__(self, db: Database, facts: Facts, meaning: Meaning, undo: Undo) -> None:
        self._db = db
        self._facts = facts
        self._meaning = meaning
        self._undo = undo
