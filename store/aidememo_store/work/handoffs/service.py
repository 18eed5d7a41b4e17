"""`store.handoffs`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from sqlalchemy import select

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.ids import new_id
from aidememo_store.base.limits import LARGEST_COUNT, check_counts
from aidememo_store.base.location import Location
from aidememo_store.base.redaction import Redactor, redaction_notices
from aidememo_store.base.settings import Settings
from aidememo_store.base.text import clean_name, quoted
from aidememo_store.db.database import Database
from aidememo_store.memory.facts.service import Facts
from aidememo_store.memory.sessions.thread import fit_thread, load_thread
from aidememo_store.work.handoffs import machine
from aidememo_store.work.handoffs.beside import load_beside, receivers_view
from aidememo_store.work.handoffs.claims import Claimant
from aidememo_store.work.handoffs.desk import board_of
from aidememo_store.work.handoffs.evidence import may_return_late, objection
from aidememo_store.work.handoffs.listing import Order, listing
from aidememo_store.work.handoffs.oversight import Oversight
from aidememo_store.work.handoffs.packet import render_packet, without_packets
from aidememo_store.work.handoffs.reading import load_attached, load_handoff, load_handoffs
from aidememo_store.work.handoffs.recipients import unknown_recipient_notices
from aidememo_store.work.handoffs.results import text_digest
from aidememo_store.work.handoffs.steps import advance, create, remark
from aidememo_store.work.handoffs.tables import handoffs
from aidememo_store.work.handoffs.templates import template_name, template_named
from aidememo_store.work.handoffs.urgency import Priority
from aidememo_store.work.handoffs.values import (
    BOARD_CARDS,
    ENCLOSURE_BYTES,
    PACKET_FACTS,
    STALE_AFTER,
    Attached,
    Board,
    Brief,
    Handoff,
    Outcome,
    Packet,
    Status,
)
from aidememo_store.work.sessions.service import Sessions
from aidememo_store.work.tracking.summary import unverified_features


class Handoffs(Oversight):
    def __init__(
        self, db: Database, facts: Facts, sessions: Sessions, location: Location, settings: Settings
    ) -> None:
        super().__init__(db, location, settings)
        self._facts = facts
        self._sessions = sessions

    def preview(
        self,
        caller: Caller,
        brief: Brief,
        *,
        limit: int = PACKET_FACTS,
        include_superseded: bool = False,
        max_bytes: int | None = None,
    ) -> Packet:
        """The packet as its receiver would see it. Writes nothing."""
        redactor, name = Redactor(), template_name(brief.template)
        template = template_named(name)
        brief = replace(
            brief,
            to_actor=clean_name(brief.to_actor, "to_actor"),
            focus=redactor.brief(brief.focus, "focus") or template.focus,
            done_when=redactor.brief(brief.done_when, "done_when") or template.done_when,
            upstream_task_id=redactor.name(brief.upstream_task_id, "kanban_task"),
            upstream_board_id=redactor.name(brief.upstream_board_id, "kanban_board"),
            priority=Priority.parse(brief.priority).value,
            template=name,
            note=_enclosed(redactor, brief.note, "the enclosed note"),
            behaviors=_enclosed(redactor, brief.behaviors, "the enclosed behaviors"),
        )
        packet = self.render(caller, caller.actor_id, brief, limit, include_superseded, max_bytes)
        home = [packet.session.source_id]
        stuck = self.delivery_warnings(caller, brief.to_actor, home) if brief.to_actor else []
        return replace(packet, notices=redaction_notices(redactor.kinds) + packet.notices + stuck)

    def dispatch(
        self,
        caller: Caller,
        brief: Brief,
        *,
        limit: int = PACKET_FACTS,
        include_superseded: bool = False,
        max_bytes: int | None = None,
        handoff_id: str | None = None,
    ) -> Packet:
        """Address a session to an actor. The handoff takes the session's source."""
        caller.require_actor("sending a handoff")
        with self._db.write() as tx:
            packet = self.preview(
                caller,
                brief,
                limit=limit,
                include_superseded=include_superseded,
                max_bytes=max_bytes,
            )
            self.check_sendable(packet.brief)
            sent = create(tx, caller, packet.session, packet.brief, handoff_id)
            is_warned = self.undeliverable(caller, [sent])
            warnings = [] if is_warned else unknown_recipient_notices(tx, caller, sent.to_actor)
            return replace(packet, handoff=sent, notices=packet.notices + warnings)

    def check_sendable(self, brief: Brief) -> None:
        with self._db.read() as tx:
            if brief.to_actor is None:
                raise InvalidInput("sending a handoff needs a recipient (to_actor)")
            if brief.due_at is not None and brief.due_at <= tx.now:
                raise InvalidInput("the due time has already passed")

    def attached(self, caller: Caller, handoff: Handoff) -> Attached:
        with self._db.read() as tx:
            return load_attached(tx, caller.view, handoff)

    def return_notices(self, handoff: Handoff) -> list[str]:
        """What a receiver should know of the return that it has just made."""
        if not self.attached(Caller(actor_id=handoff.from_actor), handoff).result_is_hidden:
            return []
        share = f"aidememo fact share {handoff.result_fact_id} --visibility source"
        return [f"The sender {quoted(handoff.from_actor)} cannot see this result. Run: {share}"]

    def unverified_features(self, handoff: Handoff) -> list[str]:
        """Those of its session that nobody has verified, if it was returned as a success."""
        with self._db.read() as tx:
            succeeded = handoff.outcome == Outcome.SUCCEEDED
            return unverified_features(tx, handoff.session_id) if succeeded else []

    def status(self, caller: Caller, handoff_id: str) -> Handoff:
        """As `get`, for the sender and the receiver only."""
        actor, handoff = caller.require_actor("a handoff's status"), self.get(caller, handoff_id)
        if actor not in (handoff.from_actor, handoff.to_actor):
            raise InvalidInput(f"{quoted(actor)} is neither the sender nor the receiver")
        return handoff

    def packet(self, caller: Caller, handoff_id: str, max_bytes: int | None = None) -> Packet:
        """Looking at a packet never changes the handoff."""
        with self._db.read():
            handoff = self.get(caller, handoff_id)
            asked, attached = (handoff.from_actor, handoff.brief), self.attached(caller, handoff)
            packet = self.render(caller, *asked, PACKET_FACTS, False, max_bytes, attached)
            return replace(packet, handoff=handoff)

    def inbox(
        self, caller: Caller, include_completed: bool = False, limit: int = 20
    ) -> list[Handoff]:
        """The overdue first, then by priority, then the newest."""
        caller.require_actor("an inbox")
        return self._list(caller, ("to_actor",), include_completed, limit, "urgency")

    def outbox(
        self, caller: Caller, include_completed: bool = True, limit: int = 20
    ) -> list[Handoff]:
        caller.require_actor("an outbox")
        return self._list(caller, ("from_actor",), include_completed, limit, "newest")

    def board(
        self,
        caller: Caller,
        stale_after: str = STALE_AFTER,
        include_completed: bool = False,
        limit: int = BOARD_CARDS,
    ) -> Board:
        """What the caller's actor sent or received; everything if it has no actor."""
        sides = ("from_actor", "to_actor") if caller.actor_id else ()
        listed = self._list(caller, sides, include_completed, limit, "activity")
        return board_of(listed, self._db.clock(), stale_after, self.undeliverable(caller, listed))

    def accept(self, caller: Caller, handoff_id: str, claim_id: str | None = None) -> Handoff:
        """Take a pending handoff. After a release, a worker that names no claim is given one."""
        with self._db.write() as tx:
            handoff = self._received(caller, handoff_id)
            claim_id = clean_name(claim_id, "claim_id")
            if claim_id is None and may_return_late(tx, handoff):
                claim_id = new_id("claim-")
            step = machine.accept(handoff, claim_id, caller.person, tx.now, self._holder(handoff))
            return advance(tx, caller, handoff, "accept", step)

    def accept_for(
        self, caller: Caller, handoff_id: str, claim_id: str | None, claimant: Claimant | None
    ) -> tuple[Handoff, list[str]]:
        """As `accept`, with notices. A connection's `claimant` makes a claim if none is named."""
        with self._db.write():
            before, claim_id = self._received(caller, handoff_id), clean_name(claim_id, "claim_id")
            if claimant:
                claim_id = claim_id or claimant.claim_on(before)
                # If it is refused, so are this connection's later steps.
                if not claimant.holds(before):
                    claimant.claims[before.id] = claim_id
            after = self.accept(caller, before.id, claim_id)
            if claimant:
                claimant.claims[after.id] = after.claim_id
                if after.claim_id and machine.is_connection_claim(after.claim_id):
                    claimant.lock(after.claim_id)
                    self.remove_old_claim_files()
            return after, machine.accept_notices(before, after, claim_id)

    def remove_old_claim_files(self) -> None:
        # As a writer, so that no connection is between locking a claim and storing it.
        with self._db.write() as tx:
            held = select(handoffs.c.claim_id).filter_by(status=Status.ACCEPTED.value)
            self.claim_files.remove_all_but([claim for claim in tx.column(held) if claim])

    def accept_oldest(self, caller: Caller, claim_id: str) -> Handoff:
        """The pending one that has waited longest. Workers that ask together get one each."""
        with self._db.write():
            inbox = self.inbox(caller, limit=LARGEST_COUNT)
            if pending := [one for one in inbox if one.status == Status.PENDING]:
                return self.accept(caller, min(pending, key=lambda h: h.offer_num).id, claim_id)
        where = f" in source {quoted(caller.source_id)}" if caller.source_id else ""
        raise NotFound(f"no handoff is pending for {quoted(caller.actor_id or '')}{where}")

    def heartbeat(self, caller: Caller, handoff_id: str, claim_id: str | None = None) -> Handoff:
        with self._db.write() as tx:
            handoff = self._claimed(caller, handoff_id, claim_id)
            step = machine.heartbeat(handoff, clean_name(claim_id, "claim_id"), tx.now)
            return advance(tx, caller, handoff, "heartbeat", step)

    def complete(self, caller: Caller, handoff_id: str, claim_id: str | None = None) -> Handoff:
        """Close a handoff without evidence."""
        with self._db.write() as tx:
            handoff = self._claimed(caller, handoff_id, claim_id)
            step = machine.complete(handoff, clean_name(claim_id, "claim_id"), tx.now)
            return advance(tx, caller, handoff, "complete", step)

    def give_back(
        self,
        caller: Caller,
        handoff_id: str,
        result_fact_id: str,
        outcome: str,
        claim_id: str | None = None,
        facts_used: Sequence[str] = (),
        aborted: bool = False,
    ) -> Handoff:
        """Return a handoff with the fact that shows how it went. The outcome votes on the
        `facts_used`, unless the work was `aborted` before it could tell."""
        verdict = Outcome.parse(outcome)
        with self._db.write() as tx:
            handoff = self._claimed(caller, handoff_id, claim_id)
            repeated = handoff.status == Status.COMPLETED and handoff.outcome == verdict
            if repeated and self._facts.get(caller, result_fact_id).id == handoff.result_fact_id:
                return handoff
            machine.require_held(handoff, clean_name(claim_id, "claim_id"))
            fact = self._facts.get(caller, result_fact_id)
            if reason := objection(tx, handoff, fact):
                raise InvalidInput(f"fact {fact.id} is no evidence: it {reason}")
            step = machine.give_back(handoff, verdict, fact.id, tx.now)
            step["result_digest"] = text_digest(fact.content, fact.title)
            said = verdict.value, step, fact.id
            return advance(tx, caller, handoff, *said, facts_used=facts_used, aborted=aborted)

    def decline(
        self, caller: Caller, handoff_id: str, reason: str, claim_id: str | None = None
    ) -> Handoff:
        """Turn the work down, before or after accepting it. The reason becomes its result."""
        with self._db.write() as tx:
            handoff = self._claimed(caller, handoff_id, claim_id)
            step = machine.decline(handoff, clean_name(claim_id, "claim_id"), caller.person, tx.now)
            if not (fact_id := remark(tx, caller, handoff, "decline", reason)):
                raise InvalidInput("declining needs a reason")
            step |= machine.remarked("decline", fact_id, tx.now) | {"result_fact_id": fact_id}
            return advance(tx, caller, handoff, "decline", step, fact_id)

    def ask(self, caller: Caller, handoff_id: str, question: str) -> Handoff:
        """Put a question to the sender. The handoff stays where it is."""
        with self._db.write() as tx:
            handoff = self._received(caller, handoff_id)
            machine.require_open(handoff, handoff.claim_id)
            if not (fact_id := remark(tx, caller, handoff, "ask", question)):
                raise InvalidInput("the question is blank")
            step = machine.remarked("ask", fact_id, tx.now)
            return advance(tx, caller, handoff, "ask", step, fact_id)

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

    def render(
        self,
        caller: Caller,
        from_actor: str | None,
        brief: Brief,
        limit: int,
        superseded: bool,
        max_bytes: int | None,
        attached: Attached | None = None,
    ) -> Packet:
        superseded = superseded or template_named(brief.template).with_superseded
        with self._db.read() as tx:
            session = self._sessions.get(caller, brief.session_id)
            view = receivers_view(caller, session, brief)
            thread = load_thread(tx, view, session, limit, superseded)
            beside = load_beside(tx, view, session, from_actor, brief.to_actor)
        render = partial(
            render_packet, from_actor=from_actor, brief=brief, attached=attached, beside=beside
        )
        thread, text = fit_thread(without_packets(thread), render, max_bytes)
        shown, notices = len(thread.entries), [beside.withheld] if beside.withheld else []
        return Packet(session, from_actor, brief, None, shown, thread.omitted, text, notices)

    def _received(self, caller: Caller, handoff_id: str) -> Handoff:
        actor, handoff = caller.require_actor("acting on a handoff"), self.get(caller, handoff_id)
        if actor != handoff.to_actor:
            raise InvalidInput(
                f"{handoff.id} is addressed to {quoted(handoff.to_actor)}, not {quoted(actor)}"
            )
        return handoff

    def _claimed(self, caller: Caller, handoff_id: str, claim_id: str | None) -> Handoff:
        """The handoff, unless another connection of its receiver holds it."""
        handoff, claim_id = self._received(caller, handoff_id), clean_name(claim_id, "claim_id")
        if claim_id != handoff.claim_id:
            machine.require_claimant(handoff, claim_id, self._holder(handoff))
        return handoff

    def _list(
        self,
        caller: Caller,
        sides: tuple[str, ...],
        include_completed: bool,
        limit: int,
        order: Order,
    ) -> list[Handoff]:
        check_counts(limit=limit)
        statement = listing(caller.view, sides, include_completed, order)
        with self._db.read() as tx:
            return load_handoffs(tx, statement, actor=caller.actor_id, limit=limit, now=tx.now)


def _enclosed(redactor: Redactor, text: str | None, what: str) -> str | None:
    return (text and redactor.text(text, what, ENCLOSURE_BYTES).strip()) or None
