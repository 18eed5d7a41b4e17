"""Hands a session to an agent or a person, with the packet that they will get in view."""

from collections.abc import Callable

from textual import on
from textual.app import ComposeResult
from textual.content import Content
from textual.dom import DOMNode
from textual.widgets import Input, Static

from aidememo_store.handoffs.values import Brief
from aidememo_store.sessions.values import Session
from aidememo_tui import look
from aidememo_tui.background import Loader, act
from aidememo_tui.dialogs.dialog import Form, field
from aidememo_tui.dialogs.reader import Page
from aidememo_tui.seat import Seat
from aidememo_tui.widgets.inputs import NameInput


def hand_off(node: DOMNode, session: Session) -> None:
    act(
        node,
        lambda seat: seat.store.people.recipients(seat.viewing(session.source_id).caller),
        lambda known: node.app.push_screen(HandoffForm(session, known)),
    )


class HandoffForm(Form):
    def __init__(self, session: Session, recipients: list[str]) -> None:
        super().__init__(f"Hand off: {session.title}", large=True, submit="Send")
        self._session = session
        examples = ", ".join(recipients[:6]) or "oncall"
        self._to = NameInput("", f"such as: {examples}", recipients)
        self._focus = Input("", "what they should do next", compact=True)
        self._done_when = Input("", "how anyone can tell that it is done", compact=True)
        self._packet = Static()
        self._loader = Loader(self)

    def fields(self) -> ComposeResult:
        yield field("To", self._to)
        yield field("Focus", self._focus)
        yield field("Done when", self._done_when)
        with Page(self._packet) as page:
            page.border_title = " What they will get "

    def on_mount(self) -> None:
        self._preview()

    @on(Input.Changed)
    def _preview(self) -> None:
        brief = self._brief()

        def render(seat: Seat) -> Content:
            from aidememo_tui.widgets import prose

            return prose.render(seat.store.handoffs.preview(seat.caller, brief).markdown)

        self._loader.request(
            render, self._packet.update, lambda error: self._packet.update(look.line(str(error)))
        )

    def on_input_submitted(self, event: Input.Submitted) -> None:
        """Sending cannot be taken back, so Enter only moves on until the last field."""
        if event.input is not self._done_when:
            event.prevent_default()
            self.focus_next()

    def write(self) -> Callable[[Seat], list[str]]:
        brief = self._brief()

        def send(seat: Seat) -> list[str]:
            packet = seat.store.handoffs.dispatch(
                seat.viewing(self._session.source_id).caller, brief
            )
            return [f"Sent to {packet.brief.to_actor}. It is in your outbox.", *packet.notices]

        return send

    def _brief(self) -> Brief:
        return Brief(self._session.id, self._to.value, self._focus.value, self._done_when.value)
