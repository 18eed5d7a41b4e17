"""Asks a store what some paths touch. It writes nothing."""

from collections.abc import Sequence
from pathlib import Path

from sqlalchemy import select

from aidememo_store.behavior.values import Touched
from aidememo_store.caller import Caller
from aidememo_store.scopes.checkout import main_checkout
from aidememo_store.scopes.identity import Known, predecessor, recognise
from aidememo_store.scopes.tables import checkouts
from aidememo_store.store import Store
from aidememo_store.workspaces.values import Where


def touched_in(store: Store, caller: Caller, top: Path, paths: Sequence[str]) -> Touched | None:
    """None if the repository has no map."""
    if store.is_personal and not caller.source_id:
        if (source_id := _known_source(store, top)) is None:
            return None
        caller = caller.naming(source_id, None)
    touched = store.behavior.touched(caller, Where(top), paths)
    return touched if touched.mapped else None


def _known_source(store: Store, top: Path) -> str | None:
    """`Store.at_home` would register each repository that an agent edits a file in."""
    with store._db.read() as tx:
        known = [Known.of(*row) for row in tx.rows(select(checkouts))]
    here = recognise(main_checkout(top) or top, known)
    found = here if isinstance(here, Known) else predecessor(here, known)
    return found.name if found else None
