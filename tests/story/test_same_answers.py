"""One scenario, played into a store of its own through each of MCP, the CLI and the SDK."""

import json
import re
from typing import get_type_hints

from aidememo_agent import AideMemoClient, replies
from aidememo_mcp.tools.catalog import TOOLS
from aidememo_tui.cli.running import run
from tests.helpers.support import NOON
from tests.mcp.agents import over_stdio

FACTS = [
    ("We decided to move jobs to Redis", ["Redis", "Worker"]),
    ("We chose a pool of 16 for Redis, at $40", ["Redis"]),
    ("Lesson: the Redis timeout was DNS and cost $120", ["Redis", "DNS"]),
    ("We decided not to move jobs to Redis", ["Redis", "Worker"]),
]
_ID = re.compile(r"\b[0-9A-HJKMNP-TV-Z]{26}\b|\b[0-9A-HJKMNP-TV-Z]{6}\b")


async def by_mcp(path):
    async with over_stdio(path) as agent:
        for content, entities in FACTS:
            await agent.fact_add(content=content, entities=entities)
        await agent.relation(**{"from": "Worker"}, relation_type="uses", to="Redis")
        report = await agent.doctor()
        return {
            "search": (await agent.search(query="redis timeout"))["results"],
            "query": await agent.query(topic="Redis"),
            "total": await agent.aggregate(query="redis", op="sum_currency"),
            "traverse": await agent.traverse(entity="Worker"),
            "stats": report["stats"],
            "issues": report["issues"],
            "workflow": await agent.workflow_start(title="Redis is slow"),
        }


def by_cli(path, capsys):
    def cli(*words):
        assert run(["--store", str(path), "--json", *words]) == 0
        return json.loads(capsys.readouterr().out)

    for content, entities in FACTS:
        cli("fact", "add", content, "-e", ",".join(entities))
    cli("entity", "relate", "Worker", "uses", "Redis")
    return {
        "search": cli("search", "redis timeout"),
        "query": cli("query", "Redis"),
        "total": cli("aggregate", "redis", "--op", "sum_currency"),
        "traverse": cli("traverse", "Worker"),
        "stats": cli("stats"),
        "issues": cli("lint")["issues"],
        "workflow": cli("workflow", "start", "Redis is slow"),
    }


def by_sdk(path):
    with AideMemoClient(path) as client:
        for content, entities in FACTS:
            client.fact_add(content, entities)
        client.call(
            TOOLS["aidememo_relation"], **{"from": "Worker"}, relation_type="uses", to="Redis"
        )
        return {
            "search": client.search("redis timeout"),
            "query": client.query("Redis"),
            "total": client.aggregate("redis", "sum_currency"),
            "traverse": client.traverse("Worker"),
            "stats": client.stats(),
            "issues": client.lint()["issues"],
            "workflow": client.workflow_start("Redis is slow"),
        }


def comparable(answers):
    """Ids, whole or short, become the order in which they first appear."""
    answers["stats"]["total_size_bytes"] = None
    for hit in answers["search"]:
        hit["session_id"] = None
    answers["workflow"] |= {"active": None, "hint": None}
    order = {}
    text = json.dumps(answers, sort_keys=True)
    return json.loads(_ID.sub(lambda id_: str(order.setdefault(id_[0][-6:], len(order))), text))


async def test_mcp_the_cli_and_the_sdk_agree(tmp_path, capsys, monkeypatch):
    for name, value in {"SOURCE_ID": "shop", "ACTOR_ID": "codex", "NOW_MS": str(NOON)}.items():
        monkeypatch.setenv(f"AIDEMEMO_{name}", value)
    mcp = comparable(await by_mcp(tmp_path / "mcp"))
    assert mcp["search"][0]["content"] == FACTS[2][0]
    assert mcp["total"]["by_unit"][0]["total"] == 160
    assert comparable(by_cli(tmp_path / "cli", capsys)) == mcp
    assert comparable(by_sdk(tmp_path / "sdk")) == mcp


def test_the_sdk_returns_the_keys_that_its_types_declare(tmp_path):
    answers = by_sdk(tmp_path / "sdk")
    with AideMemoClient(tmp_path / "sdk") as client:
        for reply, declared in [
            (answers["search"][0], replies.Hit),
            (answers["query"], replies.QueryResult),
            (answers["query"]["entity"], replies.Entity),
            (answers["traverse"], replies.Traversal),
            (answers["traverse"]["relations"][0], replies.Relation),
            (answers["stats"], replies.Stats),
            (answers["issues"][0], replies.Issue),
            (answers["workflow"], replies.Workflow),
            (client.lint(), replies.Lint),
            (client.recent()[0], replies.Fact),
            (client.entity_list()[0], replies.EntitySummary),
        ]:
            assert declared.__required_keys__ <= reply.keys() <= get_type_hints(declared).keys()
