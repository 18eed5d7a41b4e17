"""What every HTTP request passes: the Host and Origin checks, its token, and the body limit."""

from itertools import count

from mcp.server.transport_security import TransportSecurityMiddleware, TransportSecuritySettings
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from aidememo_mcp.access import Access, Mode
from aidememo_mcp.addresses import BridgeAddress, is_loopback
from aidememo_mcp.remote.errors import TooLarge
from aidememo_mcp.tokens import WHERE_THE_TOKEN_IS
from aidememo_store.base.caller import Caller
from aidememo_store.base.documents import check_json, check_size
from aidememo_store.base.errors import InvalidInput

_LOCAL_NAMES = ("127.0.0.1", "localhost", "[::1]")
_FROM_A_PROXY = ("forwarded", "x-forwarded-for", "x-real-ip")


class AuthMiddleware:
    """Admits or refuses each request. Handlers behind it find who is calling in
    `request.state.caller`, and how many requests there have been in `request.state.number`."""

    def __init__(
        self, app: ASGIApp, address: BridgeAddress, access: Access, defaults: Caller
    ) -> None:
        self._app = app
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
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        if refusal := await self._check(request := Request(scope, receive)):
            return await refusal(scope, receive, send)
        try:
            unread: list[Message] = [{"type": "http.request", "body": await _body(request)}]
        except ClientDisconnect:
            return None
        except InvalidInput as error:
            return await _refusal(scope["path"], 413, TooLarge.kind, str(error))(
                scope, receive, send
            )

        async def in_one_piece() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, in_one_piece, send)

    async def _check(self, request: Request) -> Response | None:
        if refusal := await self._security.validate_request(request):
            return refusal
        if self._access.mode == "none" and any(map(request.headers.get, _FROM_A_PROXY)):
            message = "a bridge behind a proxy needs a token; start it without --no-auth"
            return _refusal(request.scope["path"], 403, "forbidden", message)
        caller = self._access.admit(request.headers.get("authorization", ""), self._defaults)
        request.state.caller, request.state.number = caller, next(self._numbers)
        return None if caller else _unauthorized(request.scope["path"], self._access.mode)


async def _body(request: Request) -> bytes:
    # A length that is declared is refused without waiting for the body.
    check_size(int(request.headers.get("content-length", 0)), "the request")
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        check_size(len(body), "the request")
    check_json(whole := bytes(body), "the request")
    return whole


def _unauthorized(path: str, mode: Mode) -> Response:
    where = WHERE_THE_TOKEN_IS if mode == "bearer" else "ask whoever runs the server for one"
    message = (
        f"the token is missing, wrong or revoked; {where}. Send it as: Authorization: Bearer TOKEN"
    )
    refusal = _refusal(path, 401, "unauthorized", message)
    refusal.headers["WWW-Authenticate"] = "Bearer"
    return refusal


def _refusal(path: str, status: int, code: str, message: str) -> Response:
    if path.startswith("/v1/"):
        return JSONResponse({"error": {"code": code, "message": message}}, status)
    return PlainTextResponse(f"{message}\n", status)
