"""`store.search.saved`. They belong to an actor, whatever source that actor is looking at."""

from sqlalchemy import select

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.redaction import Redactor
from aidememo_store.base.text import quoted
from aidememo_store.db.database import Database
from aidememo_store.search.query_line import parse_query_line
from aidememo_store.search.saved.tables import saved_searches


class SavedSearches:
    def __init__(self, db: Database) -> None:
        self._db = db

    def all(self, caller: Caller) -> dict[str, str]:
        """Each name with its line."""
        mine = select(*saved_searches.c["name", "line"]).filter_by(actor_id=_owner(caller))
        with self._db.read() as tx:
            return tx.mapping(mine.order_by(saved_searches.c.name))

    def line(self, caller: Caller, name: str) -> str:
        if (line := self.all(caller).get(name.strip())) is None:
            raise NotFound(f"no saved search {quoted(name)}")
        return line

    def save(self, caller: Caller, name: str, line: str) -> None:
        redactor = Redactor()
        cleaned, text = redactor.name(name, "name"), redactor.brief(line, "query")
        if not (cleaned and text):
            raise InvalidInput("a saved search needs a name and a query")
        with self._db.write() as tx:
            parse_query_line(text)
            if cleaned in self.all(caller):
                raise InvalidInput(f"{quoted(cleaned)} is taken; remove that search first")
            tx.log(caller, ChangeKind.SAVED_SEARCH, ChangeAction.ADD)
            tx.insert(saved_searches, actor_id=_owner(caller), name=cleaned, line=text)

    def remove(self, caller: Caller, name: str) -> str:
        """Remove a saved search, and return its line so that it can be saved again."""
        with self._db.write() as tx:
            line = self.line(caller, name)
            tx.log(caller, ChangeKind.SAVED_SEARCH, ChangeAction.REMOVE)
            tx.delete(saved_searches, actor_id=_owner(caller), name=name.strip())
            return line


def _owner(caller: Caller) -> str:
    return caller.require_actor("a saved search")
