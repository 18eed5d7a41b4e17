"""An aggregate: the answer, its figures, and the facts behind it."""

from collections.abc import Sequence

from aidememo_store.base.text import one_line
from aidememo_store.search.totals.values import Aggregation, Figure, Mention
from aidememo_tui.cli.output import Cell, Column, Styled, on_terminal, print_table, say
from aidememo_tui.cli.views.cells import listed_id
from aidememo_tui.cli.views.facts import CONTENT, ID, content_cell

_BAR_CELLS = 24


def print_aggregation(result: Aggregation, limit: int) -> None:
    say(Styled(one_line(result.headline), "heading"))
    if result.group_by and result.figures:
        say("")
        _print_figures(result.figures[:limit])
        _print_rest(len(result.figures) - limit)
    if result.mentions:
        say("")
        _print_mentions(result.mentions, with_dates=result.op.reads_dates)
        _print_rest(result.mention_count - len(result.mentions))
    if result.ambiguous:
        say("", Styled(f"Ambiguous, so not counted ({result.ambiguous_count})", "heading"))
        _print_mentions(result.ambiguous, with_dates=False)
    for title, facts in ("Denied", result.denied), ("Near matches", result.near):
        if facts:
            say("", Styled(f"{title}, so not counted", "heading"))
            print_table((ID, CONTENT), [(listed_id(one.id), content_cell(one)) for one in facts])


def _print_figures(figures: Sequence[Figure]) -> None:
    rows: list[tuple[Cell, ...]] = [(figure.label, figure.display) for figure in figures]
    if on_terminal():
        rows = [(*row, _bar(figure)) for row, figure in zip(rows, figures, strict=True)]
    print_table((Column("", wraps=True), Column("", right=True), Column("", "bar")), rows)


def _bar(figure: Figure) -> str:
    return "━" * max(round(figure.share * _BAR_CELLS), 1)


def _print_mentions(mentions: Sequence[Mention], with_dates: bool) -> None:
    rows = [
        (
            listed_id(mention.fact.id),
            Styled(
                mention.when[:10] if with_dates else mention.display or mention.text,
                "" if mention.counted else "retired",
            ),
            content_cell(mention.fact),
            mention.reason,
        )
        for mention in mentions
    ]
    value = Column("Date") if with_dates else Column("Amount", right=True)
    print_table((ID, value, CONTENT, Column("Not counted", "muted", wraps=True)), rows)


def _print_rest(count: int) -> None:
    if count > 0:
        say(Styled(f"… and {count:,} more; raise --limit to list them", "muted"))
