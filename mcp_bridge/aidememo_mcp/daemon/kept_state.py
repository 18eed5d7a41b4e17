"""What a connection remembers between calls. Its relay keeps a copy, for the next daemon."""

import threading
from functools import cache
from typing import NamedTuple

from pydantic import TypeAdapter

from aidememo_mcp.accepted import AcceptedState
from aidememo_mcp.connection import Connection
from aidememo_mcp.daemon.surroundings import Surroundings


class _State(NamedTuple):
    sessions: list[tuple[str | None, str]]
    accepted: AcceptedState


_NOTHING = _State([], AcceptedState([], [], {}))
_adapter = cache(lambda: TypeAdapter(_State))


class KeptState:
    """Does nothing outside the daemon."""

    def __init__(self, served: Surroundings | None) -> None:
        self._served, self._last = served, _NOTHING
        self._saving = threading.Lock()
        self.is_waiting = bool(served and served.state)
        """Whether there is something to restore."""
        if served:
            # This also tells the daemon that the client is an agent, which can move to another.
            served.keep_state(served.state)

    def restore(self, connection: Connection) -> None:
        if self._served and self._served.state and connection.active:
            self._last = _adapter().validate_json(self._served.state)
            connection.active.by_source.update(self._last.sessions)
            connection.accepted.restore(self._last.accepted)

    def save(self, connection: Connection) -> None:
        if self._served and connection.active:
            with self._saving:
                now = _State([*connection.active.by_source.items()], connection.accepted.state())
                if now != self._last:
                    self._last = now
                    self._served.keep_state(_adapter().dump_json(now))
