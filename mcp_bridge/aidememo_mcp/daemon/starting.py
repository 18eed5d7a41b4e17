"""Starts the daemon. The starter makes the socket, so that clients can queue while it loads."""

import _socket
import os
import sys
import time

from aidememo_mcp.daemon import address
from aidememo_mcp.daemon.wire import Link

LOG = "daemon.log"
ALONE = "--alone"
MOST_DAEMONS = 4
_BACKLOG = 512
_TRIES, _PAUSE_SECONDS = 200, 0.005


def start(program: str) -> Link:
    """Connect to the daemon, running this module as one if there is none. Raises OSError."""
    if sys.platform == "win32":
        raise OSError(address.ON_WINDOWS)
    folder, path = address.folder(), address.socket_path()
    # Under sudo, HOME may be another user's.
    if os.stat(os.path.expanduser("~")).st_uid != os.geteuid():
        raise PermissionError("the home folder is another user's")
    os.makedirs(os.path.dirname(folder), 0o700, exist_ok=True)
    os.makedirs(folder, 0o700, exist_ok=True)
    handle = address.open_folder()
    try:
        _take_turn(handle)
        try:
            return address.connect(path)
        except (FileNotFoundError, ConnectionRefusedError):
            _make_room(handle)
            _start_at(path, handle, program)
        return address.connect(path)
    finally:
        os.close(handle)


def start_alone(program: str) -> Link:
    """Start a child that serves this process only, for when no daemon can be had."""
    if sys.platform == "win32":
        raise OSError(address.ON_WINDOWS)
    ours, theirs = _socket.socketpair()
    try:
        _spawn([sys.executable, "-P", "-m", program, ALONE], theirs, output=2)
    finally:
        theirs.close()
    return Link(ours)


def _take_turn(folder_handle: int) -> None:
    if sys.platform == "win32":
        raise OSError(address.ON_WINDOWS)
    import fcntl

    for _ in range(_TRIES):
        try:
            return fcntl.flock(folder_handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(_PAUSE_SECONDS)
    raise TimeoutError("another process is starting the daemon, and does not finish")


def _make_room(folder_handle: int) -> None:
    """Remove stale sockets, and refuse to add to many: each hook may be in a new sandbox."""
    live = 0
    for name in [one for one in os.listdir(folder_handle) if one.endswith(address.ENDING)]:
        path = f"{address.folder()}/{name}"
        try:
            address.connect(path).socket.close()
        except ConnectionRefusedError:
            os.unlink(path)
            continue
        except OSError:
            pass
        live += 1
    if live >= MOST_DAEMONS:
        raise OSError(f"{live} are running already, for other environments")


def _start_at(path: str, folder_handle: int, program: str) -> None:
    if sys.platform == "win32":
        raise OSError(address.ON_WINDOWS)
    listener = _socket.socket(_socket.AF_UNIX)
    log = os.open(f"{address.folder()}/{LOG}", os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    try:
        listener.bind(address.shortened(path, folder_handle))
        listener.listen(_BACKLOG)
        # The shell ends at once, which leaves the daemon nobody's child.
        detached = ["/bin/sh", "-c", 'exec 3<&0; cd /; "$@" <&3 3<&- &', "sh"]
        command = [*detached, sys.executable, "-P", "-m", program, path]
        os.waitpid(_spawn(command, listener, output=log), 0)
    finally:
        listener.close()
        os.close(log)


def _spawn(command: list[str], given: _socket.socket, output: int) -> int:
    """Run a command in a session of its own, with a socket as its standard input."""
    if sys.platform == "win32":
        raise OSError(address.ON_WINDOWS)
    streams = enumerate((given.fileno(), output, output))
    actions = [(os.POSIX_SPAWN_DUP2, source, target) for target, source in streams]
    # Whose memory it is comes with each request. By default, each thread would get its own heap.
    env = {name: value for name, value in os.environ.items() if not name.startswith("AIDEMEMO_")}
    env["MALLOC_ARENA_MAX"] = "2"
    try:
        return os.posix_spawn(command[0], command, env, file_actions=actions, setsid=True)
    except NotImplementedError as error:
        raise OSError(str(error)) from None
