"""What an agent's connection has decided and remembers. Its relay keeps a copy for the next daemon,
which must not decide again: the settings or the folder may have changed since.

That daemon may be a later version, so a new field needs a default.
"""

import json
import threading
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from aidememo_mcp.accepted import AcceptedState
from aidememo_mcp.connection import Connection
from aidememo_mcp.daemon.surroundings import surroundings
from aidememo_store.base.caller import Caller
from aidememo_store.base.location import Location, for_a_child, parse_location
from aidememo_store.base.settings import Settings


@dataclass(frozen=True)
class _State:
    store: str
    settings: dict[str, Any]
    folder: str
    caller: Caller | None = None
    sessions: list[tuple[str | None, str]] = field(default_factory=list)
    accepted: AcceptedState = field(default_factory=AcceptedState)


_adapter = cache(lambda: TypeAdapter(_State))


class KeptState:
    """Keeps nothing outside the daemon."""

    def __init__(self) -> None:
        self._served, self._saving = surroundings.get(), threading.Lock()
        self._state: _State | None = None
        if self._served and self._served.state:
            self._state = _adapter().validate_python(json.loads(self._served.state))
            self._served.folder = self._state.folder
            self._served.keep_state(self._served.state)

    @property
    def opened(self) -> tuple[Settings, Location] | None:
        """What an earlier daemon was using."""
        state = self._state
        return (Settings(state.settings), parse_location(state.store)) if state else None

    @property
    def caller(self) -> Caller | None:
        return self._state.caller if self._state else None

    def begin(self, settings: Settings, store: Location) -> None:
        if self._served:
            self._keep(_State(for_a_child(store), settings.values, self._served.folder))

    def restore(self, connection: Connection) -> None:
        if self._state and connection.active:
            connection.active.by_source.update(self._state.sessions)
            connection.accepted.restore(self._state.accepted)
            self.save(connection)

    def save(self, connection: Connection) -> None:
        with self._saving:
            if self._state and connection.active:
                # A folder is given its source for good only once there is a store.
                caller = connection.caller if connection.store.exists else None
                sessions, accepted = (
                    connection.active.by_source.items(),
                    connection.accepted.state(),
                )
                self._keep(
                    replace(self._state, caller=caller, sessions=[*sessions], accepted=accepted)
                )

    def _keep(self, state: _State) -> None:
        if self._served and state != self._state:
            self._state = state
            self._served.keep_state(json.dumps(_adapter().dump_python(state), default=str).encode())
