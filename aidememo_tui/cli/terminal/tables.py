"""Tables that fit the terminal."""

from collections.abc import Mapping, Sequence

from rich import box
from rich.cells import cell_len
from rich.table import Table

from aidememo_store.base.text import one_line
from aidememo_tui.cli.output import Cell, Column, Styled, text_of
from aidememo_tui.cli.terminal.console import as_block, as_text, console

_PREVIEW = 280
_WIDEST_LABEL = 24


def draw_table(columns: Sequence[Column], rows: Sequence[Sequence[Cell]]) -> None:
    screen = console()
    shown = [
        place
        for place, column in enumerate(columns)
        if column.from_width <= screen.width and any(text_of(row[place]) for row in rows)
    ]
    table = Table(
        box=box.SIMPLE_HEAD,
        show_header=any(column.heading for column in columns),
        show_edge=False,
        pad_edge=False,
        collapse_padding=True,
        header_style="muted",
        border_style="muted",
    )
    for place in shown:
        column = columns[place]
        widest = max(cell_len(text_of(row[place])[:_PREVIEW]) for row in rows)
        table.add_column(
            column.heading,
            style=column.style,
            justify="right" if column.right else "left",
            no_wrap=not column.wraps,
            overflow="fold" if column.wraps else "ellipsis",
            max_width=_WIDEST_LABEL if widest > _WIDEST_LABEL and not column.wraps else None,
        )
    for row in rows:
        table.add_row(*(as_text(_preview(row[place])) for place in shown))
    screen.print(table)


def _preview(cell: Cell) -> Styled:
    text, style = cell if isinstance(cell, Styled) else (cell, "")
    return Styled(one_line(text, _PREVIEW), style)


def draw_fields(fields: Mapping[str, Cell]) -> None:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="muted", no_wrap=True)
    grid.add_column(overflow="fold")
    for label, value in fields.items():
        grid.add_row(as_text(label), as_block(value))
    console().print(grid)
