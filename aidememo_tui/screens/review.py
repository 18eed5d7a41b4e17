"""Review: what agents wrote or asked for and what curation found, as one queue."""

from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Input

from aidememo_store.base.errors import StoreError
from aidememo_store.repo.behavior.values import MapSummary
from aidememo_store.review.curation.values import COUNTED
from aidememo_store.review.queues.values import Queue, ReviewItem, Waiting
from aidememo_tui import look
from aidememo_tui.background import Loader, act, command, tell, workbench
from aidememo_tui.fact_votes import FactVotes
from aidememo_tui.keys import key
from aidememo_tui.messages import HandoffWanted
from aidememo_tui.screens import review_actions, review_text
from aidememo_tui.screens.filtered_list import FilteredList
from aidememo_tui.seat import Seat
from aidememo_tui.widgets.fixed_text import FixedText
from aidememo_tui.widgets.inputs import FilterInput
from aidememo_tui.widgets.rows import Rows

_PAGE = 100


def _writing(id: str, keys: str, action: str, name: str, about: str) -> Binding:
    return key(f"review.{id}", keys, action, name, about, show=True, writes=True)


class ReviewScreen(FilteredList, FactVotes):
    PLACE = "review"
    HELP = (
        "Agents' writes take effect at once; this is where you check them afterwards, the worst "
        "first. Conflicts come from a merge, Returned results await a verdict, and Publish has "
        "requests to make a fact global. New holds what others added or edited since you caught "
        "up, Mistyped what reads like another type, and Old what nobody has confirmed for 60 days "
        "(180 for decisions, conventions and lessons). Stale holds facts whose code has changed "
        "or whose branch never landed. Proven and Flagged follow the votes, and Unused holds what "
        "no agent has been told for 14 days. A changed value is among the Contradictions at once; "
        "<review.compare> looks for other pairs, and changes no fact."
        f"\n\n{look.BADGES_HELP}"
    )
    FOOTER = "review.agree", "review.refuse", "review.other", "review.restore", "review.edit"
    BINDINGS: ClassVar[list[BindingType]] = [
        _writing("agree", "a", "answer('agree')", "Agree", "Keep, approve, pin or merge it"),
        _writing("refuse", "x", "answer('refuse')", "No", "Bin, reject, archive or leave it"),
        _writing(
            "other", "S", "answer('supersede')", "Supersede", "Replace it; in a pair, by the right"
        ),
        _writing("both", "b", "answer('keep_both')", "Both", "Keep both texts"),
        _writing("edit", "e", "edit", "Edit", "Correct it"),
        _writing(
            "restore", "R", "restore", "Restore", "Give it back the text from before the edit"
        ),
        _writing("revert", "B", "revert", "Revert", "Take back what an actor wrote"),
        _writing("catch_up", "C", "catch_up", "All seen", "Take all that is new off the queue"),
        _writing(
            "compare", "ctrl+r", "compare", "Curate", "Look for duplicates and contradictions"
        ),
        _writing("apply", "", "apply", "Apply curation", "Merge equal capsules, decay the unused"),
        key("review.filter", "slash", "filter", "Filter", "By words or by actor", show=True),
        key("review.next", "right", "turn(1)", "Next kind", "Show one kind of item, or all"),
        Binding("left", "turn(-1)", show=False, system=True),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.queue: Queue | None = None
        """The one kind that is shown, or None for all."""
        self.waiting: Waiting | None = None
        self.rows: Rows[ReviewItem] = Rows(self._draw, _identify, markable=True)
        self._filter = FilterInput("", "words, or an actor")
        self._frame = Vertical(classes="frame")
        self._detail = FixedText(classes="detail")
        self._loader, self._detail_loader = Loader(self), Loader(self)
        self._tabs = FixedText(id="lists")
        self._map_conflicts = FixedText(id="map-conflicts")
        self._limit = _PAGE

    def body(self) -> ComposeResult:
        with self._frame:
            self._frame.border_title = "Review"
            yield self._tabs
            yield self._map_conflicts
            yield self._filter.in_row()
            yield self.rows
            yield self._detail

    @property
    def fact_ids(self) -> list[str]:
        return [item.id for item in self.rows.targets if item.fact and not item.other]

    @property
    def _wanted(self) -> int:
        return COUNTED if self._filter.value else self._limit

    def reload(self) -> None:
        limit = self._wanted

        def load(seat: Seat) -> tuple[Waiting, list[MapSummary]]:
            queues, caller = seat.store.review.queues, seat.caller
            waiting = queues.waiting(caller, limit).joined(queues.findings(caller, limit))
            return waiting, seat.store.repo.behavior.maps(caller)

        self._loader.request(load, self._loaded, self._failed)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        asked = f"answer({parameters[0]!r})" if action == "answer" else action
        return not self.why_not(asked) and super().check_action(action, parameters)

    def why_not(self, action: str) -> str:
        item = self.rows.selected
        if action.startswith("answer(") and len({one.queue for one in self.rows.targets}) > 1:
            return "The marked items are of several kinds. Mark one kind at a time."
        match action:
            case "catch_up" if not (self.waiting and self.waiting.counts[Queue.NEW]):
                return "Nothing is new."
            case "answer('supersede')" if not (item and item.fact) or item.sides:
                return "This is for a fact, duplicates or a contradiction."
            case "answer('keep_both')" if not (item and (item.sides or item.other)):
                return "This is for a conflict, duplicates or a contradiction."
            case "answer('agree')" | "answer('refuse')" if not item:
                return "Select a fact first."
            case "restore" if not (item and item.earlier):
                return "This is for a fact that has been edited."
            case "edit" | "vote(True)" | "vote(False)" if item and item.other:
                return "Open one of the two first."
            case "edit" if not (item and item.fact):
                return "Select a fact first."
        return super().why_not(action)

    def action_queue(self, queue: str) -> None:
        self.queue = Queue(queue) if queue else None
        self.rows.marked.clear()
        self._show(from_top=True)

    def action_turn(self, step: int) -> None:
        if self.waiting:
            queues = review_text.offered(self.waiting, self.queue)
            self.action_queue(queues[(queues.index(self.queue) + step) % len(queues)] or "")

    def action_restore(self) -> None:
        review_actions.restore(self, [item for item in self.rows.targets if item.earlier])

    def action_answer(self, answer: str) -> None:
        if items := self.rows.targets:
            getattr(review_actions, answer)(self, items)

    def action_compare(self) -> None:
        from aidememo_tui.screens.review_passes import look_for_pairs

        look_for_pairs(self)

    def action_apply(self) -> None:
        from aidememo_tui.screens.review_passes import offer_to_apply

        offer_to_apply(self)

    def action_edit(self) -> None:
        from aidememo_tui.dialogs.fact_form import edit_fact

        if self.rows.selected:
            edit_fact(self, self.rows.selected.id)

    def action_catch_up(self) -> None:
        from aidememo_tui.dialogs.confirm import Confirm

        if (waiting := self.waiting) is None:
            return

        def go_on() -> None:
            act(
                self,
                lambda seat: seat.store.review.queues.catch_up(seat.caller, waiting.seq),
                lambda _: tell(self, "Caught up.", command("--operator", "review", "catch-up")),
            )

        question = look.muted("All that is new leaves the queue for good. No fact changes.")
        Confirm("Mark all as seen?", question, "All seen").ask(self, go_on)

    def action_revert(self) -> None:
        from aidememo_tui.dialogs.revert import offer_revert

        item = self.rows.selected
        offer_revert(self, item.fact if item else None, item.edited_by if item else None)

    @on(Input.Changed)
    def _filtered(self) -> None:
        self.reload()

    @on(Rows.NearEnd)
    def _load_more(self) -> None:
        if self.waiting and self._limit in map(len, self.waiting.items.values()):
            self._limit *= 2
            self.reload()

    @on(Rows.Chosen)
    def _open(self) -> None:
        from aidememo_tui.dialogs.fact_view import pick_fact

        if (item := self.rows.selected) and item.handoff:
            workbench(self).home.post_message(HandoffWanted(item.id))
        elif item:
            pick_fact(self, "Open which?", [fact.id for fact in item.facts])

    @on(Rows.Moved)
    def on_resize(self) -> None:
        item, width = self.rows.selected, self.size.width - 4
        if self.waiting:
            self._tabs.update(review_text.tabs(self.waiting, self.queue, width + 2))
        self.refresh_bindings()
        self._detail.display = item is not None
        marked = f"{len(self.rows.marked)} marked · " if self.rows.marked else ""
        self._frame.border_subtitle = f"{marked}← → one kind"
        if item:
            height = max(self.size.height // 8, 2)
            self._detail_loader.request(
                lambda seat: review_text.detail(seat, item, width, height),
                self._detail.update,
                # It has gone, and the list is about to follow.
                lambda _: None,
            )

    def _loaded(self, loaded: tuple[Waiting, list[MapSummary]]) -> None:
        self.waiting, maps = loaded
        workbench(self).report(reviewing=self.waiting.total)
        self._map_conflicts.update(pointer := review_text.map_conflicts(maps))
        self._map_conflicts.display = bool(pointer)
        self._show(from_top=False)

    def _failed(self, error: StoreError) -> None:
        self.rows.show((), look.failure(error))

    def _show(self, from_top: bool) -> None:
        if (waiting := self.waiting) is None:
            return
        words = self._filter.words
        everything = waiting.items[self.queue] if self.queue else waiting.worst_first()
        items = [item for item in everything if review_text.holds(item, words)]
        count = look.muted(f"{len(items)} of {len(everything)} match" if words else "")
        self._frame.border_title = Content("  ").join(filter(None, (Content("Review"), count)))
        done = "Nothing of this kind is left." if self.queue else review_text.EMPTY
        self.rows.show(
            items, look.keyed("Nothing matches." if everything else done), from_top=from_top
        )
        self.on_resize()

    def _draw(self, item: ReviewItem, width: int) -> list[Content]:
        seat = workbench(self).seat
        return [review_text.row(item, width, seat.store.clock() if seat else 0)]


def _identify(item: ReviewItem) -> tuple[Queue, str, str | None]:
    return item.queue, item.id, item.other.id if item.other else None
