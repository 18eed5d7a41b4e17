"""Asks a store what some paths touch. It writes nothing."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from sqlalchemy import select

from aidememo_store.behavior.service import Behavior
from aidememo_store.behavior.values import Touched
from aidememo_store.caller import Caller
from aidememo_store.db.database import Database
from aidememo_store.location import Location, same_store
from aidememo_store.scopes.checkout import main_checkout
from aidememo_store.scopes.identity import Known, predecessor, recognise
from aidememo_store.scopes.tables import checkouts
from aidememo_store.settings import Settings, personal_store
from aidememo_store.times import system_clock
from aidememo_store.workspaces.values import Where

_LOCK_WAIT_MS = 200


def touched_in(
    location: Location, caller: Caller, settings: Settings, top: Path, paths: Sequence[str]
) -> Touched | None:
    """None if the repository has no map."""
    # Not through `Store`: every edit would wait for the code of facts and the graph to load.
    with closing(Database(location, system_clock(), _LOCK_WAIT_MS, create=False)) as db:
        if not caller.source_id and same_store(location, personal_store()):
            if (source_id := _known_source(db, top)) is None:
                return None
            caller = caller.naming(source_id, None)
        touched = Behavior(db, settings).touched(caller, Where(top), paths)
    return touched if touched.mapped else None


def _known_source(db: Database, top: Path) -> str | None:
    """`Store.at_home` would register each repository that an agent edits a file in."""
    with db.read() as tx:
        known = [Known.of(*row) for row in tx.rows(select(checkouts))]
    here = recognise(main_checkout(top) or top, known)
    found = here if isinstance(here, Known) else predecessor(here, known)
    return found.name if found else None
