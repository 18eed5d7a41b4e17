"""Commands call the agents' tools, so that `--json` and MCP cannot drift apart."""

from typing import cast

from aidememo_mcp.connection import Connection, OperationResult
from aidememo_mcp.tool import Json, Operation, T
from aidememo_tui.cli.output import notify


def call_tool(memory: Connection, name: str, /, **arguments: object) -> Json:
    """Run a tool and return its reply. Its notices also go to stderr."""
    from aidememo_mcp.tools.catalog import TOOLS

    reply = cast(Json, memory.call(TOOLS[f"aidememo_{name}"], arguments))
    notify(reply.get("notices", ()))
    return reply


def reply_of(operation: Operation[T], done: OperationResult[T]) -> Json:
    """Return the tool's reply to what has been performed. Its notices also go to stderr."""
    reply = cast(Json, operation.present(*done))
    notify(reply.get("notices", ()))
    return reply
