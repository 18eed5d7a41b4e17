import json
import subprocess
import sys

import pytest

from aidememo_mcp import budget
from aidememo_mcp.connection import Connection
from aidememo_mcp.tools.aggregate import aggregate
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.times import DAY
from aidememo_store.memory.facts.values import Draft
from aidememo_store.search.totals.values import Op
from tests.helpers.support import NOON, add


@pytest.fixture
def call(store, agent):
    connection = Connection(store, agent, budget.REPLY_BYTES)
    return lambda query="redis", **given: connection.call(aggregate, {"query": query, **given})


@pytest.fixture
def outage(store, agent):
    add(store, agent, "Redis may need $10-$20 more")
    text = "Redis was down for 90 minutes on 2026-03-04 and cost $0.10 and $0.20"
    return add(store, agent, text, fact_type="error", entities=["Redis"])


def test_counts_and_lists(call, outage):
    counted = call(relevance_threshold="0.9")
    assert (counted["op"], counted["matched"], counted["facts_considered"]) == ("count", 2, 2)
    [item] = call(op="enumerate", fact_type="error", preview_chars=5)["items"]
    assert (item["id"], item["content"], item["entities"]) == (outage, "Redis…", ["Redis"])
    groups = {group["entity"]: group for group in call(op="by_entity")["groups"]}
    assert (groups["Redis"]["count"], groups["Redis"]["fact_types"]) == (1, ["error"])
    assert groups["(no entity)"]["max_score"] > 0


def test_money(call, outage):
    reply = call(op="sum_currency")
    [usd] = reply["by_unit"]
    assert (usd["unit"], usd["total"], usd["exact"]) == ("USD", 0.3, "0.30")
    assert (usd["mentions"], usd["samples"]) == (2, ["$0.10", "$0.20"])
    assert [item["raw"] for item in reply["ambiguous"]] == ["$10-$20"]
    assert {item["fact_id"] for item in reply["evidence"]} == {outage}


def test_time(call, outage):
    reply = call(op="sum_duration", group_by="type")
    assert (reply["total_seconds"], reply["total_hours"], reply["mentions"]) == (5400, 1.5, 1)
    assert [(group["type"], group["display"]) for group in reply["groups"]] == [
        ("error", "1 h 30 min")
    ]


def test_dates(call, outage):
    assert call(op="count_distinct_dates")["dates"] == ["2026-03-04", "2026-05-04"]
    first = call(op="timeline")["events"][0]
    assert (first["date"], first["fact_id"]) == ("2026-03-04T00:00:00+00:00", outage)


@pytest.mark.parametrize("op", Op)
def test_an_empty_answer_is_plain_json(call, op):
    assert json.loads(json.dumps(call(op=op.value), allow_nan=False))["matched"] == 0


def test_a_long_reply_is_cut_and_its_figures_are_not(store, agent, call):
    drafts = [Draft(f"Redis {n}: $3, 2h", observed_at=NOON - n * DAY) for n in range(2600)]
    store.facts.add_many(agent, drafts)
    for op in Op:
        reply = call(op=op.value, limit=5000, group_by="day")
        assert reply["matched"] == 2600
        assert len(budget.encode(reply).encode()) <= budget.REPLY_BYTES


def test_bad_arguments(call):
    for name in ("op", "match", "group_by", "fact_type"):
        with pytest.raises(InvalidInput, match="nonsense"):
            call(**{name: "nonsense"})
    with pytest.raises(NotFound):
        call(entity="Nobody")


def test_declaring_the_tool_loads_no_heavy_library():
    script = "import sys, aidememo_mcp.tools.aggregate; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"sqlalchemy", "numpy", "babel"}.isdisjoint(loaded)
