"""A fact is in conflict when two stores changed what it says, each unaware of the other,
or when its supersede was overruled (see `chains`)."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import select, update

from aidememo_store.base.caller import GLOBAL, Caller
from aidememo_store.base.change_names import ChangeAction
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.ids import id_at, short_id
from aidememo_store.db.statements import among, listed
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.adding import add_facts
from aidememo_store.memory.facts.audience import reaches
from aidememo_store.memory.facts.binning import (
    reinstate_predecessors,
    removed_end,
    retire_predecessors,
)
from aidememo_store.memory.facts.duplicates import refuse_twin
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.revising import (
    NOT_SUPERSEDED,
    Revision,
    State,
    revise,
    revisions_of,
    state_of,
)
from aidememo_store.memory.facts.successors import draft_like, supersede, writer_like
from aidememo_store.memory.facts.tables import conflicts, facts
from aidememo_store.memory.facts.values import ConflictSide, Fact

_SUBSTANCE = "content", "superseded_at", "superseded_by", "deleted_at"


def _substance_of(state: State) -> tuple[Any, ...]:
    """What two versions must share in order to agree. When each was retired does not matter."""
    retired = (state[name] is not None for name in ("superseded_at", "deleted_at"))
    return state["content"], state["superseded_by"], *retired


def _heads(history: Sequence[Revision]) -> list[Revision]:
    """The versions that no later change has built on or settled, oldest first."""
    heads: dict[tuple[Any, ...], Revision] = {}
    for revision in history:
        if not revision.after.keys().isdisjoint(_SUBSTANCE):
            settled, built_on = revision.before.get("settles", ()), _substance_of(revision.before)
            heads = {k: v for k, v in heads.items() if k != built_on and v.id not in settled}
            heads[_substance_of(revision.before | revision.after)] = revision
    return list(heads.values())


def recorded_supersede(history: Sequence[Revision]) -> State | None:
    """The supersede that a history leaves in force, or None."""
    latest = {name: value for one in history for name, value in one.after.items()}
    is_superseded = latest.get("superseded_at") is not None
    return {"superseded_by": None} | latest if is_superseded else None


def is_overruled(tx: Transaction, fact_num: int, history: Sequence[Revision]) -> bool:
    """Whether the fact is current, although its history supersedes it."""
    if not recorded_supersede(history):
        return False
    return tx.lookup(facts.c.superseded_at, num=fact_num) is None


def is_in_conflict(tx: Transaction, fact_num: int, history: Sequence[Revision]) -> bool:
    return len(_heads(history)) > 1 or is_overruled(tx, fact_num, history)


def note_conflict(tx: Transaction, fact_num: int, history: Sequence[Revision]) -> bool:
    """Keep `am_conflicts` in step with a history. Returns whether there is a conflict."""
    tx.delete(conflicts, fact_num=fact_num)
    if is_open := is_in_conflict(tx, fact_num, history):
        tx.insert(conflicts, fact_num=fact_num)
    return is_open


def sides_of(tx: Transaction, fact: Fact) -> list[ConflictSide]:
    """The versions of a fact that are in conflict, latest first."""
    heads = _heads(revisions_of(tx, [fact.num])[fact.num])
    seqs = [head.seq for head in heads]
    made = tx.select_among(changes.c.seq, seqs, "seq", "at", "person", "actor_id")
    who = {seq: (at, person or actor_id) for seq, at, person, actor_id in made}
    states = ((head.seq, head.before | head.after) for head in reversed(heads))
    sides = [
        ConflictSide(seq, *who[seq], *(state[name] for name in _SUBSTANCE)) for seq, state in states
    ]
    texts = {one.id: one.text for one in _successors(tx, fact, sides)}
    return [side._replace(successor=texts.get(side.superseded_by or "")) for side in sides]


def _successors(tx: Transaction, fact: Fact, sides: Sequence[ConflictSide]) -> list[Fact]:
    """The facts that the sides replace it with, if all who read it may read them."""
    found = select(facts.c.num).where(among(facts.c.id, "ids"), facts.c.purged_at.is_(None))
    nums = tx.column(found, ids=listed(filter(None, (side.superseded_by for side in sides))))
    return [
        one
        for one in load_facts(tx, sorted(nums))
        if one.source_id in (fact.source_id, GLOBAL) and reaches(one.readers, fact.readers)
    ]


def retire_rivals(
    tx: Transaction, caller: Caller, fact: Fact, sides: Sequence[ConflictSide]
) -> None:
    """Supersede the other sides' successors by the one that the fact has kept."""
    current = {one.id: one for one in _successors(tx, fact, sides) if not one.retired}
    if kept := current.pop(fact.superseded_by or "", None):
        for rival in current.values():
            if rival.source_id == kept.source_id and reaches(kept.readers, rival.readers):
                supersede(tx, caller, rival, *load_facts(tx, [kept.num]))


def resolve(tx: Transaction, caller: Caller, fact: Fact, side: ConflictSide | None) -> Fact:
    """Settle on one side, or on the fact as it stands. That travels as any change does."""
    history = revisions_of(tx, [fact.num])[fact.num]
    if not is_in_conflict(tx, fact.num, history):
        raise InvalidInput(f"fact {fact.id} is not in conflict")
    chosen = side._asdict() if side else state_of(fact)
    wanted = {name: chosen[name] for name in _SUBSTANCE}
    if wanted["content"] != fact.content:
        refuse_twin(tx, replace(fact, **wanted))
    tx.delete(conflicts, fact_num=fact.num)
    break_cycle(tx, caller, fact, wanted["superseded_by"])
    is_wanted = side and wanted["deleted_at"] is None
    if is_wanted and (gone := removed_end(tx, fact.id, wanted["superseded_by"])):
        raise InvalidInput(
            f"fact {gone}, which would replace it, is in the bin or purged; "
            f"restore that, or keep fact {fact.id} and bin it too"
        )
    settled = [head.id for head in _heads(history)]
    resolved = revise(tx, caller, fact, ChangeAction.RESOLVE, settles=settled, **wanted)
    if resolved.deleted_at is not None:
        reinstate_predecessors(tx, caller, [fact.id])
    elif fact.deleted_at is not None:
        retire_predecessors(tx, caller, resolved)
    return resolved


def break_cycle(tx: Transaction, caller: Caller, fact: Fact, successor_id: str | None) -> None:
    """Make this successor of the fact current, if its own chain leads back to the fact."""
    chain: dict[str, int] = {}
    while successor_id and successor_id != fact.id and successor_id not in chain:
        following = select(*facts.c["num", "superseded_by"]).filter_by(purged_at=None)
        if not (row := tx.first(following.filter_by(id=successor_id))):
            return
        chain[successor_id], successor_id = row
    if chain and successor_id == fact.id:
        [successor] = load_facts(tx, [*chain.values()][:1])
        revise(tx, caller, successor, ChangeAction.REINSTATE, **NOT_SUPERSEDED)


def split_off(tx: Transaction, caller: Caller, fact: Fact, side: ConflictSide) -> None:
    """Make a fact of one side. Every store that does so gives it the same id."""
    writer = writer_like(fact, caller)
    draft = replace(draft_like(fact, side.content, writer), source=fact.source, session_id=None)
    [receipt] = add_facts(tx, writer, [draft], batch=False).receipts
    new_id = id_at(side.at, of=(fact.id, side.content))
    if not (receipt.repeated or tx.has(facts, id=new_id)):
        tx.run(update(facts).filter_by(id=receipt.id).values(id=new_id, short_id=short_id(new_id)))
