"""What a handoff's sender, or the operator, can do to it. `store.handoffs` has these methods."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from sqlalchemy import ClauseElement, bindparam, select

from aidememo_store.base.caller import Caller, View
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.limits import check_batch, check_counts
from aidememo_store.base.location import Location
from aidememo_store.base.settings import Settings
from aidememo_store.base.text import clean_name, quoted
from aidememo_store.db.database import Database
from aidememo_store.db.statements import prepared
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.tables import facts
from aidememo_store.work.handoffs import machine
from aidememo_store.work.handoffs.claims import ClaimFiles
from aidememo_store.work.handoffs.delivery import obstacles, undeliverable
from aidememo_store.work.handoffs.reading import (
    HANDOFF_IDS,
    load_attached,
    load_handoff,
    load_handoffs,
    select_handoffs,
)
from aidememo_store.work.handoffs.recipients import unknown_recipient_notices
from aidememo_store.work.handoffs.results import require_read, text_digest
from aidememo_store.work.handoffs.steps import advance, remark
from aidememo_store.work.handoffs.tables import handoffs
from aidememo_store.work.handoffs.values import Handoff, Outcome, ResultChange, Verdict


@prepared
def _unjudged(view: View, operator: bool) -> ClauseElement:
    column = handoffs.c
    revised = select(facts.c.num).where(facts.c.id == column.result_fact_id, facts.c.revision > 1)
    may_have_lapsed = (column.verdict == Verdict.APPROVED.value) & revised.exists()
    statement = select_handoffs().where(
        visible(handoffs, view),
        column.outcome == Outcome.SUCCEEDED.value,
        column.verdict.is_(None) | may_have_lapsed,
    )
    if not operator:
        statement = statement.where(column.from_actor == bindparam("actor"))
    return statement.order_by(column.returned_at.desc(), column.num.desc())


class Oversight:
    def __init__(self, db: Database, location: Location, settings: Settings) -> None:
        self._db = db
        self._settings = settings
        self.claim_files = ClaimFiles(location)

    def get(self, caller: Caller, handoff_id: str) -> Handoff:
        with self._db.read() as tx:
            return load_handoff(tx, HANDOFF_IDS.num(tx, caller.view, handoff_id))

    def awaiting_verdict(self, caller: Caller, limit: int = 200) -> list[Handoff]:
        """The results that this caller may judge and nobody has, the latest first."""
        check_counts(limit=limit)
        with self._db.read() as tx:
            statement = _unjudged(caller.view, caller.operator)
            found = load_handoffs(tx, statement, actor=caller.actor_id)
        return [handoff for handoff in found if handoff.verdict is None][:limit]

    def undeliverable(self, caller: Caller, found: Iterable[Handoff]) -> dict[str, str]:
        """By id, those of these that wait in a source where their recipient does not work."""
        with self._db.read() as tx:
            return undeliverable(tx, caller, self._settings, found)

    def delivery_warnings(
        self, caller: Caller, to_actor: str, sources: Iterable[str | None]
    ) -> list[str]:
        """What to say before work in these sources is addressed to this recipient."""
        addresses = ((to_actor.strip(), source_id) for source_id in sources)
        with self._db.read() as tx:
            found = obstacles(tx, caller, self._settings, addresses)
        return [f"Undeliverable: {why}" for why in sorted(found.values())]

    def judge(
        self,
        caller: Caller,
        handoff_id: str,
        approved: bool,
        reason: str | None = None,
        *,
        send_back: bool = False,
        result_fact_id: str | None = None,
        result_revision: int | None = None,
    ) -> Handoff:
        """Say whether the result meets `done_when`. A verdict can be changed.

        It is of one text: the one that was returned, unless `result_revision` names a later one.
        Give `result_fact_id` to be sure of judging the result that was read, not a later one.
        """
        verdict = Verdict.APPROVED if approved else Verdict.REJECTED
        with self._db.write() as tx:
            handoff = self._sent(caller, handoff_id)
            step = machine.judge(handoff, verdict, caller.who, tx.now)
            if result_fact_id not in (None, handoff.result_fact_id):
                raise InvalidInput(f"{handoff.id} has been returned again; read its new result")
            result = load_attached(tx, caller.view, handoff).result
            require_read(handoff, result, verdict, result_revision)
            if result:
                step["result_digest"] = text_digest(result.content, result.title)
            fact_id = remark(tx, caller, handoff, verdict, reason)
            if not (approved or fact_id):
                raise InvalidInput("a rejection needs a reason")
            is_of_new_text = handoff.result_change == ResultChange.EDITED
            is_second_opinion = handoff.self_approved and not handoff.is_receiver(caller.who)
            if fact_id or verdict != handoff.verdict or is_of_new_text or is_second_opinion:
                step["verdict_fact_id"] = fact_id
                # The log names a person only for the operator: that makes it an approval.
                person = caller.actor_id if caller.operator else None
                judge = replace(caller, person=caller.person or person)
                handoff = advance(tx, judge, handoff, verdict.value, step, fact_id)
            return self.send_back(caller, handoff.id) if send_back else handoff

    def send_back(self, caller: Caller, handoff_id: str) -> Handoff:
        """Put rejected work in its receiver's inbox again. It then needs new evidence."""
        with self._db.write() as tx:
            handoff = self._sent(caller, handoff_id)
            return advance(tx, caller, handoff, "send_back", machine.send_back(handoff, tx.now))

    def answer(self, caller: Caller, handoff_id: str, text: str) -> Handoff:
        if not text.strip():
            raise InvalidInput("the answer is blank")
        return self._each(caller, [handoff_id], "answer", text, lambda h, _: machine.answer(h))[0]

    def cancel(
        self, caller: Caller, handoff_ids: Sequence[str], reason: str | None = None
    ) -> list[Handoff]:
        return self._each(caller, handoff_ids, "cancel", reason, machine.cancel)

    def release(
        self,
        caller: Caller,
        handoff_ids: Sequence[str],
        reason: str | None = None,
        claim_id: str | None = None,
    ) -> list[Handoff]:
        """Take away the claims of workers that are gone, so that others can accept. A bound token
        is never the operator, so the recipient's may do this too."""

        def event(handoff: Handoff, now: int) -> machine.Columns:
            if caller.actor_id == handoff.to_actor and not caller.operator:
                machine.require_no_rival(handoff, claim_id, self._holder(handoff))
            return machine.release(handoff, now)

        return self._each(caller, handoff_ids, "release", reason, event)

    def reassign(
        self, caller: Caller, handoff_ids: Sequence[str], to_actor: str, reason: str | None = None
    ) -> tuple[list[Handoff], list[str]]:
        """Address them to someone else, which ends any claim; also the notices."""
        if (name := clean_name(to_actor, "to_actor")) is None:
            raise InvalidInput("reassigning needs a recipient (to_actor)")
        with self._db.write() as tx:
            moved = self._each(
                caller, handoff_ids, "reassign", reason, lambda h, t: machine.reassign(h, name, t)
            )
            warnings = self.delivery_warnings(caller, name, (one.source_id for one in moved))
            return moved, warnings or unknown_recipient_notices(tx, caller, name)

    def _each(
        self,
        caller: Caller,
        handoff_ids: Sequence[str],
        action: str,
        text: str | None,
        event: Callable[[Handoff, int], machine.Columns],
    ) -> list[Handoff]:
        """All of them or none."""
        check_batch(len(handoff_ids))
        with self._db.write() as tx:
            or_received = caller.bound and action == "release"
            named = (self._sent(caller, handoff_id, or_received) for handoff_id in handoff_ids)
            changed = []
            for handoff in {handoff.num: handoff for handoff in named}.values():
                step = event(handoff, tx.now)
                fact_id = remark(tx, caller, handoff, action, text)
                step |= machine.remarked(action, fact_id, tx.now)
                changed.append(advance(tx, caller, handoff, action, step, fact_id))
            return changed

    def _holder(self, handoff: Handoff) -> machine.Holder:
        return self.claim_files.holder(handoff.claim_id)

    def _sent(self, caller: Caller, handoff_id: str, or_received: bool = False) -> Handoff:
        actor, handoff = caller.require_actor("acting on a handoff"), self.get(caller, handoff_id)
        if actor == handoff.from_actor or (or_received and actor == handoff.to_actor):
            return handoff
        if caller.bound:
            raise InvalidInput(f"this step is for the sender, {quoted(handoff.from_actor)}")
        caller.require_operator(f"overseeing a handoff that {quoted(handoff.from_actor)} sent")
        return handoff
