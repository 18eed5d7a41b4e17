"""The workbench on a team's server: a seat in a replica, which a thread keeps up to date."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast
from urllib.parse import urlsplit

from textual.binding import Binding
from textual.content import Content

from aidememo_mcp.remote.errors import Denied, Unreachable
from aidememo_mcp.remote.profiles import ServerProfile, load_profile
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, StoreError
from aidememo_store.base.progress import Progress
from aidememo_store.base.settings import Settings
from aidememo_store.base.times import MINUTE
from aidememo_store.work.handoffs.steps import HandoffSteps
from aidememo_store.work.handoffs.values import Brief, Desk, Packet
from aidememo_tui import keys, look
from aidememo_tui.background import tell
from aidememo_tui.launch import preferences, run
from aidememo_tui.seat import Seat, Setup

if TYPE_CHECKING:
    from aidememo_mcp.remote.replica import TeamReplica
    from aidememo_store.store import Store
    from aidememo_tui.app import Workbench

_POLL_SECONDS = 1
_STEPS = {
    *(f"home.{action}" for action in ("accept", "return", "hand_off")),
    *(f"handoffs.{a}" for a in ("verdict", "decline", "ask", "cancel", "reassign", "release")),
    "handoffs.prioritize",
}
_ON_THE_SERVER = "That is done in a workbench on the server's own store."
_UNAVAILABLE = {
    "app.review": f"A replica has no history to review. {_ON_THE_SERVER}",
    "app.agents": f"A token is not told what agents ask. {_ON_THE_SERVER}",
    "app.project": f"A replica has no graph, behavior maps or digests. {_ON_THE_SERVER}",
    "app.digests": f"A replica has no digests. {_ON_THE_SERVER}",
    "app.behaviors": f"A replica has no behavior maps. {_ON_THE_SERVER}",
    "app.graph": f"All projects share the graph. {_ON_THE_SERVER}",
    "home.runs": f"A replica holds no runs. {_ON_THE_SERVER}",
    "handoffs.run": "An agent started here could not write to the server.",
    "handoffs.cover": "A token answers for its own actor only.",
}


@dataclass(frozen=True)
class TeamSeat(Seat):
    """A seat whose handoffs are sent and changed on the team's server."""

    store: "TeamReplica"

    @property
    def steps(self) -> HandoffSteps:
        return self.store

    def dispatch(self, brief: Brief) -> Packet:
        return self.store.dispatch(self.caller, brief)

    def desk(self) -> Desk:
        return self.store.desk(self.caller)


@dataclass(frozen=True, kw_only=True)
class TeamSetup(Setup):
    profile: ServerProfile

    @property
    def edits_facts(self) -> bool:
        return False

    def refusal(self, binding: Binding) -> str:
        if keys.writes(binding) and not self.read_only and binding.id not in _STEPS:
            return _UNAVAILABLE.get(binding.id or "", f"This is a replica. {_ON_THE_SERVER}")
        return super().refusal(binding) or _UNAVAILABLE.get(binding.id or "", "")

    def seat_at(self, store: "Store") -> Seat:
        team = cast("TeamReplica", store)
        caller = Caller(team.project_id, team.actor_id, operator=True, read_only=self.read_only)
        caller = store.following(caller)
        return TeamSeat(team, caller, store.settings.zone(), caller.source_id, self.profile.name)

    def connect(self, app: "Workbench", seat: Seat) -> None:
        link = _Link(app, cast("TeamReplica", seat.store))
        server = f"{self.profile.name} @ {urlsplit(self.profile.url).netloc}"
        app.report(server=server, link=look.muted("○ connecting"))
        threading.Thread(target=link.keep_up, daemon=True).start()


def open_team_workbench(
    name: str, settings: Settings, read_only: bool, overrides: Iterable[object]
) -> None:
    if any(given is not None for given in overrides):
        raise InvalidInput(
            "--remote-profile takes no --store, --project, --source-id, --actor-id or --port: "
            "its token says who and where you are"
        )
    run(team_setup(load_profile(name), settings, read_only))


def team_setup(profile: ServerProfile, settings: Settings, read_only: bool = False) -> TeamSetup:
    def open_store(progress: Progress) -> "Store":
        from aidememo_mcp.remote.replica import TeamReplica

        progress("Connecting", 0, None)
        return TeamReplica(profile, settings)

    return TeamSetup(open_store, "", read_only=read_only, profile=profile, **preferences(settings))


class _Link:
    """Pulls, and says in the status bar how that goes."""

    def __init__(self, app: "Workbench", store: "TeamReplica") -> None:
        self._app = app
        self._store = store
        self._trouble = ""
        standing = store.team.replica.state()
        self._current_at = standing.updated_at if standing else store.clock()

    def keep_up(self) -> None:
        while not self._app.closing_down.is_set():
            try:
                self._store.pull(self._show_progress)
            except StoreError as error:
                self._failed(error)
            # A thread that ended here would leave "live" on the screen.
            except Exception as error:
                self._failed(StoreError(f"{type(error).__name__}: {error}"))
            else:
                self._reached(Content.styled("● live", "$text-success"))
            self._app.closing_down.wait(_POLL_SECONDS)

    def _show_progress(self, _: str, done: int, total: int | None) -> None:
        if self._app.closing_down.is_set():
            raise StoreError("the workbench has closed")
        self._reached(Content.styled(f"↓ pulling{look.share(done, total)}", "$text-warning"))

    def _reached(self, state: Content) -> None:
        if self._trouble:
            self._on_screen(lambda: tell(self._app, "Connected to the server again."))
        self._trouble, self._current_at = "", self._store.clock()
        self._show(state)

    def _failed(self, error: StoreError) -> None:
        words = {Unreachable: "unreachable", Denied: "token refused"}.get(
            type(error), "not pulling"
        )
        if words != self._trouble:
            self._trouble = words
            sentences = f"{error}.", "You can go on reading. The workbench keeps trying."
            self._on_screen(lambda: tell(self._app, *sentences, warning=True))
        age = self._store.clock() - self._current_at
        shown = look.age(age) if age >= MINUTE else "<1m"
        self._show(Content.styled(f" ✗ {words} · {shown} old ", "bold reverse $text-error"))

    def _show(self, state: Content) -> None:
        self._on_screen(lambda: self._app.report(link=state))

    def _on_screen(self, change: Callable[[], None]) -> None:
        if not self._app.closing_down.is_set():
            self._app.call_later(change)
