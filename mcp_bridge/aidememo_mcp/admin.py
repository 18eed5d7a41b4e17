"""The routes beside `/mcp`: `/health`, `/admin/status` and `/sync/since`."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import IO, TYPE_CHECKING

from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response, StreamingResponse
from starlette.routing import Route

from aidememo_mcp.access import Mode
from aidememo_mcp.addresses import BridgeAddress
from aidememo_mcp.parameters import count, read_arguments, text
from aidememo_mcp.remote.errors import Denied, status_of
from aidememo_mcp.server import message_for
from aidememo_mcp.syncing import SYNC_PATH, followed_json
from aidememo_store.base.errors import StoreError, Unavailable
from aidememo_store.base.limits import KIB
from aidememo_store.transfer.values import SYNC_PAGE

if TYPE_CHECKING:
    from aidememo_store.store import Store

_PATHS = {
    "mcp": "/mcp",
    "sse": None,
    "sync_since": SYNC_PATH,
    "health": "/health",
    "admin_status": "/admin/status",
}
_PAGE_QUERY = {"fact": text(), "limit": count(default=SYNC_PAGE), "source_id": text()}
_BLOCK = 256 * KIB


class AdminRoutes:
    def __init__(self, store: "Store", address: BridgeAddress, mode: Mode) -> None:
        self._store = store
        self._address = address
        self._mode = mode
        self._started_at = store.clock()

    def routes(self) -> list[Route]:
        return [
            _route("/health", self._health),
            _route("/admin/status", self._status),
            _route(SYNC_PATH, self._page),
        ]

    def _health(self, request: Request) -> Response:
        if not request.state.caller.bound:
            return self._status(request)
        # A bridge that cannot reach its database is not healthy.
        self._store.changes.head()
        return JSONResponse(
            {"status": "ok", "semantic_prewarm": self._store.search.meaning.readiness}
        )

    def _status(self, request: Request) -> Response:
        _refuse_bound(request)
        store = self._store
        remotes = followed_json(store)
        status = {
            "status": "ok",
            "store_path": str(store.location),
            "bind_addr": self._address.host,
            "port": self._address.port,
            "auth_mode": self._mode,
            "semantic_prewarm": store.search.meaning.readiness,
            "started_at_ms": self._started_at,
            "uptime_ms": store.clock() - self._started_at,
            "request_count": request.state.number,
            "routes": _PATHS,
            "sync": {
                "cursor_file": None,
                "exists": bool(remotes),
                "remotes_count": len(remotes),
                "remotes": remotes,
            },
        }
        return JSONResponse(status)

    def _page(self, request: Request) -> Response:
        """Send a page of changes. It goes through a file, so a slow reader holds no snapshot."""
        _refuse_bound(request)
        asked = read_arguments(_PAGE_QUERY, request.query_params)
        caller = request.state.caller.naming(asked.source_id)
        with ExitStack() as unless_sent:
            try:
                page = unless_sent.enter_context(tempfile.SpooledTemporaryFile(4 * _BLOCK))
                self._store.transfer.sync.page(
                    caller, lambda lines: page.write(lines.encode()), asked.fact, asked.limit
                )
            except OSError as error:
                raise Unavailable(f"cannot write a temporary file: {error.strerror}") from None
            unless_sent.pop_all()
        length = {"Content-Length": str(page.tell())}
        return StreamingResponse(_blocks(page), headers=length, media_type="application/x-ndjson")


def _route(path: str, handler: Callable[[Request], Response]) -> Route:
    """Make a route of a handler, which Starlette runs in a worker thread."""

    def respond(request: Request) -> Response:
        try:
            return handler(request)
        except StoreError as error:
            return PlainTextResponse(
                f"{message_for(request.state.caller, error)}\n", status_of(error)
            )

    return Route(path, respond)


def _refuse_bound(request: Request) -> None:
    if request.state.caller.bound:
        raise Denied("this route is for the administrator's token, not a bound one")


def _blocks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while block := file.read(_BLOCK):
            yield block
