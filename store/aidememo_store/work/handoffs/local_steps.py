"""`store.work.steps`: takes the steps of handoffs that are kept in this store."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from sqlalchemy import select

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction
from aidememo_store.base.errors import Conflict, InvalidInput, NotFound
from aidememo_store.base.ids import new_id
from aidememo_store.base.limits import LARGEST_COUNT, check_batch
from aidememo_store.base.text import clean_name, quoted
from aidememo_store.db.database import Database
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.service import Facts
from aidememo_store.work.handoffs import machine, steps
from aidememo_store.work.handoffs.claims import Claimant
from aidememo_store.work.handoffs.evidence import may_return_late, objection
from aidememo_store.work.handoffs.machine import ClaimHolder, Columns, StepRequest
from aidememo_store.work.handoffs.people import People, lost_alias
from aidememo_store.work.handoffs.reading import load_attached, load_handoff
from aidememo_store.work.handoffs.recipients import unknown_recipient_notices
from aidememo_store.work.handoffs.remarks import remark_notices
from aidememo_store.work.handoffs.results import require_read, text_digest
from aidememo_store.work.handoffs.service import Handoffs
from aidememo_store.work.handoffs.tables import handoffs
from aidememo_store.work.handoffs.undoing import rows_of
from aidememo_store.work.handoffs.values import (
    Handoff,
    HandoffStatus,
    HandoffStep,
    Outcome,
    ResultChange,
    StepResult,
    TakenStep,
    Verdict,
)
from aidememo_store.work.handoffs.writing import advance, remark


class LocalSteps:
    """An operator takes a receiver's step as a person acting for the handoff's alias."""

    def __init__(self, db: Database, facts: Facts, handoffs: Handoffs, people: People) -> None:
        self._db = db
        self._facts = facts
        self._handoffs = handoffs
        self._people = people

    def why_not(self, caller: Caller, handoff: Handoff, action: str) -> str:
        return steps.refusal(handoff, self._request(caller, handoff, steps.trial_step(action), 0))

    def take(self, caller: Caller, handoff_ids: Sequence[str], step: HandoffStep) -> StepResult:
        step = replace(
            step,
            claim_id=clean_name(step.claim_id, "claim_id"),
            to_actor=clean_name(step.to_actor, "to_actor"),
        )
        steps.check_step(step, len(handoff_ids))
        check_batch(len(handoff_ids))
        caller.require_actor("acting on a handoff")
        with self._db.write() as tx:
            found = [*dict.fromkeys(self._handoffs.get(caller, one) for one in handoff_ids)]
            if not (step.result and (alias := lost_alias(tx, caller, found[0]))):
                notices: list[str] = []
                first_seq, before = tx.last_seq() + 1, rows_of(tx, found if caller.operator else [])
                changed = [self._take_one(tx, caller, one, step, notices) for one in found]
                if step.to_actor:
                    homes = (one.source_id for one in changed)
                    stuck = self._handoffs.delivery_warnings(caller, step.to_actor, homes)
                    notices += stuck or unknown_recipient_notices(tx, caller, step.to_actor)
                seqs, taken = range(first_seq, tx.last_seq() + 1), None
                if seqs and caller.operator:
                    taken = TakenStep(seqs, before, rows_of(tx, changed))
                return StepResult(changed, notices + remark_notices(step.text), taken=taken)
            # The person's claim ended while they wrote. Their text is committed all the same.
            writer = replace(caller, actor_id=alias, person=caller.actor_id)
            self._facts.add(writer, replace(step.result, session_id=found[0].session_id))
        raise InvalidInput(
            f"this is no longer yours: it is {found[0].state} for {quoted(found[0].holder)}. "
            "Your text is kept as a fact on its session"
        )

    def accept_for(
        self, caller: Caller, handoff_id: str, claim_id: str | None, claimant: Claimant | None
    ) -> StepResult:
        """Accept for a connection, whose `claimant` makes and locks a claim if none is named."""
        with self._db.write():
            if claimant:
                before = self._handoffs.get(caller, handoff_id)
                steps.require_taker(before, caller, "accept")
                claim_id = clean_name(claim_id, "claim_id") or claimant.claim_on(before)
                # If it is refused, so are this connection's later steps.
                if not claimant.holds(before):
                    claimant.claims[before.id] = claim_id
            result = self.take(caller, [handoff_id], HandoffStep("accept", claim_id=claim_id))
            if claimant:
                claimant.claims[result.handoff.id] = claim_id = result.handoff.claim_id
                if claim_id and machine.is_connection_claim(claim_id):
                    claimant.lock(claim_id)
                    self.remove_old_claim_files()
            return result

    def accept_oldest(self, caller: Caller, claim_id: str) -> StepResult:
        """Accept the handoff that has waited longest. Workers that ask together get one each."""
        with self._db.write():
            inbox = self._handoffs.inbox(caller, limit=LARGEST_COUNT)
            if pending := [one for one in inbox if one.status == HandoffStatus.PENDING]:
                oldest = min(pending, key=lambda one: one.offer_num)
                return self.take(caller, [oldest.id], HandoffStep("accept", claim_id=claim_id))
        where = f" in source {quoted(caller.source_id)}" if caller.source_id else ""
        raise NotFound(f"no handoff is pending for {quoted(caller.actor_id or '')}{where}")

    def withdraw(self, caller: Caller, sent: Handoff) -> None:
        """Cancel a handoff that was sent by mistake, unless somebody has acted on it."""
        with self._db.write():
            now = self._handoffs.get(caller, sent.id)
            if now.status != HandoffStatus.PENDING or now.changed_by != caller.who:
                raise Conflict(f"{quoted(now.changed_by or now.holder)} has acted on it since")
            self.take(caller, [sent.id], HandoffStep("cancel"))

    def remove_old_claim_files(self) -> None:
        # As a writer, so that no connection is between locking a claim and storing it.
        with self._db.write() as tx:
            held = select(handoffs.c.claim_id).filter_by(status=HandoffStatus.ACCEPTED.value)
            self._handoffs.claim_files.remove_all_but([one for one in tx.column(held) if one])

    @contextmanager
    def as_accepted(self, accepted: Handoff, on_loss: Callable[[Handoff], None]) -> Iterator[None]:
        """Refuses a worker whose claim has been ended since it accepted, even if it named none.
        The claim cannot end while the block runs."""
        with self._db.write() as tx:
            handoff = load_handoff(tx, accepted.num)
            if handoff.offer_num != accepted.offer_num:
                on_loss(handoff)
                raise machine.lost(handoff)
            yield

    def _request(
        self, caller: Caller, handoff: Handoff, step: HandoffStep, now: int
    ) -> StepRequest:
        if not caller.operator or steps.RULES[step.action].taker is steps.StepTaker.WORKER:
            holder = self._handoffs.claim_files.holder(handoff.claim_id)
            return StepRequest(step, caller, now, holder)
        if steps.RULES[step.action].taker is steps.StepTaker.RECEIVER:
            # Any other person gets a new claim, so that two cannot both hold one handoff.
            is_retry = step.action == "accept" and handoff.state != HandoffStatus.ACCEPTED
            holds = handoff.held_by == caller.actor_id and not is_retry
            step = replace(step, claim_id=handoff.claim_id if holds else new_id("person-"))
            caller = replace(caller, actor_id=handoff.to_actor, person=caller.actor_id)
        return StepRequest(step, caller, now, ClaimHolder.UNKNOWN)

    def _take_one(
        self,
        tx: Transaction,
        caller: Caller,
        handoff: Handoff,
        step: HandoffStep,
        notices: list[str],
    ) -> Handoff:
        request = self._request(caller, handoff, step, tx.now)
        match step.action:
            case "accept":
                if caller.operator:
                    self._people.cover(caller, handoff.to_actor)
                return _accept(tx, handoff, request, notices)
            case "return":
                return self._give_back(tx, handoff, request, notices)
            case "approve" | "reject":
                judged = _judge(tx, handoff, request, steps.plan(handoff, request))
                again = HandoffStep("send-back")
                return self._take_one(tx, caller, judged, again, []) if step.send_back else judged
        columns, fact_id = steps.plan(handoff, request), None
        if columns.get("remark"):
            fact_id = remark(tx, request.caller, handoff, step.action, step.text)
            columns["remark_fact_id"] = fact_id
        if step.action == "decline":
            columns["result_fact_id"] = fact_id
        action = ChangeAction(step.action.replace("-", "_"))
        return advance(tx, request.caller, handoff, action, columns, fact_id)

    def _give_back(
        self, tx: Transaction, handoff: Handoff, request: StepRequest, notices: list[str]
    ) -> Handoff:
        step, caller = request.step, request.caller
        outcome, fact_id = Outcome.parse(step.outcome or ""), step.result_fact_id
        if fact_id and handoff.status == HandoffStatus.COMPLETED and handoff.outcome == outcome:
            # The machine knows a repeated return by its fact's whole id.
            whole = replace(step, result_fact_id=self._facts.get(caller, fact_id).id)
            request = request._replace(step=whole)
        if columns := steps.plan(handoff, request):
            if step.result:
                added = self._facts.add(caller, replace(step.result, session_id=handoff.session_id))
                fact_id = added.receipts[0].id
                notices += added.notices
            if fact_id is None:
                raise InvalidInput("return needs a result")
            fact = self._facts.get(caller, fact_id)
            if reason := objection(tx, handoff, fact):
                raise InvalidInput(f"fact {fact.id} is no evidence: it {reason}")
            columns["result_fact_id"] = fact.id
            columns["result_digest"] = text_digest(fact.content, fact.title)
            said = outcome, columns, fact.id
            handoff = advance(
                tx, caller, handoff, *said, facts_used=step.facts_used, aborted=step.aborted
            )
        if load_attached(tx, Caller(actor_id=handoff.from_actor).view, handoff).result_is_hidden:
            notices.append(
                f"The sender {quoted(handoff.from_actor)} cannot see this result. "
                f"Run: aidememo fact share {handoff.result_fact_id} --visibility source"
            )
        return handoff


def _accept(tx: Transaction, handoff: Handoff, request: StepRequest, notices: list[str]) -> Handoff:
    named = request.step.claim_id
    if named is None and may_return_late(tx, handoff):
        # Only a claim can tell this worker from the one that the handoff was taken from.
        request = request._replace(step=replace(request.step, claim_id=new_id("claim-")))
    accepted = advance(
        tx, request.caller, handoff, ChangeAction.ACCEPT, steps.plan(handoff, request)
    )
    notices += machine.accept_notices(handoff, accepted, named)
    return accepted


def _judge(tx: Transaction, handoff: Handoff, request: StepRequest, columns: Columns) -> Handoff:
    step, caller, verdict = request.step, request.caller, Verdict(columns["verdict"])
    result = load_attached(tx, caller.view, handoff).result
    require_read(handoff, result, verdict, step.result_revision)
    if result:
        columns["result_digest"] = text_digest(result.content, result.title)
    columns["verdict_fact_id"] = fact_id = remark(tx, caller, handoff, verdict, step.text)
    is_of_new_text = handoff.result_change == ResultChange.EDITED
    is_second_opinion = handoff.self_approved and not handoff.is_receiver(caller.who)
    if not (fact_id or verdict != handoff.verdict or is_of_new_text or is_second_opinion):
        return handoff
    # The log names a person only for the operator: that makes it an approval.
    judge = replace(caller, person=caller.who if caller.operator else caller.person)
    return advance(tx, judge, handoff, verdict, columns, fact_id)
