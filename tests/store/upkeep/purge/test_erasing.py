import json
from dataclasses import replace
from urllib.parse import quote

import pytest

from aidememo_store.activity.digests.values import EventReport
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.times import DAY
from aidememo_store.memory.facts.values import Edit
from aidememo_store.repo.workspaces.values import Where
from aidememo_store.work.handoffs.values import Brief
from aidememo_store.work.tracking.values import FeatureChange, ProgressChange
from tests.helpers.support import add, exported, imported
from tests.store.upkeep.purge.spreading import LEAK, traces

SHOP = Where(repo="shop")


def test_a_leaked_text_is_erased_from_every_kind_of_record(store, agent, person, leaky):
    before = exported(store)
    found = store.upkeep.purge.find_text(person, LEAK)
    assert exported(store) == before
    assert {"handoff", "entity description", "earlier fact version", "Activity line"} < {
        *found.records
    }
    assert {one.actor_id for one in found.told} == {"claude", "oncall"}
    leak = store.upkeep.purge.text(person, LEAK)
    assert (leak[:3], len(leak.fact_ids)) == (found[:3], 2)
    assert traces(store) == []
    assert not [place for place in leak.out_of_reach if "names" in place or "purge" in place]
    assert store.upkeep.integrity.verify(person) == []
    assert store.facts.get(agent, leaky).entity_names == ["Redis"]
    assert store.work.runs.get(agent, "r1").logs == {
        "out": ["Use [REDACTED] there"],
        "[REDACTED]": 1,
    }
    assert store.graph.get(agent, "Queue").aliases == []
    assert store.search.find(agent, "keep").total == 1


def test_the_hook_no_longer_says_what_was_shipped(store, agent, person, clock):
    for _ in range(3):
        clock.now += DAY
        for message in ("Set the word to Quzx7Horses", "Changed the quzx7horses.py file"):
            store.activity.digests.record(agent, EventReport("ship", message=message))
    store.activity.digests.refresh(agent)
    assert "quzx7horses" in repr(store.activity.digests.learned(agent))
    store.upkeep.purge.text(person, "QUZX7HORSES")
    assert "quzx" not in repr(store.activity.digests.learned(agent)).lower()
    assert store.upkeep.integrity.verify(person) == []
    store.activity.digests.refresh(agent)
    assert "set the word to [redacted]" in repr(store.activity.digests.learned(agent))
    assert (traces(store), store.upkeep.integrity.verify(person)) == ([], [])


@pytest.mark.parametrize(
    "spelled",
    [json.dumps(LEAK.upper()), json.dumps(json.dumps({"a": LEAK})), quote(LEAK), LEAK[:9] + "…"],
)
def test_an_escaped_or_shortened_spelling_goes_too(store, agent, person, spelled):
    store.repo.notes.save(agent, SHOP, "redis", f"Saw {spelled}")
    assert store.upkeep.purge.text(person, LEAK).records == {"note version": 1}
    assert traces(store) == []


def test_a_record_that_is_found_by_the_text_is_renamed(store, other, agent, person):
    store.repo.notes.save(agent, SHOP, "quzxsecret", "A note")
    store.work.checkpoints.create(agent, "QuzxSecret", ProgressChange(summary="Begun"))
    store.work.features.create(agent, "quzxsecret", FeatureChange(description="A feature"))
    store.work.runs.start(agent, "quzxsecret")
    for name in ("quzxsecret 1", "QUZXSECRET 1"):
        store.search.saved.save(person, name, "redis")
    store.upkeep.purge.text(person, "quzxsecret")
    assert (traces(store), store.upkeep.integrity.verify(person)) == ([], [])
    [run] = store.work.runs.newest(person)
    assert store.repo.notes.get(agent, SHOP, run.run_id).text == "A note"
    assert store.work.checkpoints.checklist(agent, run.run_id).checkpoint.summary == "Begun"
    assert imported(other, exported(store, person)).errors == 0


def test_names_that_decide_who_reads_stay_and_are_reported(store, person):
    agent = Caller("succeeded-app", "codex")
    session = store.sessions.start(agent, "Work").session.id
    handoff = store.handoffs.dispatch(agent, Brief(session, "oncall", "See it succeeded")).handoff
    assert "source_id" in store.upkeep.purge.text(person, "succeeded").out_of_reach[0]
    assert store.handoffs.status(agent, handoff.id).focus == "See it [REDACTED]"


def test_an_id_is_not_purged(store, agent, person):
    with pytest.raises(InvalidInput, match="record's id"):
        store.upkeep.purge.text(person, add(store, agent, "Keep me"))


def test_only_an_operator_who_may_write_purges(store, agent, person):
    add(store, agent, LEAK)
    for caller in (agent, replace(person, read_only=True)):
        with pytest.raises(InvalidInput):
            store.upkeep.purge.text(caller, LEAK)
    assert traces(store)


@pytest.mark.parametrize("text", ["pending", "two\nlines long", "redacted"])
def test_a_text_that_could_be_anywhere_is_not_purged(store, person, text):
    with pytest.raises(InvalidInput, match="at least 8 characters"):
        store.upkeep.purge.text(person, text)


@pytest.mark.parametrize("unseen", ["\u200b", "\xad"])
def test_a_copy_with_an_unseen_break_in_it_is_erased_too(store, agent, person, unseen):
    fact_id = add(store, agent, f"Open it with quokka{unseen}marmalade{unseen}77")
    store.facts.edit(agent, fact_id, Edit("Ask for the code"))
    store.upkeep.purge.text(person, "quokkamarmalade77")
    assert b"marmalade" not in exported(store)
