"""The MCP server, whatever its transport."""

import logging
from collections.abc import Callable, Mapping
from typing import Any

import anyio
import mcp_types as types
from mcp.server import Server, ServerRequestContext

from aidememo_mcp.budget import encode
from aidememo_mcp.connection import Connection
from aidememo_mcp.parameters import object_schema
from aidememo_mcp.tools import INSTRUCTIONS, TOOLS
from aidememo_store import __version__
from aidememo_store.errors import StoreError
from aidememo_store.text import one_line, quoted

Context = ServerRequestContext[Any, Any]
Connect = Callable[[Context, Mapping[str, Any]], Connection]
"""The connection for a request and its arguments. Runs in a worker thread."""

log = logging.getLogger(__name__)


def build_server(
    connect: Connect, concurrency: int, on_listed: Callable[[], object] = lambda: None
) -> Server[Any]:
    workers = anyio.CapacityLimiter(concurrency)

    async def list_tools(_: Context, __: object) -> types.ListToolsResult:
        on_listed()
        return types.ListToolsResult(tools=_declarations())

    async def call_tool(
        context: Context, call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        arguments = call.arguments or {}
        return await anyio.to_thread.run_sync(
            _answer, lambda: connect(context, arguments), call.name, arguments, limiter=workers
        )

    return Server(
        "aidememo",
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _declarations() -> list[types.Tool]:
    reads = types.ToolAnnotations(read_only_hint=True, open_world_hint=False)
    adds = types.ToolAnnotations(
        read_only_hint=False, destructive_hint=False, open_world_hint=False
    )
    return [
        types.Tool(
            name=tool.name,
            description=tool.description,
            input_schema=object_schema(tool.parameters),
            annotations=reads if tool.read_only else adds,
        )
        for tool in TOOLS.values()
    ]


def _answer(
    connect: Callable[[], Connection], name: str, arguments: Mapping[str, Any]
) -> types.CallToolResult:
    if name not in TOOLS:
        return _failure("unknown_tool", name, f"there is no tool {quoted(name)}")
    try:
        reply = connect().call(TOOLS[name], arguments)
    except StoreError as error:
        return _failure(error.kind, name, str(error))
    except Exception as error:
        log.exception("%s failed", name)
        return _failure("internal", name, f"{type(error).__name__}; see the server's log")
    return types.CallToolResult(content=_text(reply if isinstance(reply, str) else encode(reply)))


def _failure(kind: str, tool: str, message: str) -> types.CallToolResult:
    report = {"error_kind": kind, "tool": one_line(tool, 100), "message": message}
    return types.CallToolResult(content=_text(encode(report)), is_error=True)


def _text(text: str) -> list[types.ContentBlock]:
    return [types.TextContent(type="text", text=text)]
