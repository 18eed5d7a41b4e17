"""Ways to call the tools as an agent does."""

import json
import os

from mcp import Client, StdioServerParameters

from aidememo_store.base.location import for_a_child
from tests.helpers.support import AIDEMEMO


class Refused(Exception):
    """A tool error, as `kind: message`."""


class Agent:
    """The official client. `await agent.search(query="x")` gives the decoded reply."""

    def __init__(self, server):
        self.client = Client(server)

    async def __aenter__(self):
        await self.client.__aenter__()
        return self

    async def __aexit__(self, *_):
        # Told of a failure, the client would wrap it in exception groups.
        await self.client.__aexit__(None, None, None)

    def __getattr__(self, name):
        async def call(**arguments):
            result = await self.client.call_tool(f"aidememo_{name}", arguments)
            [block] = result.content
            reply = json.loads(block.text) if block.text.startswith("{") else block.text
            if result.is_error:
                assert reply["tool"] == f"aidememo_{name}"
                raise Refused(f"{reply['error_kind']}: {reply['message']}")
            return reply

        return call


def over_stdio(store_path=None, cwd=None, **settings):
    """An agent with its own `aidememo mcp` process. `actor_id="x"` sets AIDEMEMO_ACTOR_ID."""
    env = os.environ | {f"AIDEMEMO_{name.upper()}": value for name, value in settings.items()}
    args = ["--store", for_a_child(store_path), "mcp"] if store_path else ["mcp"]
    return Agent(StdioServerParameters(command=AIDEMEMO, args=args, env=env, cwd=cwd))
