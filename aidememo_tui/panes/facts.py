"""Search as you type, with the selected fact in full and the results' totals."""

import re
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.timer import Timer
from textual.widgets import Input

from aidememo_store.base.errors import StoreError
from aidememo_store.base.ids import short_id
from aidememo_store.memory.facts.values import Fact
from aidememo_tui import look
from aidememo_tui.background import Loader
from aidememo_tui.fact_actions import FactActions
from aidememo_tui.keys import key
from aidememo_tui.panes.fact_page import FactResults, load_page, looks, totals_line, why_it_ranks
from aidememo_tui.panes.pane import Pane
from aidememo_tui.widgets.fixed_text import FixedText
from aidememo_tui.widgets.inputs import QueryInput
from aidememo_tui.widgets.prose import any_of, rendered_words
from aidememo_tui.widgets.rows import Rows

_PAGE = 60
_BESIDE_THE_TEXT = 17
_PAUSE_BEFORE_TOTALS = 0.25
_WHEN_EMPTY = {
    "": "No facts yet.\n\nPress <home.new_fact> to write one, or <app.setup> to set up agents.",
    "is:deleted": "The bin is empty.\n\nOn a fact, <facts.delete> puts it here.",
}
_NO_MATCH = (
    "Nothing matches.\n\nTry fewer words, or <is:any> to include superseded facts.\n\n"
    "Looking for a leak? From the list, <facts.purge> searches history and all else."
)


class FactsPane(Pane, FactActions):
    HELP = (
        "Type to search; an empty line lists the newest facts. Narrow with type:lesson, "
        "-type:error, source:api, entity:Redis, actor:codex, tag:ops, session:ID, since:7d, "
        "until:2026-03-04, asof:2026-03-04, kind:gotcha, user:ID, is:pinned, is:proven, "
        "is:capsule, is:private, is:shared, is:global, is:turn (from agents' conversations), "
        "is:fact, is:deleted (the bin) or is:any (also "
        "superseded and archived facts). Under a hit is what its score is made of. "
        "Paste an id to jump to its fact. Enter shows a fact's history. Mark several with "
        "Space to change them at once. Below the top the list holds still and counts new facts."
        f"\n\n{look.BADGES_HELP}"
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        key("facts.clear", "escape", "back", "Clear", "Leave the query, then clear it"),
    ]
    FOOTER = "home.search", "list.open", "home.edit", "facts.supersede", "home.new_fact"

    def __init__(self) -> None:
        super().__init__("facts")
        self.input = QueryInput("", "search, or type:lesson since:7d")
        self.rows: Rows[Fact] = Rows(self._draw, lambda fact: fact.id, markable=True)
        self.page = FactResults("", [], 0, [], [], 0)
        self._limit = _PAGE
        self._counted: object = None
        self._matches: re.Pattern[str] | None = None
        self._notice = FixedText(classes="strip")
        self._detail = FixedText(classes="detail")
        self._totals = FixedText(classes="strip")
        self._totals_loader = Loader(self)
        self._totals_timer: Timer | None = None

    def compose(self) -> ComposeResult:
        self.border_title = "3 Facts"
        self._notice.display = self._detail.display = self._totals.display = False
        yield self.input.in_row()
        yield self._notice
        yield self.rows
        yield self._detail
        yield self._totals

    @property
    def fact(self) -> Fact | None:
        return self.rows.selected

    @property
    def fact_id(self) -> str | None:
        return self.rows.selected.id if self.rows.selected else None

    @property
    def fact_ids(self) -> list[str]:
        return [fact.id for fact in self.rows.targets]

    @property
    def in_bin(self) -> bool:
        return bool(self.rows.selected and self.rows.selected.deleted_at)

    @property
    def _holding(self) -> bool:
        return bool(self.rows.cursor or self.rows.marked)

    @property
    def searched_for(self) -> str:
        return self.input.value

    def forget_search(self) -> None:
        self.input.clear()

    def facts_changed(self, successor: str | None = None) -> None:
        self.rows.action_unmark()

    def reload(self) -> None:
        line, limit = self.input.value, self._limit
        held = line == self.page.line and self._holding
        up_to = self.page.seq if held else None
        self.loader.request(
            lambda seat: load_page(seat, line, limit, up_to), self._show, self._refused
        )

    @on(Input.Submitted)
    def _leave_query(self) -> None:
        self.take_focus()

    def action_back(self) -> None:
        if self.input.has_focus:
            self.take_focus()
        else:
            self.input.clear()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "back":
            return self.input.has_focus or bool(self.input.value)
        return super().check_action(action, parameters)

    @on(Input.Changed)
    def _typed(self) -> None:
        self._limit = _PAGE
        self.reload()

    @on(Rows.NearEnd)
    def _load_more(self) -> None:
        if len(self.page.facts) == self._limit:
            self._limit *= 2
            self.reload()

    @on(Rows.Chosen)
    def _open(self) -> None:
        from aidememo_tui.dialogs.fact_view import open_fact

        if self.fact_id:
            open_fact(self, self.fact_id, self.page.words)

    @on(Rows.Moved)
    def _moved(self) -> None:
        if self.page.new and not self._holding:
            self.reload()
        self._show_counts()
        self.on_resize()

    def _show_counts(self) -> None:
        marked, new = len(self.rows.marked), self.page.new
        counts = [f"◆ {marked:,} marked"] * (marked > 0) + [f"↑ {new:,} new"] * (new > 0)
        if (
            state := (counts, self.can_restore, self.in_bin, self.on_turn, bool(self.page.facts))
        ) != self._counted:
            self._counted = state
            self.retitle(subtitle=Content.styled("  ".join(counts), "$text-warning"))
            self.refresh_bindings()

    def on_resize(self) -> None:
        """Describe the selected fact, in a box whose height depends on neither it nor the query."""
        fact, width = self.rows.selected, self.size.width - 2
        height = min(max(self.size.height // 6, 3), 8)
        self._detail.display = fact is not None
        if fact:
            why = why_it_ranks(self.page.reasons.get(fact.id, {}))
            text = look.clipped(self._marked(rendered_words(fact)), width, height - bool(why))
            about = look.muted(
                fact.byline,
                look.ago(self.page.now - fact.time),
                look.source_of(fact),
                fact.turn and f"turn {fact.turn.position} of {fact.turn.conversation}",
                f"to {', '.join(fact.shared_with)}" if fact.shared_with else None,
                ", ".join(fact.entities),
                " ".join(f"#{tag}" for tag in fact.tags),
            )
            last = look.spread(about, look.muted(f"…{short_id(fact.id)}"), width)
            score = look.clipped(why, width, height - len(text)) if why else []
            padding = [Content()] * (height - len(text) - len(score))
            self._detail.update(look.stack([*text, *padding, *score, last]))

    def _show(self, page: FactResults) -> None:
        before, self.page = self.page, page
        new_line = page.line != before.line
        self._matches = any_of(page.words)
        empty = look.keyed(_WHEN_EMPTY.get(page.line.strip(), _NO_MATCH))
        # At the top of the newest facts, the cursor rides along with the newest.
        following = not page.line.strip() and not self.rows.cursor and not self.has_focus_within
        caught_up = bool(before.new) and not page.new and not self._holding
        if looks(page) != looks(before):
            self.rows.show(page.facts, empty, from_top=new_line or following or caught_up)
            self.on_resize()
        noun = "found" if page.line.strip() else "newest first"
        self.retitle(Content("3 Facts  ") + look.muted(f"{page.total:,} {noun}"))
        self._say(look.muted(*page.notices))
        self._show_counts()
        self._total_soon(hide=new_line and not page.line.strip())

    def _refused(self, error: StoreError) -> None:
        """A filter is often wrong only because it is half typed, so the last results stay."""
        self._say(look.line(str(error), "$text-warning"))

    def _say(self, notice: Content) -> None:
        self._notice.display = bool(notice)
        self._notice.update(notice)

    def _total_soon(self, hide: bool) -> None:
        line = self.page.line

        def show(text: Content) -> None:
            self._totals.display = bool(self.page.line.strip())
            self._totals.update(text)

        if self._totals_timer:
            self._totals_timer.stop()
        if hide or self.in_bin:
            self._totals.display = False
        elif line.strip():
            self._totals_timer = self.set_timer(
                _PAUSE_BEFORE_TOTALS,
                lambda: self._totals_loader.request(
                    lambda seat: totals_line(seat, line), show, lambda _: show(Content())
                ),
            )

    def _marked(self, text: Content) -> Content:
        if self._matches is None:
            return text
        return text.highlight_regex(self._matches, style="bold underline")

    def _draw(self, fact: Fact, width: int) -> list[Content]:
        text = look.words(fact)
        if first := self._matches and self._matches.search(text.plain):
            room = width - _BESIDE_THE_TEXT - len(look.badges(fact))
            text = look.in_sight(self._marked(text), first.end(), room)
        state = "in bin" if fact.deleted_at else "archived" if fact.archived_at else None
        age = look.muted(state, self.page.asides.get(fact.id), look.age(self.page.now - fact.time))
        return [look.spread(look.fact_line(fact, text), age, width)]
