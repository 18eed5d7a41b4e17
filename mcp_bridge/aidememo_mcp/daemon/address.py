"""Where the daemon listens, and who may be at the other end of its socket."""

import _socket
import os
import sys
from zlib import crc32

from aidememo_mcp.daemon.wire import Link

ENDING = ".sock"
ON_WINDOWS = "this is Windows"
# Names that start so are read once or in C, so callers in which they differ cannot share a process.
_FIXED = (
    *("HOME", "TZ", "TMPDIR", "XDG_CACHE_HOME", "PG", "HF_", "SSL_CERT_"),
    *("PYTHONPATH", "PYTHONHOME", "LD_PRELOAD"),
)
_SET_BY_US = "HF_HUB_DISABLE_TELEMETRY"
_LIMITS = (
    b"Umask:",
    b"Uid:",
    b"Gid:",
    b"NoNewPrivs:",
    b"Seccomp",
    b"Max file size",
    b"Max address space",
)
_LONGEST_ADDRESS = 100
_CONNECT_SECONDS = 0.5

_own: list[str] = []


def folder() -> str:
    return os.path.expanduser("~/.aidememo/daemon")


def identity() -> str:
    """Describe all that a client and its daemon must have in common."""
    if sys.platform == "win32":
        raise OSError(ON_WINDOWS)
    names = (name for name in os.environ if name.startswith(_FIXED) and name != _SET_BY_US)
    fixed = sorted((name, os.environ[name]) for name in names)
    host = os.uname().nodename
    return ascii((sys.executable, __file__, host, sys.getfilesystemencoding(), fixed))


def socket_path() -> str:
    name = crc32((identity() + _own_confinement()).encode())
    return f"{folder()}/{name:08x}{ENDING}"


def confinement(pid: int | str) -> str:
    """Describe a process's user, view of the files and sandbox, as far as Linux tells them."""
    if sys.platform != "linux":
        return ""
    limits = []
    for name in ("status", "limits"):
        with open(f"/proc/{pid}/{name}", "rb", buffering=0) as file:
            limits += [line for line in file.read().split(b"\n") if line.startswith(_LIMITS)]
    return repr((limits, [os.readlink(f"/proc/{pid}/ns/{kind}") for kind in ("mnt", "net")]))


def _own_confinement() -> str:
    if not _own:
        _own.append(confinement("self"))
    return _own[0]


def check_peer(connection: _socket.socket) -> None:
    """Refuse a process that is confined differently. The daemon would be its way out of a
    sandbox, and the same path could mean two files."""
    if sys.platform == "linux":
        credentials = connection.getsockopt(_socket.SOL_SOCKET, _socket.SO_PEERCRED, 12)
        if confinement(int.from_bytes(credentials[:4], sys.byteorder)) != _own_confinement():
            raise PermissionError("the other end is another user's, or in another sandbox")


def open_folder() -> int:
    """Open the sockets' folder, if it is this user's alone."""
    if sys.platform == "win32":
        raise OSError(ON_WINDOWS)
    handle = os.open(folder(), os.O_RDONLY | os.O_DIRECTORY)
    found = os.fstat(handle)
    if found.st_uid != os.geteuid() or found.st_mode & 0o077:
        os.close(handle)
        raise PermissionError(f"{folder()} is not yours alone")
    return handle


def shortened(path: str, folder_handle: int) -> str:
    """Spell a socket's path within the system's limit, by way of its open folder."""
    if len(os.fsencode(path)) <= _LONGEST_ADDRESS:
        return path
    return f"/proc/self/fd/{folder_handle}/{os.path.basename(path)}"


def connect(path: str) -> Link:
    """Connect to a daemon, or raise OSError."""
    if sys.platform == "win32":
        raise OSError(ON_WINDOWS)
    handle, connection = open_folder(), None
    try:
        connection = _socket.socket(_socket.AF_UNIX)
        connection.settimeout(_CONNECT_SECONDS)
        connection.connect(shortened(path, handle))
        check_peer(connection)
    except OSError:
        if connection:
            connection.close()
        raise
    finally:
        os.close(handle)
    return Link(connection)
