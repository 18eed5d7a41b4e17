"""Asks this user's daemons how they are, and stops them. There is mostly one."""

import json
import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from aidememo_mcp.daemon import address, client, wire
from aidememo_mcp.daemon.wire import Link
from aidememo_store.base.text import plural

if TYPE_CHECKING:
    import psutil

_ANSWER_SECONDS, _LOADING_SECONDS = 3, 20
_ENDING_SECONDS = 10


class RunningDaemon(NamedTuple):
    pid: int
    answers: bool = False
    version: str | None = None
    started_at: int | None = None
    agents: int = 0
    served: int = 0
    """How many commands and hooks it has run."""

    @property
    def summary(self) -> str:
        if not self.answers:
            return f"process {self.pid}, which does not answer: it is stuck, or in a sandbox"
        agents, served = plural(self.agents, "agent"), plural(self.served, "command")
        return f"process {self.pid}, version {self.version}, {agents} connected, {served} run"


def running(seconds: float = _ANSWER_SECONDS) -> list[RunningDaemon]:
    found = []
    for path in _sockets():
        try:
            found.append(_status(address.connect(path), seconds))
        except (FileNotFoundError, ConnectionRefusedError):
            continue
        except OSError:
            found += [RunningDaemon(process.pid) for process in _listening_at(path)]
    return found


def state_in_words(daemons: list[RunningDaemon]) -> str:
    if daemons:
        return "; ".join(f"running as {one.summary}" for one in daemons)
    if reason := client.why_unused():
        return f"not used, since {reason}"
    return "not running; agents, hooks and the workbench start it"


def start(program: str) -> RunningDaemon:
    """Start the daemon unless it runs, and wait until it is ready. Raises OSError."""
    from aidememo_mcp.daemon import starting

    return _status(starting.start(program), _LOADING_SECONDS)


def stop() -> list[int]:
    """Stop them, and return their process ids. One that does not finish its calls is killed,
    which its clients survive."""
    import psutil

    stopped = [process for path in _sockets() for process in _listening_at(path)]
    for process in stopped:
        with suppress(psutil.NoSuchProcess):
            process.terminate()
            process.resume()
    deadline = time.monotonic() + _ENDING_SECONDS
    for process in stopped:
        with suppress(psutil.NoSuchProcess):
            # In a container, nothing may be there to collect a process that has ended.
            while process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.01)
                if time.monotonic() > deadline:
                    process.kill()
    return [process.pid for process in stopped]


def _sockets() -> list[str]:
    found = () if sys.platform == "win32" else Path(address.folder()).glob(f"*{address.ENDING}")
    return sorted(map(str, found))


def _listening_at(path: str) -> list["psutil.Process"]:
    """Find this user's processes that were started as the daemon of a socket."""
    import psutil

    user = psutil.Process().username()
    return [
        process
        for process in psutil.process_iter(["cmdline", "username"])
        if (words := process.info["cmdline"] or [])[1:3] == ["-P", "-m"] and words[4:] == [path]
        if process.info["username"] == user
    ]


def _status(link: Link, seconds: float) -> RunningDaemon:
    with closing(link.socket):
        link.socket.settimeout(seconds)
        link.receive()
        link.send(wire.STATUS)
        said = json.loads(link.receive()[1])
    known = {name: value for name, value in said.items() if name in RunningDaemon._fields}
    return RunningDaemon(answers=True, **known)
