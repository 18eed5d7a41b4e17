"""Judges a returned result against the definition of done."""

from collections.abc import Callable

from textual import on
from textual.app import ComposeResult
from textual.dom import DOMNode
from textual.widgets import Input, Static

from aidememo_store.base.ids import short_id
from aidememo_store.work.handoffs.values import Handoff, HandoffStep
from aidememo_tui import look
from aidememo_tui.background import act, command
from aidememo_tui.dialogs.choices import Choices
from aidememo_tui.dialogs.dialog import Form, field, value
from aidememo_tui.dialogs.handoff_fields import asked_for
from aidememo_tui.dialogs.reader import ScrollingPage
from aidememo_tui.panes.handoff_evidence import Evidence, load_evidence, warning
from aidememo_tui.seat import Seat

_VERDICTS = {"approve": "approve", "send_back": "reject and send back", "reject": "reject only"}


def give_verdict(node: DOMNode, handoff: Handoff, rejecting: bool = False) -> None:
    act(
        node,
        lambda seat: load_evidence(seat, handoff),
        lambda evidence: node.app.push_screen(VerdictForm(handoff, evidence, rejecting)),
    )


class VerdictForm(Form):
    def __init__(self, handoff: Handoff, evidence: Evidence, rejecting: bool) -> None:
        super().__init__(f"Verdict on {handoff.holder}: {handoff.title}", submit="Record")
        self._handoff, self._result = handoff, evidence.attached.result
        self._warnings = evidence.warnings
        self._verdict = Choices(_VERDICTS, "send_back" if rejecting else None)
        self._reason = Input("", "optional", compact=True)

    def fields(self) -> ComposeResult:
        result = self._result
        yield from asked_for(self._handoff)
        evidence = look.muted("it has been removed")
        if result:
            evidence = look.badges(result) + look.passage(result.text)
        yield field("Result", ScrollingPage(Static(evidence)))
        if self._warnings:
            yield value("", look.stack(map(warning, self._warnings)), tight=True)
        yield field("Verdict", self._verdict)
        yield field("Reason", self._reason)

    def on_mount(self) -> None:
        self._chosen()
        self.set_focus(self._verdict if self._verdict.value == "approve" else self._reason)

    @on(Choices.Changed)
    def _chosen(self) -> None:
        approving = self._verdict.value == "approve"
        self._reason.placeholder = "optional" if approving else "what is missing or wrong"

    @on(Choices.Confirmed)
    def _confirmed(self) -> None:
        if self._verdict.value == "approve" or self._reason.value:
            self.action_submit()
        else:
            self.set_focus(self._reason)

    def write(self) -> Callable[[Seat], list[str]]:
        handoff, reason = self._handoff, self._reason.value.strip()
        revision = self._result.revision if self._result else None
        approved, send_back = self._verdict.value == "approve", self._verdict.value == "send_back"

        def judge(seat: Seat) -> list[str]:
            verb, done = ("approve", "Approved") if approved else ("reject", "Rejected")
            step = HandoffStep(
                verb,
                reason,
                send_back=send_back,
                result_fact_id=handoff.result_fact_id,
                result_revision=revision,
            )
            taken = seat.take(step, handoff)
            done = "Self-approved" if taken.handoff.self_approved else done
            options = [reason and f"--reason={reason}", "--send-back" if send_back else None]
            line = command("handoff", verb, short_id(handoff.id), *options, seat.as_me)
            return [
                f"{done}, and sent back to {handoff.to_actor}." if send_back else f"{done}.",
                *(taken.notices or [line]),
            ]

        return judge
