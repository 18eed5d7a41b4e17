"""Digests: a calendar of what was done, and the patterns that agents are told about it."""

from collections.abc import Sequence
from datetime import date, timedelta
from functools import partial
from typing import ClassVar, NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Container, Vertical
from textual.content import Content
from textual.events import DescendantFocus
from textual.widgets import Static

from aidememo_store.activity.digests.values import (
    Digest,
    DigestStatus,
    Pattern,
    Refreshed,
    rolled_up,
)
from aidememo_store.base.errors import StoreError
from aidememo_store.base.text import plural
from aidememo_tui import look
from aidememo_tui.background import Loader, act, command, tell
from aidememo_tui.keys import key
from aidememo_tui.screens import digests_text as text
from aidememo_tui.screens.place import PlaceScreen
from aidememo_tui.seat import Seat
from aidememo_tui.widgets.heat_map import HeatMap
from aidememo_tui.widgets.rows import Rows

_KEY_LENGTHS = {"day": 10, "month": 7, "year": 4}
_EVENTS_LISTED = 500
_NO_ACTIVITY = (
    "Commits, workflow starts, handoffs' outcomes and your verdicts appear here. "
    "To count a repository's commits, run <aidememo activity workspace add> in it."
)
_NO_PATTERNS = (
    "None yet. A pattern takes a tool that you approved 3 times, a file shipped on 3 days, "
    "or one message on 2."
)


class _Loaded(NamedTuple):
    today: date
    days: list[Digest]
    patterns: list[Pattern]
    status: DigestStatus
    notices: list[str]
    now: int


def _load(seat: Seat, refresh: bool) -> _Loaded:
    digests = seat.store.activity.digests
    history = digests.history(seat.caller, refresh=refresh)
    status, now = digests.status(seat.caller), seat.store.clock()
    days = history.days("1970-01-01")
    return _Loaded(history.today, days, history.patterns(), status, history.notices, now)


class DigestsScreen(PlaceScreen):
    PLACE, TAB = "project", "digests"
    AUTO_FOCUS = "HeatMap"
    HELP = (
        "Each mark is a day, and a taller one had more activity. The arrows move by a day or a "
        "week. Patterns are found in the digests, and agents are told the strongest active ones. "
        "Three rejections keep a pattern from them, until you accept it."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        key(
            "digests.span", "z", "zoom", "Zoom", "Sum up the day, its month or its year", show=True
        ),
        key("digests.patterns", "tab", "patterns", "Patterns", "Go to them, or back", show=True),
        *(
            key(f"digests.{name}", letter, name, name.title(), about, show=True, writes=True)
            for name, letter, about in (
                ("accept", "a", "The pattern is worth telling agents"),
                ("reject", "x", "It is not. The third rejection demotes it"),
                ("refresh", "ctrl+r", "Read every new commit now"),
            )
        ),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.span = "day"
        self.calendar = HeatMap()
        self.patterns: Rows[Pattern] = Rows(
            lambda pattern, width: [text.pattern_row(pattern, width)],
            lambda pattern: (pattern.source_id, pattern.id),
        )
        self._lines: Rows[tuple[int, Content]] = Rows(lambda row, _: row[1:], lambda row: row[0])
        self._totals, self._health = Static(id="totals"), Static(id="health")
        self._evidence = Static(classes="detail")
        self._digest_frame, self._patterns_frame = Vertical(id="digest"), Vertical(id="patterns")
        self._loader, self._lines_loader, self._evidence_loader = (Loader(self) for _ in range(3))
        self._loaded: _Loaded | None = None
        self._shown_key = ""

    def body(self) -> ComposeResult:
        self.calendar.border_title, self.calendar.border_subtitle = "Calendar", text.LEGEND
        self._patterns_frame.border_title, self._health.border_title = "Patterns", "Health"
        yield self.calendar
        with Container(id="below"):
            with self._digest_frame:
                yield self._totals
                yield self._lines
            with self._patterns_frame:
                yield self.patterns
                yield self._evidence
        yield self._health

    def reload(self) -> None:
        """What is stored is shown first, and a refresh follows."""
        self._loader.request(partial(_load, refresh=bool(self._loaded)), self._show, self._failed)

    def action_zoom(self) -> None:
        spans = list(_KEY_LENGTHS)
        self.span = spans[(spans.index(self.span) + 1) % len(spans)]
        self.set_focus(self.calendar)
        self._show_digest()

    def action_patterns(self) -> None:
        goes_there = not self.patterns.has_focus
        self.set_class(goes_there, "-patterns")
        self.set_focus(self.patterns if goes_there else self.calendar)

    def action_back(self) -> None:
        if self.calendar.has_focus:
            super().action_back()
        else:
            self.set_focus(self.calendar)

    def action_accept(self) -> None:
        self._give_feedback("accept")

    def action_reject(self) -> None:
        self._give_feedback("reject")

    def action_refresh(self) -> None:
        def done(found: Refreshed) -> None:
            news = f"Read {plural(found.events, 'new event')}." if found.events else "Nothing new."
            tell(self, news, command("activity", "refresh"))

        def failed(error: StoreError) -> None:
            tell(self, f"{error}.", warning=True)
            self.reload()

        act(self, lambda seat: seat.store.activity.digests.refresh(seat.caller), done, failed)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in ("accept", "reject"):
            return self.patterns.has_focus and self.patterns.selected is not None
        return True

    def why_not(self, action: str) -> str:
        return "Choose a pattern first." if action in ("accept", "reject") else ""

    @on(DescendantFocus)
    def _focus_moved(self) -> None:
        self.set_class(self.patterns.has_focus, "-patterns")

    @on(HeatMap.Moved)
    def _show_digest(self) -> None:
        if (day := self.calendar.cursor) is None or self._loaded is None:
            return
        days, span = self._loaded.days, self.span
        digest = rolled_up(day.isoformat()[: _KEY_LENGTHS[span]], days)

        def lines(seat: Seat) -> list[Content]:
            if span != "day":
                return text.period_lines(digest, _parts(digest.key, days))
            history = seat.store.activity.digests.history(seat.caller, refresh=False)
            events = history.events(digest.key, digest.key, limit=_EVENTS_LISTED)
            return text.day_lines(digest, events, seat.zone)

        def show(found: list[Content]) -> None:
            empty = (
                "<digests.earlier> and <digests.later> go to the days with activity."
                if days
                else _NO_ACTIVITY
            )
            self._digest_frame.border_title = text.title(day, span)
            self._totals.update(text.totals(digest))
            rows, is_another = list(enumerate(found)), digest.key != self._shown_key
            self._lines.show(rows, look.keyed(empty), from_top=is_another)
            self._shown_key = digest.key

        self._lines_loader.request(lines, show, self._failed)

    @on(Rows.Moved)
    def on_resize(self) -> None:
        pattern = self.patterns.selected
        self._evidence.display = pattern is not None
        width = self.size.width // (2 if self.has_class("-wide") else 1) - 4

        def describe(seat: Seat) -> Content:
            assert pattern
            history = seat.store.activity.digests.history(seat.caller, refresh=False)
            return text.evidence(pattern, history.evidence(pattern), width)

        if pattern:
            self._evidence_loader.request(describe, self._evidence.update, self._failed)

    def _give_feedback(self, answer: str) -> None:
        if (pattern := self.patterns.selected) is None:
            return

        def give(seat: Seat) -> Pattern:
            caller = seat.viewing(pattern.source_id).caller
            return seat.store.activity.digests.give_feedback(caller, pattern.id, answer == "accept")

        def done(now: Pattern) -> None:
            source = pattern.source_id and f"--source-id={pattern.source_id}"
            equivalent = command("activity", "feedback", pattern.id, answer, source, "--operator")
            tell(self, f"{answer.title()}ed. {now.standing}", equivalent)

        act(self, give, done)

    def _show(self, loaded: _Loaded) -> None:
        is_first, self._loaded = self._loaded is None, loaded
        counts = {date.fromisoformat(day.key): day.events for day in loaded.days}
        self.calendar.show(counts, loaded.today)
        self.patterns.show(loaded.patterns, look.keyed(_NO_PATTERNS))
        self._health.update(text.health(loaded.status, loaded.notices, loaded.now))
        self.refresh_bindings()
        self.on_resize()
        if is_first:
            self.reload()

    def _failed(self, error: StoreError) -> None:
        self._health.update(look.failure(error))


def _parts(key: str, days: Sequence[Digest]) -> list[tuple[str, Digest]]:
    """A year's months, or a month's weeks."""
    parts: dict[str, Digest] = {}
    for digest in days:
        if digest.key.startswith(key):
            day = date.fromisoformat(digest.key)
            start = max(day - timedelta(days=day.weekday()), day.replace(day=1))
            name = f"{day:%B}" if len(key) == _KEY_LENGTHS["year"] else f"from {start.day} {day:%b}"
            parts.setdefault(name, Digest(name)).include(digest)
    return list(parts.items())
