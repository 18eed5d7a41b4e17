import pytest

from aidememo_mcp.budget import REPLY_BYTES
from aidememo_mcp.connection import Connection
from aidememo_mcp.tools.catalog import TOOLS


@pytest.fixture
def connect(store):
    """`connect(caller)("search", query="x")` runs a tool as a server does, without a transport."""

    def connect(caller):
        connection = Connection(store, caller, REPLY_BYTES, "stdio")
        return lambda tool, /, **arguments: connection.call(TOOLS[f"aidememo_{tool}"], arguments)

    return connect


@pytest.fixture
def call(connect, agent):
    return connect(agent)
