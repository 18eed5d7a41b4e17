"""The daemon's life: it accepts clients until it is idle, outdated, replaced or told to stop."""

import gc
import json
import logging
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from aidememo_mcp.daemon import address, starting, surroundings, wire
from aidememo_mcp.daemon.serving import Client, Runner
from aidememo_mcp.daemon.wire import Link
from aidememo_store import __version__

IDLE_SECONDS = 600.0
MOST_CLIENTS = 128
"""Each has at most one store open. Further ones run their commands themselves."""
LOG_BYTES = 1 << 20
_TICK_SECONDS = 2.0
_LEAVING_SECONDS = 60
_FILES_FOR_A_CLIENT = 32
_OBJECTS_BETWEEN_COLLECTIONS = 20_000
# At the default of 5 ms, each SQL statement would wait that long for a thread that is computing.
_SWITCH_SECONDS = 0.0001

log = logging.getLogger(__name__)


def main(load: Callable[[], Runner], packages: list[Path]) -> None:
    """Serve the socket that is the standard input. `load` imports the commands, and a change in
    `packages` is an upgrade."""
    if sys.platform == "win32":
        raise OSError(address.ON_WINDOWS)
    import resource

    given = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    _close_inherited_files(but=given.fileno())
    surroundings.install()
    # To the standard error of whoever is being served, or else to the log.
    logging.basicConfig(format="%(message)s")
    if sys.argv[1] == starting.ALONE:
        client = Client(Link(given))
        with suppress(OSError):
            client.send(wire.READY)
            client.serve(client.link.receive()[1], load())
        return
    # Clients are told of the process that last called this, and check it.
    given.listen(socket.SOMAXCONN)
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = MOST_CLIENTS * _FILES_FOR_A_CLIENT
    resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if most < 0 else min(wanted, most), most))
    daemon = _Daemon(given, Path(sys.argv[1]), packages)
    try:
        run = load()
        gc.freeze()
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        sys.setswitchinterval(_SWITCH_SECONDS)
        signal.signal(signal.SIGTERM, lambda *_: daemon.stop())
        daemon.listen(run)
    finally:
        daemon.leave()


class _Daemon:
    def __init__(self, listener: socket.socket, path: Path, packages: list[Path]) -> None:
        self._listener, self._path = listener, path
        self._socket_stamp = _stamp(path)
        self._files = {file: _stamp(file) for one in packages for file in one.rglob("*.py")}
        self._started_at, self._used_at = time.time(), time.monotonic()
        self._clients: dict[Client, threading.Thread] = {}
        self._served = 0
        self._is_stopping = False

    def listen(self, run: Runner) -> None:
        self._listener.settimeout(_TICK_SECONDS)
        look_at = time.monotonic() + _TICK_SECONDS
        while not self._is_stopping:
            with suppress(TimeoutError, ConnectionError):
                connection = self._listener.accept()[0]
                # An installer writes every file again, so one shows an upgrade at once.
                if self._files.get(Path(__file__)) != _stamp(Path(__file__)):
                    return connection.close()
                self._admit(Client(Link(connection)), run)
            if (now := time.monotonic()) > look_at:
                look_at = now + _TICK_SECONDS
                if not self._is_still_wanted(now):
                    return None
                if os.fstat(2).st_size > LOG_BYTES:
                    os.ftruncate(2, 0)
        return None

    def stop(self) -> None:
        self._is_stopping = True
        with suppress(OSError):
            address.connect(str(self._path)).socket.close()

    def leave(self) -> None:
        """Make way for another daemon, and finish what has been asked. Agents' relays move on."""
        self._is_stopping = True
        if _stamp(self._path) == self._socket_stamp:
            self._path.unlink(missing_ok=True)
        self._listener.close()
        deadline = time.monotonic() + _LEAVING_SECONDS
        while self._clients and time.monotonic() < deadline:
            for client in list(self._clients):
                if client.is_agent:
                    with suppress(OSError):
                        client.link.socket.shutdown(socket.SHUT_RD)
            time.sleep(0.01)

    def _is_still_wanted(self, now: float) -> bool:
        is_idle = not self._clients and now - self._used_at > IDLE_SECONDS
        is_current = all(_stamp(file) == stamp for file, stamp in self._files.items())
        return is_current and not is_idle and _stamp(self._path) == self._socket_stamp

    def _admit(self, client: Client, run: Runner) -> None:
        thread = threading.Thread(target=self._serve, args=(client, run), daemon=True)
        self._clients[client] = thread
        try:
            thread.start()
        except RuntimeError:
            del self._clients[client]
            client.link.socket.close()

    def _serve(self, client: Client, run: Runner) -> None:
        try:
            address.check_peer(client.link.socket)
            client.send(wire.READY)
            kind, payload = client.link.receive()
            if kind == wire.RUN and len(self._clients) <= MOST_CLIENTS:
                if client.serve(payload, run):
                    self._served, self._used_at = (
                        self._served + (not client.is_agent),
                        time.monotonic(),
                    )
            elif kind == wire.STATUS:
                client.send(wire.OUTPUT, json.dumps(self._status()).encode())
            else:
                client.send(wire.DECLINED)
        except OSError as error:
            log.info("a client has gone: %s", error)
        finally:
            client.link.socket.close()
            del self._clients[client]

    def _status(self) -> dict[str, object]:
        return {
            "pid": os.getpid(),
            "version": __version__,
            "started_at": round(self._started_at * 1000),
            "agents": sum(client.is_agent for client in list(self._clients)),
            "served": self._served,
        }


def _stamp(file: Path) -> tuple[int, int] | None:
    try:
        found = file.stat()
    except OSError:
        return None
    return found.st_ino, found.st_mtime_ns


def _close_inherited_files(but: int) -> None:
    """Close all that the starter left open, or its own starter would wait for the daemon to end."""
    for number in map(int, os.listdir("/dev/fd")):  # noqa: PTH208
        if number > 2 and number != but:
            with suppress(OSError):
                os.close(number)
