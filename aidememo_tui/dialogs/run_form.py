"""Starts a registered agent on a handoff, after saying what will run where."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from textual import on
from textual.app import ComposeResult
from textual.content import Content
from textual.dom import DOMNode
from textual.widgets import Input, Select, Static

from aidememo_store.base.agents import TIMEOUT_SECONDS, AgentProfile, all_profiles
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.settings import Settings
from aidememo_store.work.handoffs.values import Handoff
from aidememo_tui import look
from aidememo_tui.background import act, tell, workbench
from aidememo_tui.clipboard import copy
from aidememo_tui.dialogs.confirm import Confirm
from aidememo_tui.dialogs.dialog import Form, field, value
from aidememo_tui.dialogs.run_view import RunView
from aidememo_tui.seat import Seat

_EXAMPLE = "aidememo agent add codex-one --type codex"
_POWERS = {
    "codex": "It may edit files and run commands there, inside Codex's sandbox.",
    "claude": "It may edit files there, and run the commands that its settings allow.",
}


def offer_agents(node: DOMNode, handoff_id: str) -> None:
    app = workbench(node)

    def load(seat: Seat) -> tuple[Handoff, dict[str, AgentProfile]]:
        handoff = seat.store.handoffs.get(replace(seat.caller, all_sources=True), handoff_id)
        if handoff.state not in ("pending", "failed"):
            raise InvalidInput(f"This handoff is now {handoff.state}.")
        # Read afresh, so that an agent registered in another terminal is there at once.
        return handoff, all_profiles(Settings.load())

    def offer(handoff: Handoff, profiles: dict[str, AgentProfile]) -> None:
        runnable = {alias: profile for alias, profile in profiles.items() if profile.runnable}
        fitting = {a: p for a, p in runnable.items() if p.source_id in (None, handoff.source_id)}
        if fitting:
            app.push_screen(RunForm(handoff, fitting), show_output)
        else:
            lack = "Your agents are tied to other sources." if runnable else ""
            _how_to_register(lack).ask(app, lambda: copy(app.home, _EXAMPLE, "the command"))

    def show_output(started: bool | None) -> None:
        if started:
            app.push_screen(RunView(app.runs.latest[handoff_id]))

    if app.setup.home is None:
        tell(node, "The demo starts no real agents on its invented work.", warning=True)
    else:
        act(node, load, lambda loaded: offer(*loaded))


def _how_to_register(lack: str) -> Confirm:
    lines = [
        Content(lack or "No agent that the workbench can start is registered yet."),
        look.keyed("Register one in another terminal, then press <handoffs.run> again:\n"),
        Content.styled(f"  {_EXAMPLE}", "bold"),
        Content.styled("  aidememo agent add claude-one --type claude\n", "bold"),
        look.muted("Add --workspace DIR to fix where it works, --home DIR for its own account."),
    ]
    return Confirm("Run an agent", look.stack(lines), "Copy the first")


class RunForm(Form):
    AUTO_FOCUS = "Input"

    def __init__(self, handoff: Handoff, profiles: dict[str, AgentProfile]) -> None:
        super().__init__(f"Run an agent: {handoff.subject}", submit="Start")
        self._handoff, self._profiles = handoff, profiles
        self._alias = handoff.to_actor if handoff.to_actor in profiles else next(iter(profiles))
        self._folder = Input(placeholder="the folder that it should work in", compact=True)
        self._effect = Static(classes="section")

    def fields(self) -> ComposeResult:
        handoff = self._handoff
        yield value("Focus", look.line(handoff.focus) or look.muted("continue the session"))
        done_when = look.line(handoff.done_when) or look.muted("the sender did not say")
        yield value("Done when", done_when, tight=True)
        labels = [(_label(alias, profile), alias) for alias, profile in self._profiles.items()]
        yield field("Agent", Select(labels, value=self._alias, allow_blank=False, compact=True))
        yield field("Folder", self._folder)
        self._describe()
        yield self._effect

    def on_mount(self) -> None:
        if len(self._profiles) > 1 and self._alias != self._handoff.to_actor:
            self.query_one(Select).focus()

    @on(Select.Changed)
    def _picked(self, event: Select.Changed) -> None:
        if event.value != self._alias:
            typed = self._folder.value if self._folder.value != self._default_folder() else ""
            self._alias = str(event.value)
            self._describe(typed)
            self._folder.focus()

    def may_discard(self) -> bool:
        return not self._saving

    def write(self) -> Callable[[Seat], list[str]]:
        handoff, alias, folder = self._handoff, self._alias, self._folder.value.strip()
        runs = workbench(self).runs

        def start(seat: Seat) -> list[str]:
            from aidememo_agent.lane import WorkerLaneConfig

            if not folder:
                raise InvalidInput("name the folder that the agent should work in")
            config = WorkerLaneConfig.from_profile(alias, self._profiles[alias], handoff.id)
            runs.start(seat, handoff, config.overridden(workspace=Path(folder)))
            return []

        return start

    def _default_folder(self) -> str:
        """The workbench's own folder is not offered for another project's work."""
        seat = workbench(self).seat
        here = seat is not None and seat.home_source in (None, self._handoff.source_id)
        folder = self._profiles[self._alias].workspace or (Path.cwd() if here else None)
        return look.short_path(Path(folder)) if folder else ""

    def _describe(self, folder: str = "") -> None:
        self._folder.value = folder or self._default_folder()
        profile, addressee = self._profiles[self._alias], self._handoff.to_actor
        program = look.short_path(Path(profile.binary or profile.agent))
        everything = ", with your whole environment" if profile.env_policy == "all" else ""
        minutes = TIMEOUT_SECONDS // 60
        lines = [
            look.muted(f"Runs {program} in that folder for up to {minutes} minutes{everything}."),
            look.muted(_POWERS[profile.agent]),
        ]
        if addressee != self._alias:
            moved = f"The handoff is for {addressee}, and will be reassigned to {self._alias}."
            lines.append(look.line(moved, "$text-warning"))
        self._effect.update(look.stack(lines))


def _label(alias: str, profile: AgentProfile) -> Content:
    home = profile.config_home and look.short_path(Path(profile.config_home))
    return Content.assemble(look.line(alias), "  ", look.muted(profile.agent, profile.model, home))
