"""How figures and their evidence look."""

import math
from datetime import date

from textual.content import Content

from aidememo_store.search.totals.values import Aggregation, Figure, Grouping, Mention
from aidememo_tui import look

_HEIGHTS = "▁▂▃▄▅▆▇█"


def bar(figure: Figure, width: int) -> list[Content]:
    label_width = min(width // 3, 28)
    length = math.ceil(figure.share * max(width - label_width - 18, 1))
    label = look.line(figure.label).truncate(label_width, ellipsis=True, pad=True)
    amount = figure.display.rjust(15) + " "
    return [Content.assemble(label, (amount, "bold"), ("▇" * length, "$primary 70%"))]


def evidence(mention: Mention, width: int) -> list[Content]:
    mark = ("✓ ", "$text-success") if mention.counted else ("· ", look.MUTED)
    amount = look.line(mention.display, "bold" if mention.counted else look.MUTED)
    column = amount.truncate(14, ellipsis=True, pad=True) if amount else Content()
    reason = look.line(mention.reason, "$text-warning").truncate(width // 3, ellipsis=True)
    text = look.line(mention.fact.content, "" if mention.counted else look.MUTED)
    if mention.text and (start := text.plain.find(mention.text)) >= 0:
        end, room = start + len(mention.text), width - 3 - len(column) - len(reason)
        text = look.in_sight(text.stylize("underline", start, end), end, room)
    return [
        look.spread(Content.assemble(mark, column, look.badges(mention.fact), text), reason, width)
    ]


def timeline(result: Aggregation, width: int) -> Content:
    """Daily figures on one time axis, so that gaps and bursts show."""
    if result.group_by is not Grouping.DAY or len({f.unit for f in result.figures}) != 1:
        return Content()
    days = {date.fromisoformat(f.key): abs(float(f.value)) for f in result.figures}
    first, last = min(days), max(days)
    if first == last:
        return Content()
    span = (last - first).days + 1
    cells = [0.0] * max(min(span, width - 24), 2)
    for day, value in days.items():
        cells[(day - first).days * len(cells) // span] += value
    top, each = max(cells) or 1, max(min((width - 24) // len(cells), 4), 1)
    marks = (
        (_HEIGHTS[round(cell / top * 7)] * each, "$primary") if cell else ("·" * each, look.MUTED)
        for cell in cells
    )
    return Content.assemble((f"{first} ", look.MUTED), *marks, (f" {last}", look.MUTED))
