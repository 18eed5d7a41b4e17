"""`store.undo`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import ColumnElement, func, select

from aidememo_store.caller import Caller
from aidememo_store.db.database import Database
from aidememo_store.db.statements import among, listed
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.errors import Conflict, InvalidInput, NotFound
from aidememo_store.facts.reading import load_facts
from aidememo_store.facts.service import Facts
from aidememo_store.facts.tables import facts
from aidememo_store.facts.twins import refuse_twin
from aidememo_store.limits import LARGEST_COUNT
from aidememo_store.scopes.visibility import visible
from aidememo_store.text import quoted
from aidememo_store.undo.reverting import take_back

_WHO = func.coalesce(changes.c.person, changes.c.actor_id)
# Reindexing changes nothing that a fact says.
OF_A_FACT = (changes.c.kind == "fact") & (changes.c.action != "reindex")


@dataclass
class Step:
    seqs: list[int] = field(default_factory=list)


class Reverted(NamedTuple):
    seqs: list[int]
    """The changes that this made. Reverting them is redo."""
    fact_ids: list[str]


class Undo:
    def __init__(self, db: Database, facts: Facts) -> None:
        self._db = db
        self._facts = facts

    @contextmanager
    def recording(self) -> Iterator[Step]:
        """The writes inside are all or nothing. Afterwards the step has their change numbers."""
        step = Step()
        with self._db.write() as tx:
            before = tx.last_seq()
            yield step
            step.seqs = list(range(before + 1, tx.last_seq() + 1))

    def revert(self, caller: Caller, seqs: Sequence[int]) -> Reverted:
        """Take back those of these changes that were to facts: all of them, or none."""
        with self._db.write() as tx, self.recording() as step:
            by_fact = _by_fact(tx, caller, seqs)
            _refuse_if_changed_since(tx, caller, by_fact)
            before = load_facts(tx, list(by_fact))
            after = [take_back(tx, caller, fact, by_fact[fact.num]) for fact in before]
            # Only now, since one fact may take the text that another has given up.
            for fact in after:
                refuse_twin(tx, fact)
        changed = [new.id for old, new in zip(before, after, strict=True) if old != new]
        return Reverted(step.seqs, changed)

    def revert_last(self, caller: Caller) -> Reverted:
        """Take back the caller's latest write to facts. Twice in a row is redo."""
        who = caller.person or caller.require_actor("undo")
        with self._db.write() as tx:
            mine = select(changes.c.seq, changes.c.at).where(OF_A_FACT, _by(who), _made_in(caller))
            if (last := tx.first(mine.order_by(changes.c.seq.desc()).limit(1))) is None:
                raise NotFound(f"{quoted(who)} has changed no fact here")
            # The changes of one write are consecutive, and share their time.
            other = (changes.c.at != last[1]) | _WHO.is_distinct_from(who)
            earlier = select(changes.c.seq).where(changes.c.seq < last[0], other)
            start = tx.value(earlier.order_by(changes.c.seq.desc()).limit(1)) or 0
            return self.revert(caller, tx.column(mine.where(changes.c.seq > start)))


def _made_in(caller: Caller) -> ColumnElement[bool]:
    """A move is logged where the fact went, just after a reindexing in the source that it left."""
    here, left = visible(changes, caller.view), changes.alias()
    if caller.bound or caller.view.source_id is None:
        return here
    before = left.c.seq == changes.c.seq - 1, left.c.num == changes.c.num
    left_here = left.c.action == "reindex", left.c.source_id == caller.view.source_id
    return here | select(left.c.seq).where(*before, *left_here).exists()


def _by(who: str | None) -> ColumnElement[bool]:
    return _WHO.is_not_distinct_from(who)


def _by_fact(tx: Transaction, caller: Caller, seqs: Sequence[int]) -> dict[int, list[int]]:
    """Each fact's changes, oldest first."""
    # One's own change stays in reach after it has moved a fact out of the view.
    own = _by(caller.who)
    in_reach = visible(facts, caller.view, by_key=True)
    rows = tx.rows(
        select(changes.c.seq, OF_A_FACT, own, *facts.c["num", "id", "purged_at"], in_reach)
        .outerjoin_from(changes, facts, facts.c.num == changes.c.num)
        .where(among(changes.c.seq, "seqs"))
        .order_by(changes.c.seq),
        seqs=listed(seq for seq in seqs if abs(seq) <= LARGEST_COUNT),
    )
    by_fact: dict[int, list[int]] = {}
    unknown = set(seqs)
    for seq, of_a_fact, is_own, num, fact_id, purged_at, in_view in rows:
        if of_a_fact and not (in_view or caller.operator or (is_own and not caller.bound)):
            continue
        unknown.discard(seq)
        if of_a_fact:
            if not is_own:
                caller.require_operator("taking back someone else's change")
            if purged_at is not None:
                raise InvalidInput(f"fact {fact_id} was purged, which cannot be taken back")
            by_fact.setdefault(num, []).append(seq)
    if unknown:
        raise NotFound(f"no change {min(unknown)}")
    return by_fact


def _refuse_if_changed_since(
    tx: Transaction, caller: Caller, by_fact: dict[int, list[int]]
) -> None:
    if not by_fact:
        return
    chosen = {seq for seqs in by_fact.values() for seq in seqs}
    later = select(changes.c.seq, changes.c.num, _WHO).where(
        changes.c.seq > min(chosen),
        OF_A_FACT,
        among(changes.c.num, "nums"),
        ~_by(caller.who),
    )
    for seq, num, who in tx.rows(later, nums=listed(by_fact)):
        if seq > by_fact[num][0] and seq not in chosen:
            [fact] = load_facts(tx, [num])
            raise Conflict(f"{quoted(who) if who else 'someone'} has changed fact {fact.id} since")
