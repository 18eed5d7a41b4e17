import json

import pytest
from sqlalchemy import select

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import NotFound
from aidememo_store.db.declarations import Export
from aidememo_store.db.schema import declarations, declared
from aidememo_store.memory.facts.values import RETIRED_TOO, Edit
from aidememo_store.review.queues.values import Queue
from aidememo_store.transfer.row_tables import ROW_TABLES
from tests.helpers import steps
from tests.helpers.support import ANYONE, add, exported, imported

IN_RECORDS = {
    table.name.removeprefix("am_")
    for table, declared in declarations().items()
    if declared.export is Export.IN_RECORDS
} - {"change_log"}
NEED_A_REPOSITORY = {
    "checkouts",
    "kept_days",
    "workspaces",
    "repos",
    "session_starts",
    "behaviors",
    "notes",
    "purges",
    "source_moves",
}
"""Their own tests export them."""
NUMBERED_APART = "calls", "wiki_sections", "wiki_links", "events", "pattern_feedback"


def dump(store, name):
    """A table's rows, with each row number replaced by the change that it stands for."""
    tables = declared().tables
    with store._db.read() as tx:
        log = {
            row[0]: (row[1], *row[3:5], row[6]) for row in tx.rows(select(tables["am_change_log"]))
        }
        table = tables[f"am_{name}"]
        rows = [dict(zip(table.c.keys(), row, strict=True)) for row in tx.rows(select(table))]
    for row in rows:
        for column, value in row.items():
            if column == "num" and name in NUMBERED_APART:
                row[column] = None
            elif column.endswith("num"):
                row[column] = log.get(value)
            elif column in ("before", "after"):
                state = json.loads(value)
                held = [[log[n], log.get(s), at] for n, s, at in state.pop("writings", ())]
                kept = {k: v for k, v in state.items() if v and not k.endswith("num")}
                row[column] = sorted(kept.items()), held
            elif column in ("told", "seq"):
                row[column] = len(str(value).split())
    return sorted(rows, key=str)


def test_everything_survives_an_export_and_a_rerun_adds_nothing(full, opened, person):
    lines, copy = exported(full, person), opened("copy.sqlite")
    assert imported(copy, lines, person).errors == 0
    for name in {*IN_RECORDS, *ROW_TABLES} - NEED_A_REPOSITORY:
        assert dump(full, name), name
        assert dump(copy, name) == dump(full, name), name

    def told(store):
        stories = [
            store.sessions.canvas(ANYONE, s.id).markdown for s in store.sessions.recent(ANYONE)
        ]
        waiting = [item.id for item in store.review.queues.waiting(person).items[Queue.NEW]]
        hits = [hit.fact.id for hit in store.search.find(ANYONE, "fact redis", RETIRED_TOO).hits]
        return stories, waiting, hits

    assert told(copy) == told(full)
    for store in (copy, full):
        head, report = store.changes.head(), imported(store, lines)
        assert (report.added.total(), report.updated.total(), store.changes.head()) == (0, 0, head)


def test_a_sources_export_says_nothing_of_other_sources(full):
    add(full, Caller("secret-project", "mole"), "Hidden text", entities=["Redis", "Skunkworks"])
    full.graph.describe(Caller("secret-project", "mole"), "Redis", "database")
    lines = exported(full, Caller("shop")).decode()
    assert not [word for word in ("secret-project", "mole", "Hidden", "Skunk") if word in lines]


def test_a_later_export_brings_edits_deletions_and_purges(full, opened, agent, person, clock):
    copy = opened("copy.sqlite")
    edited, deleted, purged = (add(full, agent, f"Draft {word}") for word in ("a", "b", "hunter2"))
    imported(copy, first := exported(full))
    clock.now += 60_000
    full.facts.edit(agent, edited, Edit("Final"))
    full.facts.delete(agent, deleted)
    full.upkeep.purge.facts(person, [purged])
    full.graph.unrelate(agent, "Runner", "uses", "Redis")
    [handoff] = full.handoffs.outbox(agent)
    steps.cancel(full, agent, [handoff.id])
    imported(copy, exported(full))
    imported(copy, first)
    assert copy.facts.get(agent, edited).content == "Final"
    assert copy.handoffs.get(agent, handoff.id).state == "cancelled"
    assert copy.review.health.stats(ANYONE).relation_count == 1
    for gone in (deleted, purged):
        with pytest.raises(NotFound):
            copy.facts.get(agent, gone)
    assert b"hunter2" not in exported(copy)
    assert not copy._db.tables_holding(["hunter2"])


def test_changes_on_both_sides_all_survive(store, opened, agent, clock):
    fact_id, other = add(store, agent, "Pool of 10", tags=["old"]), opened("other.sqlite")
    imported(other, exported(store))
    store.facts.edit(agent, fact_id, Edit("Pool of 20", tags=["old", "here"]))
    store.facts.pin(agent, fact_id)
    clock.now += 1000
    other.facts.edit(agent, fact_id, Edit("Pool of 30", tags=["there"]))
    ours, theirs = exported(store), exported(other)
    imported(store, theirs)
    imported(other, ours)
    for side in (store, other):
        fact = side.facts.get(agent, fact_id)
        assert (fact.content, fact.tags, fact.pinned) == ("Pool of 30", ["here", "there"], True)
        texts = {version.content for version in side.facts.history(agent, fact_id)}
        assert texts == {"Pool of 10", "Pool of 20", "Pool of 30"}


def test_ingest_carries_on_in_the_copy(full, opened, agent, tmp_path):
    imported(copy := opened("copy.sqlite"), exported(full))
    (tmp_path / "wiki" / "Queue.md").write_text("## Size\n\nIt holds 20 jobs\n")
    copy.repo.wiki.ingest(agent, tmp_path / "wiki")
    assert [hit.fact.content for hit in copy.search.find(agent, "holds jobs").hits] == [
        "It holds 20 jobs"
    ]
    assert not copy.graph.path(agent, "Queue", "Redis")
