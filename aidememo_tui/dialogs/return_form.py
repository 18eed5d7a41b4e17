"""Returns a handoff: how it went, and the fact that shows it."""

from collections.abc import Callable

from textual import on
from textual.app import ComposeResult
from textual.content import Content
from textual.dom import DOMNode
from textual.widgets import Select, TextArea

from aidememo_store.base.caller import GLOBAL
from aidememo_store.base.ids import short_id
from aidememo_store.memory.facts.values import Draft, Fact, FactFilter
from aidememo_store.memory.sessions.values import TICKET_PREFIX
from aidememo_store.work.handoffs.remarks import words_of
from aidememo_store.work.handoffs.values import Handoff, HandoffStep, Outcome
from aidememo_tui import look
from aidememo_tui.background import act, command
from aidememo_tui.dialogs.choices import Choices
from aidememo_tui.dialogs.dialog import Form, field, value
from aidememo_tui.dialogs.handoff_fields import asked_for
from aidememo_tui.seat import Seat
from aidememo_tui.widgets.prose import rendered_words
from aidememo_tui.widgets.rows import Rows

_CITABLE = 30


def offer_return(node: DOMNode, handoff: Handoff, searched: list[Fact]) -> None:
    """The person can cite the facts that they have `searched` for, and those of the session."""

    def load(seat: Seat) -> tuple[list[Fact], list[Fact]]:
        evidence = seat.store.work.people.evidence(seat.caller, handoff.id)
        if seat.profile:
            # A replica takes no votes.
            return evidence, []
        known = seat.store.facts.newest(
            seat.caller, FactFilter(session=handoff.session_id), _CITABLE
        )
        own = {fact.id for fact in evidence}
        citable = {
            fact.id: fact
            for fact in (*searched[:_CITABLE], *known)
            if fact.source_id in (handoff.source_id, GLOBAL)
            and not (fact.retired or fact.id in own or fact.content.startswith(TICKET_PREFIX))
            and words_of(fact) == fact.content
        }
        return evidence, list(citable.values())

    act(node, load, lambda loaded: node.app.push_screen(ReturnForm(handoff, *loaded)))


class ReturnForm(Form):
    AUTO_FOCUS = "TextArea"

    def __init__(self, handoff: Handoff, evidence: list[Fact], citable: list[Fact]) -> None:
        super().__init__(f"Return to {handoff.from_actor}: {handoff.title}", submit="Return")
        self.subject = "return", handoff.id
        self._handoff, self._has_evidence = handoff, bool(evidence)
        self._text = TextArea(
            compact=True,
            highlight_cursor_line=False,
            placeholder="What you did, and what shows that it is done",
        )
        self._existing = Select(
            [
                (look.badged(fact, rendered_words(fact)).truncate(58, ellipsis=True), fact.id)
                for fact in evidence
            ],
            prompt="no, use the text above",
            compact=True,
        )
        self._outcome = Choices({"succeeded": "✓ succeeded", "failed": "✗ failed"})
        self._citable = citable
        self._used: Rows[Fact] = Rows(self._draw, lambda fact: fact.id, markable=True)

    def fields(self) -> ComposeResult:
        yield from asked_for(self._handoff)
        yield field("Result", self._text)
        if self._has_evidence:
            yield field("Or a fact", self._existing)
        yield field("Outcome", self._outcome)
        if self._citable:
            yield field("Relied on", self._used)
            yield value(
                "", look.keyed("<list.mark> ticks a fact. The outcome is a vote on it."), True
            )

    def on_mount(self) -> None:
        if self._citable:
            self._used.show(self._citable, Content())

    def _draw(self, fact: Fact, width: int) -> list[Content]:
        return [
            Content("[x] " if fact.id in self._used.marked else "[ ] ")
            + look.badged(fact, rendered_words(fact))
        ]

    @on(Rows.Chosen)
    def _tick(self) -> None:
        self._used.action_mark()

    @on(Select.Changed)
    def _picked(self) -> None:
        self._text.disabled = self._existing.selection is not None

    @on(Choices.Confirmed)
    def _confirmed(self) -> None:
        self.action_submit()

    def write(self) -> Callable[[Seat], list[str]]:
        handoff, outcome = self._handoff, Outcome(self._outcome.value)
        fact_type = "error" if outcome is Outcome.FAILED else None
        fact_id = self._existing.selection
        draft = None if fact_id else Draft(self._text.text.strip(), fact_type)
        used = [fact.id for fact in self._citable if fact.id in self._used.marked]
        step = HandoffStep(
            "return", outcome=outcome, result_fact_id=fact_id, result=draft, facts_used=used
        )

        def give_back(seat: Seat) -> list[str]:
            taken = seat.take(step, handoff)
            result_id = short_id(taken.handoff.result_fact_id or "")
            how = f"--outcome={outcome}", f"--result-fact-id={result_id}"
            cited = (f"--facts-used={short_id(fact_id)}" for fact_id in used)
            line = command("handoff", "return", short_id(handoff.id), *how, *cited, seat.as_me)
            return [f"Returned to {handoff.from_actor} as {outcome}.", *taken.notices, line]

        return give_back
