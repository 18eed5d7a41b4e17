"""Streamable HTTP: `aidememo mcp-serve`, and the bridge inside the workbench."""

import hmac
import socket
import threading
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from aidememo_mcp.addresses import SERVER_NAME, Address, is_loopback
from aidememo_mcp.budget import REPLY_BYTES
from aidememo_mcp.connection import Connection
from aidememo_mcp.parameters import read_arguments
from aidememo_mcp.server import Context, build_server
from aidememo_mcp.tool import IDENTITY
from aidememo_store.caller import Caller
from aidememo_store.errors import InvalidInput
from aidememo_store.limits import REQUEST_BYTES

if TYPE_CHECKING:
    from aidememo_store.store import Store

_CONCURRENT_CALLS = 16
_LOCAL_NAMES = ("127.0.0.1", "localhost", "[::1]")


class HttpBridge:
    """Stateless: each request names its source and actor, in its address or its arguments."""

    def __init__(
        self, store: "Store", defaults: Caller, listener: socket.socket, address: Address
    ) -> None:
        self.address = address
        self._store = store
        self._defaults = defaults
        self._listener = listener
        self._thread = threading.Thread(target=self.run, name="bridge", daemon=True)
        self._server = uvicorn.Server(
            uvicorn.Config(
                self._app,
                factory=True,
                log_config=None,
                access_log=False,
                headers=[("server", SERVER_NAME)],
                # Or a half-sent request would hold up the exit.
                timeout_graceful_shutdown=1,
            )
        )

    def run(self) -> None:
        """Serve in this thread until interrupted."""
        self._server.run([self._listener])

    def start(self) -> None:
        """Serve in the background. The port already accepts connections."""
        self._thread.start()

    def stop(self) -> None:
        self._server.should_exit = True
        if self._thread.is_alive():
            self._thread.join(timeout=5)
        self._listener.close()

    def _app(self) -> ASGIApp:
        hosts = [f"{name}{port}" for name in _LOCAL_NAMES for port in ("", ":*")]
        security = TransportSecuritySettings(
            allowed_hosts=[*hosts, self.address.authority],
            allowed_origins=[f"http://{name}:{self.address.port}" for name in _LOCAL_NAMES],
            # Other machines use names that we cannot know. They always need the token.
            validate_host=is_loopback(self.address.host),
        )
        app = build_server(self._connect, _CONCURRENT_CALLS).streamable_http_app(
            stateless_http=True,
            json_response=True,
            max_request_body_size=REQUEST_BYTES,
            transport_security=security,
        )
        return _requiring(self.address.token, app) if self.address.token else app

    def _connect(self, context: Context, arguments: Mapping[str, Any]) -> Connection:
        query = context.request.query_params if context.request else {}
        caller = self._defaults.naming(query.get("source_id"), query.get("actor_id"))
        named = caller.naming(read_arguments(IDENTITY, arguments).source_id)
        if named.source_id is None and self._store.is_personal:
            refusal = InvalidInput(
                "this store holds several projects, so an HTTP call must name its source: "
                "add ?source_id=NAME to the server's address"
            )
            self._store.activity.record(caller, "http", "connect", error=str(refusal))
            raise refusal
        return Connection(self._store, caller, REPLY_BYTES, "http")


def _requiring(token: str, app: ASGIApp) -> ASGIApp:
    refusal = PlainTextResponse(
        "Send the bridge's token as: Authorization: Bearer TOKEN\n",
        401,
        {"WWW-Authenticate": "Bearer"},
    )

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "lifespan":
            scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
            matches = hmac.compare_digest(given.strip().encode("latin-1"), token.encode())
            if not (matches and scheme.lower() == "bearer"):
                return await refusal(scope, receive, send)
        return await app(scope, receive, send)

    return guarded
