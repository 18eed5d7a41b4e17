"""`store.sessions`."""

from dataclasses import replace
from typing import NamedTuple

from sqlalchemy import ClauseElement, bindparam, select

from aidememo_store.base.caller import Caller, View
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.ids import SESSION_PREFIX, new_id, short_id
from aidememo_store.base.limits import LARGEST_COUNT, check_counts
from aidememo_store.base.redaction import Redactor, redaction_notices
from aidememo_store.db.database import Database
from aidememo_store.db.statements import prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.adding import add_facts
from aidememo_store.memory.facts.listing import scope_for, select_newest
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.types import FactType
from aidememo_store.memory.facts.values import Draft, FactFilter
from aidememo_store.memory.sessions.reading import SESSION_IDS, session_home
from aidememo_store.memory.sessions.tables import sessions
from aidememo_store.memory.sessions.thread import load_thread
from aidememo_store.memory.sessions.values import (
    CANVAS_FACTS,
    TICKET_PREFIX,
    TICKET_TAGS,
    Canvas,
    Session,
    Thread,
)
from aidememo_store.memory.turns.presence import count_conversations, may_see_turns
from aidememo_store.work.handoffs.reading import session_events
from aidememo_store.work.sessions.canvas import draw_canvas
from aidememo_store.work.sessions.closing import set_closed
from aidememo_store.work.sessions.loading import last_write, load_sessions
from aidememo_store.work.sessions.timeline import Timeline, timeline_of

_TO_START_ANEW = "For another, give new=true (--new)."


class Started(NamedTuple):
    session: Session
    ticket_id: str | None
    notices: list[str]
    resumed: bool = False


@prepared
def _recently_active(view: View) -> ClauseElement:
    return (
        select(sessions.c.num)
        .where(visible(sessions, view))
        .order_by(last_write().desc())
        .limit(bindparam("limit", 0))
    )


class Sessions:
    def __init__(self, db: Database) -> None:
        self._db = db

    def start(
        self,
        caller: Caller,
        title: str,
        source: str | None = None,
        parent_id: str | None = None,
        session_id: str | None = None,
        created_at: int | None = None,
    ) -> Started:
        """Start a session with no facts yet. It shares its parent's source. One that continues
        another store's takes that one's id, and an imported one its time."""
        redactor = Redactor()
        if (cleaned := redactor.brief(title, "title")) is None:
            raise InvalidInput("title is blank")
        source = redactor.brief(source, "source")
        with self._db.write() as tx:
            parent_num = None
            if parent_id:
                try:
                    parent_num, home = session_home(tx, caller.view, parent_id)
                except NotFound as error:
                    raise InvalidInput(f"unknown parent: {error}") from None
                caller = caller.in_source(home)
            session_id = session_id or new_id(SESSION_PREFIX)
            num = tx.log(caller, ChangeKind.SESSION, ChangeAction.START)
            tx.insert(
                sessions,
                num=num,
                id=session_id,
                short_id=short_id(session_id),
                source_id=caller.source_id or "",
                actor_id=caller.actor_id,
                title=cleaned,
                source=source,
                parent_num=parent_num,
                created_at=tx.now if created_at is None else created_at,
            )
            [session] = load_sessions(tx, caller.view, [num])
            return Started(session, None, redaction_notices(redactor.kinds))

    def start_from_ticket(
        self,
        caller: Caller,
        title: str,
        body: str | None = None,
        source: str | None = None,
        parent_id: str | None = None,
        resume: bool = False,
    ) -> Started:
        """Start a session whose first fact is its ticket. With `resume`, an unfinished one of that
        title goes on instead, and gains the ticket only if that says something new."""
        with self._db.write() as tx:
            earlier = self._to_resume(caller, title, source) if resume and not parent_id else None
            session = earlier or self.start(caller, title, source, parent_id).session
            ticket = Draft(
                f"{TICKET_PREFIX}{title.strip()}\n\n{(body or '').strip()}".rstrip(),
                FactType.QUESTION,
                tags=TICKET_TAGS,
                source=source,
                confidence=1.0,
                session_id=session.id,
            )
            notices = (
                [f"Resumed the open session of this title. {_TO_START_ANEW}"] if earlier else []
            )
            if earlier and (known := _same_ticket(tx, caller, earlier, body)):
                return Started(earlier, known, notices, resumed=True)
            added = add_facts(tx, caller, [ticket], batch=False, dedupe=False)
            session = replace(session, fact_count=session.fact_count + 1)
            return Started(session, added.receipts[0].id, notices + added.notices, bool(earlier))

    def _to_resume(self, caller: Caller, title: str, source: str | None) -> Session | None:
        """Two tickets may have one title, so a citation that differs means another session."""
        from aidememo_store.work.sessions.unfinished import unfinished_titled

        with self._db.read() as tx:
            alike = unfinished_titled(tx, caller.view, title.strip())
        own = (one for one in alike if one.source_id == caller.source_id)
        return next((one for one in own if (source or "").strip() in ("", one.source)), None)

    def get(self, caller: Caller, session_id: str | None = None) -> Session:
        """The named session, else the one that the caller is working in."""
        if not (session_id := session_id or caller.session_id):
            raise InvalidInput("no session given; name one, or in a shell set AIDEMEMO_SESSION_ID")
        with self._db.read() as tx:
            view = caller.view
            num = SESSION_IDS.num(tx, view, session_id)
            if not may_see_turns(tx, view):
                return load_sessions(tx, view, [num])[0]
            from aidememo_store.work.sessions.conversations import as_sessions, with_conversations

            if tx.has(sessions, num=num):
                return with_conversations(tx, view, load_sessions(tx, view, [num]))[0]
            return as_sessions(tx, view, [num])[0]

    def recent(self, caller: Caller, limit: int = 20, file: str | None = None) -> list[Session]:
        """The sessions, most recently active first. With a `file`, only the conversations that
        touched it and the sessions with a fact that cites it."""
        check_counts(limit=limit)
        with self._db.read() as tx:
            view = caller.view
            if file is not None:
                from aidememo_store.work.sessions.by_file import sessions_touching

                return sessions_touching(tx, view, file)[:limit]
            found = load_sessions(tx, view, tx.column(_recently_active(view), limit=limit))
            if not may_see_turns(tx, view):
                return found
            from aidememo_store.work.sessions.conversations import among_recent

            return among_recent(tx, view, found, limit)

    def count_conversations(self, caller: Caller) -> int:
        with self._db.read() as tx:
            return count_conversations(tx, caller.view)

    def close(self, caller: Caller, session_id: str | None = None, closed: bool = True) -> Session:
        """Mark the work as over, or not. It refuses nothing: the next fact reopens the session."""
        with self._db.write() as tx:
            session = self.get(caller, session_id)
            if session.closed != closed:
                set_closed(tx, caller, session, closed)
            return replace(session, closed=closed)

    def touched_since(self, session: Session, seq: int) -> bool:
        """Whether its canvas may differ from what it was at that change. This is cheap."""
        from aidememo_store.work.sessions.news import touched_since

        with self._db.read() as tx:
            return touched_since(tx, session, seq)

    def timeline(self, caller: Caller, session_id: str | None, limit: int) -> Timeline:
        """Load its story, and its latest facts in chapters, superseded ones too."""
        with self._db.read() as tx:
            session = self.get(caller, session_id)
            thread = load_thread(tx, caller.view, session, limit, include_superseded=True)
            thread = _with_turns(tx, caller.view, thread, limit, None)
            return timeline_of(thread, session_events(tx, caller.view, session))

    def report(self, caller: Caller, session_id: str | None = None) -> str:
        """Write the whole session as one Markdown document for people."""
        from aidememo_store.work.sessions.report import write_report
        from aidememo_store.work.tracking.summary import markdown_sections

        with self._db.read() as tx:
            timeline = self.timeline(caller, session_id, LARGEST_COUNT)
            return write_report(timeline, markdown_sections(tx, timeline.thread.session.id))

    def canvas(
        self,
        caller: Caller,
        session_id: str | None = None,
        *,
        limit: int = CANVAS_FACTS,
        include_superseded: bool = False,
        max_bytes: int | None = None,
    ) -> Canvas:
        # Here and above, so that a call for context does not wait for the tables of tracking.
        from aidememo_store.work.tracking.summary import markdown_sections

        with self._db.read() as tx:
            session = self.get(caller, session_id)
            thread = load_thread(tx, caller.view, session, limit, include_superseded)
            thread = _with_turns(tx, caller.view, thread, limit, max_bytes and max_bytes // 8)
            events = session_events(tx, caller.view, session)
            tracked = markdown_sections(tx, session.id)
        return draw_canvas(thread, events, tracked, max_bytes)


def _with_turns(
    tx: Transaction, view: View, thread: Thread, limit: int, longest: int | None
) -> Thread:
    if thread.session.conversation is None:
        return thread
    from aidememo_store.work.sessions.conversations import with_turns

    return with_turns(tx, view, thread, limit, longest)


def _same_ticket(tx: Transaction, caller: Caller, session: Session, body: str | None) -> str | None:
    """The id of the session's latest ticket with this body or, for no body, with any."""
    where = FactFilter(tag=TICKET_TAGS[0], session=session.id)
    nums = tx.column(
        select_newest(scope_for(tx, caller, where)), limit=LARGEST_COUNT, up_to=tx.last_seq()
    )
    wanted = Redactor().unchecked((body or "").strip())
    return next((one.id for one in load_facts(tx, nums) if one.content.endswith(wanted)), None)
