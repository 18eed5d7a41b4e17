from dataclasses import replace

import pytest

from aidememo_mcp.budget import REPLY_BYTES, encode
from aidememo_store.base.errors import InvalidInput, NotFound
from tests.helpers.support import add
from tests.mcp.probing import declared


@pytest.fixture
def relate(call, store, agent):
    add(store, agent, "letters", entities=list("ABCDE"))

    def relate(pair, **more):
        return call("relation", **{"from": pair[0]}, relation_type="uses", to=pair[1], **more)

    # The long way to D comes first, so that a depth-first walk would take it.
    for pair in ("AB", "BC", "CD", "AD", "DE", "DA"):
        relate(pair)
    return relate


def test_a_path_is_the_shortest_and_goes_forward(call, relate):
    def path(pair):
        steps = call("path", **{"from": pair[0]}, to=pair[1])["path"]
        return steps and "".join(step["to_name"] for step in steps)

    assert [path(pair) for pair in ("AE", "BA", "AA", "EA")] == ["DE", "CDA", [], None]
    relate("AD", action="remove")
    assert path("AE") == "BCDE"


def test_traverse_misses_nothing_within_its_depth(call, relate):
    def names(**arguments):
        return "".join(entity["name"] for entity in call("traverse", **arguments)["entities"])

    assert names(entity="A") == "ABDCE"
    assert names(entity="A", depth=0) == "A"
    assert names(entity="D", depth=1, direction="Backward") == "DCA"
    assert names(entity="D", depth=1, direction="both") == "DCAE"


def test_a_repeated_relation_gains_evidence(call, relate):
    assert not relate("DE", evidence=["a.py"])["changed"]
    relate("DE", evidence=["a.py", "b.py"])
    [relation] = call("traverse", entity="E", depth=1, direction="reverse")["relations"]
    assert (relation["evidence"], relation["scope_source_id"]) == (["a.py", "b.py"], "shop")


def test_another_source_sees_and_removes_no_relation(connect, relate, store, agent):
    blog = connect(agent.naming("blog"))
    blog("fact_add", content="x", entities=["A", "B"])
    assert blog("traverse", entity="A")["relations"] == []
    with pytest.raises(NotFound):
        blog("relation", action="remove", **{"from": "A"}, relation_type="uses", to="B")


def test_entities_are_read_described_and_paged(call, store, agent):
    store.graph.add(agent, "Worker", "Service", tags=["core"], source_page="worker.md")
    store.graph.add(agent, "Redis")
    call("entity_describe", name="worker", summary="Runs jobs")
    assert call("entity_get", name="worker") == {
        "name": "Worker",
        "type": "service",
        "facts": 0,
        "tags": ["core"],
        "summary": "Runs jobs",
        "source_page": "worker.md",
    }
    assert call("entity_describe", name="Worker", summary="").startswith("Cleared")
    assert [e["tags"] for e in call("entity_list", type="service")["entities"]] == [["core"]]
    assert [call("entity_list", limit=1, offset=n)["next_offset"] for n in (0, 1)] == [1, None]
    session = call("workflow_start", title="Pools")["session_id"]
    assert call("entity_get", name=session)["source_page"] == "Pools"


def test_only_a_bound_token_is_refused_what_its_source_says_of_entities(
    call, connect, store, agent
):
    store.graph.add(agent, "Redis", aliases=["Secret cache"], tags=["secret"])
    store.graph.describe(agent, "Redis", summary="A secret", source_page="secret.md")
    add(store, agent, "Jobs time out", entities=["Redis"])
    bound = connect(replace(agent, bound=True))
    about = {"name": "Redis", "entity": "Redis", "topic": "Redis"}
    for tool in ("entity_get", "entity_list", "traverse", "query"):
        assert "secret" in encode(call(tool, **about))
        assert "secret" not in encode(bound(tool, **about)).lower()
    with pytest.raises(NotFound, match=r"cach'$"):
        bound("entity_get", name="Secret cach")
    for tool in ("overview", "doctor", "entity_describe"):
        with pytest.raises(InvalidInput, match="bound token"):
            bound(tool, summary="x", **about)
    start = bound("session_start")
    assert (start["stats"]["relation_count"], start["open_issues"]["total"]) == (None, None)


def test_surveys_count_the_callers_source(call, store, agent):
    for text in ("We chose 8", "We chose 16"):
        add(store, agent, text, entities=["Pool"])
    store.graph.add(agent, "Lonely", "team")
    add(store, agent.naming("blog"), "Elsewhere", entities=["Hugo"])
    held, report, start = call("overview"), call("doctor"), call("session_start")
    assert held["stats"] == {"entities": 2, "facts": 2, "relations": 0}
    assert (held["orphans"], held["fact_types"]) == (1, [{"type": "decision", "count": 2}])
    assert (report["ok"], [i["code"] for i in report["issues"]]) == (False, ["conflict", "orphan"])
    assert start["open_issues"] == {"total": 2, "by_code": report["by_code"]}
    assert start["top_entities"][0] == {"name": "Pool", "type": "unknown", "fact_count": 2}


def test_a_large_graph_stays_in_budget(call, store, agent):
    with store.facts.atomically():
        store.graph.add(agent, "Hub")
        for n in range(200):
            name = store.graph.add(agent, f"{n} {'x' * 200}", f"type {n}").name
            store.graph.add(agent, f"orphan {n}")
            store.graph.relate(agent, "Hub", "has", name)
    for tool in ("traverse", "entity_list", "overview", "doctor", "session_start"):
        reply = call(
            tool, **declared(tool, entity="Hub", limit=900, top_n=900, top_entities_limit=900)
        )
        assert reply["truncated"]["omitted"], tool
        assert len(encode(reply).encode()) <= REPLY_BYTES, tool
    assert "137 furthest" in call("traverse", entity="Hub")["notices"][0]
