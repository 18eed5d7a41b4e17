"""The ids that clients supply. A record never takes one as its own: ids are unique across
sources, so whether one is free would tell of another source's records."""

from collections.abc import Iterable
from contextlib import suppress
from typing import cast

from sqlalchemy import ClauseElement, bindparam, select

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.limits import NAME_BYTES, check_text
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.tables import given_ids
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.reading import FACT_IDS
from aidememo_store.memory.sessions.reading import SESSION_IDS
from aidememo_store.team.remote.values import checked_id
from aidememo_store.work.handoffs.reading import HANDOFF_IDS

_LOOKUPS = {"session": SESSION_IDS, "fact": FACT_IDS, "handoff": HANDOFF_IDS}


@prepared
def _given() -> ClauseElement:
    return (
        select(given_ids.c.id, given_ids.c.given_id)
        .where(among(given_ids.c.id, "ids"), given_ids.c.source_id == bindparam("source_id"))
        .order_by(given_ids.c.given_id)
    )


def _key(caller: Caller, kind: str, given_id: str) -> dict[str, str]:
    check_text(given_id, f"{kind} id", NAME_BYTES)
    return {"source_id": caller.source_id or "", "kind": kind, "given_id": given_id}


def meant_by(tx: Transaction, caller: Caller, kind: str, reference: str) -> str | None:
    """An id that the store's lookups take, if the caller has such a record. Its own id comes
    first, so that no client can take that over."""
    with suppress(NotFound, InvalidInput):
        _LOOKUPS[kind].num(tx, caller.view, reference, also_given=False)
        return reference
    meant: str | None = tx.lookup(given_ids.c.id, **_key(caller, kind, reference.strip()))
    return meant


def remember(tx: Transaction, caller: Caller, kind: str, given_id: str, record_id: str) -> None:
    key = _key(caller, kind, checked_id(given_id, f"{kind}_id"))
    tx.delete(given_ids, **key)
    tx.insert(given_ids, **key, id=record_id)


def forget(tx: Transaction, caller: Caller, kind: str, given_id: str) -> str | None:
    """Drop a given id, and return what it stood for."""
    key = _key(caller, kind, given_id)
    if record_id := tx.lookup(given_ids.c.id, **key):
        tx.delete(given_ids, **key)
    return cast(str | None, record_id)


def given_for(tx: Transaction, caller: Caller, record_ids: Iterable[str]) -> dict[str, str]:
    return tx.mapping(_given(), ids=listed(record_ids), source_id=caller.source_id or "")
