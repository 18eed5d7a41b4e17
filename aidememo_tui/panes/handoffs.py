"""The inbox, the outbox and the board."""

from dataclasses import dataclass
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message
from textual.widgets import Input

from aidememo_store.base.errors import StoreError
from aidememo_store.base.text import one_line
from aidememo_store.base.times import MINUTE
from aidememo_store.work.handoffs.news import news
from aidememo_store.work.handoffs.values import Desk, Handoff, HandoffCard, HandoffStatus, Lane
from aidememo_tui import look
from aidememo_tui.alerts import announce_news
from aidememo_tui.background import Loader, workbench
from aidememo_tui.fact_votes import FactVotes
from aidememo_tui.handoff_actions import HandoffActions
from aidememo_tui.keys import key
from aidememo_tui.panes import handoff_text
from aidememo_tui.panes.handoff_evidence import Evidence, load_evidence
from aidememo_tui.panes.handoff_filter import filter_cards, involves
from aidememo_tui.panes.handoff_notes import NotesBox
from aidememo_tui.panes.handoff_rows import HandoffRows
from aidememo_tui.panes.handoff_table import HandoffTable, Sorting
from aidememo_tui.panes.pane import Pane
from aidememo_tui.widgets.fixed_text import FixedText
from aidememo_tui.widgets.inputs import FilterInput
from aidememo_tui.widgets.rows import Rows

_BOXES = {"inbox": "Inbox", "outbox": "Outbox", "everything": "Board"}
_EMPTY = {
    "inbox": "Nothing is waiting for you.\n\nWork that an agent hands to you, or to an alias such "
    "as oncall, appears here at once. Press <app.setup> to connect agents.",
    "outbox": "You have not handed anything off.\n\nPress <home.hand_off> to send the session on "
    "the canvas to an agent or a colleague.",
    "everything": "Nobody has handed anything off yet.\n\nPress <app.setup> to connect agents.",
}
_NO_MATCH = "No handoff here matches. <handoffs.widen> shows them all."
_EVERYONE = "\0"
_TITLE_MARGIN = 4
_SHORTEST_DETAIL, _TALLEST_DETAIL = 4, 8
_BESIDE_THE_ROWS = 3
"""The header, the line above the detail, and the hint."""


class _Header(FixedText):
    def action_sort(self, column: str) -> None:
        pane = self.query_ancestor(HandoffsPane)
        pane.sort_by(pane.sorting.clicked(column))


class HandoffsPane(Pane, HandoffActions, FactVotes):
    HELP = (
        "A handoff asks someone to continue a session. The inbox holds work for you, for aliases "
        "that you cover, and for aliases that no agent uses; the board holds everyone's; notes "
        "have no recipient. Bold ones need you. Overdue work comes first, then what is urgent or "
        "due within the hour. Age is the time since its last step: ♥ marks a heartbeat, and ! a "
        "worker that has been silent for an hour.\n\n"
        "○ pending  ◐ accepted  ✓ returned  ● approved  ✗ failed or rejected  ⊘ ended undone\n\n"
        "Filter by words, or with <from:codex>, <to:oncall>, <project:api>, <priority:high>, "
        "<state:pending>, <is:overdue> or <is:waiting>. A minus in front leaves those out."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        key("handoffs.filter", "slash", "filter", "Filter", "By words, or from:codex", show=True),
        key("handoffs.widen", "escape", "widen", "Show all", "Clear the filter"),
        key("handoffs.sort", "greater_than_sign", "sort", "Sort", "By the next column"),
        key("handoffs.reverse", "less_than_sign", "reverse", "Reverse", "Turn the order round"),
        key("handoffs.watch", "w", "watch", "Watch", "See one actor's handoffs, or everyone's"),
        key("handoffs.purge", "X", "purge", "Purge", "Erase a leaked text everywhere", writes=True),
        key("handoffs.next_box", "right", "turn(1)", "Next box", "Inbox, outbox, board, notes"),
        Binding("left", "turn(-1)", "Previous box", show=False, system=True),
    ]
    FOOTER = (*HandoffActions.FOOTER, "handoffs.filter", "list.open", "home.hand_off")

    @dataclass
    class Selected(Message):
        handoff: Handoff

    @dataclass
    class Loaded(Message):
        desk: Desk

    class Listed(Message):
        """The list has changed, and so may its `wanted_height`."""

    def __init__(self) -> None:
        super().__init__("handoffs")
        self.box = "inbox"
        self.watched: str | None = None
        self.sorting = Sorting()
        self.rows = HandoffRows(lambda card, width: self._table_at(width).row(card))
        self.notes = NotesBox()
        self._filter = FilterInput("", "words, from:codex, project:api, is:overdue")
        self._filter_row, self._problem = self._filter.in_row(), ""
        self._header, self._detail = _Header(classes="columns"), FixedText(classes="detail")
        self._table: HandoffTable | None = None
        self._attached_loader = Loader(self)
        self._attached: tuple[str, Evidence] | None = None
        self._announced: str | None = None
        self._drawn: object = None

    def compose(self) -> ComposeResult:
        self.border_title = "1 Handoffs"
        self._detail.display = self._filter_row.display = self._header.display = False
        yield from (self._filter_row, self._header, self.rows, self._detail, self.notes)

    @property
    def card(self) -> HandoffCard | None:
        return None if self.box == "notes" else self.rows.selected

    @property
    def targets(self) -> list[Handoff]:
        return [card.handoff for card in self.rows.targets]

    @property
    def wanted_height(self) -> int:
        """What it takes to show all the open work in this box, with the pane's border."""
        return self._open_lines + _BESIDE_THE_ROWS + _SHORTEST_DETAIL + 2

    @property
    def _open_lines(self) -> int:
        cards = getattr(self.desk, self.box, [])
        return _still_open(cards) + len(Lane) * (self.box == "everything")

    def reload(self) -> None:
        self.loader.request(lambda seat: seat.desk(), self._loaded, self._failed)
        if self._has_notes and self.desk:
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

    def show_needing(self) -> None:
        """Show, unfiltered, the box that has work for this person."""
        desk = self.desk
        in_outbox = desk and not any(card.handoff.id in desk.needing for card in desk.inbox)
        self.action_widen()
        self.action_box("outbox" if in_outbox else "inbox")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "widen":
            return self._filter_row.display or self.watched is not None
        if action == "filter":
            # With nothing to filter, the key searches the facts.
            return bool(
                self.notes.notes if self.box == "notes" else getattr(self.desk, self.box, ())
            )
        if action in ("sort", "reverse"):
            return self.card is not None
        if action == "vote":
            return FactVotes.check_action(self, action, parameters)
        return HandoffActions.check_action(self, action, parameters)

    def why_not(self, action: str) -> str:
        if action.startswith("vote(") and not self.fact_ids:
            return "This votes on a handoff's result, and there is none here."
        return HandoffActions.why_not(self, action)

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
        self._filter_row.display = True
        self.screen.set_focus(self._filter)

    def action_widen(self) -> None:
        if self._filter.has_focus:
            self.take_focus()
        with self.prevent(Input.Changed):
            self._filter.value, self._filter_row.display, self.watched = "", False, None
        self._show(from_top=False)

    def action_purge(self) -> None:
        from aidememo_tui.dialogs.fact_purge import offer_purge

        offer_purge(self, [], self._filter.value, self.action_widen)

    def sort_by(self, sorting: Sorting) -> None:
        self.sorting = sorting
        self._show(from_top=True)

    def action_sort(self) -> None:
        self.sort_by(self.sorting.next_of([*self._table_at(self.rows.line_width).widths]))

    def action_reverse(self) -> None:
        self.sort_by(self.sorting._replace(reverse=not self.sorting.reverse))

    def action_watch(self) -> None:
        from aidememo_tui.dialogs.picker import Choice, Picker

        def choice(actor: str | None) -> Choice:
            count = _still_open([card for card in cards if involves(card, actor)])
            return Choice(actor or _EVERYONE, actor or "every actor", f"{count} open")

        cards = self.desk.everything if self.desk else []
        actors = {name for c in cards for name in (c.handoff.from_actor, c.handoff.to_actor)}
        actors |= {card.handoff.holder for card in cards}
        choices = [choice(actor) for actor in (None, *sorted(actors))]
        self.app.push_screen(Picker("Watch", choices), self._keep_to)

    def on_resize(self) -> None:
        self._name_boxes()
        self._name_columns()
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
        self._filter_row.display = bool(self._filter.value)

    @on(Rows.Moved)
    def _moved(self) -> None:
        self._announced = None
        self._follow_cursor()

    @on(Rows.Chosen)
    def _open(self) -> None:
        from aidememo_tui.dialogs.handoff_page import open_handoff

        if self.handoff:
            open_handoff(self, self.handoff.id)

    def _keep_to(self, actor: str | None) -> None:
        if actor:
            self.watched = None if actor == _EVERYONE else actor
            self.action_box("everything")

    def _failed(self, error: StoreError) -> None:
        self._drawn = None
        self.show_failure(error)

    def _loaded(self, desk: Desk) -> None:
        before, self.desk = self.desk, desk
        cards = [
            (card.handoff, card.lane, card.overdue, card.is_urgent) for card in desk.everything
        ]
        drawn = cards, len(desk.inbox), desk.covered, desk.now // MINUTE
        if before and drawn == self._drawn:
            self._load_attached()
            return
        if self._has_notes and not before:
            # Only now, so that the first rows do not wait for the notes' tables.
            self.notes.reload()
        earlier = {card.handoff.id: card for card in before.everything} if before else {}
        if before:
            announce_news(self, news(earlier, desk, self.me))
        own = _changed_by(self.me, earlier, desk)
        self.rows.marked -= own.keys()
        self._drawn = drawn
        # Work that the person has closed drops down the list, and the cursor stays for the next.
        closed = own.get(self.handoff.id) if self.handoff else None
        self._show(from_top=False, follow=not (closed and closed.completed_at))
        if reopened := [
            i for i, one in own.items() if earlier[i].handoff.completed_at and not one.completed_at
        ]:
            self.rows.select(reopened[0])
        self.post_message(self.Loaded(desk))

    def _table_at(self, width: int) -> HandoffTable:
        assert self.desk
        if self._table is None or self._table.width != width:
            self._table = HandoffTable(self.desk, self.box, width)
        return self._table

    def _name_columns(self) -> None:
        self._header.display = self.card is not None
        if self.card:
            # The list keeps a cell for its cursor and one for its scrollbar.
            header = self._table_at(max(self.size.width - 2, 1)).header(self.sorting)
            self._header.update(header.pad_left(1))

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

    def _show(self, from_top: bool, follow: bool = True) -> None:
        if not (desk := self.desk):
            return
        self._name_boxes()
        self.set_class(self.box == "notes", "-notes")
        self._table, in_notes = None, self.box == "notes"
        if in_notes != self.notes.display:
            had_focus = self.rows.has_focus or self.notes.rows.has_focus
            self.notes.display, self.rows.display = in_notes, not in_notes
            if had_focus:
                self.take_focus()
        if in_notes:
            self.rows.marked.clear()
            self.notes.show(self._filter.words, from_top)
        else:
            cards = getattr(desk, self.box)
            shown, self._problem = filter_cards(cards, desk, self._filter.value)
            shown = self.sorting.apply([card for card in shown if involves(card, self.watched)])
            empty = look.keyed(_NO_MATCH if cards else _EMPTY[self.box])
            self.rows.list_cards(shown, empty, self.box == "everything", from_top, follow)
        self._name_columns()
        self._follow_cursor()
        self.post_message(self.Listed())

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
            parts.append(f"◆ {len(self.rows.marked)} marked")
        problem = look.line(self._problem if self.box != "notes" else "", "$text-warning")
        self.retitle(subtitle=problem or look.muted(*parts) or Content("← → change box"))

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
        """Describe the selected handoff, in whatever height the box's open work leaves."""
        handoff, desk, seat = self.handoff, self.desk, workbench(self).seat
        self._detail.display = handoff is not None
        if handoff and desk and seat:
            width, spare = self.size.width - 2, self.size.height - self._open_lines
            height = min(max(spare - _BESIDE_THE_ROWS - 3, _SHORTEST_DETAIL), _TALLEST_DETAIL)
            timing = handoff_text.timing(handoff, desk.now, seat.zone)
            lines = handoff_text.detail(handoff, self._evidence, timing, width, height)
            self._detail.update(look.stack([*lines, self.next_step.truncate(width, ellipsis=True)]))


def _changed_by(me: str, earlier: dict[str, HandoffCard], desk: Desk) -> dict[str, Handoff]:
    """The handoffs on which this person has taken a step since the earlier reading."""
    mine = (card.handoff for card in desk.everything if card.handoff.changed_by == me)
    return {one.id: one for one in mine if one.id in earlier and earlier[one.id].handoff != one}


def _still_open(cards: list[HandoffCard]) -> int:
    return sum(card.handoff.status != HandoffStatus.COMPLETED for card in cards)
