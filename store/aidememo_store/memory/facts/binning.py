"""Mends the chains of successors as facts enter and leave the bin, so that none ends there."""

from collections.abc import Iterable, Sequence

from sqlalchemy import select

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction
from aidememo_store.db.functions import Position
from aidememo_store.db.statements import among, listed
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.duplicates import twin_of
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.revising import (
    NOT_SUPERSEDED,
    mark_superseded,
    revise,
    revisions_of,
)
from aidememo_store.memory.facts.tables import facts, revisions, successions
from aidememo_store.memory.facts.values import Fact


def replaced_by(tx: Transaction, fact_ids: Iterable[str]) -> list[Fact]:
    """The facts that these have superseded directly."""
    found = select(facts.c.num).where(
        among(facts.c.superseded_by, "ids"), successions, facts.c.purged_at.is_(None)
    )
    return load_facts(tx, tx.column(found.order_by(facts.c.num), ids=listed(fact_ids)))


def reinstate_predecessors(tx: Transaction, caller: Caller, fact_ids: Iterable[str]) -> list[Fact]:
    """Make current again what these facts replaced, if they are in the bin and end their chains. A
    fact whose text was stated anew gives way to that one. Returns the facts that it changed."""
    ends = select(facts.c.id).where(
        among(facts.c.id, "ids"), facts.c.deleted_at.is_not(None), facts.c.superseded_at.is_(None)
    )
    changed = []
    for old in replaced_by(tx, tx.column(ends, ids=listed(fact_ids))):
        if old.archived_at is None and old.deleted_at is None and (twin_id := twin_of(tx, old)):
            changed.append(revise(tx, caller, old, ChangeAction.SUPERSEDE, superseded_by=twin_id))
        else:
            changed.append(revise(tx, caller, old, ChangeAction.REINSTATE, **NOT_SUPERSEDED))
    return changed and changed + reinstate_predecessors(tx, caller, [one.id for one in changed])


def retire_predecessors(tx: Transaction, caller: Caller, fact: Fact) -> None:
    """Supersede again what was reinstated when this fact went to the bin."""
    naming = Position(revisions.c.before, f'"superseded_by": "{fact.id}"') > 0
    found = select(revisions.c.fact_num).where(revisions.c.num > fact.num, naming).distinct()
    deletions = [r.seq for r in revisions_of(tx, [fact.num])[fact.num] if r.after.get("deleted_at")]
    for old in load_facts(tx, sorted(tx.column(found))):
        last = [r for r in revisions_of(tx, [old.num])[old.num] if "superseded_by" in r.after][-1]
        came_back = last.before["superseded_by"] == fact.id and last.seq > max(deletions, default=0)
        if came_back and old.current and old.id != fact.superseded_by:
            old = mark_superseded(tx, caller, old, fact.id)
            if old.deleted_at is not None:
                retire_predecessors(tx, caller, old)


def mend_after_purge(tx: Transaction, caller: Caller, purged: Sequence[Fact]) -> None:
    """Lead chains past purged facts, whose links have no history to undo, or end them earlier."""
    successors = {fact.id: fact.superseded_by for fact in purged}
    for old in replaced_by(tx, successors):
        heir, passed = old.superseded_by, set()
        while heir in successors and successors[heir] and heir not in passed:
            passed.add(heir)
            heir = successors[heir]
        if heir not in (old.superseded_by, old.id):
            revise(tx, caller, old, ChangeAction.SUPERSEDE, superseded_by=heir)
    reinstate_predecessors(tx, caller, successors)


def removed_end(tx: Transaction, fact_id: str, successor_id: str | None) -> str | None:
    """The last fact of the chain that goes on with this successor, if it is binned or purged."""
    following, seen = select(*facts.c["superseded_by", "deleted_at"]), {fact_id}
    while successor_id and successor_id not in seen:
        seen.add(successor_id)
        later, deleted_at = tx.first(following.filter_by(id=successor_id)) or (None, None)
        if later is None and deleted_at is not None:
            return successor_id
        successor_id = later
    return None
