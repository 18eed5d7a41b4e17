"""Review: what agents wrote, returned, mistyped or left to age, each settled in one key."""

from collections.abc import Callable
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.widgets import Input, Label

from aidememo_store.errors import StoreError
from aidememo_store.review.values import COUNTED, Item, Queue, Waiting
from aidememo_store.text import plural
from aidememo_tui import look
from aidememo_tui.background import Loader, act, command, tell, workbench
from aidememo_tui.keys import key
from aidememo_tui.messages import HandoffWanted
from aidememo_tui.screens import review_text
from aidememo_tui.screens.workspace import Workspace
from aidememo_tui.seat import Seat
from aidememo_tui.undo import undoable
from aidememo_tui.widgets.inputs import FilterInput
from aidememo_tui.widgets.rows import Rows
from aidememo_tui.widgets.steady import Steady

_PAGE = 100


class Review(Workspace):
    PLACE = "review"
    AUTO_FOCUS = "Rows"
    HELP = (
        "Agents' writes take effect at once; this is where you check them afterwards. New holds "
        "what others added or edited since you caught up, Returned the results that await a "
        "verdict, Mistyped the notes that read like something more, and Old what nobody has "
        "confirmed for 60 days (180 for decisions, conventions and lessons). Conflicts appears "
        "when a merge finds a fact that both sides had changed."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        key(
            "review.agree",
            "a",
            "agree",
            "Agree",
            "Keep, approve, retype or confirm it",
            show=True,
            writes=True,
        ),
        key(
            "review.refuse",
            "x",
            "refuse",
            "No",
            "Bin it, reject it, or leave it a note",
            show=True,
            writes=True,
        ),
        key(
            "review.both", "b", "both", "Both", "End a conflict by keeping both texts", writes=True
        ),
        key("review.edit", "e", "edit", "Edit", "Correct it", show=True, writes=True),
        key(
            "review.catch_up",
            "A",
            "catch_up",
            "All seen",
            "Empty the New list",
            show=True,
            writes=True,
        ),
        key(
            "review.revert",
            "R",
            "revert",
            "Revert",
            "Take back what an actor wrote",
            show=True,
            writes=True,
        ),
        key("review.filter", "slash", "filter", "Filter", "By words or by actor"),
        key("review.next", "right,tab", "turn(1)", "Next list", "New, returned, mistyped, old"),
        Binding("left,shift+tab", "turn(-1)", show=False, system=True),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.queue: Queue | None = None
        self.waiting: Waiting | None = None
        self.rows: Rows[Item] = Rows(self._draw, lambda item: item.id, markable=True)
        self._filter = FilterInput("", "words, or an actor")
        self._frame = Vertical(classes="frame")
        self._detail = Steady(classes="detail")
        self._loader, self._detail_loader = Loader(self), Loader(self)
        self._limit = _PAGE

    def body(self) -> ComposeResult:
        with self._frame:
            yield Horizontal(Label("/"), self._filter, id="query-row")
            yield self.rows
            yield self._detail

    def reload(self) -> None:
        limit = COUNTED if self._filter.value else self._limit
        self._loader.request(
            lambda s: s.store.review.waiting(s.caller, limit), self._loaded, self._failed
        )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        item = self.rows.selected
        match action:
            case "agree" | "refuse":
                return item is not None
            case "both":
                return bool(item and item.sides)
            case "edit":
                return bool(item and item.fact)
            case "catch_up":
                return self.queue is Queue.NEW and item is not None
        return True

    def why_not(self, action: str) -> str:
        if action == "catch_up":
            return "This empties the New list, when that is shown and has something on it."
        if action == "both":
            return "This is for a fact on the Conflicts list."
        return "Select a fact first." if action in ("agree", "refuse", "edit") else ""

    def action_queue(self, queue: str) -> None:
        self.queue = Queue(queue)
        self.rows.marked.clear()
        self._show(from_top=True)

    def action_turn(self, step: int) -> None:
        if self.waiting and self.queue:
            queues = review_text.offered(self.waiting, self.queue)
            self.action_queue(queues[(queues.index(self.queue) + step) % len(queues)])

    def action_filter(self) -> None:
        self.set_focus(self._filter)

    def action_back(self) -> None:
        if self._filter.has_focus or self._filter.value:
            self._filter.clear()
            self.set_focus(self.rows)
        else:
            super().action_back()

    def action_agree(self) -> None:
        if self.queue is Queue.RETURNED:
            self._each("Approved", ("handoff", "approve"), _approve, "handoff")
        elif self.queue is Queue.MISTYPED:
            self._each(
                "Retyped", ("review", "retype"), lambda s, ids: s.store.review.retype(s.caller, ids)
            )
        else:
            self._keep()

    def action_refuse(self) -> None:
        if self.rows.selected and (handoff := self.rows.selected.handoff):
            from aidememo_tui.dialogs.verdict import give_verdict

            give_verdict(self, handoff, rejecting=True)
        elif self.queue is Queue.MISTYPED:
            self._keep()
        elif self.queue is Queue.CONFLICTS:
            others = {item.id: item.other_side.seq for item in self.rows.targets}
            self._each(
                "Took the other side of",
                ("review", "resolve", "--side", *map(str, others.values())),
                lambda s, ids: [s.store.review.resolve(s.caller, i, others[i]) for i in ids],
            )
        else:
            self._each("Moved to the bin:", ("fact", "delete"), _bin)

    def action_both(self) -> None:
        self._each(
            "Kept both sides of",
            ("review", "resolve", "--both"),
            lambda seat, ids: [seat.store.review.keep_both(seat.caller, id_) for id_ in ids],
        )

    def action_edit(self) -> None:
        from aidememo_tui.dialogs.fact_form import edit_fact

        if self.rows.selected:
            edit_fact(self, self.rows.selected.id)

    def action_catch_up(self) -> None:
        from aidememo_tui.dialogs.confirm import Confirm

        if (waiting := self.waiting) is None:
            return

        def confirmed(yes: bool | None) -> None:
            if yes:
                act(
                    self,
                    lambda seat: seat.store.review.catch_up(seat.caller, waiting.seq),
                    lambda _: tell(self, "Caught up.", command("--operator", "review", "catch-up")),
                )

        question = look.muted("Everything now on the New list leaves it for good. No fact changes.")
        self.app.push_screen(Confirm("Mark all as seen?", question, "All seen"), confirmed)

    def action_revert(self) -> None:
        from aidememo_tui.dialogs.revert import offer_revert

        item = self.rows.selected
        offer_revert(self, item.fact if item else None, item.edited_by if item else None)

    @on(Input.Changed)
    def _filtered(self) -> None:
        self.reload()

    @on(Input.Submitted)
    def _leave_filter(self) -> None:
        self.set_focus(self.rows)

    @on(Rows.NearEnd)
    def _load_more(self) -> None:
        if len(self.rows.items) == self._limit:
            self._limit *= 2
            self.reload()

    @on(Rows.Chosen)
    def _open(self) -> None:
        from aidememo_tui.dialogs.fact_view import open_fact

        if (item := self.rows.selected) and item.handoff:
            workbench(self).home.post_message(HandoffWanted(item.id))
        elif item:
            open_fact(self, item.id)

    @on(Rows.Moved)
    def on_resize(self) -> None:
        item, width = self.rows.selected, self.size.width - 4
        self._detail.display = item is not None
        marked = f"{len(self.rows.marked)} marked · " if self.rows.marked else ""
        self._frame.border_subtitle = f"{marked}← → change list"
        if item:
            height = max(self.size.height // 8, 2)
            self._detail_loader.request(
                lambda seat: review_text.detail(seat, item, width, height), self._detail.update
            )

    def _keep(self) -> None:
        if queue := self.queue:
            verb = "Confirmed" if queue is Queue.OLD else "Kept"
            words = "review", "keep", queue.value
            self._each(
                verb, words, lambda seat, ids: seat.store.review.keep(seat.caller, queue, ids)
            )

    def _each(
        self,
        verb: str,
        words: tuple[str, ...],
        do: Callable[[Seat, list[str]], object],
        noun: str = "fact",
    ) -> None:
        ids = [item.id for item in self.rows.targets]
        label = f"{verb} {plural(len(ids), noun)}"

        def work(seat: Seat) -> list[str]:
            do(seat, ids)
            return [f"{label}.", *[command("--operator", *words, *ids)] * (len(ids) == 1)]

        undoable(self, label, work)

    def _loaded(self, waiting: Waiting) -> None:
        self.waiting = waiting
        self.queue = self.queue or next(
            filter(waiting.counts.get, (Queue.CONFLICTS, *Queue)), Queue.NEW
        )
        self._show(from_top=False)

    def _failed(self, error: StoreError) -> None:
        self.rows.show((), look.line(f"✗ {error}", "$text-error"))

    def _show(self, from_top: bool) -> None:
        if self.waiting is None or self.queue is None:
            return
        words = self._filter.value.casefold().split()
        everything = self.waiting.items[self.queue]
        items = [item for item in everything if review_text.holds(item, words)]
        tabs = look.tabs(review_text.labels(self.waiting, self.queue), self.queue, "screen.queue")
        count = look.muted(f"{len(items)} of {len(everything)} match" if words else "")
        self._frame.border_title = Content.assemble("Review ", tabs, " ", count)
        empty = "Nothing on this list matches." if everything else review_text.EMPTY[self.queue]
        self.rows.show(items, look.keyed(empty), from_top=from_top)
        self.refresh_bindings()
        self.on_resize()

    def _draw(self, item: Item, width: int) -> list[Content]:
        seat = workbench(self).seat
        return [review_text.row(item, width, seat.store.clock() if seat else 0)]


def _approve(seat: Seat, handoff_ids: list[str]) -> None:
    for handoff_id in handoff_ids:
        seat.store.handoffs.judge(seat.caller, handoff_id, True)


def _bin(seat: Seat, fact_ids: list[str]) -> None:
    for fact_id in fact_ids:
        seat.store.facts.delete(seat.caller, fact_id)
