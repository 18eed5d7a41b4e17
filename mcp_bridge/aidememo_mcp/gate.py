"""What every HTTP request passes: the Host and Origin checks, its token, and the body limit."""

from itertools import count

from mcp.server.transport_security import (
    RequestBodyLimitMiddleware,
    TransportSecurityMiddleware,
    TransportSecuritySettings,
)
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from aidememo_mcp.access import Access
from aidememo_mcp.addresses import Address, is_loopback
from aidememo_store.caller import Caller
from aidememo_store.limits import REQUEST_BYTES

_LOCAL_NAMES = ("127.0.0.1", "localhost", "[::1]")
_FROM_A_PROXY = ("forwarded", "x-forwarded-for", "x-real-ip")


class Gate:
    """Handlers behind it find who is calling in `request.state.caller`, and how many
    requests there have been in `request.state.number`."""

    def __init__(self, app: ASGIApp, address: Address, access: Access, defaults: Caller) -> None:
        self._app = RequestBodyLimitMiddleware(app, REQUEST_BYTES)
        self._access = access
        self._numbers = count(1)
        self._defaults = defaults
        hosts = [f"{name}{port}" for name in _LOCAL_NAMES for port in ("", ":*")]
        self._security = TransportSecurityMiddleware(
            TransportSecuritySettings(
                allowed_hosts=[*hosts, address.authority],
                allowed_origins=[f"http://{name}:{address.port}" for name in _LOCAL_NAMES],
                # Other machines use names that we cannot know. They always need a token.
                validate_host=is_loopback(address.host),
            )
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None if scope["type"] == "lifespan" else await self._check(Request(scope))
        await (refusal or self._app)(scope, receive, send)

    async def _check(self, request: Request) -> Response | None:
        if refusal := await self._security.validate_request(request):
            return refusal
        if self._access.mode == "none" and any(map(request.headers.get, _FROM_A_PROXY)):
            message = "a bridge behind a proxy needs a token; start it with --auth-token-file"
            return PlainTextResponse(f"{message}\n", 403)
        caller = self._access.admit(request.headers.get("authorization", ""), self._defaults)
        request.state.caller, request.state.number = caller, next(self._numbers)
        return None if caller else _unauthorized(request.scope["path"])


def _unauthorized(path: str) -> Response:
    message = "the token is missing, wrong or revoked; send it as: Authorization: Bearer TOKEN"
    challenge = {"WWW-Authenticate": "Bearer"}
    if path.startswith("/v1/"):
        return JSONResponse({"error": {"code": "unauthorized", "message": message}}, 401, challenge)
    return PlainTextResponse(f"{message}\n", 401, challenge)
