"""Wraps and indents styled text."""

from collections.abc import Iterable
from functools import cache

from rich.cells import chop_cells
from rich.console import Console
from rich.text import Text

NARROWEST = 4


@cache
def _console() -> Console:
    return Console()


def wrapped(text: Text, width: int) -> list[Text]:
    """Break prose between words."""
    if text.cell_len <= width and "\n" not in text.plain:
        return [text]
    lines = list(text.wrap(_console(), max(width, NARROWEST), overflow="fold"))
    for line in lines:
        line.rstrip()
    return lines


def folded(line: Text, width: int) -> list[Text]:
    """Break a line of code anywhere, and keep its spaces."""
    if line.cell_len <= width:
        return [line]
    ends, end = [], 0
    for part in chop_cells(line.plain, max(width, NARROWEST))[:-1]:
        ends.append(end := end + len(part))
    return list(line.divide(ends))


def indented(lines: Iterable[Text], first: Text, rest: Text | None = None) -> list[Text]:
    """Put a mark before the first line, and `rest` or as many spaces before the others."""
    rest = rest or Text(" " * first.cell_len)
    return [Text.assemble(rest if place else first, line) for place, line in enumerate(lines)]


def muted(text: str) -> Text:
    return Text.assemble((text, "text.muted"))
