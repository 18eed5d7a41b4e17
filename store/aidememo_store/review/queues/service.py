"""`store.review.queues`."""

from collections.abc import Iterable, Sequence
from itertools import dropwhile, islice

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.limits import check_counts
from aidememo_store.db.database import Database
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.binning import replaced_by
from aidememo_store.memory.facts.conflicts import (
    break_cycle,
    is_overruled,
    resolve,
    retire_rivals,
    sides_of,
    split_off,
)
from aidememo_store.memory.facts.history import versions_of
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.revising import revisions_of
from aidememo_store.memory.facts.service import Facts
from aidememo_store.memory.facts.types import infer_type
from aidememo_store.memory.facts.values import Edit, Fact, Version
from aidememo_store.repo.code.service import CitedCode
from aidememo_store.review.curation.values import COUNTED
from aidememo_store.review.publishing.service import Publishing
from aidememo_store.review.queues import lists as queues
from aidememo_store.review.queues.tables import caught_up, settled
from aidememo_store.review.queues.values import (
    FINDINGS,
    OVERRULED,
    Queue,
    RevertPlan,
    RevertTarget,
    ReviewItem,
    Waiting,
)
from aidememo_store.work.handoffs import conflicts as handoff_conflicts
from aidememo_store.work.handoffs.service import Handoffs
from aidememo_store.work.handoffs.values import Handoff


class ReviewQueues:
    def __init__(self, db: Database, facts: Facts, handoffs: Handoffs, code: CitedCode) -> None:
        self._code = code
        self._db = db
        self._facts = facts
        self._handoffs = handoffs
        self._publishing = Publishing(db, facts)

    def waiting(self, caller: Caller, limit: int = 200) -> Waiting:
        """The lists to review, but for the `findings`. Each is counted up to `COUNTED`, so that a
        huge backlog stays quick."""
        check_counts(limit=limit)
        person, view, most = caller.require_actor("a review"), caller.view, max(limit, COUNTED)
        marks = {num: one for some in self._code.marks(caller) for num, one in some.items()}
        with self._db.read() as tx:
            stale = queues.stale(tx, view, marks, most)
            new, mistyped = queues.new(tx, view, person, most), queues.mistyped(tx, view)
            old = queues.old(tx, view, most)
            returned = self._handoffs.awaiting_verdict(caller, most)
            conflicting = queues.in_conflict(tx, view, most)
            contested = handoff_conflicts.in_conflict(tx, view)
            asked = self._publishing.pending(caller, most)

            def first(nums: Iterable[int]) -> list[Fact]:
                found = load_facts(tx, list(islice(nums, limit)))
                for fact in found:
                    # A watcher in another thread may drop a mark after the list was made.
                    fact.stale = marks.get(fact.num, ())
                self._code.mark(caller, found)
                return found

            items = {
                Queue.NEW: _new_items(tx, first(new), new),
                Queue.RETURNED: [self._returned(caller, h) for h in returned[:limit]],
                Queue.PUBLISH: [
                    ReviewItem(Queue.PUBLISH, r.fact, asked_by=r.by) for r in asked[:limit]
                ],
                Queue.MISTYPED: [
                    ReviewItem(Queue.MISTYPED, f, suggested_type=mistyped[f.num])
                    for f in first(mistyped)
                ],
                Queue.OLD: [ReviewItem(Queue.OLD, fact) for fact in first(old)],
                Queue.STALE: [ReviewItem(Queue.STALE, fact) for fact in first(stale)],
                Queue.CONFLICTS: [
                    _conflict(tx, f)
                    for f in first(conflicting)
                    if caller.operator or f.deleted_at is None
                ],
            }
            items[Queue.CONFLICTS] += [
                ReviewItem(Queue.CONFLICTS, None, handoff, overruled=tuple(steps))
                for handoff, steps in contested[: max(limit - len(conflicting), 0)]
            ]
            lists = new, returned, asked, mistyped, old, stale, [*conflicting, *contested]
            counts = map(len, lists)
            return Waiting(items, dict(zip(items, counts, strict=True)), tx.last_seq())

    def _returned(self, caller: Caller, handoff: Handoff) -> ReviewItem:
        result = self._handoffs.attached(caller, handoff).result if handoff.result_change else None
        return ReviewItem(
            Queue.RETURNED, None, handoff, result_revision=result.revision if result else None
        )

    def findings(self, caller: Caller, limit: int = 200) -> Waiting:
        """Curation's lists, apart so that the others need not wait for them. The pairs are those
        that `store.review.curation.compare` has found."""
        from aidememo_store.review.queues.findings import read_findings

        check_counts(limit=limit)
        with self._db.read() as tx:
            found = read_findings(tx, caller, limit)
        pairs = found.items[Queue.CONTRADICTIONS]
        self._code.mark(caller, [fact for pair in pairs for fact in pair.facts])
        for place, pair in enumerate(pairs):
            # The first is the one to keep, which a value that never reached this code is not.
            if pair.facts[0].is_of_absent_code:
                pairs[place] = pair._replace(fact=pair.other, other=pair.fact)
        return found

    def keep(self, caller: Caller, queue: Queue, fact_ids: Sequence[str]) -> None:
        """Take facts off a list as they are: seen, rightly typed, or still true."""
        caller.require_operator("settling a review")
        if queue is Queue.RETURNED:
            raise InvalidInput("a returned handoff is settled by its verdict")
        if queue is Queue.PUBLISH:
            raise InvalidInput("a request is answered with 'fact requests --approve' or '--reject'")
        if queue in FINDINGS:
            raise InvalidInput(f"a finding is kept with 'curate dismiss {FINDINGS[queue].label}'")
        if queue is Queue.STALE:
            self._facts.confirm(caller, fact_ids)
            return
        with self._db.write() as tx:
            if queue is Queue.CONFLICTS:
                for record_id in fact_ids:
                    self._keep_as_it_stands(tx, caller, record_id)
                return
            for fact in [self._facts.get(caller, fact_id) for fact_id in fact_ids]:
                num = tx.log(caller.in_source(fact.source_id), ChangeKind.REVIEW, queue)
                tx.insert(settled, num=num, fact_num=fact.num, queue=queue.value)

    def _keep_as_it_stands(self, tx: Transaction, caller: Caller, record_id: str) -> None:
        """Ends the conflict over a fact or a handoff."""
        try:
            handoff = self._handoffs.get(caller, record_id)
        except NotFound:
            self.resolve(caller, record_id)
        else:
            handoff_conflicts.resolve(tx, caller, handoff)

    def resolve(self, caller: Caller, fact_id: str, seq: int | None = None) -> Fact:
        """End a conflict with the side that change `seq` made, or with the fact as it stands."""
        caller.require_operator("settling a conflict")
        with self._db.write() as tx:
            fact = self._facts.get(caller, fact_id, binned_too=True)
            sides = sides_of(tx, fact)
            side = next((side for side in sides if side.seq == seq), None)
            if seq is not None and side is None:
                raise InvalidInput(f"change {seq} is no side of a conflict over fact {fact.id}")
            fact = resolve(tx, caller, fact, side)
            retire_rivals(tx, caller, fact, sides)
            return fact

    def keep_both(self, caller: Caller, fact_id: str) -> Fact:
        """End a conflict by making a fact of each text that the fact itself does not have."""
        caller.require_operator("settling a conflict")
        with self._db.write() as tx:
            fact = self._facts.get(caller, fact_id, binned_too=True)
            sides = sides_of(tx, fact)
            fact = resolve(tx, caller, fact, None)
            for side in sides:
                break_cycle(tx, caller, fact, side.superseded_by)
                if side.fate == "edited" and (fact.retired or side.content != fact.content):
                    split_off(tx, caller.in_source(fact.source_id), fact, side)
            return fact

    def retype(self, caller: Caller, fact_ids: Sequence[str]) -> None:
        """Give each fact the type that its wording suggests."""
        with self._db.write():
            for fact in [self._facts.get(caller, fact_id) for fact_id in fact_ids]:
                if (suggested := infer_type(fact.content)) is None:
                    raise InvalidInput(f"the wording of {fact.id} suggests no type")
                self._facts.edit(caller, fact.id, Edit(fact_type=suggested))

    def catch_up(self, caller: Caller, seq: int | None = None) -> None:
        """Mark as seen all that was written up to a change, or until now."""
        caller.require_operator("settling a review")
        with self._db.write() as tx:
            num = tx.log(caller, ChangeKind.REVIEW, ChangeAction.CATCH_UP)
            person, view = caller.require_actor("a review"), caller.view.source_id or ""
            tx.insert(caught_up, num=num, person=person, view=view, seq=num if seq is None else seq)

    def plan(self, caller: Caller, target: RevertTarget) -> RevertPlan:
        """What `revert` would do. Writes nothing."""
        # It loads the tables of every capability, which the lists do not need.
        from aidememo_store.review.queues.reverting import plan_reversal

        with self._db.read() as tx:
            return plan_reversal(tx, caller, target)

    def revert(
        self, caller: Caller, target: RevertTarget, previewed: RevertPlan | None = None
    ) -> RevertPlan:
        """Take an actor's writes back, all or none. With `previewed`, only if that still holds."""
        from aidememo_store.review.queues.reverting import reverse

        caller.require_operator("reverting another actor's writes")
        with self._db.write() as tx:
            return reverse(tx, caller, target, previewed)


def _new_items(
    tx: Transaction, facts: list[Fact], editors: dict[int, str | None]
) -> list[ReviewItem]:
    earlier = {old.superseded_by: old for old in replaced_by(tx, [fact.id for fact in facts])}

    def item(fact: Fact) -> ReviewItem:
        if editor := editors[fact.num]:
            return _edited(tx, fact, editor)
        old = earlier.get(fact.id)
        is_readable = old and old.circle == fact.circle and old.deleted_at is None
        return ReviewItem(Queue.NEW, fact, replaced=old if is_readable else None)

    return list(map(item, facts))


def _edited(tx: Transaction, fact: Fact, edited_by: str) -> ReviewItem:
    versions = versions_of(tx, fact)

    def is_theirs(version: Version) -> bool:
        editor = version.person or version.actor_id or "no actor"
        return version.action == ChangeAction.EDIT and editor == edited_by

    # Pins and the like may have followed the edits.
    from_last_edit = dropwhile(lambda version: not is_theirs(version), reversed(versions))
    earlier = next(dropwhile(is_theirs, from_last_edit), None)
    return ReviewItem(Queue.NEW, fact, edited_by=edited_by, earlier=earlier)


def _conflict(tx: Transaction, fact: Fact) -> ReviewItem:
    overruled = is_overruled(tx, fact.num, revisions_of(tx, [fact.num])[fact.num])
    sides = tuple(sides_of(tx, fact))
    return ReviewItem(Queue.CONFLICTS, fact, sides=sides, obstacle=OVERRULED if overruled else None)
