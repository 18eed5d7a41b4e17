"""Adds up every fact that a query selects, and shows what each figure rests on."""

import math
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Input, Static

from aidememo_store.aggregate.values import Aggregation, Figure, Grouping, Mention, Op
from aidememo_store.errors import StoreError
from aidememo_store.text import plural
from aidememo_tui import look
from aidememo_tui.background import Loader, act
from aidememo_tui.dialogs.dialog import Dialog, field
from aidememo_tui.dialogs.fact_view import open_fact, pick_fact
from aidememo_tui.seat import Seat
from aidememo_tui.widgets.inputs import QueryInput
from aidememo_tui.widgets.rows import Rows

_OPS = {
    Op.SUM_DURATION: "Duration",
    Op.SUM_CURRENCY: "Money",
    Op.COUNT: "Count",
    Op.BY_ENTITY: "Entities",
    Op.COUNT_DISTINCT_DATES: "Dates",
    Op.TIMELINE: "Timeline",
}
_GROUPINGS = (None, *Grouping)
_LISTED = 500


def _aggregate(
    seat: Seat,
    line: str,
    op: Op,
    limit: int,
    group_by: Grouping | None = None,
    exclude: frozenset[str] = frozenset(),
) -> Aggregation:
    words, where, _ = seat.read(line)
    return seat.store.aggregates.run(
        seat.caller, words or "*", op, where, limit=limit, group_by=group_by, exclude=exclude
    )


def summary(seat: Seat, line: str) -> Content:
    """One line for the facts pane."""
    sums = [_aggregate(seat, line, op, 0) for op in _OPS if op.sums]
    figures = [total.display for result in sums for total in result.totals if total.mentions]
    holding = f"{plural(sums[0].matched, 'fact')} with every word"
    return Content.assemble(
        ("Σ ", look.KEY),
        (" · ".join(figures), "bold"),
        (f" in {holding}" if figures else f"no amounts in {holding}", look.MUTED),
        look.keyed("  <t> totals"),
    )


class Totals(Dialog[None]):
    AUTO_FOCUS = "#evidence"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right", "turn(1)", "What to add", key_display="←→"),
        Binding("left", "turn(-1)", show=False),
        Binding("g", "group", "Group"),
        Binding("space", "tick", "Leave out"),
        Binding("slash", "query", "Query"),
    ]

    def __init__(self, line: str) -> None:
        super().__init__("Totals", large=True)
        self.result: Aggregation | None = None
        self._op: Op | None = None
        self._group_by: Grouping | None = None
        self._left_out: frozenset[str] = frozenset()
        self._input = QueryInput(line, "every fact; or words, type:error since:7d")
        self._figures: Rows[Figure] = Rows(self._bar, lambda f: (f.key, f.unit), id="figures")
        self._evidence: Rows[Mention] = Rows(
            self._mention, lambda m: (m.fact.id, m.text, m.when), id="evidence"
        )
        self._loader = Loader(self)

    def body(self) -> ComposeResult:
        yield field("Facts with", self._input)
        yield Static(id="ops")
        yield Static(id="headline")
        yield self._figures
        yield self._evidence
        yield Static(id="notices")

    def on_mount(self) -> None:
        line = self._input.value

        def likeliest(seat: Seat) -> Op:
            sums = (op for op in _OPS if op.sums and _aggregate(seat, line, op, 0).counted)
            return next(sums, Op.COUNT)

        def begin(op: Op) -> None:
            self.action_op(self._op or op)

        act(self, likeliest, begin, lambda _: begin(Op.COUNT))

    def action_op(self, op: str) -> None:
        self._op = Op(op)
        self.reload()

    def action_turn(self, step: int) -> None:
        ops = list(_OPS)
        self.action_op(ops[(ops.index(self._op or ops[0]) + step) % len(ops)])

    def action_group(self) -> None:
        self._group_by = _GROUPINGS[(_GROUPINGS.index(self._group_by) + 1) % len(_GROUPINGS)]
        self.reload()

    def action_tick(self) -> None:
        if mention := self._evidence.selected:
            self._left_out ^= {mention.fact.id}
            self.reload()

    def action_query(self) -> None:
        self._input.focus()

    def action_close(self) -> None:
        if self._input.has_focus:
            self._evidence.focus()
        else:
            super().action_close()

    @on(Input.Changed)
    def reload(self) -> None:
        if (op := self._op) is None:
            return
        line, group_by, left_out = self._input.value, self._group_by, self._left_out
        group_by = group_by if op.sums or op is Op.COUNT else None
        tabs = look.tabs({op.value: label for op, label in _OPS.items()}, op, "screen.op")
        self.query_one("#ops", Static).update(tabs)
        self._loader.request(
            lambda seat: _aggregate(seat, line, op, _LISTED, group_by, left_out),
            self._show,
            self._refused,
        )

    @on(Input.Submitted)
    def _leave_query(self) -> None:
        self._evidence.focus()

    @on(Rows.Chosen)
    def _open(self, event: Rows.Chosen) -> None:
        if event.rows is self._figures and self._figures.selected:
            pick_fact(self, self._figures.selected.label, self._figures.selected.fact_ids)
        elif self._evidence.selected:
            open_fact(self, self._evidence.selected.fact.id)

    def _show(self, result: Aggregation) -> None:
        self.result = result
        grouped = look.muted(f"by {result.group_by}") if result.group_by and result.figures else ""
        headline = Content.assemble(look.line(result.headline, "bold $text-success"), "  ", grouped)
        self.query_one("#headline", Static).update(headline)
        self._figures.display = len(result.figures) > (result.group_by is None)
        self._figures.show(result.figures, Content())
        self._figures.styles.height = len(result.figures)
        mentions = result.mentions + result.ambiguous
        self._evidence.show(mentions, look.keyed("Nothing to add up. <←> <→> adds something else."))
        listed = f"{len(mentions):,} of {result.mention_count + result.ambiguous_count:,}"
        self._evidence.border_title = f" Evidence · {listed} "
        self.query_one("#notices", Static).update(look.stack(map(look.line, result.notices)))

    def _refused(self, error: StoreError) -> None:
        self.result = None
        self.query_one("#headline", Static).update(look.line(str(error), "$text-warning"))
        self.query_one("#notices", Static).update()
        for rows in (self._figures, self._evidence):
            rows.show((), Content())

    def _bar(self, figure: Figure, width: int) -> list[Content]:
        label_width = min(width // 3, 28)
        length = math.ceil(figure.share * max(width - label_width - 18, 1))
        return [
            Content.assemble(
                look.line(figure.label).truncate(label_width, ellipsis=True, pad=True),
                (figure.display.rjust(15) + " ", "bold"),
                ("▇" * length, "$primary 70%"),
            )
        ]

    def _mention(self, mention: Mention, width: int) -> list[Content]:
        mark = ("✓ ", "$text-success") if mention.counted else ("· ", look.MUTED)
        amount = look.line(mention.display, "bold" if mention.counted else look.MUTED)
        text = look.line(mention.fact.content, "" if mention.counted else look.MUTED)
        if mention.text and (start := text.plain.find(mention.text)) >= 0:
            end = start + len(mention.text)
            text = look.in_sight(text.stylize("underline", start, end), end, width * 2 // 3 - 16)
        column = amount.truncate(14, ellipsis=True, pad=True) if amount else ""
        reason = look.line(mention.reason, "$text-warning").truncate(width // 3, ellipsis=True)
        return [look.spread(Content.assemble(mark, column, text), reason, width)]
