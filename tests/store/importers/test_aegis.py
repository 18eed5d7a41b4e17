import io
import json
from dataclasses import replace

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.times import parse_time
from aidememo_store.importers import documents
from aidememo_store.memory.facts.values import Edit
from aidememo_store.work.tracking.values import ProgressChange
from tests.helpers.support import exported

SHOP = Caller("shop")
OPERATOR = Caller("shop", "alice", operator=True)


def test_a_memory_keeps_its_parts_and_is_found_by_its_id(store, aegis, memory, tagged):
    given = {"memory_type": "strategy", "user_id": "u1", "metadata": {"tags": ["db"]}}
    aegis(memory("9f2c41", "Pool of 32", 2, bullet_helpful=3.0, bullet_harmful=1, **given))
    fact = tagged("aegis:9f2c41")
    assert (fact.kind, fact.fact_type, fact.user_id) == ("strategy", "pattern", "u1")
    assert (fact.source_id, fact.actor_id, fact.helpful, fact.harmful) == ("shop", "ann", 3, 1)
    assert (fact.metadata, set(fact.tags)) == ({"tags": ["db"]}, {"db", "aegis:9f2c41"})
    assert fact.created_at == parse_time("2026-03-01T10:00:00Z", "", 0) < fact.updated_at


def test_nothing_private_gains_a_reader(store, aegis, memory, seen):
    report = aegis(
        memory("1", "private", scope="agent-private", shared_with_agents=["bob"]),
        memory("2", "shared", scope="agent-shared", shared_with_agents=["bob"]),
        memory("3", "recipients unknown", scope="agent-shared"),
        memory("4", "no agent", scope="agent-private", agent_id=" "),
        memory("5", "no scope", scope=None),
        memory("6", "odd scope", scope="team"),
        memory("7", "all"),
        memory("7", "another namespace", 2, namespace="prod"),
        memory("9", "reserved namespace", namespace="@global"),
        memory("10", "all", scope="agent-private", agent_id="cy", metadata={"note": "cy's own"}),
        caller=Caller("shop", "eve"),
    )
    assert seen() == seen("eve") == {"all"}
    assert seen("bob") == {"all", "shared"}
    assert seen("ann") == {
        "all",
        "shared",
        "private",
        "recipients unknown",
        "no scope",
        "odd scope",
    }
    assert (seen("ann", "prod"), seen("ann", "blog")) == ({"another namespace"}, set())
    assert b"cy's own" not in exported(store, Caller("shop", "eve"))
    assert [where for where, _ in report.problems] == ["line 9"]
    for said in ("joins the source 'shop'", "does not name", "--owner", "--as-global"):
        assert said in " ".join(report.notices)


def test_only_the_operator_makes_and_changes_global_facts(aegis, memory, seen, tagged):
    both = memory("1", "all", bullet_helpful=2), memory("2", "mine", scope="agent-private")
    with pytest.raises(InvalidInput, match="--operator"):
        aegis(*both, as_global=True)
    aegis(*both)
    aegis(*both, caller=OPERATOR, as_global=True)
    fact = tagged("aegis:1")
    assert (seen("ann", "blog"), fact.actor_id, fact.helpful) == ({"all"}, None, 2)
    aegis(memory("1", "changed", 2))
    assert aegis(memory("1", "hidden", 2, scope="agent-private")).errors == 1
    assert seen() == {"all"}
    aegis(memory("1", "changed", 2), caller=OPERATOR)
    assert seen(source="blog") == {"changed"}


def test_a_rerun_changes_nothing_from_any_source(store, aegis, memory, tagged):
    memories = [
        memory(n, "Same text", bullet_helpful=2, last_accessed_at="2026-04-01") for n in "12"
    ]
    aegis(*memories)
    head = store.changes.head()
    for caller in (SHOP, Caller("blog")):
        report = aegis(*memories, caller=caller)
        assert not report.added + report.updated
    assert "another source" in " ".join(report.notices)
    assert (store.changes.head(), tagged("aegis:2").helpful) == (head, 4)


def test_a_newer_export_updates_and_an_older_one_does_not(store, aegis, memory, tagged, agent):
    aegis(old := memory("1", "Pool of 16", bullet_helpful=1))
    store.work.votes.cast(agent, tagged("aegis:1").id, True)
    aegis(memory("1", "Pool of 32", 2, bullet_helpful=5, metadata={"v": 2}))
    aegis(old)
    fact = tagged("aegis:1")
    assert (fact.content, fact.helpful, fact.metadata) == ("Pool of 32", 6, {"v": 2})


def test_what_people_did_outlasts_a_newer_export(store, aegis, memory, tagged, seen, person):
    names = "edited", "archived", "binned", "purged", "moved"
    aegis(*(memory(name, name) for name in names))
    edited, archived, binned, purged, moved = (tagged(f"aegis:{name}").id for name in names)
    store.facts.edit(person, edited, Edit("corrected"))
    store.facts.archive(person, archived)
    store.facts.delete(person, binned)
    store.upkeep.purge.facts(person, [purged])
    store.facts.move(person, moved, "blog")
    later = {"updated_at": "2026-06-01", "bullet_helpful": 1}
    aegis(*(memory(name, name, **later) for name in names))
    assert (seen(), seen(source="blog")) == ({"corrected"}, {"moved"})
    again = memory("other id", "purged", last_accessed_at="2026-04-01")
    report = aegis(memory("purged", "reworded", scope="agent-private", **later), again)
    assert (seen("ann"), report.errors) == ({"corrected"}, 0)


def test_a_memory_that_became_private_is_withdrawn(store, aegis, memory, seen):
    aegis(public := memory("1", "Open"))
    aegis(private := memory("1", "Now secret", 2, scope="agent-private"))
    head = store.changes.head()
    aegis(public)
    aegis(private)
    assert (seen("bob"), seen("ann"), store.changes.head()) == (set(), {"Now secret"}, head)
    assert b"Now secret" not in exported(store, Caller("shop", "bob"))


def test_readers_that_are_learned_later_are_added_and_kept(store, aegis, memory, seen, tagged):
    vague = [memory(name, name, scope="agent-shared") for name in ("shared", "edited")]
    unowned = memory("2", "unowned", scope="agent-private", agent_id=None)
    aegis(*vague, unowned)
    store.facts.edit(OPERATOR, tagged("aegis:edited").id, Edit("corrected"))
    aegis(*(one | {"shared_with_agents": ["bob"]} for one in vague), unowned, owner="bob")
    assert not aegis(*vague, unowned).added.total()
    assert (seen("bob"), seen("ann")) == ({"shared", "unowned"}, {"shared", "corrected"})


def test_bad_records_are_named_and_the_rest_arrive(aegis, memory, seen):
    report = aegis(
        memory("1", " "),
        memory(None, "No id"),
        memory("3", "x", bullet_helpful=-1),
        memory("4", "x", created_at="7d"),
        memory("5", "x", scope="agent-shared", shared_with_agents="bob"),
        [],
        memory("7", "password=hunter2hunter2", memory_type="novel"),
    )
    causes = "content", "id", "bullet_helpful", "created_at", "shared_with_agents", "not"
    assert [(where, cause.split()[0]) for where, cause in report.problems] == [
        (f"line {number}", cause) for number, cause in enumerate(causes, 1)
    ]
    assert seen() == {"password=[REDACTED]"}


def test_a_document_is_streamed_up_to_any_damage(take, memory, seen, monkeypatch):
    monkeypatch.setattr(documents, "_CHUNK_BYTES", 64)
    memories = [memory(str(n), f"한국어 ] {n}") for n in range(9)]
    text = json.dumps({"stats": {}, "memories": memories}, indent=2, ensure_ascii=False)
    whole = text.encode("utf-8-sig")
    report = take("aegis", None, stream=io.BytesIO(whole[:-30]))
    assert (len(seen()), report.problems[0].where) == (8, "record 9")
    assert not take("aegis", None, stream=io.BytesIO(whole)).errors
    assert seen() == {one["content"] for one in memories}


def test_a_list_inside_a_line_is_no_document(aegis, memory, seen):
    aegis(memory("1", "Outer", metadata={"memories": [memory("2", "Inner")]}))
    assert seen() == {"Outer"}


@pytest.fixture
def tables(memory):
    at = {"namespace": "default", "created_at": "2026-03-01 10:00:00"}
    steps = {"session_id": "build", "status": "complete", "test_steps": ["logs in"]} | at
    blocked = [{"item": "c", "reason": "no key"}]
    return {
        "memories": [
            memory("old", "Pool of 16", is_deprecated=1, superseded_by="new"),
            memory("new", "Pool of 32", bullet_harmful=1),
            memory("dropped", "Pool of 8", is_deprecated=1),
            memory("expired", "Pool of 4", expires_at="2026-03-02"),
        ],
        "session_progress": [
            {"session_id": "build", "completed_items": ["a"], "blocked_items": blocked} | at,
            {"session_id": "bad", "completed_items": "[oops"} | at,
        ],
        "feature_tracker": [
            {"feature_id": "login", "verified_by": "qa"} | steps,
            {"feature_id": "claimed"} | steps,
        ],
        "ace_runs": [
            {"run_id": "r1", "status": "completed", "success": 0, "memory_ids_used": ["new", "?"]}
            | at,
            {"run_id": "r2", "status": "running"} | at,
        ],
    }


def test_a_database_brings_its_work_along(store, take, database, tables, tagged, seen, tmp_path):
    report = take("aegis", database(tmp_path / "memory.db", **tables))
    new, run = tagged("aegis:new"), store.work.runs.get(SHOP, "r1")
    assert (seen(), tagged("aegis:old").superseded_by) == ({"Pool of 32"}, new.id)
    assert (run.status, run.facts_used, new.harmful) == ("failed", [new.id], 1)
    checkpoint, page = store.work.checkpoints.checklist(SHOP, "build")
    assert (checkpoint.completed, checkpoint.blocked) == (("a",), (("c", "no key"),))
    assert {one.id: one.status for one in page.features} == {
        "login": "complete",
        "claimed": "testing",
    }
    assert report.problems == [("checkpoint bad", "completed_items is not JSON")]


def test_work_is_restored_once_and_a_run_is_finished(store, take, database, tables, tmp_path):
    take("aegis", path := database(tmp_path / "memory.db", **tables))
    store.work.checkpoints.update(SHOP, "build", ProgressChange(summary="Ours"))
    head = store.changes.head()
    take("aegis", path)
    assert store.changes.head() == head
    tables["ace_runs"][1] |= {"status": "completed", "success": 1}
    take("aegis", database(path, **tables))
    assert store.work.runs.get(SHOP, "r2").status == "completed"
    assert store.work.checkpoints.checklist(SHOP, "build").checkpoint.summary == "Ours"


def test_a_dry_run_reports_the_same_and_stores_nothing(store, take, database, tables, tmp_path):
    rehearsed = take("aegis", path := database(tmp_path / "memory.db", **tables), dry_run=True)
    assert store.changes.head() == 0
    assert rehearsed == take("aegis", path)


def test_a_bound_token_cannot_import(aegis, memory, agent):
    with pytest.raises(InvalidInput, match="cannot import"):
        aegis(memory("1", "x"), caller=replace(agent, bound=True))
