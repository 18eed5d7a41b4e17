"""Picks a session."""

from textual.content import Content
from textual.dom import DOMNode

from aidememo_store.memory.sessions.values import Session
from aidememo_store.work.sessions.tree import as_tree
from aidememo_tui import look
from aidememo_tui.background import act
from aidememo_tui.dialogs.picker import Choice, Picker
from aidememo_tui.messages import SessionWanted
from aidememo_tui.seat import Seat

_SESSIONS_OFFERED = 2000
_WIDEST_SOURCE = 18


def pick_session(node: DOMNode) -> None:
    def choices(seat: Seat) -> list[Choice]:
        sessions, now = (
            seat.store.sessions.recent(seat.caller, _SESSIONS_OFFERED),
            seat.store.clock(),
        )
        width = min(max((len(s.source_id or "") for s in sessions), default=0), _WIDEST_SOURCE)
        return [_choice(branch, session, now, width) for branch, session in as_tree(sessions)]

    def offer(found: list[Choice]) -> None:
        picker = Picker("Sessions", found, 'None yet. Run: aidememo workflow start "A title"')
        node.app.push_screen(picker.add_class("-large"), chosen)

    def chosen(session_id: str | None) -> None:
        if session_id:
            node.post_message(SessionWanted(session_id))

    act(node, choices, offer)


def _state(session: Session) -> tuple[str, str]:
    if session.conversation:
        return f"  {session.conversation.client:8}", look.MUTED
    return ("  ■ closed", look.MUTED) if session.closed else ("  ● open  ", "$text-success")


def _choice(branch: str, session: Session, now: int, source_width: int) -> Choice:
    title = look.line(session.title, look.MUTED if session.closed else "")
    aside = Content.assemble(
        look.muted(session.source_id).truncate(source_width, ellipsis=True, pad=True),
        (session.size.rjust(12), look.MUTED),
        (look.age(now - session.active_at).rjust(5), look.MUTED),
        _state(session),
    )
    return Choice(session.id, Content.styled(branch, look.MUTED) + title, aside)
