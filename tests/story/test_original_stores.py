"""Stores that AideMemo's own library writes, before and after we open them."""

import json
import os
import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest

from aidememo_agent import Memory
from tests.helpers.clients import npm_install
from tests.helpers.support import AIDEMEMO
from tests.helpers.terminal import Terminal

pytestmark = pytest.mark.interop

FILL = """
const ids = Array.from({ length: 500 }, (_, n) => store.entityAdd(`Service ${n}`));
for (let start = 0; start < 100000; start += 5000) {
  store.factAddMany(Array.from({ length: 5000 }, (_, n) => ({
    content: `Deploy ${start + n} of the worker moved queue ${n % 97} to shard ${n % 13}`,
    entityIds: [ids[n % 500]], tags: [`t${n % 7}`], sourceId: `team-${n % 3}`, actorId: "codex",
  })));
}
"""


@pytest.fixture
def original(tmp_path):
    """Runs JavaScript with AideMemo's `store` open, and returns what it prints."""
    modules = npm_install({"aidememo-napi": "0.1.0"}).parent

    def run(script):
        opening = "const store = new (require('aidememo-napi').AideMemoStore)('wiki.sqlite');"
        env = os.environ | {"NODE_PATH": str(modules)}
        return subprocess.check_output(["node", "-e", opening + script], env=env, text=True).strip()

    return run


def ours(*words):
    command = [AIDEMEMO, "--store", "wiki.sqlite", "--json", *words]
    return json.loads(subprocess.check_output(command))


def query(sql):
    with closing(sqlite3.connect("wiki.sqlite")) as db:
        return db.execute(sql).fetchall()


def test_a_large_store_survives_a_kill_halfway_and_then_opens_whole(original):
    original(FILL)
    theirs = "SELECT id, content, source_id, created_at FROM {} ORDER BY id"
    before = query(theirs.format("facts"))
    with Terminal([AIDEMEMO, "--store", "wiki.sqlite", "stats"]) as terminal:
        terminal.sees("Reading AideMemo's records")
        terminal.until(lambda text: any(f" {n}%" in text for n in range(40, 80)) and "Stor" in text)
        terminal.process.kill(signal.SIGKILL)
    assert query("PRAGMA integrity_check") == [("ok",)]
    assert query("SELECT count(*) FROM am_facts") == [(0,)]
    assert json.loads(original("console.log(store.stats())"))["fact_count"] == 100_000

    assert ours("stats")["fact_count"] == len(before) == 100_000
    assert query(theirs.format("am_facts")) == query(theirs.format("facts")) == before
    assert query("SELECT count(*) FROM am_fact_entities") == [(100_000,)]
    assert ours("search", "deploy 73211")[0]["entity_names"] == ["Service 211"]


def test_aidememo_still_works_on_the_file_and_its_writes_are_picked_up(original):
    script = "for (const text of ['Old', 'Gone', 'Kept']) console.log(store.factAdd(text))"
    old, gone, kept = original(script).split()
    assert "original_wrote" not in json.dumps(ours("doctor"))
    new = original(
        f"const id = store.factAdd('New'); store.factSupersede('{old}', id); console.log(id);"
        f"store.factDelete('{gone}')"
    )
    assert {fact["id"] for fact in ours("fact", "list")} == {old, new, kept}
    # Only a new fact is cheap enough to look for at each opening.
    original(f"store.factPin('{kept}', true)")
    assert "original_wrote" in json.dumps(ours("doctor"))
    ours("import", "wiki.sqlite")
    now = {fact["id"]: (fact["superseded_by"], fact["pinned"]) for fact in ours("fact", "list")}
    assert now == {old: (new, False), new: (None, False), kept: (None, True)}
    assert "original_wrote" not in json.dumps(ours("doctor"))


def test_its_branch_segments_merge_and_it_merges_ours(original):
    script = (
        "const redis = store.entityAdd('Redis'); store.factAdd('Evicts', {entityIds: [redis]});"
    )
    original(script + "store.branchPush('rust', 'shared')")
    with Memory.open(store_path="ours.sqlite") as memory:
        assert memory.branch_merge("shared")["facts_inserted"] == 1
        assert memory.branch_merge("shared")["facts_skipped"] == 1
        assert memory.search_rows(["evicts"])[0]["entity_names"] == ["Redis"]
        session = memory.client.workflow_start("Fix it")["session_id"]
        memory.remember([{"content": "Ours", "entities": ["DNS"]}], session_id=session)
        memory.branch_push("python", "shared")
    merged = json.loads(original("console.log(store.branchMerge('shared', {branch: 'python'}))"))
    assert (merged["facts_inserted"], merged["entities_inserted"], merged["errors"]) == (2, 2, 0)
