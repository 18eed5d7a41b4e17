"""Where an HTTP bridge listens, and what a client needs in order to reach it."""

import errno
import ipaddress
import json
import socket
import sys
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlencode, urlsplit

from aidememo_mcp.tokens import BRIDGE_TOKEN, clean_token, read_token
from aidememo_store.base.errors import InvalidInput, Unavailable
from aidememo_store.base.settings import home
from aidememo_store.base.text import quoted

DEFAULT_PORT = 3000
LOOPBACK = "127.0.0.1"
SERVER_NAME = "aidememo"


@dataclass(frozen=True)
class BridgeAddress:
    host: str
    port: int
    token: str | None = field(repr=False)

    @property
    def authority(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def url(self, source_id: str | None = None, actor_id: str | None = None) -> str:
        """Return the MCP endpoint. It names whose memory is wanted, since HTTP cannot see a
        directory."""
        identity = {"source_id": source_id, "actor_id": actor_id}
        query = urlencode({key: value for key, value in identity.items() if value}, safe=":")
        return f"http://{self.authority}/mcp" + (query and f"?{query}")

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.token}"} if self.token else {}

    def client_config(self, source_id: str | None, actor_id: str | None) -> str:
        entry = {"type": "http", "url": self.url(source_id, actor_id), "headers": self.headers}
        return json.dumps({"mcpServers": {"aidememo": entry}}, indent=2)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def listen(
    host: str, port: int, token: str | None, *, guarded: bool = False
) -> tuple[socket.socket, BridgeAddress]:
    """Bind a port before serving, so that a refusal comes at once and as one line.

    Pass `guarded` when the server checks tokens other than `token`.
    """
    if not 0 <= port <= 65535:
        raise InvalidInput(f"port must be between 0 and 65535, not {port}")
    token = None if token is None else clean_token(token)
    try:
        host = str(ipaddress.ip_address(LOOPBACK if host == "localhost" else host))
    except ValueError:
        raise InvalidInput(f"cannot bind to {quoted(host)}: it is not an IP address") from None
    if not (token or guarded or is_loopback(host)):
        raise InvalidInput(
            f"{host} is reachable from other machines, so it needs an auth token of its own; "
            "give --auth-token-file or --auth-bindings-file"
        )
    # Without IPPROTO_TCP, asyncio leaves Nagle's algorithm on and each call takes 40 ms longer.
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        # On Windows, this would share a port that is in use.
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, sys.platform != "win32")
        listener.bind((host, port))
        listener.listen(128)
    except OSError as error:
        listener.close()
        if error.errno == errno.EADDRINUSE:
            raise Unavailable(f"port {port} is in use by {_who_listens(host, port)}") from None
        raise Unavailable(f"cannot listen on {host}:{port}: {error.strerror}") from None
    return listener, BridgeAddress(host, listener.getsockname()[1], token)


def local_token(url: str) -> str | None:
    """The workbench's token, if the address is that of this user's bridge on this machine."""
    parts, path = urlsplit(url), home() / BRIDGE_TOKEN
    host = parts.hostname or ""
    if not (parts.scheme == "http" and is_loopback(host) and path.exists()):
        return None
    port = parts.port or 80
    is_ours = server_name(host, port, 30) == SERVER_NAME and _is_held_by_this_user(port)
    return read_token(path) if is_ours else None


def _is_held_by_this_user(port: int) -> bool:
    """Whether this user's process listens there. Another's must not be handed the token."""
    import psutil

    me = psutil.Process().username()
    for process in psutil.process_iter(["username"]):
        with suppress(psutil.Error):
            sockets = process.net_connections("tcp") if process.info["username"] == me else []
            if any((one.status, one.laddr.port) == (psutil.CONN_LISTEN, port) for one in sockets):
                return True
    return False


def server_name(host: str, port: int, seconds: float) -> str | None:
    """The name that the holder of a port on this machine gives. No token is sent."""
    from http.client import HTTPConnection, HTTPException

    connection = HTTPConnection(host if is_loopback(host) else LOOPBACK, port, timeout=seconds)
    try:
        connection.request("HEAD", "/")
        return connection.getresponse().getheader("server")
    except (OSError, HTTPException):
        return None
    finally:
        connection.close()


def _who_listens(host: str, port: int) -> str:
    name = server_name(host, port, 0.5)
    if name == SERVER_NAME:
        return "another AideMemo workbench or server"
    return f"another program ({quoted(name)})" if name else "another program"
