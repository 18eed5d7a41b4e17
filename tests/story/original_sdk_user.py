"""A program written for AideMemo's own SDK. It runs where only that is installed."""

import inspect
import sys

from aidememo_agent import AideMemoClient, AideMemoUnavailable, Memory

called = set()


def note_call(frame, event, _):
    if event == "call":
        called.add(frame.f_code.co_qualname)


sys.setprofile(note_call)
store, source = sys.argv[1], sys.argv[2] or None
memory = Memory.open(store_path=store, source_id=source, actor_id="codex", storage_backend="sqlite")
client = memory.client
assert client.backend == "cli"

parent = client.workflow_start("Move jobs to Redis", bm25_only=True)["session_id"]
decision = client.fact_add("We chose Redis for $40", ["Redis"], "decision", ["infra"], 0.9)
started = client.workflow_start("Fix Redis", "Jobs time out", "OPS-7", parent_session_id=parent)
session = started["session_id"]
assert (started["parent_session_id"], started["source_id"]) == (parent, source)
assert started["relevant_decisions"][0]["fact_id"] == decision
lesson = client.fact_add("The Redis timeout was DNS", ["Redis"], "lesson", session_id=session)
[batched] = client.fact_add_many([{"content": "Redis failover cost $120", "entities": ["Redis"]}])
[kept] = memory.remember([{"content": "I prefer tea"}], session_id=session)
[committed] = memory.commit_fact_batch(memory.to_fact_batch([{"observation": "Pools hold 16"}]))

assert client.search("dns")[0]["fact_id"] == lesson
assert client.query("Redis")["entity"]["name"] == "Redis"
assert kept in [fact["id"] for fact in client.context("Redis")["personalisation"]]
assert "## topic: Redis" in client.context("Redis", format="text")
assert [fact["id"] for fact in client.recent(limit=3)] == [committed, kept, batched]
assert [(entity["name"], entity["fact_count"]) for entity in client.entity_list()] == [("Redis", 3)]
assert client.traverse("Redis")["visited_count"] == 1
assert client.aggregate("Redis", "sum_currency")["by_unit"][0]["total"] == 160
assert client.stats()["fact_count"] == 7
assert client.lint()["issues"] == []
assert client.doctor()["ok"]
assert lesson in memory.session_canvas(session)
assert decision in memory.project_profile()

rows = memory.search_rows(["dns", {"query": "failover", "topic": "cost"}], limit_per_query=1)
assert [row["fact_id"] for row in rows] == [lesson, batched]
assert len(memory.dedupe_by_fact(memory.flatten_hits(memory.search_many(["pools", "pool"])))) == 1
assert len(memory.group_by_entity(rows)["Redis"]) == 2
assert memory.filter_by_source(rows, source or "elsewhere") == (rows if source else [])
assert memory.coverage_by(rows, "fact_type")["total"] == 2
assert len(memory.query_many(["Redis"])[0]["context"]["recent_facts"]) == 3
assert memory.aggregate_many(["failover"])[0]["result"]["matched"] == 1
try:
    client.traverse("Nothing")
except AideMemoUnavailable as error:
    assert "no entity" in str(error)
else:
    sys.exit("an unknown entity was accepted")

methods = {
    method.__qualname__
    for owner in (AideMemoClient, Memory)
    for name, method in inspect.getmembers(owner, inspect.isroutine)
    if not name.startswith("_")
}
print(*sorted({name.partition(".")[2] for name in methods - called}))
