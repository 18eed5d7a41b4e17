"""aidememo_behavior."""

from aidememo_mcp.parameters import Arguments
from aidememo_mcp.tool import Call, Reply, tool


@tool("To come.", read_only=False)
def behavior(call: Call, args: Arguments) -> Reply:
    return {}
