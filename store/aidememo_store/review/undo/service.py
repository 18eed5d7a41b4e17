"""`store.review.undo`: takes back changes by their numbers in the log."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import ColumnElement, func, select

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.errors import Conflict, InvalidInput, NotFound
from aidememo_store.base.limits import LARGEST_COUNT
from aidememo_store.base.text import quoted
from aidememo_store.db.database import Database
from aidememo_store.db.statements import among, listed
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Change, Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.binning import reinstate_predecessors
from aidememo_store.memory.facts.duplicates import refuse_twin
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.revising import revisions_of
from aidememo_store.memory.facts.service import Facts
from aidememo_store.memory.facts.tables import facts
from aidememo_store.memory.facts.values import Fact
from aidememo_store.review.undo.log import changes_where, made_in
from aidememo_store.review.undo.marks import take_back_marks
from aidememo_store.review.undo.reverting import take_back, whole_state
from aidememo_store.work.handoffs.values import TakenStep

_WHO = func.coalesce(changes.c.person, changes.c.actor_id)
# Reindexing changes nothing that a fact says.
_OF_A_FACT = (changes.c.kind == ChangeKind.FACT) & (changes.c.action != ChangeAction.REINDEX)
# The last change of a revert, or of an undo of one. Its `num` is the number of the first.
_ENDS_A_REVERT = (changes.c.kind == ChangeKind.REVIEW) & (changes.c.action == ChangeAction.REVERT)


@dataclass
class RecordedChanges:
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
    def recording(self) -> Iterator[RecordedChanges]:
        """Make the writes inside all or nothing, and record their change numbers for `revert`."""
        step = RecordedChanges()
        with self._db.write() as tx:
            before = tx.last_seq()
            yield step
            step.seqs = list(range(before + 1, tx.last_seq() + 1))

    def revert(self, caller: Caller, seqs: Sequence[int]) -> Reverted:
        """Take back those of these changes that were to facts or answers in Review, and the whole
        of any revert that one of them ended: all of them, or none."""
        with self._db.write() as tx, self.recording() as step:
            first, reverted = tx.last_seq() + 1, _made_by_reverts(tx, caller, seqs)
            by_fact = _by_fact(tx, caller, [*seqs, *(one.seq for one in reverted)])
            _refuse_if_changed_since(tx, caller, by_fact)
            before = load_facts(tx, list(by_fact))
            if reverted:
                _take_back_others(tx, caller, list(filter(_is_beyond_facts, reverted)))
            elif deletions := _entity_deletions(tx, seqs):
                _take_back_others(tx, caller, deletions)
            loaded = load_facts(tx, list(by_fact))
            after = [take_back(tx, caller, fact, by_fact[fact.num]) for fact in loaded]
            # Only now, since one fact may take the text that another has given up.
            for fact in after:
                refuse_twin(tx, fact)
            changed = [new.id for old, new in zip(before, after, strict=True) if old != new]
            ends = [fact.superseded_by or fact.id for fact in after if fact.id in changed]
            changed += [fact.id for fact in reinstate_predecessors(tx, caller, ends)]
            take_back_marks(tx, caller, seqs)
            if reverted:
                end_revert(tx, caller, first)
        return Reverted(step.seqs, list(dict.fromkeys(changed)))

    def revert_all(self, caller: Caller, seqs: Sequence[int]) -> Reverted:
        """Take back these changes, of whatever kind, such as votes and edits of the graph. If any
        has been changed again since, none is taken back."""
        caller.require_operator("taking back changes of any kind")
        with self._db.write() as tx, self.recording() as step:
            made = changes_where(tx, among(changes.c.seq, "seqs"), seqs=listed(seqs))
            _take_back_others(tx, caller, made)
        return Reverted(step.seqs, [])

    def revert_step(self, caller: Caller, taken: TakenStep) -> None:
        """Take back a step of handoffs, with the facts and the votes that came with it."""
        from aidememo_store.work.handoffs.undoing import undo_step

        caller.require_operator("undoing a step of a handoff")
        with self._db.write() as tx:
            undo_step(tx, caller, taken)
            is_vote = changes.c.kind == ChangeKind.VOTE
            votes = changes_where(tx, changes.c.seq.between(taken.seqs[0], taken.seqs[-1]), is_vote)
            self.revert_all(caller, [vote.seq for vote in votes])
            self.revert(caller, taken.seqs)

    def revert_last(self, caller: Caller) -> Reverted:
        """Take back the caller's latest write to facts, or revert. Twice in a row is redo."""
        who = caller.person or caller.require_actor("undo")
        with self._db.write() as tx:
            own = select(changes.c.seq, changes.c.at, _ENDS_A_REVERT).where(
                _by(who), made_in(caller)
            )
            latest = own.where(_OF_A_FACT | _ENDS_A_REVERT).order_by(changes.c.seq.desc()).limit(1)
            if (last := tx.first(latest)) is None:
                raise NotFound(f"{quoted(who)} has changed no fact here")
            last_seq, last_at, ends_a_revert = last
            if ends_a_revert:
                return self.revert(caller, [last_seq])
            # The changes of one write are consecutive, and share their time.
            other = (changes.c.at != last_at) | _WHO.is_distinct_from(who) | _ENDS_A_REVERT
            earlier = select(changes.c.seq).where(changes.c.seq < last_seq, other)
            start = tx.value(earlier.order_by(changes.c.seq.desc()).limit(1)) or 0
            return self.revert(caller, tx.column(own.where(_OF_A_FACT, changes.c.seq > start)))


def end_revert(tx: Transaction, caller: Caller, first: int) -> int | None:
    """Mark the changes from `first` on as one revert. Returns the change that undoes them all."""
    if tx.last_seq() < first:
        return None
    return tx.log(caller, ChangeKind.REVIEW, ChangeAction.REVERT, first)


def _made_by_reverts(tx: Transaction, caller: Caller, seqs: Sequence[int]) -> list[Change]:
    ends = select(*changes.c["num", "seq"]).where(among(changes.c.seq, "seqs"), _ENDS_A_REVERT)
    made: list[Change] = []
    for first, end in tx.rows(ends, seqs=listed(seq for seq in seqs if abs(seq) <= LARGEST_COUNT)):
        caller.require_operator("undoing a revert")
        made += changes_where(tx, changes.c.seq.between(first, end - 1))
    return made


def _is_beyond_facts(change: Change) -> bool:
    """Whether undoing a revert needs a plan for this change, and not just a fact's revisions."""
    if change.kind == ChangeKind.FACT:
        # The links that came back with an entity go with it again.
        return change.action == ChangeAction.RELINK
    return change.action != ChangeAction.USE


def _entity_deletions(tx: Transaction, seqs: Sequence[int]) -> list[Change]:
    """Where these changes took an entity from facts or gave it back, the deletion or restoration
    that they were part of, so that its description and relations follow its links."""
    action = changes.c.action
    relinks = _OF_A_FACT & ((action == ChangeAction.UNLINK) | (action == ChangeAction.RELINK))
    deletes = (action == ChangeAction.DELETE) | (action == ChangeAction.RESTORE)
    links = changes_where(tx, among(changes.c.seq, "seqs"), relinks, seqs=listed(seqs))
    found: list[Change] = []
    for link in links:
        if not found or link.seq > found[-1].seq:
            same_write = changes.c.seq > link.seq, changes.c.at == link.at
            of_an_entity = changes.c.kind == ChangeKind.ENTITY
            found += changes_where(tx, *same_write, of_an_entity, deletes, limit=1)
    return found and found + [link for link in links if link.action == ChangeAction.RELINK]


def _take_back_others(tx: Transaction, caller: Caller, made: Sequence[Change]) -> None:
    from aidememo_store.review.undo.planning import carry_out, plan_undo

    steps = plan_undo(tx, caller, made)
    if effect := next((one.effect for one in steps if one.apply is None), None):
        raise Conflict(f"{effect.kind} {quoted(effect.name)} has been changed since")
    carry_out(tx, caller, made, steps)


def _by(who: str | None) -> ColumnElement[bool]:
    return _WHO.is_not_distinct_from(who)


def _by_fact(tx: Transaction, caller: Caller, seqs: Sequence[int]) -> dict[int, list[int]]:
    """Each fact's changes, oldest first."""
    # One's own change stays in reach after it has moved a fact out of the view.
    own = _by(caller.who)
    in_reach = visible(facts, caller.view, by_key=True)
    rows = tx.rows(
        select(changes.c.seq, _OF_A_FACT, own, *facts.c["num", "id", "purged_at"], in_reach)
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
        _OF_A_FACT,
        among(changes.c.num, "nums"),
        ~_by(caller.who),
    )
    by_others = defaultdict[int, dict[int, str | None]](dict)
    for seq, num, who in tx.rows(later.order_by(changes.c.seq), nums=listed(by_fact)):
        if seq > by_fact[num][0] and seq not in chosen:
            by_others[num][seq] = who
    for fact in load_facts(tx, list(by_others)):
        if (seq := _first_not_undone(tx, fact, by_others[fact.num])) is not None:
            who = by_others[fact.num][seq]
            raise Conflict(f"{quoted(who) if who else 'someone'} has changed fact {fact.id} since")


def _first_not_undone(tx: Transaction, fact: Fact, seqs: Collection[int]) -> int | None:
    """The first of these changes that has not been undone."""
    state, earlier = whole_state(tx, fact), dict[str, object]()
    repeats = {writing[0] for writing in state["writings"]}.intersection(seqs)
    for one in revisions_of(tx, [fact.num])[fact.num]:
        if one.seq in seqs:
            before = one.before | {
                "writings": [w for w in one.before.get("writings", ()) if w[0] not in seqs]
            }
            if any(state[name] != earlier.setdefault(name, before[name]) for name in one.after):
                return one.seq
    return min(repeats, default=None)
