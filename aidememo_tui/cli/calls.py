"""Commands call the agents' tools, so that `--json` and MCP cannot drift apart."""

from typing import cast

from aidememo_mcp.connection import Connection, OperationResult
from aidememo_mcp.tool import Json, Operation, T
from aidememo_tui.cli.output import notify


def call_tool(memory: Connection, name: str, /, **arguments: object) -> Json:
    """The tool's reply. Its notices also go to stderr."""
    reply = cast(Json, _call(memory, name, arguments))
    notify(reply.get("notices", ()))
    return reply


def perform(
    memory: Connection, operation: Operation[T], /, **arguments: object
) -> OperationResult[T]:
    return memory.perform(operation, arguments)


def reply_of(operation: Operation[T], done: OperationResult[T]) -> Json:
    """The tool's reply to what has been performed. Its notices also go to stderr."""
    reply = cast(Json, operation.present(*done))
    notify(reply.get("notices", ()))
    return reply


def outline(memory: Connection, name: str, /, **arguments: object) -> str:
    """The tool's short Markdown reply."""
    return cast(str, _call(memory, name, arguments | {"format": "text"}))


def _call(memory: Connection, name: str, arguments: Json) -> Json | str:
    from aidememo_mcp.tools.catalog import TOOLS

    return memory.call(TOOLS[f"aidememo_{name}"], arguments)
