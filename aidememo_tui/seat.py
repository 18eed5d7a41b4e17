"""The person at the workbench: their store, who they are and what they are looking at."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, tzinfo
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from textual.binding import Binding

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import Unavailable
from aidememo_store.base.progress import Progress
from aidememo_store.base.settings import trust_notices
from aidememo_store.base.text import one_line, plural
from aidememo_store.base.times import to_datetime
from aidememo_store.search.query_line import QueryLine, parse_query_line
from aidememo_store.work.handoffs.steps import HandoffSteps
from aidememo_store.work.handoffs.values import (
    Brief,
    Desk,
    Handoff,
    HandoffStep,
    Packet,
    StepResult,
)
from aidememo_tui import keys

if TYPE_CHECKING:
    from aidememo_mcp.http import HttpBridge
    from aidememo_store.store import Store
    from aidememo_tui.app import Workbench

# The panes reload once the marks are there.
_WAIT_FOR_GIT_SECONDS = 0.2


class BridgeElsewhere(Unavailable):
    """Another workbench serves this store on the bridge's port."""


@dataclass(frozen=True)
class Setup:
    """How to get a seat. The slow parts are functions, because the workbench paints first."""

    open_store: Callable[[Progress], "Store"]
    actor_id: str
    source_id: str | None = None
    start_bridge: Callable[["Store"], "HttpBridge"] | None = None
    start_daemon: Callable[[], None] | None = None
    theme: str | None = None
    badge: str = ""
    """Shown in the status bar, such as "demo"."""
    read_only: bool = False
    bell: bool | None = None
    """Whether all news rings, or none. Unset, only urgent and overdue work does."""
    keymap: Mapping[str, str] = field(default_factory=dict)
    home: Path | None = None
    """The folder with the user's themes and config.toml. The demo has none."""
    can_set_up: bool = False
    """False for the demo and a replica, to which no agent should be connected."""

    @property
    def edits_facts(self) -> bool:
        return not self.read_only

    def refusal(self, binding: Binding) -> str:
        """Why this workbench never offers a key. The store refuses the write in any case."""
        return "This workbench is read-only." if self.read_only and keys.writes(binding) else ""

    def seat_at(self, store: "Store") -> "Seat":
        caller = Caller(self.source_id, self.actor_id, operator=True, read_only=self.read_only)
        caller = store.following(caller)
        store.notices += trust_notices(store.location)
        at_home = store.at_home(caller, Path.cwd())
        caller = replace(caller, folder=at_home.folder, checkout=at_home.checkout)
        store.repo.code.patience = _WAIT_FOR_GIT_SECONDS
        return Seat(store, caller, store.zone(), at_home.source_id)

    def connect(self, app: "Workbench", seat: "Seat") -> None:
        """Starts whatever fills the store from elsewhere."""


@dataclass(frozen=True)
class Seat:
    store: "Store"
    caller: Caller
    zone: tzinfo
    home_source: str | None
    """The source of the directory that the workbench was started in, if it has one."""
    profile: str | None = None
    """The remote profile, if the store is a replica."""
    remember: Callable[[str, Callable[[], object]], None] = lambda _label, _undo: None
    """Puts a change on the undo stack: its label, and the call that takes it back."""

    @property
    def steps(self) -> HandoffSteps:
        return self.store.work.steps

    def take(self, step: HandoffStep, *handoffs: Handoff) -> StepResult:
        """Take a step on these handoffs, and put it on the undo stack."""
        result = self.steps.take(self.caller, [handoff.id for handoff in handoffs], step)
        if result.taken:
            undo = partial(self.store.review.undo.revert_step, self.caller, result.taken)
            self.remember(f"{step.action.replace('-', ' ').capitalize()} · {which(handoffs)}", undo)
        return result

    def dispatch(self, brief: Brief) -> Packet:
        """Send a handoff. Undoing that cancels it."""
        packet = self.store.handoffs.dispatch(self.caller, brief)
        if sent := packet.handoff:
            undo = partial(self.store.work.steps.withdraw, self.caller, sent)
            self.remember(f"Hand off to {sent.to_actor}", undo)
        return packet

    def desk(self) -> Desk:
        return self.store.work.people.desk(self.caller)

    @property
    def as_me(self) -> str:
        """The flag that gives a command this person's rights."""
        return f"--remote-profile={self.profile}" if self.profile else "--operator"

    @property
    def now(self) -> datetime:
        return to_datetime(self.store.clock()).astimezone(self.zone)

    def read(self, line: str) -> tuple[Caller, QueryLine]:
        """A query line, and the caller whose view it searches."""
        query = parse_query_line(line)
        return self.store.searching(self.caller, query.source_id), query

    def sources(self) -> list[str]:
        """All that can be looked at or written to, whichever is in view."""
        return self.store.sources(self.everywhere)

    @property
    def everywhere(self) -> Caller:
        """The global facts' home is no source to choose."""
        return replace(self.caller, all_sources=True, no_global=True)

    def viewing(self, source_id: str | None) -> "Seat":
        return replace(self, caller=replace(self.caller, source_id=source_id))


def which(handoffs: Sequence[Handoff]) -> str:
    """One handoff by its subject, or how many there are."""
    return plural(len(handoffs), "handoff") if handoffs[1:] else one_line(handoffs[0].subject, 60)
