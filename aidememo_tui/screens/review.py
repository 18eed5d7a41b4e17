"""Review: what agents wrote or asked for and what curation found, each settled in one key."""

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
from aidememo_store.review.queues.values import FINDINGS, Queue, ReviewItem, Waiting
from aidememo_tui import look
from aidememo_tui.background import Loader, act, command, tell, workbench
from aidememo_tui.fact_votes import FactVotes
from aidememo_tui.keys import key
from aidememo_tui.messages import HandoffWanted
from aidememo_tui.screens import review_actions, review_text
from aidememo_tui.screens.filtered_list import FilteredList
from aidememo_tui.widgets.fixed_text import FixedText
from aidememo_tui.widgets.inputs import FilterInput
from aidememo_tui.widgets.rows import Rows

_PAGE = 100
_NOT_LOADED = Waiting({}, {}, 0)


def _writing(id: str, keys: str, action: str, name: str, about: str, show: bool = True) -> Binding:
    return key(f"review.{id}", keys, action, name, about, show=show, writes=True)


class ReviewScreen(FilteredList, FactVotes):
    PLACE = "review"
    HELP = (
        "Agents' writes take effect at once; this is where you check them afterwards. New holds "
        "what others added or edited since you caught up, Returned the results that await a "
        "verdict, Mistyped the facts that read like another type, and Old what nobody has "
        "confirmed for 60 days (180 for decisions, conventions and lessons). Conflicts appears "
        "when a merge finds a fact that both sides had changed, and Publish when an agent asks "
        "to make a fact global.\n\n"
        "The second row is curation. Proven and Flagged follow the votes, and Unused holds what no "
        "agent has been told for 14 days. Duplicates and Contradictions are as of the last "
        "comparison: c makes one in the background, and changes no fact. What you keep or leave "
        f"there returns if it is reworded or voted on.\n\n{look.BADGES_HELP}"
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        _writing("agree", "a", "answer('agree')", "Agree", "Keep, approve, pin or merge it"),
        _writing("refuse", "x", "answer('refuse')", "No", "Bin, reject, archive or leave it"),
        _writing("other", "o", "answer('keep_other')", "Other", "Keep the right one of a pair"),
        _writing("both", "b", "answer('keep_both')", "Both", "Keep both texts", show=False),
        _writing("edit", "e", "edit", "Edit", "Correct it"),
        _writing("catch_up", "A", "catch_up", "All seen", "Empty the New list"),
        _writing("compare", "c", "compare", "Curate", "Look for duplicates and contradictions"),
        _writing(
            "apply", "C", "apply", "Apply curation", "Merge equal capsules, decay the unused", False
        ),
        _writing("revert", "R", "revert", "Revert", "Take back what an actor wrote"),
        key("review.filter", "slash", "filter", "Filter", "By words or by actor"),
        key("review.next", "right,tab", "turn(1)", "Next list", "Go through both rows of lists"),
        Binding("left,shift+tab", "turn(-1)", show=False, system=True),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.queue: Queue | None = None
        self._writes: Waiting | None = None
        self._findings = _NOT_LOADED
        self.rows: Rows[ReviewItem] = Rows(self._draw, _identify, markable=True)
        self._filter = FilterInput("", "words, or an actor")
        self._frame = Vertical(classes="frame")
        self._detail = FixedText(classes="detail")
        self._loader, self._detail_loader = Loader(self), Loader(self)
        self._findings_loader = Loader(self)
        self._tabs = FixedText(id="lists")
        self._map_conflicts, self._maps_loader = FixedText(id="map-conflicts"), Loader(self)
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
    def waiting(self) -> Waiting | None:
        return self._writes and self._writes.joined(self._findings)

    @property
    def fact_ids(self) -> list[str]:
        return [item.id for item in self.rows.targets if item.fact and not item.other]

    @property
    def _wanted(self) -> int:
        return COUNTED if self._filter.value else self._limit

    def reload(self) -> None:
        limit = self._wanted
        self._loader.request(
            lambda s: s.store.review.queues.waiting(s.caller, limit), self._loaded, self._failed
        )

    def start_over(self) -> None:
        self._findings = _NOT_LOADED
        self.reload()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        asked = f"answer({parameters[0]!r})" if action == "answer" else action
        return not self.why_not(asked) and super().check_action(action, parameters)

    def why_not(self, action: str) -> str:
        item = self.rows.selected
        match action:
            case "catch_up" if not (item and self.queue is Queue.NEW):
                return "This empties the New list, when that is shown and has something on it."
            case "answer('keep_other')" if not (item and item.other):
                return "This is for a pair on the Duplicates or Contradictions list."
            case "answer('keep_both')" if not (item and (item.sides or item.other)):
                return "This is for a conflict, a duplicate or a contradiction."
            case "answer('agree')" | "answer('refuse')" if not item:
                return "Select a fact first."
            case "edit" | "vote(True)" | "vote(False)" if item and item.other:
                return "Open one of the two first: press Enter."
            case "edit" if not (item and item.fact):
                return "Select a fact first."
        return super().why_not(action)

    def action_queue(self, queue: str) -> None:
        self.queue = Queue(queue)
        self.rows.marked.clear()
        self._show(from_top=True)

    def action_turn(self, step: int) -> None:
        if self.waiting and self.queue:
            queues = review_text.offered(self.waiting, self.queue)
            self.action_queue(queues[(queues.index(self.queue) + step) % len(queues)])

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

        question = look.muted("Everything now on the New list leaves it for good. No fact changes.")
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
        if len(self.rows.items) == self._limit:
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
        self._show_tabs()
        self._detail.display = item is not None
        marked = f"{len(self.rows.marked)} marked · " if self.rows.marked else ""
        self._frame.border_subtitle = f"{marked}← → change list"
        if item:
            height = max(self.size.height // 8, 2)
            self._detail_loader.request(
                lambda seat: review_text.detail(seat, item, width, height),
                self._detail.update,
                # It has gone, and the list is about to follow.
                lambda _: None,
            )

    def _loaded(self, waiting: Waiting) -> None:
        self._writes = waiting
        self.queue = self.queue or next(
            filter(waiting.counts.get, (Queue.CONFLICTS, *Queue)), Queue.NEW
        )
        self._show(from_top=False)
        # Only now, so that the first lists never wait for these.
        limit = self._wanted
        self._findings_loader.request(
            lambda s: s.store.review.queues.findings(s.caller, limit), self._found, self._failed
        )
        self._maps_loader.request(
            lambda s: s.store.repo.behavior.maps(s.caller), self._point_to_maps
        )

    def _point_to_maps(self, maps: list[MapSummary]) -> None:
        self._map_conflicts.update(pointer := review_text.map_conflicts(maps))
        self._map_conflicts.display = bool(pointer)

    def _found(self, findings: Waiting) -> None:
        self._findings = findings
        if self.queue in FINDINGS:
            self._show(from_top=False)
        else:
            self._show_tabs()

    def _failed(self, error: StoreError) -> None:
        self.rows.show((), look.failure(error))

    def _show(self, from_top: bool) -> None:
        if self.waiting is None or self.queue is None:
            return
        words = self._filter.words
        everything = self.waiting.items.get(self.queue, [])
        items = [item for item in everything if review_text.holds(item, words)]
        count = look.muted(f"{len(items)} of {len(everything)} match" if words else "")
        self._frame.border_title = Content("  ").join(filter(None, (Content("Review"), count)))
        empty = "Nothing on this list matches." if everything else review_text.EMPTY[self.queue]
        empty = empty if self.queue in self.waiting.items else "Loading…"
        self.rows.show(items, look.keyed(empty), from_top=from_top)
        self.refresh_bindings()
        self.on_resize()

    def _show_tabs(self) -> None:
        if (waiting := self.waiting) and self.queue:
            self._tabs.update(review_text.tabs(waiting, self.queue, self.size.width - 2))

    def _draw(self, item: ReviewItem, width: int) -> list[Content]:
        seat = workbench(self).seat
        return [review_text.row(item, width, seat.store.clock() if seat else 0)]


def _identify(item: ReviewItem) -> tuple[str, str | None]:
    return item.id, item.other.id if item.other else None
