"""Adds up every fact that a query selects, and shows what each figure rests on."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Input, Static

from aidememo_store.base.errors import StoreError
from aidememo_store.base.limits import LARGEST_COUNT
from aidememo_store.base.text import plural
from aidememo_store.search.totals.export import as_markdown, exported
from aidememo_store.search.totals.values import Aggregation, Figure, Grouping, Mention, Op
from aidememo_tui import look
from aidememo_tui.action_screen import SHARED_KEYS
from aidememo_tui.background import Loader, act
from aidememo_tui.clipboard import copy, export
from aidememo_tui.dialogs import totals_text
from aidememo_tui.dialogs.dialog import Dialog, field
from aidememo_tui.fact_votes import FactVotes
from aidememo_tui.keys import key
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
_SUMS = (Op.SUM_DURATION, Op.SUM_CURRENCY)
_GROUPINGS = (None, *Grouping)
_LISTED = 500
# Adding up more than this at each pause in typing would make the typing stutter.
_ADDED_UNASKED, _WORDS_READ_UNASKED = 1000, 50_000
# About a second's work. An empty query line selects the whole store.
_WORDS_READ_UNCONFIRMED = 500_000


@dataclass(frozen=True)
class _Question:
    line: str
    op: Op = Op.COUNT
    group_by: Grouping | None = None
    left_out: frozenset[str] = frozenset()
    insisted: frozenset[str] = frozenset()

    def ask(self, seat: Seat, limit: int) -> Aggregation:
        caller, (words, where, *_) = seat.read(self.line)
        # In quotes, "cost" selects facts as it does in the search, and is no part of a question.
        topic = words.replace('"', " ").strip()
        return seat.store.search.totals.run(
            caller,
            f'"{topic}"' if topic else "*",
            self.op,
            where,
            limit=limit,
            group_by=self.group_by if self.op.sums or self.op is Op.COUNT else None,
            exclude=self.left_out,
            include=self.insisted,
        )


def _too_many(seat: Seat, line: str) -> int:
    """The number of facts, if reading them would keep the person waiting; else 0."""
    caller, (words, where, *_) = seat.read(line)
    holding, length = seat.store.search.measure(caller, words, where)
    return holding if length > _WORDS_READ_UNCONFIRMED else 0


def summary(seat: Seat, line: str) -> Content:
    """One line for the facts pane."""
    caller, (words, where, *_) = seat.read(line)
    holding, length = seat.store.search.measure(caller, words, where)
    figures, aside = [], plural(holding, "fact") + (" with every word" if words else "")
    if not holding:
        aside = "no fact has every word as typed"
    elif holding <= _ADDED_UNASKED and length <= _WORDS_READ_UNASKED:
        sums = [_Question(line, op).ask(seat, 0) for op in _SUMS]
        figures = [total.display for result in sums for total in result.totals if total.mentions]
        aside = f" in {plural(sums[0].matched, 'fact')}" if figures else f"no totals in {aside}"
        if unsure := sum(result.likely_repeats + result.ambiguous_count for result in sums):
            aside += f"; {unsure} not counted"
    sigma = Content.assemble(("Σ ", look.KEY), (" · ".join(figures), "bold"), (aside, look.MUTED))
    return sigma + look.keyed("  <home.totals> totals")


class TotalsDialog(Dialog[None], FactVotes):
    AUTO_FOCUS = "#evidence"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("totals.next", "right", "turn(1)", "Add what", "Time, money, count…", show=True),
        Binding("left", "turn(-1)", show=False),
        key(
            "totals.group",
            "greater_than_sign",
            "group",
            "Group",
            "By entity, type, actor or time",
            show=True,
        ),
        key("totals.tick", "space", "tick", "Tick", "Leave a fact out, or count it", show=True),
        key("totals.query", "slash", "query", "Query", "Change the facts", show=True),
        key("totals.copy", "y", "copy", "Copy", "As Markdown", show=True),
        key("totals.export", "W", "export", "Export", "As Markdown, JSON or CSV", show=True),
        *SHARED_KEYS,
    ]

    def __init__(self, line: str) -> None:
        super().__init__("Totals", large=True)
        self._question = _Question(line)
        self._begun = False
        self._held_back = False
        self._confirmed: str | None = None
        self._input = QueryInput(line, "every fact; or words, type:error since:7d")
        self._figures: Rows[Figure] = Rows(totals_text.bar, lambda f: (f.key, f.unit), id="figures")
        self._evidence: Rows[Mention] = Rows(
            totals_text.evidence, lambda m: (m.fact.id, m.text, m.when), id="evidence"
        )
        self._loader = Loader(self)

    def body(self) -> ComposeResult:
        yield field("Facts with", self._input, tight=True)
        yield Static(id="ops")
        yield Static(id="headline")
        yield self._figures
        yield self._evidence
        yield Static(id="notices")

    @property
    def fact_ids(self) -> list[str]:
        return [mention.fact.id for mention in self._evidence.targets if self._evidence.has_focus]

    def on_mount(self) -> None:
        line = self._input.value

        def likeliest(seat: Seat) -> Op:
            sums = () if _too_many(seat, line) else _SUMS
            return next((op for op in sums if _Question(line, op).ask(seat, 0).counted), Op.COUNT)

        def begin(op: Op) -> None:
            if not self._begun:
                self.action_op(op)

        act(self, likeliest, begin, lambda _: begin(Op.COUNT))

    def reload(self) -> None:
        def answer(seat: Seat) -> Aggregation | int:
            held_back = question.line != self._confirmed and _too_many(seat, question.line)
            return held_back or question.ask(seat, _LISTED)

        if self._begun:
            question = self._question = replace(self._question, line=self._input.value)
            self._loader.request(answer, self._show, self._refused)

    def action_op(self, op: str) -> None:
        self._begun, self._question = True, replace(self._question, op=Op(op))
        labels = {op.value: label for op, label in _OPS.items()}
        self.query_one("#ops", Static).update(look.tabs(labels, op, "screen.op"))
        self.reload()

    def action_turn(self, step: int) -> None:
        ops = list(_OPS)
        self.action_op(ops[(ops.index(self._question.op) + step) % len(ops)])

    def action_group(self) -> None:
        following = _GROUPINGS[(_GROUPINGS.index(self._question.group_by) + 1) % len(_GROUPINGS)]
        self._question = replace(self._question, group_by=following)
        self.reload()

    def action_tick(self) -> None:
        if mention := self._evidence.selected:
            question, fact = self._question, {mention.fact.id}
            if fact <= question.insisted or not (mention.counted or fact <= question.left_out):
                self._question = replace(question, insisted=question.insisted ^ fact)
            else:
                self._question = replace(question, left_out=question.left_out ^ fact)
            self.reload()

    def action_query(self) -> None:
        self._input.focus()

    def action_copy(self) -> None:
        question = self._question
        act(
            self,
            lambda seat: as_markdown(question.ask(seat, _LISTED), question.line),
            lambda text: copy(self, text, "the totals as Markdown"),
        )

    def action_export(self) -> None:
        question = self._question

        def render(seat: Seat, path: Path) -> str:
            return exported(question.ask(seat, LARGEST_COUNT), question.line, path)

        export(self, "totals.csv", render, look.muted("End the name in .csv, .json or .md."))

    def action_close(self) -> None:
        if self._input.has_focus and not self._held_back:
            self._leave_query()
        else:
            super().action_close()

    @on(Input.Changed)
    def _typed(self) -> None:
        self.reload()

    @on(Input.Submitted)
    def _submitted(self) -> None:
        self._leave_query()
        self._confirmed = self._input.value
        if self._held_back:
            self._show_instead(look.muted("Reading them all…"))
            self.reload()

    def _leave_query(self) -> None:
        self.set_focus(self._evidence)

    @on(Rows.Chosen)
    def _open(self, event: Rows.Chosen) -> None:
        from aidememo_tui.dialogs.fact_view import pick_fact

        if event.rows is self._figures and self._figures.selected:
            pick_fact(self, self._figures.selected.label, self._figures.selected.fact_ids)
        elif self._evidence.selected:
            pick_fact(self, "", [self._evidence.selected.fact.id])

    def _show(self, result: Aggregation | int) -> None:
        if isinstance(result, int):
            self._hold_back(result)
            return
        self._held_back = False
        grouped = look.muted(f"by {result.group_by}") if result.group_by and result.figures else ""
        headline = Content.assemble(look.line(result.headline, "bold $text-success"), "  ", grouped)
        timeline = totals_text.timeline(result, self._evidence.line_width)
        self.query_one("#headline", Static).update(look.stack(filter(None, [headline, timeline])))
        self._figures.display = len(result.figures) > (result.group_by is None)
        self._figures.show(result.figures, Content())
        self._figures.styles.height = len(result.figures)
        mentions = result.mentions + result.ambiguous
        self._evidence.show(
            mentions, look.keyed("Nothing to add up. <totals.next> adds something else.")
        )
        listed = f"{len(mentions):,} of {result.mention_count + result.ambiguous_count:,}"
        self._evidence.border_title = f" Evidence · {listed} "
        self.query_one("#notices", Static).update(look.stack(map(look.line, result.notices)))
        # The vote keys are offered only while there is evidence to vote on.
        self.refresh_bindings()

    def _hold_back(self, count: int) -> None:
        hint = "$facts take a while. Type to narrow them, or <enter> reads them all."
        self._show_instead(look.keyed(hint, facts=plural(count, "fact")))
        self._held_back = True
        if self._input.value == self._confirmed:
            # Enter came before this answer did.
            self._submitted()
        else:
            self._input.focus()

    def _refused(self, error: StoreError) -> None:
        self._show_instead(look.line(str(error), "$text-warning"))

    def _show_instead(self, message: Content) -> None:
        self._held_back, self._evidence.border_title = False, None
        self.query_one("#headline", Static).update(message)
        self.query_one("#notices", Static).update()
        for rows in (self._figures, self._evidence):
            rows.show((), Content())
        self.refresh_bindings()
