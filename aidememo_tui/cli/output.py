"""Everything that a command prints goes through here, so no control code reaches the reader."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.invisible import marked
from aidememo_store.base.text import one_line, printable


class Styled(NamedTuple):
    """Text and its role, which `terminal.console.THEME` gives a colour."""

    text: str
    style: str = ""


Cell = str | Styled
MARKDOWN = "markdown"
"""The style of a stored text that a terminal shows whole, and rendered."""


class Column(NamedTuple):
    heading: str
    style: str = ""
    wraps: bool = False
    """It takes the width that the others leave."""
    right: bool = False
    from_width: int = 0
    """A narrower terminal leaves it out."""


def on_terminal() -> bool:
    return sys.stdout is not None and sys.stdout.isatty()


def require_terminal(what: str) -> None:
    if not (on_terminal() and sys.stdin is not None and sys.stdin.isatty()):
        raise InvalidInput(f"{what} needs a terminal; 'aidememo --help' lists the other commands")


def text_of(cell: Cell) -> str:
    return cell if isinstance(cell, str) else cell.text


def say(*lines: Cell) -> None:
    if on_terminal():
        from aidememo_tui.cli.terminal.console import print_line

        for line in lines:
            print_line(line)
    else:
        for line in lines:
            print(printable(text_of(line)))


def notify(notices: Iterable[str]) -> None:
    for notice in notices:
        print(f"Notice: {one_line(notice)}", file=sys.stderr)


def require_answer(question: str, *accepted: str) -> None:
    print(question, end=" ", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in accepted:
        raise InvalidInput("not confirmed; nothing was done")


def as_json_text(value: object, indent: int | None = None) -> str:
    text = marked(json.dumps(value, indent=indent, ensure_ascii=False))
    # JSON escapes only the first 32 control codes unless it escapes everything.
    is_plain = printable(text) == text and "\u2028" not in text and "\u2029" not in text
    return text if is_plain else json.dumps(json.loads(text), indent=indent)


def print_json(value: object) -> None:
    print(as_json_text(value, indent=2))


def print_markdown(text: str) -> None:
    if on_terminal():
        from aidememo_tui.cli.terminal.pages import print_page

        print_page(printable(text))
    else:
        say(text.removesuffix("\n"))


def print_table(
    columns: Sequence[Column], rows: Sequence[Sequence[Cell]], when_empty: str = ""
) -> None:
    """Print a table. A pipe gets a line for each row, with tabs between cells and no heading."""
    if not on_terminal():
        say(*("\t".join(one_line(text_of(cell)) or "-" for cell in row) for row in rows))
    elif rows:
        from aidememo_tui.cli.terminal.tables import draw_table

        draw_table(columns, rows)
    elif when_empty:
        say(Styled(when_empty, "muted"))


def print_fields(fields: Mapping[str, Cell | None]) -> None:
    """Print labelled values, leaving out the empty ones. A value's later lines are indented."""
    given = {label: value for label, value in fields.items() if value}
    if on_terminal():
        from aidememo_tui.cli.terminal.tables import draw_fields

        draw_fields(given)
    else:
        say(*(f"{label}: {indented(text_of(value)).lstrip()}" for label, value in given.items()))


def indented(text: str) -> str:
    """Indent a stored text, so that none of its lines can pass for one of ours."""
    return "\n".join(f"  {line}".rstrip() for line in printable(text).splitlines())
