"""Finds handoffs that cannot arrive, because their recipient works only in other sources."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

from sqlalchemy import ClauseElement, literal, select, union

from aidememo_store.base.caller import GLOBAL, Caller
from aidememo_store.base.settings import Settings
from aidememo_store.base.text import quoted
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.tables import actors
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.reads.tables import calls
from aidememo_store.work.handoffs.tables import covers
from aidememo_store.work.handoffs.values import Handoff, HandoffStatus

Address = tuple[str, str | None]
"""A recipient, and the source in which a handoff waits for them."""

_EVERYWHERE = ""
"""A caller without a source reads them all, and so does a person at the workbench."""
_SOURCES_NAMED = 3


@prepared
def _writers() -> ClauseElement:
    named = (
        select(column, literal(_EVERYWHERE)).where(among(column, "names"))
        for column in covers.c["alias", "person"]
    )
    wrote = select(*actors.c["actor_id", "source_id"]).where(among(actors.c.actor_id, "names"))
    return union(wrote, *named)


@prepared
def _readers() -> ClauseElement:
    called = select(*calls.c["actor_id", "source_id"]).distinct()
    return called.where(among(calls.c.actor_id, "names"))


def obstacles(
    tx: Transaction, caller: Caller, settings: Settings, addresses: Iterable[Address]
) -> dict[Address, str]:
    """Why nothing arrives at each of these addresses, if nothing does. A name that nobody has
    used is no obstacle, and a bound token is told nothing of other sources."""
    me = caller.actor_id if caller.operator else None
    # A container's user may have no login name.
    with suppress(KeyError, OSError):
        me = settings.person(me)
    unsure = set() if caller.bound else {one for one in addresses if one[0] != me}
    seen_in = defaultdict[str, set[str]](set)
    # The record of calls has no index, so it is read only for those who have not written here.
    for evidence in (_writers(), _readers()):
        if unsure:
            for name, source_id in tx.rows(evidence, names=listed({name for name, _ in unsure})):
                seen_in[name] |= {source_id} - {GLOBAL}
        unsure = {(who, at) for who, at in unsure if seen_in[who].isdisjoint((at, _EVERYWHERE))}
    return {(who, at): _explained(who, at, seen_in[who]) for who, at in unsure if seen_in[who]}


def undeliverable(
    tx: Transaction, caller: Caller, settings: Settings, handoffs: Iterable[Handoff]
) -> dict[str, str]:
    """By id, those of these handoffs that wait where their recipient does not look, and why."""
    waiting = {
        h.id: (h.to_actor, h.source_id) for h in handoffs if h.status == HandoffStatus.PENDING
    }
    found = obstacles(tx, caller, settings, waiting.values())
    return {handoff_id: found[at] for handoff_id, at in waiting.items() if at in found}


def _explained(name: str, source_id: str | None, elsewhere: set[str]) -> str:
    named = ", ".join(map(quoted, sorted(elsewhere)[:_SOURCES_NAMED]))
    more = ", …" * (len(elsewhere) > _SOURCES_NAMED)
    home = f"in {quoted(source_id)}" if source_id else "that has no source"
    return f"{quoted(name)} works only in {named}{more}, and does not see a handoff {home}."
