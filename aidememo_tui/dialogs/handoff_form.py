"""Hands a session to an agent or a person, with the packet that they will get in view."""

from collections.abc import Callable
from dataclasses import replace

from textual import on
from textual.app import ComposeResult
from textual.content import Content
from textual.dom import DOMNode
from textual.widgets import Input, Static

from aidememo_store.handoffs.templates import template_named
from aidememo_store.handoffs.urgency import Priority, parse_due
from aidememo_store.handoffs.values import Brief
from aidememo_store.ids import short_id
from aidememo_store.sessions.values import Session
from aidememo_tui import look
from aidememo_tui.background import Loader, act, command
from aidememo_tui.dialogs.choices import Choices
from aidememo_tui.dialogs.dialog import Form, field
from aidememo_tui.dialogs.reader import Page
from aidememo_tui.seat import Seat
from aidememo_tui.widgets.inputs import NameInput

_TEMPLATES = {
    "": "none",
    "shift_change": "shift change",
    "review": "review",
    "research_to_implementation": "research → build",
}
_FOCUS_HINT = "what they should do next"
_DONE_HINT = "how anyone can tell that it is done"


def hand_off(node: DOMNode, session: Session) -> None:
    act(
        node,
        lambda seat: seat.store.people.recipients(seat.viewing(session.source_id).caller),
        lambda known: node.app.push_screen(HandoffForm(session, known)),
    )


class _Packet(Static):
    """Scrolled to the brief: the routing above it is the same for every handoff."""

    _text, _heading = Content(), ""

    def show(self, text: Content, heading: str) -> None:
        self._text, self._heading = text, heading
        self.update(text)
        self.on_resize()

    def on_resize(self) -> None:
        """The page cannot scroll as far as a longer text needs until that has been laid out."""
        lines = [line.plain.strip() for line in self._text.wrap(max(self.size.width, 20))]
        top = lines.index(self._heading) if self._heading in lines else 0
        self.query_ancestor(Page).scroll_to(y=top, animate=False, force=True)


class HandoffForm(Form):
    def __init__(self, session: Session, recipients: list[str]) -> None:
        super().__init__(f"Hand off: {session.title}", large=True, submit="Send")
        self._session = session
        examples = ", ".join(recipients[:6]) or "oncall"
        self._to = NameInput("", f"such as: {examples}", recipients)
        self._focus = Input("", _FOCUS_HINT, compact=True)
        self._done_when = Input("", _DONE_HINT, compact=True)
        self._template = Choices(_TEMPLATES)
        self._priority = Choices({p.value: p.value for p in reversed(Priority)}, Priority.NORMAL)
        self._due = Input("", "optional: 2h, 17:30 or a date", compact=True)
        self._packet = _Packet()
        self._loader = Loader(self)

    def fields(self) -> ComposeResult:
        yield field("To", self._to)
        yield field("Focus", self._focus)
        yield field("Done when", self._done_when)
        yield field("Template", self._template)
        yield field("Priority", self._priority, tight=True)
        yield field("Due", self._due, tight=True)
        with Page(self._packet) as page:
            page.border_title = " What they will get "

    def on_mount(self) -> None:
        self._preview()

    @on(Choices.Changed)
    def _chosen(self) -> None:
        template = template_named(self._template.value)
        self._focus.placeholder = template.focus or _FOCUS_HINT
        self._done_when.placeholder = template.done_when or _DONE_HINT
        self._preview()

    @on(Choices.Confirmed)
    def _move_on(self) -> None:
        self.focus_next()

    @on(Input.Changed)
    def _preview(self) -> None:
        brief = self._brief()

        def render(seat: Seat) -> Content:
            from aidememo_tui.widgets import prose

            return prose.render(seat.store.handoffs.preview(seat.caller, brief(seat)).markdown)

        self._loader.request(
            render, self._show_packet, lambda error: self._packet.update(look.line(str(error)))
        )

    def _show_packet(self, packet: Content) -> None:
        self._packet.show(packet, template_named(self._template.value).focus_heading)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        """Enter moves on until the brief is complete; Tab reaches the options after it."""
        if event.input in (self._to, self._focus):
            event.prevent_default()
            self.focus_next()

    def write(self) -> Callable[[Seat], list[str]]:
        brief, session = self._brief(), self._session
        given = {
            "focus": self._focus.value,
            "done-when": self._done_when.value,
            "template": self._template.value,
            "priority": "" if self._priority.value == Priority.NORMAL else self._priority.value,
            "due": self._due.value,
        }
        options = [f"--{name}={text}" for name, text in given.items() if text]

        def send(seat: Seat) -> list[str]:
            sender = seat.viewing(session.source_id).caller
            packet = seat.store.handoffs.dispatch(sender, brief(seat))
            to_actor = packet.brief.to_actor
            line = command("handoff", "send", to_actor, short_id(session.id), *options)
            # The command sends a session of the local store, which a server's is not.
            shown = [] if seat.profile else [line]
            return [f"Sent to {to_actor}. It is in your outbox.", *packet.notices, *shown]

        return send

    def _brief(self) -> Callable[[Seat], Brief]:
        """The fields as they are now. The due time needs the seat's clock and zone."""
        due = self._due.value
        brief = Brief(
            self._session.id,
            self._to.value,
            self._focus.value,
            self._done_when.value,
            priority=self._priority.value,
            template=self._template.value,
        )
        return lambda seat: replace(brief, due_at=parse_due(due, seat.store.clock(), seat.zone))
