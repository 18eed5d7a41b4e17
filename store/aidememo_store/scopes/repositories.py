"""Gives each repository a source of its own in the personal store."""

from pathlib import Path

from sqlalchemy import select

from aidememo_store.caller import Caller
from aidememo_store.db.database import Database
from aidememo_store.db.transaction import Transaction
from aidememo_store.scopes.checkout import main_checkout
from aidememo_store.scopes.identity import Identity, Known, free_name, predecessor, recognise
from aidememo_store.scopes.tables import checkouts

OUTSIDE_GIT = "personal"


def source_of(db: Database, directory: Path) -> str:
    """The source of the repository around a directory, named on first sight."""
    if (path := main_checkout(directory)) is None:
        return OUTSIDE_GIT
    with db.read() as tx:
        known = _known(tx)
    if isinstance(found := recognise(path, known), Known):
        return found.name
    with db.write() as tx:
        return _register(tx, found)


def _known(tx: Transaction) -> list[Known]:
    return [Known.of(*row) for row in tx.rows(select(checkouts))]


def _register(tx: Transaction, here: Identity) -> str:
    earlier = predecessor(here, known := _known(tx))
    source_id = (
        earlier.name if earlier else free_name(f"project:{here.name}", {one.name for one in known})
    )
    if earlier and earlier.identity.path == here.path:
        tx.log(Caller(source_id), "checkout", "update", earlier.num)
        tx.update(checkouts, earlier.num, **here.columns)
    else:
        num = tx.log(Caller(source_id), "checkout", "add")
        tx.insert(checkouts, num=num, source_id=source_id, **here.columns)
    return source_id
