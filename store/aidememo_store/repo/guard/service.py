"""Asks a store what some paths touch. It writes nothing."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from aidememo_store.base.caller import Caller
from aidememo_store.base.location import Location, same_store
from aidememo_store.base.settings import Settings, personal_store
from aidememo_store.base.times import system_clock
from aidememo_store.db.database import Database
from aidememo_store.memory.sources.renames import following
from aidememo_store.repo.behavior.service import BehaviorMaps
from aidememo_store.repo.behavior.values import Touched
from aidememo_store.repo.checkouts.known import known_source
from aidememo_store.repo.workspaces.values import Where

_LOCK_WAIT_MS = 200


def touched_in(
    location: Location, caller: Caller, settings: Settings, top: Path, paths: Sequence[str]
) -> Touched | None:
    """What these paths touch in the repository's map. None if it has no map."""
    # `Store` would register each repository that is edited, and load the code of facts first.
    with closing(Database(location, system_clock(), _LOCK_WAIT_MS, create=False)) as db:
        if not caller.source_id and same_store(location, personal_store()):
            if (source_id := known_source(db, top)) is None:
                return None
            caller = caller.naming(source_id, None)
        with db.read() as tx:
            caller = following(tx, caller)
        touched = BehaviorMaps(db, settings).touched(caller, Where(top), paths)
    return touched if touched.mapped else None
