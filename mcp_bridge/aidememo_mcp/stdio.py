"""`aidememo mcp`: one agent, over standard input and output."""

import json
import re
import sys
import threading
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, cast

import anyio
import mcp_types as types
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage
from pydantic import ValidationError

from aidememo_mcp.budget import REPLY_BYTES
from aidememo_mcp.connection import Connection
from aidememo_mcp.daemon.kept_state import KeptState
from aidememo_mcp.daemon.surroundings import surroundings
from aidememo_mcp.running_calls import InOrder
from aidememo_mcp.server import Context, announced_actor, build_server, handshake
from aidememo_store.base.caller import Caller
from aidememo_store.base.documents import check_json, check_size
from aidememo_store.base.errors import InvalidInput, StoreError
from aidememo_store.base.limits import KIB, REQUEST_BYTES

if TYPE_CHECKING:
    from aidememo_mcp.remote.team_client import TeamClient
    from aidememo_store.store import Store

_LEADING_ID = re.compile(rb'\s*\{(?:\s*"\w+"\s*:\s*"[^"]*"\s*,)*?\s*"id"\s*:\s*(\d{1,15})\b')
_TRAILING_ID = re.compile(rb'"id"\s*:\s*(\d{1,15})\s*\}\s*$')
_OWN_HANDSHAKE = "aidememo-handshake"
_AFTER_THE_REPLY = 0.05


def serve_stdio(
    open_store: Callable[[], tuple["Store", Caller]],
    kept: KeptState,
    tool_set: str = "all",
    team: "TeamClient | None" = None,
) -> None:
    """Serve until the input ends. The store opens after the handshake, so as not to delay it."""
    lock = threading.Lock()
    opened: list[Connection] = []

    def open_once() -> Connection:
        with lock:
            if not opened:
                opened.append(Connection(*open_store(), REPLY_BYTES, "stdio", team))
                kept.restore(opened[0])
                opened[0].store.search.meaning.keep_up()
        return opened[0]

    def connect(context: Context, _: object) -> Connection:
        connection = open_once()
        if connection.caller.actor_id is None:
            connection.caller = connection.caller.naming(actor_id=announced_actor(context))
        return connection

    def warm_up() -> None:
        # The agent hears of a failure from its first call, which tries again.
        with suppress(StoreError):
            connection = open_once()
            connection.store.search.warm_up(connection.caller)

    warming = threading.Timer(_AFTER_THE_REPLY, warm_up)

    def warm_up_soon() -> None:
        if warming.ident is None:
            warming.start()

    async def main() -> None:
        server = build_server(connect, InOrder(), warm_up_soon, tool_set, after_call=kept.save)
        await _Wire().serve(server)

    try:
        anyio.run(main)
    except* BrokenPipeError:
        pass
    finally:
        warming.cancel()
        if warming.is_alive():
            warming.join()
        for connection in opened:
            connection.store.close()


class _RelayedOutput:
    async def write(self, text: str) -> None:
        sys.stdout.buffer.write(text.encode())

    async def flush(self) -> None:
        sys.stdout.buffer.flush()


class _Wire:
    """Stands between the transport and the server, which on its own would drop the calls in
    flight when the input ends."""

    def __init__(self) -> None:
        self._unanswered: Counter[object] = Counter()
        self._answered = anyio.Event()
        self._greeted = False
        self._to_server, self._requests = anyio.create_memory_object_stream[Any]()
        self._replies, self._from_server = anyio.create_memory_object_stream[SessionMessage]()

    async def serve(self, server: Any) -> None:
        lines = cast(anyio.AsyncFile[str], self._lines())
        # On its own, the transport would take over the whole daemon's standard output.
        output = cast(anyio.AsyncFile[str], _RelayedOutput()) if surroundings.get() else None
        async with (
            stdio_server(lines, output) as (incoming, outgoing),
            anyio.create_task_group() as tasks,
        ):
            tasks.start_soon(self._pass_requests, incoming)
            tasks.start_soon(self._pass_replies, outgoing)
            async with self._replies:
                options = server.create_initialization_options()
                await server.run(self._requests, self._replies.clone(), options)

    async def _lines(self) -> AsyncIterator[str]:
        def read() -> bytes:
            try:
                return sys.stdin.buffer.readline(REQUEST_BYTES + 1)
            except ConnectionError:
                return b""

        while line := await anyio.to_thread.run_sync(read, abandon_on_cancel=True):
            try:
                check_size(len(line), "the request")
                check_json(line, "the request")
            except InvalidInput as error:
                head, tail = line[:KIB], line[-KIB:]
                while line and not line.endswith(b"\n"):
                    line = await anyio.to_thread.run_sync(read, abandon_on_cancel=True)
                    tail = (tail + line[-KIB:])[-KIB:]
                found = _LEADING_ID.match(head) or _TRAILING_ID.search(tail)
                request_id = int(found[1]) if found else None
                await self._refuse(request_id, types.INVALID_REQUEST, str(error))
                continue
            if line := line.removeprefix(BOM_UTF8).strip():
                try:
                    types.jsonrpc_message_adapter.validate_json(line, by_name=False)
                except ValidationError as error:
                    await self._refuse_malformed(line, error)
                else:
                    yield line.decode()

    async def _pass_requests(self, incoming: Any) -> None:
        async with self._to_server:
            async for item in incoming:
                # The transport itself answers whatever else it rejects.
                if isinstance(item, SessionMessage):
                    self._track_request(item.message)
                    await self._greet_before(item.message)
                    await self._to_server.send(item)
            while +self._unanswered:
                self._answered = anyio.Event()
                await self._answered.wait()

    async def _greet_before(self, message: types.JSONRPCMessage) -> None:
        """Make the handshake for a client that skips it, as AideMemo allows."""
        if self._greeted or not isinstance(message, types.JSONRPCRequest):
            return
        self._greeted = message.method != "ping"
        meta = (message.params or {}).get("_meta")
        names_its_version = isinstance(meta, dict) and types.PROTOCOL_VERSION_META_KEY in meta
        if message.method.startswith("tools/") and not names_its_version:
            hello = types.JSONRPCRequest(
                jsonrpc="2.0", id=_OWN_HANDSHAKE, method="initialize", params=handshake(None)
            )
            await self._to_server.send(SessionMessage(hello))

    def _track_request(self, message: types.JSONRPCMessage) -> None:
        if isinstance(message, types.JSONRPCRequest):
            self._unanswered[str(message.id)] += 1
            if message.method == "initialize":
                message.params = handshake(message.params)
        elif isinstance(message, types.JSONRPCNotification) and message.method.endswith(
            "/cancelled"
        ):
            self._unanswered.pop(str((message.params or {}).get("requestId")), None)

    async def _pass_replies(self, outgoing: Any) -> None:
        async with outgoing, self._from_server:
            async for item in self._from_server:
                if getattr(item.message, "id", None) != _OWN_HANDSHAKE:
                    await outgoing.send(item)
                if isinstance(item.message, types.JSONRPCResponse | types.JSONRPCError):
                    self._unanswered -= Counter([str(item.message.id)])
                    self._answered.set()

    async def _refuse_malformed(self, line: bytes, error: ValidationError) -> None:
        """Refuse a line, under the request's id if that can be read. A notification gets no
        reply."""
        try:
            message = json.loads(line.decode(errors="replace"))
        except ValueError:
            return await self._refuse(None, types.PARSE_ERROR, "the line is not JSON")
        fields = message if isinstance(message, dict) else {}
        if isinstance(fields.get("method"), str) and "id" not in fields:
            return None
        given = fields.get("id")
        can_be_sent = type(given) is int or (isinstance(given, str) and given.isprintable())
        request_id = given if can_be_sent else None
        if error.errors()[0]["type"] == "json_invalid":
            why = "the line is not valid Unicode: it holds half a surrogate pair, or is not UTF-8"
            return await self._refuse(request_id, types.PARSE_ERROR, why)
        return await self._refuse(request_id, types.INVALID_REQUEST, "the line is not JSON-RPC 2.0")

    async def _refuse(self, request_id: int | str | None, code: int, message: str) -> None:
        self._unanswered[str(request_id)] += 1
        error = types.ErrorData(code=code, message=message)
        reply = types.JSONRPCError(jsonrpc="2.0", id=request_id, error=error)
        await self._replies.send(SessionMessage(reply))
