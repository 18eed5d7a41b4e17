import os

import pytest

from aidememo_store.memory.facts.values import Edit

CAPSULE = """---
id: {id}
title: Redis: {id}
kind: gotcha
scope: domain
source: https://example.org/a#b
tags: cache, ops
workspace_path: /src/shop
project_id:
domain_tags: redis,dns
confidence: 0.9
supersedes: {supersedes}
refs: a.py:10, b.py
created_at: 2026-03-01T10:00:00Z
---

# Redis: {id}

{body}
"""


@pytest.fixture
def kb(home, monkeypatch):
    for variable in ("AI_KB_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(variable, raising=False)
    (folder := home / ".local/share/ai-kb/capsules").mkdir(parents=True)
    return folder.parent


def write(kb, id_, body, supersedes="", day=0):
    text = CAPSULE.format(id=id_, body=body, supersedes=supersedes)
    (path := kb / "capsules" / f"{id_}.md").write_text(text, "utf-8-sig", newline="\r\n")
    os.utime(path, (1_773_000_000 + day * 86_400,) * 2)
    return path


def test_a_capsule_keeps_its_parts(take, kb, tagged):
    write(kb, "dns", "It was DNS.\n\n---\n# More")
    assert take("ai-kb", None).notices[0] == f"Read {kb}."
    fact = tagged("ai-kb:dns")
    assert (fact.title, fact.content) == ("Redis: dns", "It was DNS.\n\n---\n# More")
    assert (fact.fact_type, fact.confidence, fact.source_id) == ("lesson", 0.9, "shop")
    assert (fact.source, set(fact.tags)) == (
        "https://example.org/a#b",
        {"cache", "ops", "ai-kb:dns"},
    )
    assert fact.capsule == {
        "scope": "domain",
        "workspace": "/src/shop",
        "domains": ["redis", "dns"],
        "refs": ["a.py:10", "b.py"],
    }


def test_successors_and_decay_come_from_the_files_and_the_index(take, kb, tagged, seen, database):
    for id_, earlier in {"a": "", "b": "a", "c": "c"}.items():
        write(kb, id_, id_, earlier)
    rows = [{"id": "b", "superseded_by": "c"}, {"id": "c", "decay_score": 0.30000001}, {"id": "d"}]
    database(kb / "kb.sqlite3", capsules=rows)
    assert "1 capsule in kb.sqlite3 alone: left out." in take("ai-kb", kb).notices
    a, b, c = (tagged(f"ai-kb:{id_}") for id_ in "abc")
    assert (a.superseded_by, b.superseded_by, c.decay, seen()) == (b.id, c.id, 3, {"c"})


def test_a_rerun_brings_amendments_and_keeps_ours(store, take, kb, tagged, person):
    write(kb, "a", "First")
    take("ai-kb", kb)
    store.facts.edit(person, tagged("ai-kb:a").id, Edit(title="Our title"))
    head = store.changes.head()
    write(kb, "a", "First", day=1)
    take("ai-kb", kb / "capsules")
    assert store.changes.head() == head
    take("ai-kb", write(kb, "a", "Second", day=2))
    assert (tagged("ai-kb:a").title, tagged("ai-kb:a").content) == ("Our title", "Second")


def test_bad_files_are_named_and_the_rest_arrive(take, kb, seen):
    good = write(kb, "a", "Good").read_bytes()
    write(kb, "blank", "")
    (kb / "capsules/a copy.md").write_bytes(good)
    (kb / "capsules/comma.md").write_bytes(good.replace(b"id: a", b"").replace(b"0.9", b"0,9"))
    (kb / "capsules/plain.md").write_text("No front matter")
    (kb / "kb.sqlite3").write_text("not a database")
    problems = dict(take("ai-kb", kb).problems)
    assert set(problems) == {"blank.md", "a copy.md", "comma.md", "plain.md", "kb.sqlite3"}
    assert (problems["a copy.md"], seen()) == ("a.md has the same id", {"Good"})
