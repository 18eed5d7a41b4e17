"""AideMemo's clients post bare JSON-RPC, without the headers and the greeting that MCP asks for."""

import json
from contextlib import suppress
from http import HTTPStatus

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from aidememo_mcp.server import handshake


def accepting_plain_posts(app: ASGIApp) -> ASGIApp:
    """Wrap the app to take bare JSON-RPC. The body limit, which joins a body, must come first."""

    async def adapted(scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("path") != "/mcp" or _speaks_mcp(Headers(scope=scope)):
            return await app(scope, receive, send)

        async def greeting() -> Message:
            message = await receive()
            if b'"initialize"' in message.get("body", b""):
                message["body"] = _completed(message["body"])
            return message

        async def answering(message: Message) -> None:
            if message.get("status") == HTTPStatus.ACCEPTED:
                message.update(status=HTTPStatus.NO_CONTENT.value, headers=[])
            await send(message)

        MutableHeaders(scope=scope)["accept"] = "application/json"
        return await app(scope, greeting, answering)

    return adapted


def _speaks_mcp(headers: Headers) -> bool:
    return "text/event-stream" in headers.get("accept", "")


def _completed(body: bytes) -> bytes:
    # The server says what is wrong with a malformed request.
    with suppress(ValueError, RecursionError):
        request = json.loads(body)
        if isinstance(request, dict) and request.get("method") == "initialize":
            given = request.get("params")
            return json.dumps(request | {"params": handshake(given)}).encode()
    return body
