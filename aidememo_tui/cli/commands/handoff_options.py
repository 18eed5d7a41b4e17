"""The options of the commands that can work on a team's server."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated

from cyclopts import Parameter

from aidememo_mcp.connection import Connection
from aidememo_mcp.remote.profiles import ServerProfile, chosen_profile
from aidememo_store.base.errors import InvalidInput
from aidememo_tui.cli.options import GLOBAL, Options

RemoteProfile = Annotated[
    str | None,
    Parameter(help="Keep handoffs on this profile's server. Default: AIDEMEMO_REMOTE_PROFILE."),
]


@Parameter(name="*", group=GLOBAL, allow_repeating=True)
@dataclass(frozen=True, kw_only=True)
class HandoffFlags(Options):
    remote_profile: RemoteProfile = None

    def profile(self) -> ServerProfile | None:
        profile = chosen_profile(self.remote_profile)
        if profile and (self.actor_id or self.operator):
            flag = "--operator" if self.operator else "--actor-id"
            raise InvalidInput(f"a remote profile takes no {flag}: its token names the actor")
        return profile

    def require_local(self, what: str) -> None:
        if profile := self.profile():
            raise InvalidInput(f"{what} is for local handoffs, not those of '{profile.name}'")

    @contextmanager
    def connect(self) -> Iterator[Connection]:
        profile = self.profile()
        with super().connect() as memory:
            if profile is None:
                yield memory
                return
            from aidememo_mcp.remote.team_client import TeamClient

            memory.team = TeamClient.of(profile, memory.store.location)
            with memory.team.client:
                yield memory


DEFAULTS = HandoffFlags()
