"""The inbox and the outbox: see what waits, cover its alias, accept it and return it."""

from dataclasses import dataclass
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message
from textual.widgets import Static

from aidememo_store.facts.values import Fact
from aidememo_store.handoffs.values import Card, Desk, Handoff, Status
from aidememo_tui import look
from aidememo_tui.background import Loader, act, announce, tell
from aidememo_tui.dialogs.confirm import Confirm
from aidememo_tui.dialogs.reader import Reader
from aidememo_tui.dialogs.return_form import ReturnForm
from aidememo_tui.keys import in_footer, key
from aidememo_tui.panes import handoff_text
from aidememo_tui.panes.pane import Pane
from aidememo_tui.seat import Seat
from aidememo_tui.widgets.rows import Rows

_BOXES = {"inbox": "Inbox", "outbox": "Outbox", "everything": "All"}
_EMPTY = {
    "inbox": "Nothing is waiting for you.\n\nWork that an agent hands to you, or to an alias such "
    "as oncall, appears here at once. Press <7> to connect an agent.",
    "outbox": "You have not handed anything off.\n\nPress <h> to send the session on the canvas "
    "to an agent or a colleague.",
    "everything": "Nobody has handed anything off yet.\n\nPress <7> to connect an agent.",
}


class HandoffsPane(Pane):
    HELP = (
        "A handoff asks someone to continue a session. The inbox holds work for you, for aliases "
        "that you cover, and for aliases that no agent uses. Read its canvas, accept it, and "
        "return it with a fact as evidence. Enter shows the packet that its receiver gets."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        key("handoffs.next_box", "right", "turn(1)", "Next box", "Inbox, outbox, all"),
        Binding("left", "turn(-1)", "Previous box", show=False, system=True),
        in_footer("home.accept", "a", "accept", "Accept"),
        in_footer("home.return", "r", "return", "Return"),
        key(
            "handoffs.cover",
            "c",
            "cover",
            "Cover",
            "Start or stop answering for its alias",
            show=True,
            writes=True,
        ),
        in_footer("home.hand_off", "h", "hand_off", "Hand off"),
        in_footer("home.new_fact", "n", "new_fact", "New fact"),
    ]

    @dataclass
    class Selected(Message):
        handoff: Handoff

    @dataclass
    class Loaded(Message):
        desk: Desk

    def __init__(self, me: str) -> None:
        super().__init__("handoffs")
        self.box = "inbox"
        self.desk: Desk | None = None
        self.rows: Rows[Card] = Rows(self._draw, lambda card: card.handoff.id)
        self._me = me
        self._detail = Static(classes="detail")
        self._result_loader = Loader(self)
        self._result: Fact | None = None
        self._announced: str | None = None

    def compose(self) -> ComposeResult:
        self.border_title = "1 Handoffs"
        self._detail.display = False
        yield self.rows
        yield self._detail

    @property
    def handoff(self) -> Handoff | None:
        return self.rows.selected.handoff if self.rows.selected else None

    @property
    def can_accept(self) -> bool:
        return self.handoff is not None and self.handoff.state in (Status.PENDING, "failed")

    @property
    def can_return(self) -> bool:
        held = self.handoff
        return held is not None and held.status == Status.ACCEPTED and held.held_by == self._me

    def reload(self) -> None:
        self.loader.request(
            lambda s: s.store.people.desk(s.caller), self._loaded, self.show_failure
        )

    def accept(self) -> None:
        if (handoff := self.handoff) is None:
            return
        if self._answers_for(handoff):
            self._accept(handoff, cover=False)
            return
        question = look.keyed(
            "This is addressed to $alias. Covering that alias lets you accept and return its "
            "handoffs, now and later. Your name is recorded beside the role.",
            alias=handoff.to_actor,
        )
        confirm = Confirm(f"Cover {handoff.to_actor}?", question, "Cover and accept")
        self.app.push_screen(
            confirm, lambda yes: self._accept(handoff, cover=True) if yes else None
        )

    def give_back(self) -> None:
        if handoff := self.handoff:
            act(
                self,
                lambda seat: seat.store.people.evidence(seat.caller, handoff.id),
                lambda evidence: self.app.push_screen(ReturnForm(handoff, evidence)),
            )

    def why_not(self, action: str) -> str:
        handoff = self.handoff
        if handoff is None or (action == "accept" and self.can_accept):
            return "Select a handoff first: press 1."
        if handoff.status == Status.PENDING:
            return "Accept this handoff first: press a."
        if handoff.status == Status.COMPLETED:
            return "This handoff is already closed."
        if self.can_return:
            return "This is already yours. Press r to return it."
        return (
            f"{handoff.held_by or handoff.to_actor} has accepted this, and is the one to return it."
        )

    def reveal(self, handoff_id: str) -> None:
        self.action_box("everything")
        self.rows.select(handoff_id)

    def action_cover(self) -> None:
        if (handoff := self.handoff) and handoff.to_actor != self._me:
            alias, covering = handoff.to_actor, not self._answers_for(handoff)
            act(
                self,
                lambda seat: seat.store.people.cover(seat.caller, alias, covering),
                lambda _: tell(self, f"You {'now' if covering else 'no longer'} cover {alias}."),
            )

    def action_box(self, box: str) -> None:
        self.box = box
        self._show(from_top=True)

    def action_turn(self, step: int) -> None:
        boxes = list(_BOXES)
        self.action_box(boxes[(boxes.index(self.box) + step) % len(boxes)])

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "cover" or (self.handoff is not None and self.handoff.to_actor != self._me)

    def on_resize(self) -> None:
        self._describe()

    @on(Rows.Moved)
    def _moved(self) -> None:
        self._announced = None
        self._follow_cursor()

    @on(Rows.Chosen)
    def _open_packet(self) -> None:
        if handoff := self.handoff:
            act(
                self,
                lambda seat: seat.store.handoffs.packet(seat.caller, handoff.id).markdown,
                lambda text: self.app.push_screen(Reader(f"Packet for {handoff.to_actor}", text)),
            )

    def _accept(self, handoff: Handoff, cover: bool) -> None:
        def accept(seat: Seat) -> None:
            if cover:
                seat.store.people.cover(seat.caller, handoff.to_actor)
            seat.store.people.accept(seat.caller, handoff.id)

        act(self, accept)

    def _answers_for(self, handoff: Handoff) -> bool:
        return self.desk is not None and handoff.to_actor in (self._me, *self.desk.covered)

    def _loaded(self, desk: Desk) -> None:
        if self.desk:
            for sentence in handoff_text.news(self.desk, desk, self._me):
                announce(self, sentence)
        self.desk = desk
        self._show(from_top=False)
        self.post_message(self.Loaded(desk))

    def _show(self, from_top: bool) -> None:
        if not (desk := self.desk):
            return
        labels = {}
        for box, label in _BOXES.items():
            still_open = sum(c.handoff.status != Status.COMPLETED for c in getattr(desk, box))
            labels[box] = f"{label} {still_open}" if still_open else label
        if any(card.handoff.state == "failed" for card in desk.outbox):
            labels["outbox"] += " ✗"
        self.border_title = Content("1 Handoffs ") + look.tabs(labels, self.box, "box")
        self.border_subtitle = "← → change box"
        self.rows.show(getattr(desk, self.box), look.keyed(_EMPTY[self.box]), from_top=from_top)
        self._follow_cursor()

    def _follow_cursor(self) -> None:
        handoff = self.handoff
        self._describe()
        self.refresh_bindings()
        if handoff and handoff.id != self._announced:
            self._announced = handoff.id
            self.post_message(self.Selected(handoff))
        if handoff and (fact_id := handoff.result_fact_id):
            self._result_loader.request(
                lambda seat: seat.store.facts.get(seat.caller, fact_id), self._result_loaded
            )

    def _result_loaded(self, fact: Fact) -> None:
        self._result = fact
        self._describe()

    def _describe(self) -> None:
        card = self.rows.selected
        self._detail.display = card is not None
        if card:
            result = self._result
            if result and result.id != card.handoff.result_fact_id:
                result = None
            width = self.size.width - 2
            lines = handoff_text.detail(card, result, width)
            step = handoff_text.next_step(card.handoff, self._me, self._answers_for(card.handoff))
            self._detail.update(look.stack([*lines, *look.clipped(step, width, 1)]))

    def _draw(self, card: Card, width: int) -> list[Content]:
        return [handoff_text.row(card, width)]
