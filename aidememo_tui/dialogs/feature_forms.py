"""A person's verdict on a feature, or on one of its steps."""

from collections.abc import Callable
from dataclasses import replace

from textual.app import ComposeResult
from textual.content import Content
from textual.dom import DOMNode
from textual.widgets import Input, Static

from aidememo_store.base.caller import Caller
from aidememo_store.base.text import plural
from aidememo_store.work.tracking.values import Feature, FeatureChange, StepState
from aidememo_tui import look
from aidememo_tui.background import act, command, tell
from aidememo_tui.dialogs.dialog import Form, field, value
from aidememo_tui.dialogs.reader import ScrollingPage
from aidememo_tui.panes.canvas_checklist_lines import state_label
from aidememo_tui.seat import Seat


def judge_feature(node: DOMNode, feature: Feature, works: bool) -> None:
    if works and (failing := feature.steps_in(StepState.FAIL)):
        tell(
            node,
            f"{feature.id} has {plural(len(failing), 'failing step')}.",
            "Enter lists its steps, and v passes one.",
            warning=True,
        )
    else:
        node.app.push_screen(FeatureForm(feature, works))


def judge_step(node: DOMNode, feature: Feature, step: str, works: bool) -> None:
    state = StepState.PASS if works else StepState.FAIL

    def record(seat: Seat) -> list[str]:
        change = FeatureChange(results=[(step, state)])
        saved = seat.store.work.features.update(_at_home(seat, feature), feature.id, change)
        line = _command(feature, "step", step, state)
        return [f"{feature.id}: {saved.feature.passing}.", *(saved.notices or [line])]

    act(node, record, lambda sentences: tell(node, *sentences))


class FeatureForm(Form):
    def __init__(self, feature: Feature, works: bool) -> None:
        verb = "Verify" if works else "Fail"
        super().__init__(f"{verb} {feature.id}", submit=verb)
        self._feature, self._works = feature, works
        hint = "optional: how you checked it" if works else "what is wrong"
        self._words = Input("", hint, compact=True)

    def fields(self) -> ComposeResult:
        feature = self._feature
        builder = feature.implemented_by and f"implemented by {feature.implemented_by}"
        about = look.muted(feature.passing, builder, feature.verification, feature.failure_reason)
        yield value("Now", state_label(feature.status) + "  " + about)
        if feature.description:
            yield value("Must do", look.line(feature.description, "bold"), tight=True)
        if feature.steps:
            steps = (
                state_label(step.state).truncate(11, pad=True) + look.line(step.text)
                for step in feature.steps
            )
            yield field("Steps", ScrollingPage(Static(look.stack(steps))))
        if self._works and (pending := feature.steps_in(StepState.PENDING)):
            warning = f"{plural(len(pending), 'pending step')} will pass in your name."
            yield value("", Content.styled(warning, "$text-warning"))
        yield field("Comment" if self._works else "Reason", self._words)

    def on_mount(self) -> None:
        self.set_focus(self._words)

    def write(self) -> Callable[[Seat], list[str]]:
        feature, words = self._feature, self._words.value.strip()

        def verify(seat: Seat) -> list[str]:
            me = seat.caller.require_actor("verifying")
            notes = "\n".join(filter(None, (feature.notes, words)))
            saved = seat.store.work.features.complete(
                _at_home(seat, feature), feature.id, me, notes, seen=feature.revision
            )
            line = _command(feature, "complete", f"--verified-by={me}")
            return [f"Verified {feature.id}.", *(saved.notices or [line])]

        def fail(seat: Seat) -> list[str]:
            change = FeatureChange(status="failed", reason=words)
            saved = seat.store.work.features.update(_at_home(seat, feature), feature.id, change)
            line = _command(feature, "fail", f"--reason={saved.feature.failure_reason}")
            return [f"Failed {feature.id}.", *(saved.notices or [line])]

        return verify if self._works else fail


def _at_home(seat: Seat, feature: Feature) -> Caller:
    """The person may be looking at every source, and others may have a feature of this id."""
    return replace(seat.caller, source_id=feature.source_id)


def _command(feature: Feature, verb: str, *words: str) -> str:
    source = feature.source_id and f"--source-id={feature.source_id}"
    return command("feature", verb, feature.id, *words, source)
