"""Keeps a captured turn as a fact, or forgets its conversation."""

from collections.abc import Callable

from textual.content import Content
from textual.dom import DOMNode

from aidememo_store.base.ids import short_id
from aidememo_store.base.text import plural
from aidememo_store.memory.turns.values import Conversation
from aidememo_tui import look
from aidememo_tui.background import act, command, tell
from aidememo_tui.dialogs.confirm import Confirm
from aidememo_tui.dialogs.fact_form import NewFact
from aidememo_tui.seat import Seat


def keep_turn(node: DOMNode, turn_id: str) -> None:
    """Open the form for a new fact, filled in with what came of the turn."""

    def form(seat: Seat) -> Callable[[], NewFact]:
        draft = seat.store.activity.history.as_draft(seat.caller, turn_id)
        session, sources = seat.store.sessions.get(seat.caller, draft.session_id), seat.sources()
        return lambda: NewFact(session, sources, session.source_id, draft)

    act(node, form, lambda build: node.app.push_screen(build()))


def offer_to_forget(node: DOMNode, turn_id: str) -> None:
    # The turn's own dialog closes once the turn is gone.
    app = node.app

    def ask(doomed: list[Conversation]) -> None:
        turns = plural(sum(one.turn_count for one in doomed), "turn")
        warning = f"Its {turns} will be erased for good, and no import will bring them back."
        question = look.stack([look.line(doomed[0].title, "bold"), Content(), Content(warning)])
        same = command("session", "forget", short_id(doomed[0].id))
        Confirm("Forget this conversation?", question, "Forget").ask(
            node,
            lambda: act(
                app,
                lambda seat: seat.store.activity.history.forget(seat.caller, doomed),
                lambda done: tell(app, "Forgotten.", *done.warnings, same),
            ),
        )

    act(node, lambda seat: seat.store.activity.history.named(seat.caller, turn_id), ask)
