"""Picks a session, or one of the facts behind a step of its story."""

from textual.content import Content
from textual.dom import DOMNode

from aidememo_store.base.limits import LARGEST_COUNT
from aidememo_store.base.text import plural
from aidememo_store.memory.sessions.values import FOLDED_NODE, TICKET_NODE, Canvas, Session
from aidememo_store.work.sessions.tree import as_tree
from aidememo_tui import look
from aidememo_tui.background import act, tell
from aidememo_tui.dialogs.fact_view import open_fact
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


def _choice(branch: str, session: Session, now: int, source_width: int) -> Choice:
    title = look.line(session.title, look.MUTED if session.closed else "")
    aside = Content.assemble(
        look.muted(session.source_id).truncate(source_width, ellipsis=True, pad=True),
        (plural(session.fact_count, "fact").rjust(12), look.MUTED),
        (look.age(now - session.active_at).rjust(5), look.MUTED),
        ("  ■ closed", look.MUTED) if session.closed else ("  ● open  ", "$text-success"),
    )
    return Choice(session.id, Content.styled(branch, look.MUTED) + title, aside)


def open_step(node: DOMNode, canvas: Canvas, name: str) -> None:
    """Offer every fact behind a node, also those that are too old for the canvas to hold."""

    def choices(seat: Seat) -> list[Choice]:
        wanted = set(canvas.node_facts[name])
        facts = [fact for fact in canvas.facts if fact.id in wanted]
        if canvas.omitted and name in (TICKET_NODE, FOLDED_NODE):
            thread = seat.store.sessions.thread(seat.caller, canvas.session, LARGEST_COUNT)
            older = thread.entries[: canvas.omitted]
            facts[:0] = [entry.fact for entry in older if name == FOLDED_NODE or entry.is_ticket]
        # A handoff's evidence may be older than the canvas too.
        missing = wanted.difference(fact.id for fact in facts)
        facts += [seat.store.facts.get(seat.caller, fact_id) for fact_id in sorted(missing)]
        return [Choice(fact.id, look.fact_line(fact)) for fact in facts]

    def offer(found: list[Choice]) -> None:
        if len(found) > 1:
            node.app.push_screen(Picker("Facts of this step", found).add_class("-large"), chosen)
        elif found:
            chosen(found[0].key)
        else:
            tell(node, "This step has no facts of its own.")

    def chosen(fact_id: str | None) -> None:
        if fact_id:
            open_fact(node, fact_id)

    act(node, choices, offer)
