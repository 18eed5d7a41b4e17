"""`store.handoffs`: sends and reads handoffs. Their later steps are in `store.work.steps`."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.limits import check_counts
from aidememo_store.base.redaction import Redactor, redaction_notices
from aidememo_store.base.settings import Settings
from aidememo_store.base.text import clean_name, quoted
from aidememo_store.db.database import Database
from aidememo_store.memory.facts.service import Facts
from aidememo_store.memory.sessions.thread import fit_thread, load_thread
from aidememo_store.memory.sessions.titles import set_title
from aidememo_store.work.handoffs.claims import ClaimFiles
from aidememo_store.work.handoffs.delivery import obstacles, undeliverable
from aidememo_store.work.handoffs.desk import board_of
from aidememo_store.work.handoffs.listing import Order, listing, unjudged
from aidememo_store.work.handoffs.reading import (
    HANDOFF_IDS,
    load_attached,
    load_handoff,
    load_handoffs,
)
from aidememo_store.work.handoffs.recipients import unknown_recipient_notices
from aidememo_store.work.handoffs.templates import template_name, template_named
from aidememo_store.work.handoffs.urgency import Priority
from aidememo_store.work.handoffs.values import (
    BOARD_CARDS,
    ENCLOSURE_BYTES,
    PACKET_FACTS,
    STALE_AFTER,
    AttachedFacts,
    Board,
    Brief,
    Handoff,
    Outcome,
    Packet,
)
from aidememo_store.work.handoffs.writing import create
from aidememo_store.work.sessions.service import Sessions

if TYPE_CHECKING:
    from aidememo_store.search.service import Search


class Handoffs:
    def __init__(
        self,
        db: Database,
        facts: Facts,
        sessions: Sessions,
        settings: Settings,
        search: Callable[[], "Search"],
    ) -> None:
        self._search = search
        self._db = db
        self._settings = settings
        self.claim_files = ClaimFiles(db.location)
        self._facts = facts
        self._sessions = sessions

    def get(self, caller: Caller, handoff_id: str) -> Handoff:
        with self._db.read() as tx:
            return load_handoff(tx, HANDOFF_IDS.num(tx, caller.view, handoff_id))

    def awaiting_verdict(self, caller: Caller, limit: int = 200) -> list[Handoff]:
        """The results that this caller may judge and nobody has, the latest first."""
        check_counts(limit=limit)
        with self._db.read() as tx:
            statement = unjudged(caller.view, caller.operator)
            found = load_handoffs(tx, statement, actor=None if caller.operator else caller.actor_id)
        return [handoff for handoff in found if handoff.verdict is None][:limit]

    def undeliverable(self, caller: Caller, found: Iterable[Handoff]) -> dict[str, str]:
        """Why each of these handoffs cannot reach its recipient, by id, for those that cannot."""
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
        # It searches, for which no other writer should wait.
        packet = self.preview(
            caller, brief, limit=limit, include_superseded=include_superseded, max_bytes=max_bytes
        )
        with self._db.write() as tx:
            self.check_sendable(packet.brief)
            session = self._sessions.get(caller, packet.session.id)
            if session.conversation:
                # Its sender has seen the title in the packet, and the receiver's inbox needs it.
                set_title(tx, caller, session.num, session.title, session.source)
            sent = create(tx, caller, session, packet.brief, handoff_id)
            is_warned = self.undeliverable(caller, [sent])
            warnings = [] if is_warned else unknown_recipient_notices(tx, caller, sent.to_actor)
            return replace(packet, handoff=sent, notices=packet.notices + warnings)

    def check_sendable(self, brief: Brief) -> None:
        with self._db.read() as tx:
            if brief.to_actor is None:
                raise InvalidInput("sending a handoff needs a recipient (to_actor)")
            if brief.due_at is not None and brief.due_at <= tx.now:
                raise InvalidInput("the due time has already passed")

    def attached(self, caller: Caller, handoff: Handoff) -> AttachedFacts:
        with self._db.read() as tx:
            return load_attached(tx, caller.view, handoff)

    def unverified_features(self, handoff: Handoff) -> list[str]:
        """The unverified features of a handoff's session, if it was returned as a success."""
        from aidememo_store.work.tracking.summary import unverified_features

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
        """Render the packet of a handoff that has been sent. Writes nothing."""
        with self._db.read():
            handoff = self.get(caller, handoff_id)
            asked, attached = (handoff.from_actor, handoff.brief), self.attached(caller, handoff)
        packet = self.render(caller, *asked, PACKET_FACTS, False, max_bytes, attached)
        return replace(packet, handoff=handoff)

    def inbox(
        self, caller: Caller, include_completed: bool = False, limit: int = 20
    ) -> list[Handoff]:
        """The handoffs sent to the caller: the most pressing first, then the newest."""
        caller.require_actor("an inbox")
        return self._list(caller, ("to_actor",), include_completed, limit, "urgency")

    def outbox(
        self, caller: Caller, include_completed: bool = True, limit: int = 20
    ) -> list[Handoff]:
        caller.require_actor("an outbox")
        return self._list(caller, ("from_actor",), include_completed, limit, "newest")

    def sent(self, caller: Caller, limit: int) -> list[Handoff]:
        """What the caller's actor has sent, or anyone if it has none: the latest to move first."""
        return self._list(
            caller, ("from_actor",) if caller.actor_id else (), True, limit, "activity"
        )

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

    def render(
        self,
        caller: Caller,
        from_actor: str | None,
        brief: Brief,
        limit: int,
        superseded: bool,
        max_bytes: int | None,
        attached: AttachedFacts | None = None,
    ) -> Packet:
        # They load the tables of votes and features, which an inbox does not need.
        from aidememo_store.work.handoffs.packet import render_packet, without_packets
        from aidememo_store.work.handoffs.packet_extras import (
            earlier_facts,
            load_extras,
            receivers_view,
        )

        superseded = superseded or template_named(brief.template).with_superseded
        with self._db.read() as tx:
            session = self._sessions.get(caller, brief.session_id)
            view = receivers_view(caller, session, brief)
            thread = load_thread(tx, view, session, limit, superseded)
            extras = load_extras(tx, view, session, from_actor, brief.to_actor)
        extras = extras._replace(earlier=earlier_facts(self._search(), caller, session, brief))
        self._facts.marked(caller, [entry.fact for entry in thread.entries])
        render = partial(
            render_packet, from_actor=from_actor, brief=brief, attached=attached, extras=extras
        )
        thread, text = fit_thread(without_packets(thread), render, max_bytes)
        shown, notices = len(thread.entries), [extras.withheld] if extras.withheld else []
        return Packet(
            session=session,
            from_actor=from_actor,
            brief=brief,
            handoff=None,
            fact_count=shown,
            omitted=thread.omitted,
            markdown=text,
            notices=notices,
        )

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
            actor, now = caller.actor_id if sides else None, tx.now if order == "urgency" else None
            return load_handoffs(tx, statement, actor=actor, limit=limit, now=now)


def _enclosed(redactor: Redactor, text: str | None, what: str) -> str | None:
    return (text and redactor.text(text, what, ENCLOSURE_BYTES).strip()) or None
