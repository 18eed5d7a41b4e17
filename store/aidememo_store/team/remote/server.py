"""`store.team.server`: what a team's server does for a bound token."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import Conflict, InvalidInput
from aidememo_store.base.limits import LARGEST_COUNT, check_batch, check_text
from aidememo_store.db.database import Database
from aidememo_store.memory.facts.service import Facts
from aidememo_store.memory.facts.values import PACKET_TAG, Draft
from aidememo_store.memory.sessions.values import Session
from aidememo_store.team.remote import given_ids, project_handoffs
from aidememo_store.team.remote.receipts import run_once
from aidememo_store.team.remote.sharing import keep_editors, share, take_in
from aidememo_store.team.remote.values import (
    CONTEXT_BYTES,
    PAGE_LIMIT,
    CommandReceipt,
    ProjectHandoff,
    SharedFact,
    SharedSession,
    handoff_id_for,
)
from aidememo_store.work.handoffs import machine
from aidememo_store.work.handoffs.local_steps import LocalSteps
from aidememo_store.work.handoffs.people import People
from aidememo_store.work.handoffs.service import Handoffs
from aidememo_store.work.handoffs.values import Brief, Handoff, HandoffStatus, HandoffStep, Packet
from aidememo_store.work.sessions.service import Sessions


class TeamServer:
    """Runs members' commands. An id may be the server's, or one that a client gave."""

    def __init__(
        self,
        db: Database,
        facts: Facts,
        sessions: Sessions,
        handoffs: Handoffs,
        people: People,
        steps: LocalSteps,
    ) -> None:
        self._db = db
        self._facts = facts
        self._sessions = sessions
        self._handoffs = handoffs
        self._people = people
        self._steps = steps

    def once(
        self, caller: Caller, command_id: str, request: object, run: Callable[[], CommandReceipt]
    ) -> CommandReceipt:
        """Run a command at most once. The same id with another request is a conflict."""
        return run_once(self._db, caller, command_id, request, run)

    def resolve(self, caller: Caller, kind: str, reference: str) -> str:
        """The server's id for a session, a fact or a handoff that a client may have named."""
        with self._db.read() as tx:
            return given_ids.meant_by(tx, caller, kind, reference) or reference

    def open_session(self, caller: Caller, shared: SharedSession) -> CommandReceipt:
        """Starts the session unless it is here, and adds the facts that it lacks."""
        with self._db.write() as tx:
            notices: list[str] = []
            if known := given_ids.meant_by(tx, caller, "session", shared.session_id):
                session = self._sessions.get(caller, known)
            else:
                session, _, notices, _ = self._sessions.start(caller, shared.title, shared.source)
                given_ids.remember(tx, caller, "session", shared.session_id, session.id)
            notices += self._take_in(caller, session, shared.facts, shared.withdrawn)
            return CommandReceipt("session", [session.id], notices=notices)

    def add_fact(self, caller: Caller, session_id: str, shared: SharedFact) -> CommandReceipt:
        with self._db.write() as tx:
            added = self._facts.add(caller, shared.draft(self._session(caller, session_id).id))
            [fact] = self._facts.get_added(added)
            keep_editors(tx, caller, shared, added, fact)
            if shared.fact_id:
                given_ids.remember(tx, caller, "fact", shared.fact_id, fact.id)
            return CommandReceipt("fact", [fact.id], fact.revision, added.notices)

    def add_context(
        self, caller: Caller, session_id: str, packet: str, facts: Sequence[SharedFact] = ()
    ) -> CommandReceipt:
        """Add a packet's facts to its session, or the packet itself if they did not come."""
        check_text(packet, "content", CONTEXT_BYTES)
        with self._db.write():
            session = self._session(caller, session_id)
            arriving = facts or [SharedFact(packet, "note", tags=[PACKET_TAG])]
            notices = self._take_in(caller, session, arriving)
            return CommandReceipt("session", [session.id], notices=notices)

    def dispatch(
        self, caller: Caller, given_id: str, brief: Brief, *, unless_open: bool = False
    ) -> CommandReceipt:
        """Send a handoff, once for each id. With `unless_open`, not if an equal one waits."""
        with self._db.write() as tx:
            brief = replace(brief, session_id=self._session(caller, brief.session_id or "").id)
            earlier: Handoff | None
            if known := given_ids.meant_by(tx, caller, "handoff", given_id):
                earlier = self._same_send(caller, known, brief)
            else:
                earlier = self._waiting(caller, brief) if unless_open else None
            handoff_id = handoff_id_for(caller.source_id, given_id)
            if earlier:
                sent, notices = earlier, [f"This was sent before, and is {earlier.state}."]
            else:
                packet = self._handoffs.dispatch(caller, brief, handoff_id=handoff_id)
                sent, notices = self._handoffs.get(caller, handoff_id), packet.notices
            for name in (given_id, handoff_id):
                given_ids.remember(tx, caller, "handoff", name, sent.id)
            return CommandReceipt("handoff", [sent.id], sent.revision, notices, earlier is not None)

    def step(
        self,
        caller: Caller,
        handoff_ids: Sequence[str],
        step: HandoffStep,
        result: SharedFact | None = None,
        expected_revision: int | None = None,
    ) -> CommandReceipt:
        """Take a step on handoffs. A return may bring its `result` along."""
        check_batch(len(handoff_ids))
        with self._db.write():
            found = [self._handoff(caller, handoff_id) for handoff_id in handoff_ids]
            first, notices = found[0], []
            if expected_revision not in (None, first.revision):
                raise Conflict(
                    f"{first.id} has changed: it is {first.state}, at revision {first.revision}"
                )
            if result and step.action == "return":
                machine.require_held(first, step.claim_id)
                added = self.add_fact(caller, first.session_id, result)
                step, notices = replace(step, result_fact_id=added.ids[0]), added.notices
            elif step.result_fact_id not in (None, first.result_fact_id):
                fact_id = self.resolve(caller, "fact", step.result_fact_id or "")
                step = replace(step, result_fact_id=fact_id)
            taken = self._steps.take(caller, [one.id for one in found], step)
            ids = [one.id for one in taken.handoffs]
            return CommandReceipt("handoff", ids, taken.handoff.revision, notices + taken.notices)

    def records(self, caller: Caller, handoff_ids: Sequence[str]) -> list[ProjectHandoff]:
        with self._db.read() as tx:
            found = [self._handoff(caller, handoff_id) for handoff_id in handoff_ids]
            return project_handoffs.records_of(tx, caller, found)

    def box(
        self,
        caller: Caller,
        box: str,
        include_completed: bool,
        limit: int,
        before_seq: int | None = None,
        by_urgency: bool = False,
    ) -> tuple[list[ProjectHandoff], int | None]:
        """The inbox or the outbox, and where the next page begins if there is one."""
        if not 1 <= limit <= PAGE_LIMIT:
            raise InvalidInput(f"limit must be between 1 and {PAGE_LIMIT}, not {limit}")
        side = "to_actor" if box == "inbox" else "from_actor"
        with self._db.read() as tx:
            if by_urgency and box == "inbox" and before_seq is None:
                found = self._handoffs.inbox(caller, include_completed, limit)
            else:
                before = LARGEST_COUNT if before_seq is None else before_seq
                found = project_handoffs.page(
                    tx, caller, side, include_completed, before, limit + 1
                )
            shown = project_handoffs.records_of(tx, caller, found[:limit])
        return shown, shown[-1].handoff.num if len(found) > limit else None

    def desk(self, caller: Caller) -> list[Handoff]:
        """The project's open handoffs and its latest completed ones, whoever they are for."""
        with self._db.read() as tx:
            cards = self._people.watched(caller).everything
            found = project_handoffs.renumbered(tx, caller, [card.handoff for card in cards])
            given = given_ids.given_for(tx, caller, (one.session_id for one in found))
        return [replace(one, session_id=given.get(one.session_id, one.session_id)) for one in found]

    def packet(self, caller: Caller, handoff_id: str) -> tuple[Packet, SharedSession]:
        """A handoff's packet, and its session for the receiver's own store."""
        with self._db.read() as tx:
            handoff = self._handoff(caller, handoff_id)
            packet = self._handoffs.packet(caller, handoff.id, CONTEXT_BYTES)
            shared = share(tx, self._facts, packet.session)
            known_as = given_ids.given_for(tx, caller, [shared.session_id])
        return packet, replace(shared, session_id=next(iter(known_as.values()), shared.session_id))

    def _session(self, caller: Caller, reference: str) -> Session:
        return self._sessions.get(caller, self.resolve(caller, "session", reference))

    def _handoff(self, caller: Caller, reference: str) -> Handoff:
        return self._handoffs.get(caller, self.resolve(caller, "handoff", reference))

    def _take_in(
        self,
        caller: Caller,
        session: Session,
        facts: Sequence[SharedFact],
        withdrawn: Sequence[str] = (),
    ) -> list[str]:
        with self._db.write() as tx:
            credit = partial(_citing, caller)
            return take_in(tx, self._facts, caller, session, facts, withdrawn, credit)

    def _same_send(self, caller: Caller, handoff_id: str, brief: Brief) -> Handoff:
        earlier = self._handoffs.get(caller, handoff_id)
        if (earlier.from_actor, earlier.session_id) != (caller.actor_id, brief.session_id):
            raise Conflict(f"that id is taken by {earlier.id}")
        return earlier

    def _waiting(self, caller: Caller, brief: Brief) -> Handoff | None:
        # A due time such as `2h` is another moment each time that it is said.
        asked = replace(self._handoffs.preview(caller, brief, limit=0).brief, due_at=None)
        for sent in self._handoffs.outbox(caller, False, LARGEST_COUNT):
            is_waiting = sent.state in (HandoffStatus.PENDING, HandoffStatus.ACCEPTED)
            if is_waiting and replace(sent.brief, due_at=None) == asked:
                return sent
        return None


def _citing(writer: Caller, shared: SharedFact, draft: Draft) -> Draft:
    """Name another author in a draft's citation, since a token writes only as its own actor."""
    if shared.author in (None, writer.actor_id):
        return draft
    return replace(draft, source=", ".join(filter(None, (draft.source, f"by {shared.author}"))))
