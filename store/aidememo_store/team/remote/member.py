"""`store.team.member`: a member's own store, as sessions leave for the team's server and arrive."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.text import plural
from aidememo_store.db.database import Database
from aidememo_store.memory.facts.adding import add_facts
from aidememo_store.memory.facts.service import Facts
from aidememo_store.memory.facts.values import PACKET_TAG, Draft, Fact, FactFilter
from aidememo_store.memory.sessions.values import Session
from aidememo_store.team.remote.sharing import share, take_in
from aidememo_store.team.remote.values import (
    CONTEXT_BYTES,
    SHARED_FACTS,
    ProjectHandoff,
    SharedFact,
    SharedSession,
)
from aidememo_store.work.handoffs.enclosures import with_progress
from aidememo_store.work.handoffs.evidence import objection
from aidememo_store.work.handoffs.packet import is_kept_packet
from aidememo_store.work.handoffs.service import Handoffs
from aidememo_store.work.handoffs.values import Brief, Handoff, Packet
from aidememo_store.work.sessions.service import Sessions
from aidememo_store.work.tracking.summary import markdown_sections

_SESSION_ID = re.compile(r"session-[0-7][0-9A-HJKMNP-TV-Z]{25}").fullmatch


class ArrivedSession(NamedTuple):
    packet: Packet
    """Rendered here, so that its ids and commands work here."""
    note_id: str


class TeamMember:
    def __init__(self, db: Database, facts: Facts, sessions: Sessions, handoffs: Handoffs) -> None:
        self._db = db
        self._facts = facts
        self._sessions = sessions
        self._handoffs = handoffs

    def pack(
        self, caller: Caller, brief: Brief, limit: int, max_bytes: int | None = None
    ) -> tuple[Packet, SharedSession]:
        """Gather what a send uploads. Writes nothing."""
        with self._db.read() as tx:
            limit, max_bytes = min(limit, SHARED_FACTS), max_bytes or CONTEXT_BYTES
            packet = self._handoffs.preview(caller, brief, limit=limit, max_bytes=max_bytes)
            self._handoffs.check_sendable(packet.brief)
            shared = share(tx, self._facts, packet.session, limit)
            on_session = FactFilter(session=packet.session.id)
            sender = caller.in_source(packet.session.source_id)
            own = [
                fact for fact in self._facts.newest(sender, on_session) if not is_kept_packet(fact)
            ]
            tracking = markdown_sections(tx, packet.session.id)
        restricted = sum(bool(fact.readers) for fact in own)
        staying = {
            "older": len(own) - restricted - len(shared.facts),
            "private or shared": restricted,
        }
        notices = [
            f"{plural(count, f'{kind} fact')} of this session did not go with it."
            for kind, count in staying.items()
            if count > 0
        ]
        brief = with_progress(packet.brief, tracking)
        return replace(packet, brief=brief, notices=packet.notices + notices), shared

    def arrive(
        self,
        caller: Caller,
        record: ProjectHandoff,
        shared: SharedSession,
        max_bytes: int | None = None,
    ) -> ArrivedSession:
        """Sets up the session of an accepted handoff, once for each attempt."""
        handoff = record.handoff
        with self._db.write() as tx:
            session = self._local_session(caller, handoff, shared)
            home = Caller(session.source_id, read_only=caller.read_only)
            take_in(tx, self._facts, home, session, shared.facts, shared.withdrawn, _as_its_author)
            packet = self._handoffs.render(
                home,
                handoff.from_actor,
                replace(handoff.brief, session_id=session.id),
                SHARED_FACTS,
                False,
                max_bytes or CONTEXT_BYTES,
                record.attached,
            )
            if note := self._stored_packet(handoff):
                return ArrivedSession(packet, note.id)
            draft = Draft(packet.markdown, "note", (), [PACKET_TAG], _citation(handoff))
            writer = replace(home, actor_id=handoff.to_actor, session_id=session.id)
            added = add_facts(tx, writer, [draft], batch=False, dedupe=False)
            return ArrivedSession(packet, added.receipts[0].id)

    def result(self, caller: Caller, handoff: Handoff, fact_id: str) -> SharedFact:
        """Check a local fact as evidence and pack it. To the server, any upload looks fresh."""
        with self._db.read() as tx:
            if (note := self._stored_packet(handoff)) is None:
                raise InvalidInput(
                    f"this store lacks the session of {handoff.id}; accept it again to fetch that"
                )
            fact = self._facts.get(caller.in_source(note.source_id), fact_id)
            here = replace(
                handoff,
                session_id=note.sessions[0],
                source_id=note.source_id,
                num=note.num,
                verdict=None,
            )
            # A shell writes as its own actor, or as nobody.
            reason = objection(tx, here, fact, [caller.actor_id], start="your latest accept")
        if is_kept_packet(fact):
            reason = "is the handoff's own packet"
        if fact.readers:
            reason = f"is {fact.visibility}, and the whole team would read it; share it first"
        if reason:
            raise InvalidInput(f"fact {fact.id} is no evidence: it {reason}")
        return SharedFact.of(fact)

    def _local_session(self, caller: Caller, handoff: Handoff, shared: SharedSession) -> Session:
        """Find or start the local session. It keeps its first sender's id, to be found again."""
        session_id = shared.session_id if _SESSION_ID(shared.session_id) else handoff.session_id
        with suppress(NotFound):
            return self._sessions.get(Caller(), session_id)
        home = replace(caller, source_id=caller.source_id or handoff.source_id)
        started = self._sessions.start(home, shared.title, shared.source, session_id=session_id)
        return started.session

    def _stored_packet(self, handoff: Handoff) -> Fact | None:
        where = FactFilter(tag=PACKET_TAG, current_only=False, include_archived=True)
        notes = self._facts.newest(Caller(), where)
        return next((note for note in notes if note.source == _citation(handoff)), None)


def _citation(handoff: Handoff) -> str:
    return f"{handoff.id}, attempt {handoff.attempt_count}"


def _as_its_author(shared: SharedFact, draft: Draft) -> Draft:
    return replace(draft, actor_id=shared.author)
