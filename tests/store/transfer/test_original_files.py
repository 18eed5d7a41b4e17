import json
import sqlite3
from collections import Counter

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound, Unavailable
from aidememo_store.base.ids import new_id
from aidememo_store.memory.facts.values import RETIRED_TOO, Edit, FactFilter
from aidememo_store.store import Store
from tests.helpers import original, steps
from tests.helpers.original import PINNED, POOL_OF_10, POOL_OF_32, REDIS_SESSION, OriginalFile
from tests.helpers.support import ANYONE, NOON, add, exported, imported

TEAM_A = Caller("team-a")
TOKEN = "ghp_" + "a1B2" * 9


def pick_up(store):
    return store.transfer.files.import_file(ANYONE, store.location)


def as_file(sample, opened):
    return opened(sample.path)


def as_dev_file(sample, opened):
    return opened(sample.to_dev_layout().path)


def as_export(sample, opened):
    store = opened("new.sqlite")
    assert not imported(store, sample.exported()).errors
    return store


def as_other_store(sample, opened):
    store = opened("new.sqlite")
    assert not store.transfer.files.import_file(ANYONE, sample.path).errors
    return store


@pytest.mark.parametrize("arrive", [as_file, as_dev_file, as_export, as_other_store])
def test_the_sample_arrives_whole(sample, opened, arrive):
    store = arrive(sample, opened)
    facts = store.facts.newest(ANYONE, RETIRED_TOO)
    assert (len(facts), store.facts.count(ANYONE)) == (39, 38)
    assert Counter(fact.source_id for fact in facts) == {"team-a": 22, "team-b": 14, None: 3}
    actors = {"claude:local": 14, "codex-one": 12, "codex-two": 9, None: 4}
    assert Counter(fact.actor_id for fact in facts) == actors
    assert Counter(fact.fact_type for fact in facts).most_common(1) == [("note", 8)]
    assert sum(len(fact.entity_names) for fact in facts) == 64
    assert sum(fact.observed_at is not None for fact in facts) == 2
    stats = store.review.health.stats(ANYONE)
    assert (stats.entity_count, stats.session_count, stats.relation_count) == (11, 2, 9)
    assert len(store.graph.names(ANYONE)) == 11 + 5
    assert store.graph.get(ANYONE, "redis").summary
    assert store.graph.get(ANYONE, "Legacy Cron").fact_count == 0
    session = store.sessions.get(TEAM_A, REDIS_SESSION)
    assert (session.title, session.topic) == (
        "Fix Redis timeout in worker",
        "github:example/app#123",
    )
    assert store.facts.count(TEAM_A, RETIRED_TOO._replace(session=REDIS_SESSION)) == 7
    assert store.facts.get(ANYONE, POOL_OF_10).superseded_by == POOL_OF_32
    assert [fact.id for fact in facts if fact.pinned] == [PINNED]
    assert store.search.find(Caller("team-b"), "ledger", keywords_only=True).total == 2
    for fact in facts:
        theirs = sample.get("facts", fact.id)
        for key in ("content", "tags", "source", "created_at", "updated_at", "superseded_at"):
            assert getattr(fact, key) == theirs[key]


def test_opening_leaves_its_tables_alone_and_happens_once(sample, opened):
    before, stages = sample.contents(), []
    with Store(sample.path, progress=lambda stage, *_: stages.append(stage)) as store:
        assert "39 facts, 2 sessions" in store.notices[0]
        head = store.changes.head()
    assert len(set(stages)) == 3
    again = opened(sample.path)
    assert (again.notices, again.changes.head(), sample.contents()) == ([], head, before)
    assert (pick_up(again).skipped.total(), again.changes.head()) == (61, head)


def test_an_interrupted_opening_is_finished_by_the_next(sample, opened):
    def interrupt(stage, done, _):
        if stage.startswith("Storing") and done > 20:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Store(sample.path, progress=interrupt)
    assert sample.run("SELECT count(*) FROM am_facts") == [(0,)]
    assert opened(sample.path).facts.count(ANYONE) == 38


def test_a_fact_that_aidememo_adds_later_arrives_with_the_next_opening(sample, opened):
    opened(sample.path)
    new = sample.put("facts", original.fact("Written by AideMemo"))
    store = opened(sample.path)
    assert store.facts.get(ANYONE, new["id"]).content == "Written by AideMemo"
    assert store.notices[0].startswith("Picked up")
    assert opened(sample.path).notices == []


def test_what_aidememo_writes_later_is_noticed_and_picked_up(sample, opened):
    store = opened(sample.path)
    ours, later = add(store, TEAM_A, "Written by the workbench"), NOON * 2
    store.facts.tag(ANYONE, POOL_OF_32, add=["ours"])
    assert store.transfer.files.issues(ANYONE) == []

    new = sample.put("facts", original.fact("Written by AideMemo"))
    edited = sample.get("facts", POOL_OF_32) | {"content": "A pool of 64", "updated_at": later}
    sample.put("facts", edited)
    sample.put("facts", sample.get("facts", PINNED) | {"pinned": False})
    sample.run("DELETE FROM facts WHERE id = ?", POOL_OF_10)
    assert [issue.code for issue in store.transfer.files.issues(ANYONE)] == ["original_wrote"]

    report = pick_up(store)
    assert (report.added.total(), report.updated["fact"], store.transfer.files.issues(ANYONE)) == (
        1,
        3,
        [],
    )
    pool = store.facts.get(ANYONE, POOL_OF_32)
    assert (pool.content, pool.tags[-1]) == ("A pool of 64", "ours")
    assert [hit.fact.id for hit in store.search.find(TEAM_A, "64").hits] == [POOL_OF_32]
    assert not store.facts.get(ANYONE, PINNED).pinned
    assert len(store.facts.get_many(ANYONE, [ours, new["id"]])) == 2
    operator = Caller(actor_id="alice", operator=True)
    assert store.facts.get(operator, POOL_OF_10, binned_too=True).deleted_at
    store.facts.restore(operator, POOL_OF_10)
    assert pick_up(store).updated.total() == 0


def test_relations_and_entities_that_aidememo_deleted_go_too(sample, opened):
    store = opened(sample.path)
    add(store, TEAM_A, "Ours", entities=["Gateway"])
    sample.run("DELETE FROM relations WHERE relation_type = 'owns'")
    sample.run("DELETE FROM entities WHERE name IN ('Legacy Cron', 'Gateway')")
    assert +pick_up(store).updated == {"relation": 1, "entity": 1}
    assert [store.graph.knows(ANYONE, name) for name in ("Legacy Cron", "Gateway")] == [False, True]
    store.graph.restore(ANYONE, "Legacy Cron")
    assert pick_up(store).updated.total() == 0


def test_picking_up_does_not_undo_what_was_done_here(sample, opened):
    store = opened(sample.path)
    store.facts.edit(ANYONE, POOL_OF_32, Edit("Corrected here"))
    store.facts.delete(ANYONE, PINNED)
    edge = store.graph.whole(ANYONE, 100).relations[0]
    store.graph.unrelate(ANYONE, *edge[:3])
    store.graph.delete(Caller(operator=True), "Redis")
    head = store.changes.head()
    assert not pick_up(store).errors
    assert store.changes.head() == head


def test_its_archive_arrives_as_archived(sample, opened, tmp_path):
    cold = OriginalFile(tmp_path / "wiki.sqlite.cold.sqlite", empty=True)
    cold.put("facts", sample.get("facts", POOL_OF_32))
    sample.run("DELETE FROM facts WHERE id = ?", POOL_OF_32)
    store = opened(sample.path)
    fact = store.facts.get(ANYONE, POOL_OF_32)
    assert fact.archived_at
    assert "Redis" in fact.entities
    assert store.facts.count(ANYONE) == 37


def test_data_that_is_only_in_its_wal_is_read(sample, opened):
    live = sqlite3.connect(sample.path)
    live.execute("PRAGMA journal_mode=WAL")
    live.execute("SELECT count(*) FROM facts").fetchall()
    new = sample.put("facts", original.fact("Not checkpointed yet"))
    store = as_other_store(sample, opened)
    live.close()
    assert store.facts.get(ANYONE, new["id"])


def test_irregular_data_opens(blank, opened):
    redis = blank.put("entities", original.entity("Redis\ncache", {"custom": "Service"}))
    session = blank.put("entities", original.entity(new_id("session-"), "session"))
    one, two, own = new_id(), new_id(), new_id()
    retired = {"superseded_at": NOON}
    for record in (
        original.fact("Dangling", entity_ids=[new_id(), redis["id"]], tags=["a", "A", " "]),
        original.fact("Ping", id=one, superseded_by=two, **retired),
        original.fact("Pong", id=two, superseded_by=one, **retired),
        original.fact("Itself", id=own, superseded_by=own, **retired),
        original.fact("Lost successor", superseded_by=new_id(), **retired),
        original.fact("Expired", **retired),
        original.fact(""),
        original.fact("A NUL\0 and " + "long " * 60_000),
        original.fact("Ours", source_id="a", entity_ids=[session["id"]]),
        original.fact("Theirs", source_id="b", entity_ids=[session["id"]], created_at=NOON + 1),
    ):
        blank.put("facts", record)
    blank.put("relations", original.relation(redis, "uses", {"id": new_id()}))
    store = opened(blank.path)
    facts = store.facts.newest(ANYONE, RETIRED_TOO)
    assert len(facts) == 10
    assert all(store.facts.history(ANYONE, fact.id) for fact in facts)
    assert store.graph.get(ANYONE, "Redis cache").entity_type == "service"
    assert (list(facts[-1].entities), facts[-1].tags) == (["Redis cache"], ["a"])
    assert "1 record left out" in store.notices[1]
    canvas = store.sessions.canvas(Caller("a"), session["name"]).markdown
    assert "Ours" in canvas
    assert "Theirs" not in canvas
    assert imported(opened("copy.sqlite"), exported(store)).added["fact"] == 10


def test_the_dev_layouts_sessions_and_handoffs_carry_on(blank, opened):
    parent, child = (
        blank.put("entities", original.entity(new_id("session-"), "session", source_page="Fix it"))
        for _ in range(2)
    )
    in_shop = {"source_id": "shop", "actor_id": "codex"}
    both = {"entity_ids": [parent["id"], child["id"]], "tags": ["workflow-start", "ticket"]}
    blank.put("facts", original.fact("Workflow ticket: Fix it\n\nSoon", **both, **in_shop))
    for ends in ((child, parent), (parent, child)):
        blank.put("relations", original.relation(ends[0], "continued_from", ends[1]))
    sent = {
        "handoff_id": new_id("handoff-"),
        "session_id": child["name"],
        "source_id": "shop",
        "from_actor": "codex",
        "to_actor": "claude",
        "status": "accepted",
        "created_at": NOON - 2,
        "accepted_at": NOON - 1,
    }
    page = json.dumps(sent)
    blank.put("entities", original.entity(sent["handoff_id"], "handoff", source_page=page))
    store, claude = opened(blank.path), Caller("shop", "claude")
    assert store.sessions.get(claude, child["name"]).parent_id == parent["name"]
    assert store.sessions.get(claude, parent["name"]).parent_id is None
    assert store.sessions.get(claude, child["name"]).fact_count == 1
    assert [handoff.status for handoff in store.handoffs.inbox(claude)] == ["accepted"]
    result = add(store, claude, "Fixed", session_id=child["name"])
    steps.give_back(store, claude, sent["handoff_id"], result, "succeeded")
    pick_up(store)
    assert store.handoffs.get(claude, sent["handoff_id"]).state == "returned"


def test_credentials_are_reported_and_purge_reaches_its_tables(sample, opened, tmp_path, person):
    cold = OriginalFile(tmp_path / "wiki.sqlite.cold.sqlite", empty=True)
    ids = [
        file.put("facts", original.fact(f"{n} is {TOKEN}"))["id"]
        for n, file in enumerate((sample, cold))
    ]
    sample.run("INSERT INTO facts_fts VALUES (?, ?)", ids[0], TOKEN)
    store = opened(sample.path)
    assert store.facts.get(ANYONE, ids[0]).content == "0 is [REDACTED]"
    assert "still hold those credentials" in store.notices[-1]
    store.upkeep.purge.facts(person, ids)
    assert store.transfer.files.issues(ANYONE) == []
    store.close()
    for file in tmp_path.glob("wiki.sqlite*"):
        assert TOKEN[4:].lower().encode() not in file.read_bytes().lower()


@pytest.mark.sqlite_only
def test_files_that_are_not_its_own_are_named(store, empty_store, tmp_path):
    (redb := tmp_path / "wiki.redb").write_bytes(b"redb\x1a\n\xa9\r\n" + bytes(4096))
    with pytest.raises(Unavailable, match="aidememo export"):
        Store(redb)
    with pytest.raises(InvalidInput, match="redb"):
        store.transfer.files.import_file(ANYONE, redb)
    with pytest.raises(InvalidInput, match="is a Workbench store"):
        store.transfer.files.import_file(ANYONE, empty_store)
    with pytest.raises(InvalidInput, match="the store itself"):
        pick_up(store)
    with pytest.raises(NotFound):
        store.facts.newest(ANYONE, FactFilter(entity="Redis"))
