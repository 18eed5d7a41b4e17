"""Returns a handoff: how it went, and the fact that shows it."""

from collections.abc import Callable

from textual import on
from textual.app import ComposeResult
from textual.widgets import Select, TextArea

from aidememo_store.facts.values import Draft, Fact
from aidememo_store.handoffs.values import Handoff, Outcome
from aidememo_store.ids import short_id
from aidememo_tui import look
from aidememo_tui.background import command
from aidememo_tui.dialogs.choices import Choices
from aidememo_tui.dialogs.dialog import Form, field, value
from aidememo_tui.seat import Seat


class ReturnForm(Form):
    AUTO_FOCUS = "TextArea"

    def __init__(self, handoff: Handoff, evidence: list[Fact]) -> None:
        super().__init__(f"Return to {handoff.from_actor}: {handoff.title}", submit="Return")
        self._handoff, self._has_evidence = handoff, bool(evidence)
        self._text = TextArea(
            compact=True,
            highlight_cursor_line=False,
            placeholder="What you did, and what shows that it is done",
        )
        self._existing = Select(
            [(look.line(fact.content).truncate(58, ellipsis=True), fact.id) for fact in evidence],
            prompt="no, use the text above",
            compact=True,
        )
        self._outcome = Choices({"succeeded": "✓ succeeded", "failed": "✗ failed"})

    def fields(self) -> ComposeResult:
        handoff = self._handoff
        if handoff.focus:
            yield value("Focus", look.line(handoff.focus))
        done_when = look.line(handoff.done_when, "bold") or look.muted("the sender did not say")
        yield value("Done when", done_when, tight=bool(handoff.focus))
        yield field("Result", self._text)
        if self._has_evidence:
            yield field("Or a fact", self._existing)
        yield field("Outcome", self._outcome)

    @on(Select.Changed)
    def _picked(self) -> None:
        self._text.disabled = self._existing.selection is not None

    @on(Choices.Confirmed)
    def _confirmed(self) -> None:
        self.action_submit()

    def write(self) -> Callable[[Seat], list[str]]:
        handoff, outcome = self._handoff, Outcome(self._outcome.value)
        fact_type = "error" if outcome is Outcome.FAILED else None
        result = self._existing.selection or Draft(self._text.text.strip(), fact_type)

        def give_back(seat: Seat) -> list[str]:
            done, notices = seat.store.people.give_back(seat.caller, handoff.id, result, outcome)
            how = f"--outcome={outcome}", f"--result-fact-id={short_id(done.result_fact_id or '')}"
            line = command("handoff", "return", short_id(handoff.id), *how, seat.as_me)
            return [f"Returned to {handoff.from_actor} as {outcome}.", *notices, line]

        return give_back
