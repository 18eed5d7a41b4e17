"""Lays out a table in the width that there is, without cutting any cell."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Literal

from rich.cells import cell_len
from rich.text import Text

from aidememo_tui.rendering.lines import indented, muted, wrapped

Alignment = Literal["left", "center", "right"]

_GAP = " │ "
_LONGEST_UNBROKEN = 18


def render_table(
    rows: Sequence[list[Text]], aligned: Sequence[Alignment], width: int
) -> list[Text]:
    """The first row is the heading. A table too wide for columns is shown row by row."""
    for cell in rows[0]:
        cell.stylize_before("text.strong")
    widths = _widths(list(zip(*rows, strict=True)), width - len(_GAP) * (len(aligned) - 1))
    if widths is None:
        return _row_by_row(rows, width)
    drawn = [_row(row, widths, aligned) for row in rows]
    rule = muted("─┼─".join("─" * one for one in widths))
    lines = [*drawn[0], rule]
    for place, row in enumerate(drawn[1:]):
        # Without a rule, a row of several lines would run into the next.
        is_tall = place and max(len(row), len(drawn[place])) > 1
        lines += [muted(rule.plain.replace("─", "┄")), *row] if is_tall else row
    return lines


def _widths(columns: Sequence[Sequence[Text]], room: int) -> list[int] | None:
    def widest(column: Sequence[Text], separator: str | None) -> int:
        return max((cell_len(p) for cell in column for p in cell.plain.split(separator)), default=1)

    wanted = [max(widest(column, "\n"), 1) for column in columns]
    widths = [min(widest(column, None), _LONGEST_UNBROKEN) for column in columns]
    if sum(widths) > room:
        return None
    for _ in range(min(room, sum(wanted)) - sum(widths)):
        wanting = (place for place, one in enumerate(widths) if one < wanted[place])
        widths[min(wanting, key=widths.__getitem__)] += 1
    return widths


def _row(cells: list[Text], widths: list[int], aligned: Sequence[Alignment]) -> list[Text]:
    lines = []
    for parts in zip_longest(*map(wrapped, cells, widths), fillvalue=Text()):
        padded = [part.copy() for part in parts]
        for part, width, alignment in zip(padded, widths, aligned, strict=True):
            part.align(alignment, width)
        lines.append(muted(_GAP).join(padded))
    return lines


def _row_by_row(rows: Sequence[list[Text]], width: int) -> list[Text]:
    lines = []
    for row in rows[1:] or [[Text()] * len(rows[0])]:
        cells = (Text.assemble(*pair[:1], ": ", pair[1]) for pair in zip(rows[0], row, strict=True))
        lines += indented(wrapped(Text("\n").join(cells), width - 2), muted("▪ "))
    return lines
