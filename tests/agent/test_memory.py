import pytest

from aidememo_agent import CLIENT_ERRORS, AideMemoUnavailable, Memory, parse_window_ms
from tests.helpers import original


@pytest.fixture
def memory(tmp_path):
    with Memory.open(
        store_path=tmp_path / "m.sqlite", source_id="shop", actor_id="codex"
    ) as opened:
        yield opened


@pytest.fixture
def worker(memory):
    with Memory.open(store_path=memory.client.store_path) as opened:
        yield opened


@pytest.fixture
def sent(memory):
    session_id = memory.client.workflow_start("Fix the timeout")["session_id"]
    return memory.handoff_packet(
        session_id, to_actor="oncall", to_route="claude/ops", dispatch=True
    )


def test_lint_notices_what_aidememo_wrote_since_as_the_command_does(tmp_path):
    file = original.OriginalFile(tmp_path / "wiki.sqlite")
    with Memory.open(store_path=file.path) as memory:
        file.put("facts", original.fact("Written by AideMemo"))
        assert "original_wrote" in [issue["code"] for issue in memory.client.lint()["issues"]]


def test_accept_remember_and_return_pass_no_session_source_or_actor(memory, worker, sent):
    [waiting] = worker.handoff_inbox(actor_id="oncall")
    worker.handoff_accept(waiting["handoff_id"], actor_id="oncall", claim_id="one")
    [result] = worker.remember(["It was DNS"])
    assert worker.handoff_heartbeat(waiting["handoff_id"])["assignment"]["heartbeat_count"] == 1
    assert "It was DNS" in worker.session_canvas()
    worker.handoff_return(waiting["handoff_id"], result, outcome="succeeded")

    [done] = memory.handoff_outbox()
    assert (done["from_actor"], done["to_profile"], done["status"]) == ("codex", "ops", "completed")
    assert (done["result"]["content"], done["result"]["actor_id"]) == ("It was DNS", "oncall")


def test_a_handoff_can_be_previewed_watched_and_closed(memory, worker, sent):
    handoff_id = sent["handoff_id"]
    assert memory.handoff(sent["session_id"]).startswith("# AideMemo Agent Handoff")
    assert memory.handoff_board()["lanes"]["ready"] == 1
    assert memory.handoff_status(handoff_id) == worker.handoff_show(handoff_id)
    worker.handoff_accept(handoff_id, actor_id="oncall")
    assert worker.handoff_complete(handoff_id)["assignment"]["status"] == "completed"
    with pytest.raises(TypeError, match="to_actr"):
        memory.handoff(sent["session_id"], to_actr="oncall")


def test_an_observation_overrides_the_defaults_and_blank_ones_are_skipped(memory):
    observations = [" One ", {"observation": "Two", "tags": ["own"]}, {"content": " "}]
    defaults = {"default_fact_type": "lesson", "default_entities": ["Redis"], "tags": ["ops"]}
    batch = memory.to_fact_batch(observations, **defaults)
    assert [(item["content"], item["tags"]) for item in batch] == [
        ("One", ["ops"]),
        ("Two", ["own"]),
    ]
    ids = memory.remember(observations, **defaults)
    assert memory.commit_fact_batch(batch) == ids
    fact = memory.client.fact_get(ids[0])
    assert (fact["type"], fact["entities"], fact["actor_id"]) == ("lesson", ["Redis"], "codex")
    assert memory.remember([]) == []


def test_searches_carry_their_keys_and_skip_superseded_facts(memory):
    old, _ = memory.remember(["Redis is the cache", "Redis is slow"])
    memory.client.fact_add("Valkey is the cache", supersedes=old)
    memory.remember(["Redis elsewhere"], source_id="blog")
    queries = [
        "redis",
        {"query": "slow", "topic": "speed"},
        {"query": "redis", "source_id": "blog"},
    ]
    batches = memory.search_many(queries, bm25_only=True)
    assert [[hit["content"] for hit in batch["hits"]] for batch in batches] == [
        ["Redis is slow"],
        ["Redis is slow"],
        ["Redis elsewhere"],
    ]
    assert len(memory.search_rows(queries)) == 2
    assert memory.search_rows(queries, dedupe=False)[1]["topic"] == "speed"


def test_topics_totals_context_and_the_profile_come_from_the_same_facts(memory):
    memory.remember(
        ["Redis was down 20 minutes", "Redis was down 1 hour"], default_entities=["Redis"]
    )
    [topic] = memory.query_many([{"topic": "redis", "limit": 1}])
    assert (topic["context"]["entity"]["name"], len(topic["context"]["search"])) == ("Redis", 1)
    count, total = memory.aggregate_many(["redis", {"query": "redis", "op": "sum_duration"}])
    assert (count["result"]["matched"], total["result"]["total_minutes"]) == (2, 80)
    assert memory.client.aggregate("redis", "sum_duration") == total["result"]
    assert len(memory.client.query("redis")["search"]) == 2
    assert len(memory.client.context()["recent"]) == 2
    assert memory.client.context("redis", format="text").startswith("# context · topic: redis")
    assert "down 20 minutes" in memory.project_profile()


def test_the_sdk_has_no_reply_budget(memory):
    memory.remember([f"Redis {n} " + "x" * 8000 for n in range(10)])
    assert all(len(hit["content"]) > 8000 for hit in memory.client.query("redis", 10)["search"])


def test_a_write_says_what_it_redacted(memory):
    memory.client.fact_add("staging uses DB_PASSWORD=fake-otter-4417")
    assert memory.client.notices[0].startswith("Redacted")


def test_the_environment_gives_the_defaults(tmp_path, monkeypatch):
    monkeypatch.setenv("AIDEMEMO_ACTOR_ID", "claude")
    with Memory.open() as memory:
        assert memory.client.store_path.endswith(".aidememo/memory.sqlite")
        fact = memory.client.fact_get(memory.client.fact_add("x"))
    assert (fact["source_id"], fact["actor_id"]) == ("personal", "claude")


def test_every_refusal_is_the_one_error_with_a_kind(memory, tmp_path):
    for attempt, kind in [
        (lambda: memory.remember(["Fine", {"content": "x", "fact_type": "idea"}]), "invalid_input"),
        (lambda: memory.client.fact_add(" "), "invalid_input"),
        (lambda: memory.client.search("x", limit=-1), "invalid_input"),
        (lambda: memory.search_many([{"query": "x", "limit": "many"}]), "invalid_input"),
        (lambda: memory.handoff_show("handoff-" + "0" * 26), "not_found"),
        (lambda: Memory.open(store_path=tmp_path), "unavailable"),
        (lambda: Memory.open(storage_backend="redb"), "invalid_input"),
    ]:
        with pytest.raises(CLIENT_ERRORS) as raised:
            attempt()
        assert (type(raised.value), raised.value.kind) == (AideMemoUnavailable, kind)
    assert memory.client.context()["recent"] == []


def test_a_window_is_a_duration():
    assert parse_window_ms("2h") == 7_200_000
    with pytest.raises(ValueError, match="not a duration"):
        parse_window_ms("soon")


def test_a_batch_refuses_a_filter_that_its_tool_lacks_and_names_its_labels(memory):
    with pytest.raises(AideMemoUnavailable, match="cannot filter by since"):
        memory.query_many([{"topic": "redis", "since": "2020-01-01"}])
    [labelled] = memory.aggregate_many([{"query": "redis", "ticket": 7}])
    assert labelled["ticket"] == 7 and "ticket" in "".join(memory.client.notices)
    memory.aggregate_many(["redis"])
    assert "ticket" not in "".join(memory.client.notices)


def test_the_filter_is_imported_as_the_manual_says(memory):
    from aidememo_store.facts.values import FactFilter

    memory.remember([{"content": "Redis evicts", "tags": ["ops"]}, "Redis persists"])
    hits = memory.client.search("redis", where=FactFilter(tag="ops"))
    assert [hit["content"] for hit in hits] == ["Redis evicts"]
