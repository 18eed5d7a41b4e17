"""Asks this user's daemons how they are, and stops them. There is mostly one."""

import json
import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from aidememo_mcp.daemon import address, client, wire
from aidememo_mcp.daemon.wire import Link
from aidememo_store.base.text import plural

_LOADING_SECONDS = 20
_ENDING_SECONDS = 70


class RunningDaemon(NamedTuple):
    pid: int
    version: str
    started_at: int
    agents: int
    served: int
    """How many commands, hooks and agents' connections it has finished with."""

    @property
    def summary(self) -> str:
        agents, served = plural(self.agents, "agent"), plural(self.served, "request")
        return f"process {self.pid}, version {self.version}, {agents} connected, {served} served"


def running(seconds: float = 2) -> list[RunningDaemon]:
    """List those that answer in time."""
    return _ask_all(wire.STATUS, seconds)


def state_in_words() -> str:
    if daemons := running():
        return "; ".join(f"running as {one.summary}" for one in daemons)
    if reason := client.why_unused():
        return f"not used, since {reason}"
    return "not running; agents, hooks and the workbench start it"


def start(program: str) -> RunningDaemon:
    """Start the daemon unless it runs, and wait until it is ready. Raises OSError."""
    from aidememo_mcp.daemon import starting

    return _ask(starting.start(program), wire.STATUS, _LOADING_SECONDS)


def stop() -> list[RunningDaemon]:
    """Stop them, and wait until they have finished what they were doing."""
    import psutil

    stopped = _ask_all(wire.STOP, _LOADING_SECONDS)
    deadline = time.monotonic() + _ENDING_SECONDS
    for one in stopped:
        with suppress(psutil.Error):
            process = psutil.Process(one.pid)
            # In a container, nothing may be there to collect a process that has ended.
            while process.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
                time.sleep(0.01)
    return stopped


def _ask_all(kind: bytes, seconds: float) -> list[RunningDaemon]:
    found = []
    sockets = () if sys.platform == "win32" else Path(address.folder()).glob(f"*{address.ENDING}")
    for path in sorted(sockets):
        with suppress(OSError):
            found.append(_ask(address.connect(str(path)), kind, seconds))
    return found


def _ask(link: Link, kind: bytes, seconds: float) -> RunningDaemon:
    with closing(link.socket):
        link.socket.settimeout(seconds)
        link.receive()
        link.send(kind)
        said = json.loads(link.receive()[1])
    return RunningDaemon(*(said[name] for name in RunningDaemon._fields))
