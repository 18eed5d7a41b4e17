"""Shows rendered text in the workbench. Textual's own Markdown widget makes a widget for each
paragraph, which takes seconds for a long text."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from rich.text import Text
from textual.content import Content, Span
from textual.dom import DOMNode
from textual.geometry import Size
from textual.strip import Strip
from textual.visual import Visual
from textual.widget import Widget

from aidememo_store.memory.facts.values import Fact
from aidememo_tui import keys, look
from aidememo_tui.background import Loader
from aidememo_tui.rendering import mermaid
from aidememo_tui.rendering.mermaid import Diagram
from aidememo_tui.rendering.styles import IN_WORKBENCH

MATCH = "bold reverse $text-warning"
_MAY_BE_MARKDOWN = re.compile(r"[*`~]|^\s*[#>|-]|\]\(", re.M)
_DIAGRAM = re.compile(r"^(```|~~~)mermaid\n.*?(^\1|\Z)", re.M | re.S | re.I)
_LOOKED_AT = 2000


class ProseLines(NamedTuple):
    lines: list[Content]
    diagrams: list[Diagram]


def as_content(line: Text) -> Content:
    spans = (Span(start, end, IN_WORKBENCH[str(name)]) for start, end, name in line.spans if name)
    return Content(line.plain, list(spans))


def any_of(words: Iterable[str]) -> re.Pattern[str] | None:
    """A pattern for highlighting these words."""
    longest_first = sorted(filter(None, words), key=len, reverse=True)
    return re.compile("|".join(map(re.escape, longest_first)), re.I) if longest_first else None


def prose_lines(
    text: str,
    width: int,
    *,
    ours: bool = False,
    source: bool = False,
    highlight: re.Pattern[str] | None = None,
) -> ProseLines:
    """Render stored text, or one of `ours`, without waiting: `DiagramDrawer` draws the diagrams."""
    # Here, so that the first frame does not wait for the parser.
    from aidememo_tui.rendering.markdown import as_source, render

    hint = f"{keys.label('text.diagram')} opens it."
    rendered = (
        as_source(text, width)
        if source
        else render(text, width, mermaid.already_drawn, ours=ours, too_wide=hint)
    )
    lines = list(map(as_content, rendered.lines))
    if highlight:
        lines = [line.highlight_regex(highlight, style=MATCH) for line in lines]
    return ProseLines(lines, rendered.diagrams)


def inline(text: str) -> Content:
    """The start of a text, rendered and run together, for a summary of a few lines."""
    if not _MAY_BE_MARKDOWN.search(start := text[:_LOOKED_AT]):
        return look.line(start)
    # There is no room here for a diagram, and no time to draw one.
    lines = prose_lines(_DIAGRAM.sub("*(a diagram)*\n", start), _LOOKED_AT).lines
    return Content(" ").join(line.rstrip() for line in lines if any(map(str.isalnum, line.plain)))


def rendered_words(fact: Fact) -> Content:
    """As `look.words`, with its Markdown rendered by `inline`."""
    title = look.line(fact.caption and f"{look.caption(fact)}:", "bold")
    return Content(" ").join(filter(None, (title, inline(fact.content))))


def changes_when_rendered(text: str) -> bool:
    """Whether its start holds any Markdown."""
    start = text[:_LOOKED_AT]
    return " ".join(map(str, prose_lines(start, _LOOKED_AT).lines)).split() != start.split()


def framed(lines: Iterable[Content], style: str) -> list[Content]:
    """Put a bar before each line, so that no stored text can pass for the workbench's own."""
    bar = Content.styled("│ ", style)
    return [bar + line for line in lines]


class DiagramDrawer:
    """Draws diagrams in the background, one at a time, and calls back after each."""

    def __init__(self, node: DOMNode, drawn: Callable[[], object]) -> None:
        self._loader, self._drawn = Loader(node), drawn

    def draw_next(self, diagrams: Iterable[Diagram]) -> None:
        if waiting := next((one for one in diagrams if one.drawing is None), None):
            self._loader.request(
                lambda _: mermaid.draw(waiting.source, waiting.width), lambda _: self._drawn()
            )


class Prose(Widget):
    """One text, as tall as it needs. Only its visible lines are painted."""

    DEFAULT_CSS = "Prose { height: auto; }"

    def __init__(
        self,
        text: str = "",
        *,
        ours: bool = False,
        frame: str = "$text-muted",
        highlight: re.Pattern[str] | None = None,
        classes: str | None = None,
    ) -> None:
        """Stored text gets a bar in the style `frame`. A document of `ours` frames its own."""
        super().__init__(classes=classes)
        self.text, self.frame, self.shows_source = text, "" if ours else frame, False
        self._ours, self._highlight = ours, highlight
        self._drawer = DiagramDrawer(self, self._start_over)
        self._by_width: dict[int, ProseLines] = {}

    @property
    def lines(self) -> Sequence[Content]:
        return self._at(self.size.width).lines

    def update(self, text: str) -> None:
        if text != self.text:
            self.text = text
            self._start_over()

    def toggle_source(self) -> None:
        self.shows_source = not self.shows_source
        self._start_over()

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._at(width).lines)

    def render_line(self, y: int) -> Strip:
        width, lines = self.size.width, self.lines
        line = (lines[y] if y < len(lines) else Content()).truncate(width, pad=True)
        return Visual.to_strips(self, line, width, 1, self.visual_style, apply_selection=False)[0]

    def on_resize(self) -> None:
        self._draw_diagrams()

    def _draw_diagrams(self) -> None:
        if self.size.width:
            self._drawer.draw_next(self._at(self.size.width).diagrams)

    def _start_over(self) -> None:
        self._by_width.clear()
        self.refresh(layout=True)
        self._draw_diagrams()

    def _at(self, width: int) -> ProseLines:
        if width not in self._by_width:
            lines, diagrams = prose_lines(
                self.text,
                width - 2 * bool(self.frame),
                ours=self._ours,
                source=self.shows_source,
                highlight=self._highlight,
            )
            lines = framed(lines, self.frame) if self.frame else lines
            # Layout tries the width with and without a scrollbar.
            self._by_width = dict([*self._by_width.items()][-1:])
            self._by_width[width] = ProseLines(lines, diagrams)
        return self._by_width[width]
