"""Streamable HTTP: `aidememo mcp-serve`, and the bridge inside the workbench."""

import socket
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from starlette.types import ASGIApp

from aidememo_mcp.access import Access
from aidememo_mcp.addresses import SERVER_NAME, BridgeAddress
from aidememo_mcp.admin import AdminRoutes
from aidememo_mcp.auth_middleware import AuthMiddleware
from aidememo_mcp.budget import REPLY_BYTES
from aidememo_mcp.client_names import ACTORS
from aidememo_mcp.connection import Connection
from aidememo_mcp.parameters import read_call, respelled
from aidememo_mcp.plain_posts import accepting_plain_posts
from aidememo_mcp.remote.routes import routes
from aidememo_mcp.running_calls import SideBySide
from aidememo_mcp.server import Context, announced_actor, build_server
from aidememo_mcp.tool import IDENTITY
from aidememo_store.base.argument_names import plain
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, Unavailable
from aidememo_store.base.limits import REQUEST_BYTES

if TYPE_CHECKING:
    from aidememo_store.store import Store

_CONCURRENT_CALLS = 16


class HttpBridge:
    """Serves the tools over HTTP. It keeps no state: each request names its source and actor."""

    def __init__(
        self,
        store: "Store",
        defaults: Caller,
        listener: socket.socket,
        address: BridgeAddress,
        tool_set: str = "all",
        access: Access | None = None,
    ) -> None:
        """Without `access`, it asks for the address's token, if that has one."""
        self._access = access or Access.by_token(address.token)
        self.address = address
        self.on_stop: Callable[[], object] = lambda: None
        """Called once its port is free again."""
        self._store = store
        self._tool_set = tool_set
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
                # Longer than clients keep an idle connection, or a call could cross its closing.
                timeout_keep_alive=120,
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
        self.on_stop()

    def _app(self) -> ASGIApp:
        server = build_server(self._connect, SideBySide(_CONCURRENT_CALLS), tool_set=self._tool_set)
        admin = AdminRoutes(self._store, self.address, self._access.mode)
        app = server.streamable_http_app(
            stateless_http=True,
            json_response=True,
            max_request_body_size=REQUEST_BYTES,
            # The gate checks Host and Origin, for every route.
            transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
            custom_starlette_routes=[*admin.routes(), *routes(self._store)],
        )
        return AuthMiddleware(
            accepting_plain_posts(app), self.address, self._access, self._defaults
        )

    def _connect(self, context: Context, arguments: Mapping[str, Any]) -> Connection:
        assert context.request
        try:
            query, _ = respelled(IDENTITY, dict(context.request.query_params))
        except InvalidInput as error:
            raise InvalidInput(f"in the server's address, {error}") from None
        admitted, names = context.request.state.caller, {}
        # A token refuses another source's name, so its own is brought up to date first. If the
        # store fails, the call says so, in words that are fit for that token.
        with suppress(Unavailable):
            names = self._store.renamed_sources() if admitted.bound else {}
        caller = admitted.following(names, query.get("source_id"), query.get("actor_id"))
        if caller.actor_id is None:
            # On older protocols, only the handshake names the client, and no state is kept here.
            program = context.request.headers.get("user-agent", "").partition("/")[0]
            caller = caller.naming(actor_id=announced_actor(context) or ACTORS.get(program))
        identity = {name: value for name, value in arguments.items() if plain(name) == "sourceid"}
        named = caller.following(names, read_call(IDENTITY, identity).source_id)
        if named.source_id is None and self._store.is_personal:
            refusal = InvalidInput(
                "this store holds several projects, so an HTTP call must name its source: "
                "add ?source_id=NAME to the server's address"
            )
            self._store.activity.calls.record(caller, "http", "connect", error=str(refusal))
            raise refusal
        return Connection(self._store, caller, REPLY_BYTES, "http")
