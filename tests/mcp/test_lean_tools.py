import json
import re
from pathlib import Path

import pytest
from mcp import StdioServerParameters

import aidememo_mcp
from aidememo_mcp.tools.catalog import INSTRUCTIONS
from tests.helpers.support import AIDEMEMO
from tests.mcp.agents import Agent, Refused

SKILL = Path(aidememo_mcp.__file__).parent / "plugin/skills/aidememo/SKILL.md"


async def test_the_lean_list_has_the_skills_tools_and_leads_to_the_rest(store):
    args = ["--store", str(store.location), "mcp", "--tools", "lean"]
    env = {"AIDEMEMO_MODEL": "off", "AIDEMEMO_NO_DAEMON": "1"}
    async with Agent(StdioServerParameters(command=AIDEMEMO, args=args, env=env)) as agent:
        listed = await agent.client.list_tools()
        tools = listed.model_dump(by_alias=True, exclude_none=True)["tools"]
        assert len(json.dumps(tools)) < 10_000
        named = re.findall(r"aidememo_[a-z_]+", SKILL.read_text(encoding="utf-8") + INSTRUCTIONS)
        assert set(named) == {tool["name"] for tool in tools}

        fact_id = (await agent.fact_add(content="Redis is slow", tags=["unlisted"]))["id"]
        assert (await agent.fact_pin(id=fact_id, pinned=True))["pinned"]
        [pinned] = (await agent.more(tool="pinned_context", arguments={}))["facts"]
        assert pinned["tags"] == ["unlisted"]
        assert "old_id" in (await agent.more(tool="fact_supersede"))["arguments"]["properties"]
        assert "aidememo_traverse" in (await agent.more())["tools"]
        with pytest.raises(Refused, match="no tool 'nothing'"):
            await agent.more(tool="nothing", arguments={})
        with pytest.raises(Refused, match="put 'query' inside arguments"):
            await agent.more(tool="search", query="redis")
