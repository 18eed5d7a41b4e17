"""The MCP server, whatever its transport."""

import logging
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import mcp_types as types
from mcp.server import Server, ServerRequestContext
from mcp.shared.exceptions import MCPError

from aidememo_mcp.budget import encode
from aidememo_mcp.client_names import NAMELESS, actor_for
from aidememo_mcp.connection import Connection
from aidememo_mcp.parameters import object_schema
from aidememo_mcp.running_calls import InOrder, RunningCall, SideBySide
from aidememo_mcp.tool import Tool
from aidememo_mcp.tools.catalog import INSTRUCTIONS, TOOL_SETS, TOOLS
from aidememo_mcp.tools.lean import unwrapped
from aidememo_store import __version__
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import Impersonation, StoreError, Unavailable
from aidememo_store.base.invisible import marked
from aidememo_store.base.text import one_line, quoted

Context = ServerRequestContext[Any, Any]
Connect = Callable[[Context, Mapping[str, Any]], Connection]
"""The connection for a request and its arguments. Runs in a worker thread."""


log = logging.getLogger(__name__)


def handshake(given: object) -> dict[str, Any]:
    """Complete the parameters of `initialize`. AideMemo's clients may send any, or none."""
    fields = given if isinstance(given, dict) else {}
    version, client = fields.get("protocolVersion"), fields.get("clientInfo")
    name = client.get("name") if isinstance(client, dict) else None
    return {
        "protocolVersion": version if isinstance(version, str) and version else "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": name if isinstance(name, str) else NAMELESS, "version": "0"},
    }


def announced_actor(context: Context) -> str | None:
    """Name the actor after the client, as its handshake or this request announces it."""
    client = context.session.client_params
    return actor_for(client.client_info.name) if client else None


def build_server(
    connect: Connect,
    turns: InOrder | SideBySide,
    on_listed: Callable[[], object] = lambda: None,
    tool_set: str = "all",
    after_call: Callable[[Connection], object] = lambda connection: None,
) -> Server[Any]:
    tools = TOOL_SETS[tool_set]
    callable_tools = tools | TOOLS if tool_set == "lean" else tools

    async def list_tools(_: Context, __: object) -> types.ListToolsResult:
        on_listed()
        return types.ListToolsResult(tools=list(map(_declaration, tools.values())))

    async def call_tool(
        context: Context, call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if (tool := callable_tools.get(call.name)) is None:
            where = f" among the {tool_set} tools" if call.name in TOOLS else ""
            return _failure("unknown_tool", call.name, f"no tool {quoted(call.name)}{where}")
        try:
            tool, arguments = unwrapped(TOOLS, tool, call.arguments or {})
        except StoreError as error:
            return _failure(error.kind, call.name, str(error))
        connected = partial(connect, context, arguments)
        work = partial(_answer, connected, tool, arguments, after_call, announced_actor(context))
        return await turns.run(RunningCall(context, tool.read_only), work)

    return Server(
        "aidememo",
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _declaration(tool: Tool) -> types.Tool:
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=object_schema(tool.parameters),
        annotations=types.ToolAnnotations(
            read_only_hint=tool.read_only,
            destructive_hint=None if tool.read_only else tool.destructive,
            open_world_hint=False,
        ),
    )


def _answer(
    connect: Callable[[], Connection],
    tool: Tool,
    arguments: Mapping[str, Any],
    after_call: Callable[[Connection], object],
    client_name: str | None,
) -> types.CallToolResult:
    name, connection = tool.name, None
    try:
        connection = connect()
        connection.client_name = client_name
        try:
            reply = connection.call(tool, arguments)
        finally:
            after_call(connection)
    except Impersonation as error:
        raise MCPError(types.INVALID_PARAMS, str(error)) from None
    except StoreError as error:
        message = message_for(connection.caller, error) if connection else str(error)
        return _failure(error.kind, name, message)
    except Exception as error:
        log.exception("%s failed", name)
        return _failure("internal", name, f"{type(error).__name__}; see the server's log")
    return types.CallToolResult(
        content=_text(marked(reply) if isinstance(reply, str) else encode(reply))
    )


def message_for(caller: Caller, error: StoreError) -> str:
    """Word an error for a caller. A bound token is not told the store's file or database."""
    if not (caller.bound and isinstance(error, Unavailable)):
        return str(error)
    log.error("%s", error)
    return "the server cannot use its store now; try again, and check whether a write was saved"


def _failure(kind: str, tool: str, message: str) -> types.CallToolResult:
    report = {"error_kind": kind, "tool": one_line(tool, 100), "message": message}
    return types.CallToolResult(content=_text(encode(report)), is_error=True)


def _text(text: str) -> list[types.ContentBlock]:
    return [types.TextContent(type="text", text=text)]
