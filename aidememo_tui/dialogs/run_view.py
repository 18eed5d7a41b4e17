"""An agent's output as it arrives, and how its run ended."""

import textwrap
import time
from typing import ClassVar

from rich.highlighter import RegexHighlighter
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.dom import DOMNode
from textual.widgets import Log, Static

from aidememo_store.base.text import plural
from aidememo_tui import keys, look
from aidememo_tui.background import tell, workbench
from aidememo_tui.clipboard import copy
from aidememo_tui.dialogs.confirm import Confirm
from aidememo_tui.dialogs.dialog import Dialog
from aidememo_tui.dialogs.picker import Choice, Picker
from aidememo_tui.keys import key
from aidememo_tui.runs import AgentProcess
from aidememo_tui.widgets.fixed_text import FixedText

_REFRESH_SECONDS = 0.15
_ROWS_KEPT = 2500


def _state(run: AgentProcess) -> Content:
    if run.running:
        return Content.styled("■ stopping" if run.stopping else "▶ running", "$text-primary")
    return look.state_label("returned" if run.result and run.result.ok else "failed")


def _clock(run: AgentProcess) -> str:
    elapsed = run.result.elapsed_ms / 1000 if run.result else time.monotonic() - run.started
    return "{}:{:02}".format(*divmod(int(elapsed), 60))


def show_runs(node: DOMNode) -> None:
    app = workbench(node)
    runs = app.runs.latest

    def show(handoff_id: str | None) -> None:
        if handoff_id:
            app.push_screen(RunView(runs[handoff_id]))

    if len(runs) > 1:
        ordered = sorted(runs.values(), key=lambda run: (not run.running, -run.started))
        app.push_screen(Picker("Agents", [_choice(run) for run in ordered]), show)
    elif runs:
        show(*runs)
    else:
        tell(
            node,
            keys.named("No agent has been started here. Press <handoffs.run> on a handoff."),
            warning=True,
        )


def _choice(run: AgentProcess) -> Choice:
    label = _state(run).truncate(12, pad=True) + look.line(run.handoff.subject)
    return Choice(run.handoff.id, label, look.muted(run.alias, _clock(run)))


def quit_question(running: list[AgentProcess]) -> Confirm:
    lines = [look.line(f"▶ {run.alias}: {run.handoff.subject}") for run in running[:5]]
    effect = look.muted("Quitting stops the work, and returns it as failed. Changed files stay.")
    title = f"{plural(len(running), 'agent')} still running"
    return Confirm(title, look.stack([*lines, Content(), effect]), "Stop and quit")


class _Steps(RegexHighlighter):
    highlights: ClassVar = [r"^(?P<bold>▸ \S+)", r"^(?P<dim>  └ .*)"]


class AgentOutput(Log):
    """Follows the end unless the person has scrolled away from it."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("k", "scroll_up", show=False, system=True),
        Binding("j", "scroll_down", show=False, system=True),
    ]

    def __init__(self, run: AgentProcess) -> None:
        super().__init__(highlight=True, max_lines=_ROWS_KEPT, auto_scroll=False)
        self.highlighter = _Steps()
        self._run = run
        self._seen = self._wrapped_to = 0

    def on_mount(self) -> None:
        self.anchor()

    def catch_up(self) -> None:
        if not (width := self.scrollable_content_region.width):
            return
        if width != self._wrapped_to:
            self._seen, self._wrapped_to = 0, width
            self.clear()
        lines, self._seen = self._run.lines_after(self._seen)
        rows: list[str] = []
        for line in reversed(lines):
            parts = textwrap.wrap(line, width) if len(line) > width else [line]
            rows += reversed(parts)
            if len(rows) >= _ROWS_KEPT:
                break
        if rows:
            # `write_lines` drops empty lines, and holds on to the others until a full collection.
            self.write("\n".join(reversed(rows)) + "\n")
            # `write` measures itself before it drops the oldest rows.
            self.virtual_size = self.virtual_size.with_height(self.line_count)
            self.refresh()


class RunView(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "close", "Hide"),
        key("agent.stop", "x", "stop", "Stop", "End it, and all that it started", show=True),
        key("agent.again", "g", "again", "Run again", "Try a failed handoff once more", show=True),
        key("agent.copy", "y", "copy", "Copy", "Copy its output", show=True),
    ]

    def __init__(self, run: AgentProcess) -> None:
        super().__init__(f"{run.alias}: {run.handoff.subject}", large=True)
        self.run = run
        self._was = run.running, run.stopping
        self._heading, self._output = FixedText(), AgentOutput(run)
        self._outcome = Static(_outcome(run), id="outcome")

    def body(self) -> ComposeResult:
        yield from (self._heading, self._output, self._outcome)

    def on_mount(self) -> None:
        self.call_after_refresh(self._show)
        self.set_interval(_REFRESH_SECONDS, self._show)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        run = self.run
        if action == "stop":
            return run.running and not run.stopping
        return action != "again" or (run.result is not None and not run.result.ok)

    def action_stop(self) -> None:
        self.run.stop(f"the run was stopped by {workbench(self).setup.actor_id}")
        self._show()

    def action_again(self) -> None:
        from aidememo_tui.dialogs.run_form import offer_agents

        self.finish(None)
        offer_agents(workbench(self).home, self.run.handoff.id)

    def action_copy(self) -> None:
        copy(self, "\n".join(self.run.lines_after(0)[0]), "the output")

    def _show(self) -> None:
        run, width = self.run, self._heading.size.width
        config = run.job.config
        where = look.muted(f"{config.agent} in {look.short_path(config.workspace)}")
        status = Content.assemble(_state(run).stylize("bold"), "  ", _clock(run), "   ", where)
        self._heading.update(status.truncate(width, ellipsis=True))
        self._output.catch_up()
        if self._was != (now := (run.running, run.stopping)):
            self._was = now
            self._outcome.update(_outcome(run))
            self.refresh_bindings()


def _outcome(run: AgentProcess) -> Content:
    if (result := run.result) is None:
        return look.keyed("It keeps running while this is hidden; <app.started> brings it back.")
    if result.error:
        lines = [look.line(f"✗ {result.error[0].upper()}{result.error[1:]}.", "$text-error")]
    else:
        lines = [look.keyed("Returned to $sender, to be verified.", sender=run.handoff.from_actor)]
    if result.structured_result:
        lines.append(look.passage(result.result))
    return look.stack(lines)
