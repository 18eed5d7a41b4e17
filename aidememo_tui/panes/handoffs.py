"""The inbox, the outbox and the board."""

from dataclasses import dataclass
from datetime import UTC
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message
from textual.widgets import Input

from aidememo_store.base.errors import StoreError
from aidememo_store.base.text import one_line, plural
from aidememo_store.base.times import MINUTE
from aidememo_store.work.handoffs.news import news
from aidememo_store.work.handoffs.values import Desk, Handoff, HandoffCard, HandoffStatus
from aidememo_tui import look
from aidememo_tui.background import Loader, act, announce, workbench
from aidememo_tui.fact_votes import FactVotes
from aidememo_tui.keys import key
from aidememo_tui.panes import handoff_text
from aidememo_tui.panes.handoff_actions import HandoffActions
from aidememo_tui.panes.handoff_evidence import Evidence, load_evidence
from aidememo_tui.panes.handoff_notes import NotesBox
from aidememo_tui.panes.handoff_rows import HandoffRows, matches
from aidememo_tui.widgets.fixed_text import FixedText
from aidememo_tui.widgets.inputs import FilterInput
from aidememo_tui.widgets.rows import Rows

_BOXES = {"inbox": "Inbox", "outbox": "Outbox", "everything": "Board"}
_EMPTY = {
    "inbox": "Nothing is waiting for you.\n\nWork that an agent hands to you, or to an alias such "
    "as oncall, appears here at once. Press <7> to connect an agent.",
    "outbox": "You have not handed anything off.\n\nPress <h> to send the session on the canvas "
    "to an agent or a colleague.",
    "everything": "Nobody has handed anything off yet.\n\nPress <7> to connect an agent.",
}
_NO_MATCH = "No handoff here matches. <esc> shows them all."
_EVERYONE = "\0"
_NEWS_ITEMS = 3
_TITLE_MARGIN = 4


class HandoffsPane(HandoffActions, FactVotes):
    HELP = (
        "A handoff asks someone to continue a session. The inbox holds work for you, for aliases "
        "that you cover, and for aliases that no agent uses; the board holds everyone's; notes "
        "have no recipient. Bold "
        "titles need you. On the right is the time since anything happened: ♥ marks a heartbeat, "
        "and ! an hour of silence. Enter shows the packet that its receiver gets, and l "
        "the runs on its session. + and - vote on its result. A line with ! warns of evidence "
        "that its sender or receiver cannot see, or of features that nobody has verified."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        key("handoffs.next_box", "right", "turn(1)", "Next box", "Inbox, outbox, board, notes"),
        Binding("left", "turn(-1)", "Previous box", show=False, system=True),
        key("handoffs.filter", "f", "filter", "Filter", "Narrow the list by words", show=True),
        key("handoffs.watch", "w", "watch", "Watch", "See one actor's handoffs, or everyone's"),
        Binding("escape", "widen", show=False, system=True),
    ]

    @dataclass
    class Selected(Message):
        handoff: Handoff

    @dataclass
    class Loaded(Message):
        desk: Desk

    def __init__(self) -> None:
        super().__init__()
        self.watched: str | None = None
        self.rows = HandoffRows(self._draw)
        self.notes = NotesBox()
        self._filter = FilterInput("", "filter by title, actor, source, state or priority")
        self._detail = FixedText(classes="detail")
        self._attached_loader = Loader(self)
        self._attached: tuple[str, Evidence] | None = None
        self._announced: str | None = None
        self._drawn: object = None

    def compose(self) -> ComposeResult:
        self.border_title = "1 Handoffs"
        self._detail.display = self._filter.display = False
        yield self._filter
        yield self.rows
        yield self._detail
        yield self.notes

    def reload(self) -> None:
        self.loader.request(lambda seat: seat.desk(), self._loaded, self._failed)
        if self._has_notes:
            self.notes.reload()

    def take_focus(self) -> None:
        self.screen.set_focus(self.notes.rows if self.box == "notes" else self.rows)

    @property
    def _has_notes(self) -> bool:
        """A replica holds none."""
        seat = workbench(self).seat
        return seat is not None and seat.profile is None

    def reveal(self, handoff_id: str) -> None:
        self.box = "everything"
        self.action_widen()
        self.rows.select(handoff_id)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "widen":
            return self._filter.display or self.watched is not None
        if action == "vote":
            return FactVotes.check_action(self, action, parameters)
        return super().check_action(action, parameters)

    def why_not(self, action: str) -> str:
        if action.startswith("vote(") and not self.fact_ids:
            return "This votes on a handoff's result, and there is none here."
        return super().why_not(action)

    @property
    def fact_ids(self) -> list[str]:
        result = self._evidence and self._evidence.attached.result
        return [result.id] if result and self.handoff and not self.handoff.ended_as else []

    @property
    def _evidence(self) -> Evidence | None:
        """None while the selected handoff's loads."""
        loaded, handoff = self._attached, self.handoff
        return loaded[1] if loaded and handoff and loaded[0] == handoff.id else None

    def action_box(self, box: str) -> None:
        self.box = box
        self._show(from_top=True)

    def action_turn(self, step: int) -> None:
        boxes = [*_BOXES, *["notes"] * self._has_notes]
        self.action_box(boxes[(boxes.index(self.box) + step) % len(boxes)])

    def action_filter(self) -> None:
        self._filter.display = True
        self.screen.set_focus(self._filter)

    def action_widen(self) -> None:
        if self._filter.has_focus:
            self.take_focus()
        with self.prevent(Input.Changed):
            self._filter.value, self._filter.display, self.watched = "", False, None
        self._show(from_top=False)

    def action_watch(self) -> None:
        from aidememo_tui.dialogs.picker import Choice, Picker

        def choice(actor: str | None) -> Choice:
            count = _still_open([card for card in cards if matches(card, (), actor)])
            return Choice(actor or _EVERYONE, actor or "every actor", f"{count} open")

        cards = self.desk.everything if self.desk else []
        actors = {name for c in cards for name in (c.handoff.from_actor, c.handoff.to_actor)}
        actors |= {card.handoff.holder for card in cards}
        choices = [choice(actor) for actor in (None, *sorted(actors))]
        self.app.push_screen(Picker("Watch", choices), self._keep_to)

    def on_resize(self) -> None:
        self._name_boxes()
        self.describe()

    @on(NotesBox.Loaded)
    def _notes_loaded(self) -> None:
        if self.box == "notes":
            self._show(from_top=False)
        else:
            self._name_boxes()

    @on(NotesBox.Selected)
    def _note_selected(self, event: NotesBox.Selected) -> None:
        self._announced = None
        workbench(self).home.canvas.follow(event.session_id)

    @on(Input.Changed)
    def _filtered(self) -> None:
        self._show(from_top=True)

    @on(Input.Submitted)
    def _leave_filter(self) -> None:
        self.take_focus()
        self._filter.display = bool(self._filter.value)

    @on(Rows.Moved)
    def _moved(self) -> None:
        self._announced = None
        self._follow_cursor()

    @on(Rows.Chosen)
    def _open_packet(self) -> None:
        from aidememo_tui.dialogs.reader import DocumentView

        if handoff := self.handoff:
            act(
                self,
                lambda seat: seat.store.handoffs.packet(seat.caller, handoff.id).markdown,
                lambda text: self.app.push_screen(
                    DocumentView(f"Packet for {handoff.to_actor}", text)
                ),
            )

    def _keep_to(self, actor: str | None) -> None:
        if actor:
            self.watched = None if actor == _EVERYONE else actor
            self.action_box("everything")

    def _failed(self, error: StoreError) -> None:
        self._drawn = None
        self.show_failure(error)

    def _loaded(self, desk: Desk) -> None:
        before, self.desk = self.desk, desk
        cards = [(card.handoff, card.lane, card.overdue) for card in desk.everything]
        drawn = cards, len(desk.inbox), desk.covered, desk.now // MINUTE
        if before and drawn == self._drawn:
            self._load_attached()
            return
        if before:
            earlier = {card.handoff.id: card for card in before.everything}
            self._tell_news(earlier, desk)
            self.rows.marked -= _dealt_with(earlier, desk, self._me)
        self._drawn = drawn
        self._show(from_top=False)
        self.post_message(self.Loaded(desk))

    def _tell_news(self, earlier: dict[str, HandoffCard], desk: Desk) -> None:
        items = [item.sentence for item in news(earlier, desk, self._me)]
        if len(items) > _NEWS_ITEMS:
            items = [f"{plural(len(items), 'handoff')} changed."]
        if items:
            announce(self, *items)

    def _name_boxes(self) -> None:
        if not (desk := self.desk):
            return
        labels = {}
        for box, label in _BOXES.items():
            count = _still_open(getattr(desk, box))
            labels[box] = f"{label} {count}" if count else label
        if any(card.handoff.id in desk.needing for card in desk.outbox):
            labels["outbox"] += " ●"
        if self._has_notes:
            count = sum(not note.removed for note in self.notes.notes)
            labels["notes"] = f"Notes {count}" if count else "Notes"
        titles = [
            Content(name) + look.tabs(labels, self.box, "box", gap)
            for name, gap in (("1 Handoffs ", " "), ("1 Handoffs", ""), ("1", ""))
        ]
        room = self.size.width - _TITLE_MARGIN
        self.retitle(next((title for title in titles if len(title) <= room), titles[-1]))

    def _show(self, from_top: bool) -> None:
        if not (desk := self.desk):
            return
        self._name_boxes()
        self.set_class(self.box in ("everything", "notes"), "-board")
        in_notes, words = self.box == "notes", self._filter.words
        if in_notes != self.notes.display:
            had_focus = self.rows.has_focus or self.notes.rows.has_focus
            self.notes.display, self.rows.display = in_notes, not in_notes
            if had_focus:
                self.take_focus()
        if in_notes:
            self.rows.marked.clear()
            self.notes.show(words, from_top)
            self._follow_cursor()
            return
        cards = getattr(desk, self.box)
        shown = [card for card in cards if matches(card, words, self.watched)]
        empty = look.keyed(_NO_MATCH if cards else _EMPTY[self.box])
        self.rows.list_cards(shown, empty, self.box == "everything", from_top)
        self._follow_cursor()

    def _follow_cursor(self) -> None:
        handoff = self.handoff
        self.describe()
        self._count()
        self.refresh_bindings()
        if handoff and handoff.id != self._announced:
            self._announced = handoff.id
            self.post_message(self.Selected(handoff))
        self._load_attached()

    def _count(self) -> None:
        parts = [self.watched and f"watching {one_line(self.watched, 20)}"]
        if self.box == "notes":
            parts = [
                self._filter.value and f"{len(self.notes.rows.items)} of {len(self.notes.notes)}"
            ]
        elif self.desk and (self.watched or self._filter.value):
            parts.append(f"{len(self.rows.items)} of {len(getattr(self.desk, self.box))}")
        if self.rows.marked:
            parts.append(f"{len(self.rows.marked)} marked: x cancel, m reassign, R release")
        hint = "← → change box" + " · w watch" * (self.box != "notes")
        self.retitle(subtitle=look.muted(*parts) or Content(hint))

    def _load_attached(self) -> None:
        if handoff := self.handoff:
            self._attached_loader.request(
                lambda seat: (handoff.id, load_evidence(seat, handoff)),
                self._show_attached,
                # It has left the view, and the list is about to follow.
                lambda _: self._show_attached(None),
            )
        elif self._attached:
            self._show_attached(None)

    def _show_attached(self, attached: tuple[str, Evidence] | None) -> None:
        if attached != self._attached:
            self._attached = attached
            self.describe()
            self.refresh_bindings()

    def describe(self) -> None:
        card = self.rows.selected if self.handoff else None
        desk, seat = self.desk, workbench(self).seat
        self._detail.display = card is not None
        if card and desk:
            width, zone = self.size.width - 2, seat.zone if seat else UTC
            lines = handoff_text.detail(card, self._evidence, desk.now, zone, width)
            hint = handoff_text.next_step(card, desk, self._me, self.run is not None, self.refusal)
            step = look.clipped(hint, width, 1)
            # The hint is the last line, and must not be the one that a short pane cuts off.
            room = max(self.size.height * 3 // 5 - 2, 2)
            self._detail.update(look.stack([*lines[:room], *step]))

    def _draw(self, card: HandoffCard, width: int) -> Content:
        return handoff_text.row(card, self.desk, width) if self.desk else Content()


def _dealt_with(earlier: dict[str, HandoffCard], desk: Desk, me: str) -> set[str]:
    mine = (card.handoff for card in desk.everything if card.handoff.changed_by == me)
    return {one.id for one in mine if one.id in earlier and earlier[one.id].handoff != one}


def _still_open(cards: list[HandoffCard]) -> int:
    return sum(card.handoff.status != HandoffStatus.COMPLETED for card in cards)
