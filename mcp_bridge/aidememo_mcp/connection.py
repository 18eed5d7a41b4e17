"""One agent's way into the tools: an MCP connection, an SDK object or a command."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from aidememo_mcp.accepted import Accepted
from aidememo_mcp.parameters import read_arguments
from aidememo_mcp.tool import Call, Reply, Tool
from aidememo_store.caller import Caller

if TYPE_CHECKING:
    from aidememo_store.store import Store


class Connection:
    def __init__(self, store: "Store", caller: Caller, max_bytes: int | None = None) -> None:
        self.store = store
        self.caller = caller
        self.accepted = Accepted(store)
        self._max_bytes = max_bytes

    def call(self, tool: Tool, arguments: Mapping[str, Any]) -> Reply:
        args = read_arguments(tool.parameters, arguments)
        caller = self.caller.naming(args.source_id, args.actor_id)
        return tool.run(Call(self.store, caller, self.accepted, self._max_bytes), args)
