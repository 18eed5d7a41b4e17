"""A live feed of what agents write, and of what they are told."""

from typing import ClassVar, NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.message import Message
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
from aidememo_tui.screens import agents_feed_text as text
from aidememo_tui.seat import Seat
from aidememo_tui.widgets.inputs import FilterInput
from aidememo_tui.widgets.rows import Rows

_PAGE, _SEARCHED, _COUNTED, _OFFERED = 100, 1000, 100, 1000
_POLL_SECONDS = 0.5
_EMPTY = "Nothing has happened yet. Writes and calls appear here as agents work."


class _Page(NamedTuple):
    head: FeedPosition
    until: FeedPosition
    entries: list[Entry]
    newer: int
    has_older: bool


class ActivityFeed(Vertical):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("activity.follow", "end", "follow", "Follow", "Go to the newest, and keep up"),
        key("activity.command", "Y", "copy_command", "Copy command", "Follow this in a shell"),
    ]

    class Changed(Message):
        """Its `state` has changed."""

    def __init__(self) -> None:
        super().__init__()
        self.actor_id: str | None = None
        self.rows: Rows[Entry] = Rows(
            self._draw, lambda entry: (isinstance(entry, RecordedWrite), entry.num)
        )
        self.input = FilterInput("", "words, a tool or an actor")
        self._detail = Static(classes="detail")
        self._loader, self._detail_loader = Loader(self), Loader(self)
        self._page: _Page | None = None
        self._limit = _PAGE
        self._following = True

    def compose(self) -> ComposeResult:
        yield from (self.input.in_row(), self.rows, self._detail)

    def on_mount(self) -> None:
        # Calls are not in the change log, so nothing announces them.
        self.set_interval(_POLL_SECONDS, self._poll)

    def reload(self) -> None:
        """A long feed costs too much to read after every write, so it waits for the poll."""
        if self._limit == _PAGE and not self.input.value:
            self._load()

    def _load(self, unless_at: FeedPosition | None = None) -> None:
        actor_id, words = self.actor_id, self.input.words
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
                [entry for entry in without_idle_repeats(found) if text.holds(entry, words)]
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

    def watch_actor(self, actor_id: str | None) -> None:
        if actor_id != self.actor_id:
            self.actor_id = actor_id
            self.start_over()

    def action_follow(self) -> None:
        self.rows.action_move(len(self.rows.items))

    def action_copy_command(self) -> None:
        only = ("--actor", self.actor_id) if self.actor_id else ()
        copy(self, command("activity", "feed", "--follow", *only).removeprefix("$ "), "the command")

    @on(Rows.Chosen)
    def _open(self, event: Rows.Chosen) -> None:
        from aidememo_tui.dialogs.fact_view import pick_fact

        event.stop()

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
    def _moved(self, event: Rows.Moved) -> None:
        event.stop()
        self._following = self.rows.cursor >= len(self.rows.items) - 1
        if (page := self._page) and self._following and page.until != page.head:
            self._load()
        elif page and page.has_older and not self.rows.cursor and self._loader.idle.is_set():
            self._limit = min(2 * max(self._limit, len(page.entries)), 10 * _SEARCHED)
            self._load()
        self.on_resize()

    def on_resize(self) -> None:
        entry, width = self.rows.selected, self.size.width - 2
        height = max(self.size.height // 4, 2)
        self._detail.display = entry is not None
        self._detail.styles.height = height + 1
        self.post_message(self.Changed())

        def describe(seat: Seat) -> Content:
            assert entry
            facts = seat.store.activity.calls.told(seat.caller, entry, 2 * height)
            return text.detail(entry, facts, seat.now, width, height)

        if entry:
            self._detail_loader.request(describe, self._show_detail, lambda _: None)

    def _show_detail(self, detail: Content) -> None:
        if detail != self._detail.content:
            self._detail.update(detail, layout=False)
        if self._following:
            self.rows.scroll_end(animate=False)

    @property
    def state(self) -> Content:
        if self._following:
            return Content.styled("● following", "$text-success")
        newer = self._page.newer if self._page else 0
        count = f"↓ {newer}{'+' * (newer == _COUNTED)} new" if newer else "paused"
        return Content.styled(count, "$text-warning") + look.keyed(" · <activity.follow> follows")

    def _poll(self) -> None:
        if self.display and self.screen.is_active and self._loader.idle.is_set():
            self._load(unless_at=self._page.head if self._page else None)

    def _loaded(self, page: _Page | None) -> None:
        if page is None:
            return
        self._page = page
        if page.entries != self.rows.items or not page.entries:
            empty = "Nothing recent matches." if self.actor_id or self.input.value else _EMPTY
            self.rows.show(page.entries, look.keyed(empty))
        if self._following and self.rows.cursor < len(page.entries) - 1:
            self.rows.cursor = len(page.entries) - 1
            self.rows.reveal_cursor()
            self.rows.refresh()
        self.on_resize()

    def _failed(self, error: StoreError) -> None:
        self._page = None
        self.rows.show((), look.failure(error))
        self.on_resize()

    def _draw(self, entry: Entry, width: int) -> list[Content]:
        seat = workbench(self).seat
        return [text.row(entry, width, seat.now) if seat else Content()]
