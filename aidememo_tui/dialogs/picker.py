"""Picks one of many by typing part of it."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Input

from aidememo_tui import look
from aidememo_tui.dialogs.dialog import Dialog
from aidememo_tui.widgets.rows import Rows

_CLOSE_ENOUGH = 75


class Choice(NamedTuple):
    """Plain text is styled only when its row is drawn, which suits a long list."""

    key: str
    label: Content | str
    aside: Content | str = ""

    def draw(self, width: int) -> list[Content]:
        label = look.line(self.label) if isinstance(self.label, str) else self.label
        aside = look.muted(self.aside) if isinstance(self.aside, str) else self.aside
        return [look.spread(label, aside, width)]


def closest(query: str, texts: Sequence[str]) -> list[tuple[int, float]]:
    """The places of the texts that resemble the query, best first, with scores up to 1."""
    from rapidfuzz import fuzz, process

    matches = process.extract(
        query,
        texts,
        scorer=fuzz.partial_ratio,
        processor=str.casefold,
        score_cutoff=_CLOSE_ENOUGH,
        limit=None,
    )
    return [(place, score / 100) for _, score, place in matches]


class Picker(Dialog[str]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("pageup", "move(-10)", show=False),
        Binding("pagedown", "move(10)", show=False),
        Binding("enter", "pick", "Choose", priority=True),
    ]

    def __init__(
        self, title: str, choices: list[Choice], empty: str = "There are none yet."
    ) -> None:
        super().__init__(title)
        self._empty = empty
        self._choices = choices
        self.rows: Rows[Choice] = Rows(Choice.draw, lambda choice: choice.key)
        self.rows.can_focus, self.rows.chooses_at_one_click = False, True
        self.input = Input(placeholder="type to filter", compact=True, classes="section")

    def body(self) -> ComposeResult:
        yield self.input
        yield self.rows

    def on_mount(self) -> None:
        self._offer(self._choices)

    def action_move(self, steps: int) -> None:
        self.rows.action_move(steps)

    @on(Rows.Chosen)
    def action_pick(self) -> None:
        if self.rows.selected:
            self.finish(self.rows.selected.key)

    def matching(self, query: str) -> list[int]:
        """The places of the choices that resemble the query, best first."""
        texts = [f"{choice.label} {choice.aside} {choice.key}" for choice in self._choices]
        return [place for place, _ in closest(query, texts)]

    @on(Input.Changed)
    def _filter(self, event: Input.Changed) -> None:
        choices, query = self._choices, event.value.strip()
        self._offer([choices[place] for place in self.matching(query)] if query else choices)

    def _offer(self, choices: list[Choice]) -> None:
        empty = "Nothing matches." if self._choices else self._empty
        self.rows.show(choices, look.muted(empty), from_top=True)
        self.rows.action_move(0)
        self.query_one("#frame").border_subtitle = f"{len(choices)} of {len(self._choices)}"
