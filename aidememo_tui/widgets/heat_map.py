"""A calendar of weeks, in which a busier day is a larger and brighter mark."""

from bisect import bisect_left
from collections.abc import Mapping
from datetime import date, timedelta
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from aidememo_tui import look
from aidememo_tui.keys import key

# The marks grow, so that the map reads without colour.
LEVELS = (
    ("·", "$text-muted 60%"),
    ("▂", "$text-success 55%"),
    ("▄", "$text-success 70%"),
    ("▆", "$text-success 85%"),
    ("█", "$text-success"),
)
_WEEKDAYS = "Mon", "", "Wed", "", "Fri", "", "Sun"
_LABEL, _CELL, _MOST_WEEKS = 3, 2, 53
_WEEK = timedelta(weeks=1)
_FIRST_DAY = date(1971, 2, 1)


def _monday(day: date) -> date:
    return day - timedelta(days=day.weekday())


class HeatMap(Widget, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)", show=False, system=True),
        Binding("down,j", "move(1)", show=False, system=True),
        Binding("left", "move(-7)", show=False, system=True),
        Binding("right", "move(7)", show=False, system=True),
        Binding("pageup", "move(-28)", show=False, system=True),
        Binding("pagedown", "move(28)", show=False, system=True),
        key(
            "digests.earlier",
            "left_square_bracket",
            "skip(-1)",
            "Earlier",
            "Go back to a day with activity",
        ),
        key(
            "digests.later",
            "right_square_bracket",
            "skip(1)",
            "Later",
            "Go to the next day with activity",
        ),
        key("digests.today", "end", "today", "Today", "Go to today"),
    ]

    class Moved(Message):
        pass

    def __init__(self) -> None:
        super().__init__()
        self.cursor: date | None = None
        self._counts: Mapping[date, int] = {}
        self._quartiles: list[int] = []
        self._today = self._last_monday = _FIRST_DAY

    def show(self, counts: Mapping[date, int], today: date) -> None:
        """The cursor starts on the last day with activity."""
        ranked = sorted(counts.values())
        self._quartiles = [ranked[(len(ranked) - 1) * n // 4] for n in (1, 2, 3)] if ranked else []
        if self.cursor is None or not self._counts:
            self.cursor = max((day for day in counts if day <= today), default=today)
        if today != self._today:
            self._last_monday = _monday(today)
        self._counts, self._today = counts, today
        self._move_to(self.cursor)

    def render(self) -> Content:
        if self.cursor is None:
            return look.muted("Loading…")
        mondays = self._mondays()
        rows = [
            self._row(label, [monday + timedelta(days=weekday) for monday in mondays])
            for weekday, label in enumerate(_WEEKDAYS)
        ]
        return look.stack([self._months(mondays), *rows])

    def action_move(self, days: int) -> None:
        if self.cursor:
            self._move_to(self.cursor + timedelta(days=days))

    def action_skip(self, direction: int) -> None:
        here = self.cursor or self._today
        beyond = [day for day in self._counts if (day - here).days * direction > 0]
        self._move_to((min if direction > 0 else max)(beyond, default=here))

    def action_today(self) -> None:
        self._move_to(self._today)

    def on_click(self, event: events.Click) -> None:
        mondays = self._mondays()
        if (offset := event.get_content_offset(self)) and offset.y and offset.x > _LABEL:
            week = min((offset.x - _LABEL) // _CELL, len(mondays) - 1)
            self._move_to(mondays[week] + timedelta(days=offset.y - 1))

    def _move_to(self, day: date) -> None:
        self.cursor = max(min(day, self._today), _FIRST_DAY)
        self.refresh()
        self.post_message(self.Moved())

    def _mondays(self) -> list[date]:
        """The weeks in sight, which slide only as far as it takes to show the cursor."""
        count = min(max((self.content_size.width - _LABEL - 1) // _CELL, 1), _MOST_WEEKS)
        if self.size.width:
            here = _monday(self.cursor or self._today)
            self._last_monday = min(max(self._last_monday, here), here + (count - 1) * _WEEK)
        return [self._last_monday - n * _WEEK for n in reversed(range(count))]

    def _months(self, mondays: list[date]) -> Content:
        """The last name moves left if it must."""
        text = " " * _LABEL
        for week, monday in enumerate(mondays):
            column, sunday = _LABEL + 1 + week * _CELL, monday + timedelta(days=6)
            if sunday.day <= 7 and len(text) < column and sunday.replace(day=1) <= self._today:
                text = text.ljust(column) + f"{sunday:{'%Y' if sunday.month == 1 else '%b'}}"
        overhang = max(len(text) - self.content_size.width, 0)
        start, _, last = text.rpartition(" ")
        return Content.styled(f"{start[: len(start) - overhang]} {last}", look.MUTED)

    def _row(self, label: str, days: list[date]) -> Content:
        parts: list[tuple[str, str] | str] = [(label.ljust(_LABEL), look.MUTED)]
        after_cursor = False
        for day in days:
            edge = "[" if day == self.cursor else "]" if after_cursor else " "
            count = self._counts.get(day, 0)
            level = LEVELS[count and 1 + bisect_left(self._quartiles, count)]
            parts += [(edge, look.KEY), level if day <= self._today else " "]
            after_cursor = day == self.cursor
        return Content.assemble(*parts, ("]" * after_cursor, look.KEY))
