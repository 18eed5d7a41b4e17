"""Hands a session to an agent or a person, with the packet that they will get in view."""

from collections.abc import Callable
from dataclasses import replace

from textual import on
from textual.app import ComposeResult
from textual.content import Content
from textual.dom import DOMNode
from textual.widgets import Input, Static

from aidememo_store.base.ids import short_id
from aidememo_store.memory.sessions.values import Session
from aidememo_store.repo.notes.values import Note
from aidememo_store.repo.workspaces.values import Where
from aidememo_store.work.handoffs.enclosures import BEHAVIORS_HEADING, NOTE_HEADING
from aidememo_store.work.handoffs.templates import template_named
from aidememo_store.work.handoffs.urgency import Priority, parse_due
from aidememo_store.work.handoffs.values import Brief
from aidememo_tui import look
from aidememo_tui.background import Loader, act, command
from aidememo_tui.dialogs.choices import Choices
from aidememo_tui.dialogs.dialog import Form, field
from aidememo_tui.dialogs.handoff_prompts import half_typed, warn_once
from aidememo_tui.dialogs.reader import ScrollingPage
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
    _offer(node, lambda _: session)


def hand_off_note(node: DOMNode, note: Note) -> None:
    _offer(node, lambda seat: seat.store.repo.notes.session_of(seat.caller, note), note)


def _offer(node: DOMNode, find: Callable[[Seat], Session], note: Note | None = None) -> None:
    def gather(seat: Seat) -> tuple[Session, list[str], list[str] | None]:
        sender = seat.viewing((session := find(seat)).source_id).caller
        notes = None if seat.profile else seat.store.repo.notes.newest(sender, None)
        names = None if notes is None else [one.address.name for one in notes]
        return session, seat.store.work.people.recipients(sender), names

    act(node, gather, lambda found: node.app.push_screen(HandoffForm(*found, note)))


class _Packet(Static):
    """Scrolled to the brief: the routing above it is the same for every handoff."""

    _text, _headings = Content(), tuple[str, ...]()

    def show(self, text: Content, headings: tuple[str, ...]) -> None:
        self._text, self._headings = text, headings
        self.update(text)
        self.on_resize()

    def on_resize(self) -> None:
        """The page cannot scroll as far as a longer text needs until that has been laid out."""
        lines = [line.plain.strip() for line in self._text.wrap(max(self.size.width, 20))]
        top = next((top for top, line in enumerate(lines) if line in self._headings), 0)
        self.query_ancestor(ScrollingPage).scroll_to(y=top, animate=False, force=True)


class HandoffForm(Form):
    def __init__(
        self, session: Session, recipients: list[str], notes: list[str] | None, note: Note | None
    ) -> None:
        """`notes` is None on a replica, which has nothing to enclose."""
        super().__init__(f"Hand off: {session.title}", large=True, submit="Send")
        self.subject = "hand off", session.id
        self._session = session
        examples = ", ".join(recipients[:6]) or "oncall"
        self._to = NameInput("", f"such as: {examples}", recipients)
        self._focus = Input("", _FOCUS_HINT, compact=True)
        self._done_when = Input("", _DONE_HINT, compact=True)
        self._template = Choices(_TEMPLATES)
        self._priority = Choices({p.value: p.value for p in Priority}, Priority.NORMAL)
        self._due = Input("", "optional: 2h, 17:30 or a date", compact=True)
        self._notes = notes
        hint = f"optional, such as: {', '.join((notes or [])[:3])}"
        self._note = NameInput(note.address.name if note else "", hint, notes or [])
        self._behaviors = Choices({"": "leave out", "yes": "enclose those that its changes touch"})
        self._enclosed: dict[tuple[str, bool], tuple[Brief, list[str]]] = {}
        self._packet = _Packet()
        self._loader = Loader(self)
        self._warned: set[str] = set()

    def fields(self) -> ComposeResult:
        yield field("To", self._to)
        yield field("Focus", self._focus)
        yield field("Done when", self._done_when)
        yield field("Template", self._template)
        yield field("Priority", self._priority, tight=True)
        yield field("Due", self._due, tight=True)
        if self._notes or self._note.value:
            yield field("Note", self._note, tight=True)
        if self._notes is not None:
            yield field("Behaviors", self._behaviors, tight=True)
        with ScrollingPage(self._packet) as page:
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
        brief, width = self._brief(), self._packet.size.width or self.app.size.width // 2

        def render(seat: Seat) -> tuple[Content, list[str]]:
            from aidememo_tui.widgets.prose import prose_lines

            asked, notices = brief(seat)
            packet = seat.store.handoffs.preview(seat.caller, asked).markdown.partition("\n")[2]
            return look.stack(prose_lines(packet, width, ours=True).lines), notices

        self._loader.request(
            render,
            lambda found: self._show_packet(*found),
            lambda error: self._packet.update(look.line(str(error))),
        )

    def _show_packet(self, packet: Content, notices: list[str]) -> None:
        focus = template_named(self._template.value).focus_heading
        self._packet.show(packet, (focus, NOTE_HEADING, BEHAVIORS_HEADING))
        self.query_one(ScrollingPage).border_subtitle = look.muted(*notices) or None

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
            "note": self._note.value.strip(),
        }
        options = [f"--{name}={text}" for name, text in given.items() if text]
        options += ["--behaviors"] * bool(self._behaviors.value)

        def send(seat: Seat) -> list[str]:
            sender = seat.viewing(session.source_id)
            handoffs, asked = seat.store.handoffs, brief(seat)[0]
            stuck = handoffs.delivery_warnings(
                sender.caller, asked.to_actor or "", [session.source_id]
            )
            warn_once(self._warned, half_typed(seat, asked.to_actor or "") + stuck)
            packet = sender.dispatch(asked)
            to_actor = packet.brief.to_actor
            line = command("handoff", "send", to_actor, short_id(session.id), *options)
            # The command sends a session of the local store, which a server's is not.
            shown = [] if seat.profile else [line]
            return [f"Sent to {to_actor}. It is in your outbox.", *packet.notices, *shown]

        return send

    def _brief(self) -> Callable[[Seat], tuple[Brief, list[str]]]:
        """The fields as they are now. The due time needs the seat's clock and zone."""
        due, wanted = self._due.value, (self._note.value.strip(), bool(self._behaviors.value))
        brief = Brief(
            self._session.id,
            self._to.value,
            self._focus.value,
            self._done_when.value,
            priority=self._priority.value,
            template=self._template.value,
        )

        def complete(seat: Seat) -> tuple[Brief, list[str]]:
            # Read once, so that typing runs no git, and what is sent is what was shown.
            if wanted not in self._enclosed:
                sender = seat.viewing(self._session.source_id).caller
                self._enclosed[wanted] = seat.store.repo.enclosures.enclose(
                    sender, Where(), brief, *wanted
                )
            copies, notices = self._enclosed[wanted]
            due_at = parse_due(due, seat.store.clock(), seat.zone)
            return replace(
                brief, due_at=due_at, note=copies.note, behaviors=copies.behaviors
            ), notices

        return complete
