"""Counts and lists by label come from derived rows, which must follow every kind of change."""

import random
from contextlib import suppress
from dataclasses import replace

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import StoreError
from aidememo_store.base.times import DAY
from aidememo_store.memory.facts.values import Edit, FactFilter
from aidememo_store.memory.graph.values import EntityFilter
from tests.helpers.support import NOON, add

ALICE = Caller(actor_id="alice", operator=True)
NAMES, SOURCES = ["Redis", "DNS", "Worker", "Queue"], ["shop", "blog"]
EVERYTHING = FactFilter(current_only=False, include_archived=True)


def change_something(store, chance, ids):
    me = Caller(chance.choice(SOURCES), chance.choice(["codex", "claude"]))
    boss, pick, facts = replace(me, operator=True), chance.choice, store.facts
    one, other, (name, twin) = pick(ids), pick(ids), chance.sample(NAMES, 2)
    about = {
        "entities": chance.sample(NAMES, chance.randrange(3)),
        "tags": pick([[], ["infra"]]),
        "fact_type": pick(["note", "lesson"]),
    }
    new = {"observed_at": NOON - chance.randrange(9) * DAY, **about}
    new["session_id"] = pick([None, *(one.id for one in store.sessions.recent(me))])
    new["visibility"] = pick([None, None, None, "private"])
    steps = [
        *[lambda: ids.append(add(store, me, f"text {chance.randrange(30)}", **new))] * 6,
        lambda: store.sessions.start(me, "Work"),
        lambda: facts.edit(ALICE, one, Edit(**about)),
        lambda: facts.supersede(ALICE, one, other),
        lambda: facts.archive(ALICE, one, pick([True, False])),
        lambda: facts.delete(ALICE, one),
        lambda: facts.restore(ALICE, one),
        lambda: facts.move(ALICE, one, me.source_id),
        lambda: store.upkeep.purge.facts(ALICE, [one]),
        lambda: store.review.undo.revert_last(me),
        lambda: store.graph.merge(boss, name, twin),
        lambda: store.graph.delete(boss, name),
        lambda: store.graph.restore(boss, name),
        lambda: store.upkeep.sources.merge(ALICE, *chance.sample(SOURCES, 2)),
    ]
    with suppress(StoreError):
        pick(steps)()


def check_against_the_facts(store, caller):
    held = store.facts.newest(caller, EVERYTHING)
    current = [fact for fact in held if not fact.retired]
    assert store.facts.count(caller, EVERYTHING) == len(held)
    assert store.facts.count(caller) == len(current)
    lessons = [fact for fact in current if fact.fact_type == "lesson"]
    assert store.facts.count(caller, FactFilter(types=("lesson",))) == len(lessons)
    assert store.facts.newest(caller, FactFilter(tag="infra")) == [f for f in current if f.tags]
    for session in store.sessions.recent(caller):
        on_it = [fact for fact in held if session.id in fact.sessions]
        thread = store.sessions.timeline(caller, session.id, 2).thread
        assert session.fact_count == len(on_it)
        assert len(thread.entries) + thread.omitted == sum(not f.archived_at for f in on_it)
    for entity in store.graph.listing(caller, EntityFilter(), "name").entities:
        about = [fact for fact in current if entity.name in fact.entities]
        assert entity.fact_count == len(about)
        assert store.graph.get(caller, entity.name).fact_count == len(about)
        assert store.facts.newest(caller, FactFilter(entity=entity.name)) == about


def test_they_agree_with_the_facts_after_any_change(store, agent):
    chance, ids = random.Random(1), [add(store, agent, "The first", entities=NAMES)]
    for _ in range(20):
        for _ in range(5):
            change_something(store, chance, ids)
        for caller in (agent, ALICE):
            check_against_the_facts(store, caller)
    assert store.facts.count(ALICE) > 5
    assert store.upkeep.integrity.verify(ALICE) == []
