"""Activity: a live feed of what agents write, and of what they are told."""

from typing import ClassVar, NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Input, Static

from aidememo_store.activity.calls.values import (
    Entry,
    FeedPosition,
    RecordedWrite,
    ToldFact,
    without_idle_repeats,
)
from aidememo_store.base.change_names import ChangeKind
from aidememo_store.base.errors import StoreError
from aidememo_tui import look
from aidememo_tui.background import Loader, act, command, tell, workbench
from aidememo_tui.clipboard import copy
from aidememo_tui.keys import key
from aidememo_tui.messages import HandoffWanted, SessionWanted
from aidememo_tui.screens import activity_text
from aidememo_tui.screens.filtered_list import FilteredList
from aidememo_tui.seat import Seat
from aidememo_tui.widgets.inputs import FilterInput
from aidememo_tui.widgets.rows import Rows

_PAGE, _SEARCHED, _COUNTED, _OFFERED = 100, 1000, 100, 1000
_POLL_SECONDS = 0.5
_EVERYONE = "\0"
_EMPTY = "Nothing has happened yet. Writes and calls appear as agents work; <7> connects one."


class _Page(NamedTuple):
    head: FeedPosition
    until: FeedPosition
    entries: list[Entry]
    newer: int
    has_older: bool


class ActivityScreen(FilteredList):
    PLACE = "activity"
    HELP = (
        "Writes (+ and ~) and agents' calls (←), newest last. Under a call are the facts that it "
        "returned, as they read now. The feed follows while the cursor is on its last line; move "
        "up and it waits, and End catches up. What you read in the workbench is not recorded."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        key("activity.watch", "w", "watch", "Watch actor", "Show one actor, or all", show=True),
        key("activity.filter", "slash", "filter", "Filter", "By words, tool or actor", show=True),
        key("activity.command", "Y", "copy_command", "Copy command", "Follow this in a shell"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.actor_id: str | None = None
        self.rows: Rows[Entry] = Rows(
            self._draw, lambda entry: (isinstance(entry, RecordedWrite), entry.num)
        )
        self._filter = FilterInput("", "words, a tool or an actor")
        self._frame = Vertical(classes="frame")
        self._detail = Static(classes="detail")
        self._loader, self._detail_loader = Loader(self), Loader(self)
        self._page: _Page | None = None
        self._limit = _PAGE
        self._following = True

    def body(self) -> ComposeResult:
        with self._frame:
            yield self._filter.in_row()
            yield self.rows
            yield self._detail

    def on_mount(self) -> None:
        # Calls are not in the change log, so nothing announces them.
        self.set_interval(_POLL_SECONDS, self._poll)

    def reload(self) -> None:
        """A long feed costs too much to read after every write, so it waits for the poll."""
        if self._limit == _PAGE and not self._filter.value:
            self._load()

    def _load(self, unless_at: FeedPosition | None = None) -> None:
        actor_id, words = self.actor_id, self._filter.words
        limit = max(self._limit, _SEARCHED if words else 0)
        held_at = self._page.until if self._page and not self._following else None

        def load(seat: Seat) -> _Page | None:
            activity, caller = seat.store.activity.calls, seat.caller
            if (head := activity.head()) == unless_at:
                return None
            until = held_at or head
            entries = activity.feed(caller, limit, actor_id=actor_id, until=until)
            newer = activity.feed(caller, _COUNTED, actor_id=actor_id, after=until, until=head)
            shown, waiting = (
                [
                    entry
                    for entry in without_idle_repeats(found)
                    if activity_text.holds(entry, words)
                ]
                for found in (entries, newer)
            )
            has_older = len(entries) == limit or any(
                isinstance(entry, RecordedWrite) and entry.partial for entry in entries
            )
            return _Page(head, until, shown, len(waiting), has_older)

        self._loader.request(load, self._loaded, self._failed)

    @on(Input.Changed)
    def start_over(self) -> None:
        self._following, self._limit = True, _PAGE
        self._load()

    def action_back(self) -> None:
        if self.actor_id and not self.is_filtering:
            self._watch_actor(_EVERYONE)
        else:
            super().action_back()

    def action_watch(self) -> None:
        from aidememo_tui.dialogs.picker import Choice, Picker

        def actors(seat: Seat) -> list[str]:
            lately = seat.store.activity.calls.feed(seat.caller, _SEARCHED)[::-1]
            callers = [agent.last for agent in seat.store.activity.calls.agents(seat.caller)]
            return list(dict.fromkeys(e.who for e in (*lately, *callers) if e.actor_id))

        def offer(names: list[str]) -> None:
            choices = [Choice(name, name) for name in names]
            everyone = Choice(_EVERYONE, Content("everyone"))
            self.app.push_screen(Picker("Watch", [everyone, *choices]), self._watch_actor)

        act(self, actors, offer)

    def action_copy_command(self) -> None:
        only = ("--actor", self.actor_id) if self.actor_id else ()
        copy(self, command("activity", "feed", "--follow", *only).removeprefix("$ "), "the command")

    @on(Rows.Chosen)
    def _open(self) -> None:
        from aidememo_tui.dialogs.fact_view import pick_fact

        def offer(facts: list[ToldFact]) -> None:
            if facts:
                pick_fact(self, title, [fact.id for fact in facts])
            else:
                tell(self, "Those facts are gone." if gone else "This has no facts to open.")

        if (entry := self.rows.selected) is None:
            return
        title, gone = f"{entry.who}: {entry.verb}", bool(entry.fact_nums)
        if isinstance(entry, RecordedWrite) and entry.subject_id and entry.kind != ChangeKind.FACT:
            wanted = HandoffWanted if entry.kind == ChangeKind.HANDOFF else SessionWanted
            workbench(self).home.post_message(wanted(entry.subject_id))
        else:
            act(
                self,
                lambda seat: seat.store.activity.calls.told(seat.caller, entry, _OFFERED),
                offer,
            )

    @on(Rows.Moved)
    def _moved(self) -> None:
        self._following = self.rows.cursor >= len(self.rows.items) - 1
        if (page := self._page) and self._following and page.until != page.head:
            self._load()
        elif page and page.has_older and not self.rows.cursor and self._loader.idle.is_set():
            self._limit = min(2 * max(self._limit, len(page.entries)), 10 * _SEARCHED)
            self._load()
        self.on_resize()

    def on_resize(self) -> None:
        entry, width = self.rows.selected, self.size.width - 4
        height = max(self.size.height // 4, 3)
        self._detail.display = entry is not None
        self._detail.styles.height = height + 1
        self._frame.border_subtitle = self._state()

        def describe(seat: Seat) -> Content:
            assert entry
            facts = seat.store.activity.calls.told(seat.caller, entry, 2 * height)
            return activity_text.detail(entry, facts, seat.now, width, height)

        if entry:
            self._detail_loader.request(describe, self._show_detail, lambda _: None)

    def _show_detail(self, text: Content) -> None:
        if text != self._detail.content:
            self._detail.update(text, layout=False)
        if self._following:
            self.rows.scroll_end(animate=False)

    def _state(self) -> Content:
        if self._following:
            return Content.styled("● following", "$text-success")
        newer = self._page.newer if self._page else 0
        count = f"↓ {newer}{'+' * (newer == _COUNTED)} new" if newer else "paused"
        return Content.styled(count, "$text-warning") + look.keyed(" · <end> follows")

    def _poll(self) -> None:
        if self.is_active and self._loader.idle.is_set():
            self._load(unless_at=self._page.head if self._page else None)

    def _watch_actor(self, choice: str | None) -> None:
        if choice:
            self.actor_id = None if choice == _EVERYONE else choice
            self.start_over()

    def _loaded(self, page: _Page | None) -> None:
        if page is None:
            return
        self._page = page
        if page.entries != self.rows.items or not page.entries:
            narrowed = self.actor_id or self._filter.value
            empty = "Nothing recent matches; <esc> shows everything." if narrowed else _EMPTY
            self.rows.show(page.entries, look.keyed(empty))
        if self._following and self.rows.cursor < len(page.entries) - 1:
            self.rows.cursor = len(page.entries) - 1
            self.rows.reveal_cursor()
            self.rows.refresh()
        self._frame.border_title = look.line(f"Activity · {self.actor_id or 'everyone'}")
        self.on_resize()

    def _failed(self, error: StoreError) -> None:
        self._page = None
        self.rows.show((), look.failure(error))
        self.on_resize()

    def _draw(self, entry: Entry, width: int) -> list[Content]:
        seat = workbench(self).seat
        return [activity_text.row(entry, width, seat.now) if seat else Content()]
