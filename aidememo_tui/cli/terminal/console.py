"""The console and its colours: the terminal's own sixteen, which suit light and dark alike."""

from rich.console import Console, RenderableType
from rich.text import Text
from rich.theme import Theme

from aidememo_store.base.text import printable
from aidememo_tui.cli.output import MARKDOWN, Cell, Styled
from aidememo_tui.rendering.styles import IN_TERMINAL

THEME = Theme(
    {
        "muted": "dim",
        "heading": "bold",
        "id": "cyan",
        "bar": "blue",
        "retired": "dim",
        "type.decision": "blue",
        "type.convention": "cyan",
        "type.pattern": "cyan",
        "type.preference": "magenta",
        "type.lesson": "green",
        "type.error": "red",
        "type.question": "yellow",
        "state.pending": "yellow",
        "state.accepted": "blue",
        "state.failed": "red",
        "state.succeeded": "green",
        **IN_TERMINAL,
    }
)


def console() -> Console:
    # Stored text is never markup, an emoji code or something to highlight.
    return Console(theme=THEME, markup=False, emoji=False, highlight=False)


def as_text(cell: Cell) -> Text:
    text, style = cell if isinstance(cell, Styled) else (cell, "")
    return Text(printable(text), style if style in THEME.styles else "")


def as_block(cell: Cell) -> RenderableType:
    """As `as_text`, but Markdown is rendered."""
    if isinstance(cell, Styled) and cell.style == MARKDOWN:
        from aidememo_tui.cli.terminal.pages import StoredText

        return StoredText(cell.text)
    return as_text(cell)


def print_line(line: Cell) -> None:
    # The terminal wraps it, so that a command can be copied whole.
    console().print(as_block(line), soft_wrap=True)
