import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from aidememo_store.activity.calls import recorder, saving
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import NotFound
from aidememo_store.memory.facts.values import Draft
from aidememo_store.store import Store
from tests.helpers.support import add


def record(store, caller, summary="", told=(), error=None):
    store.activity.calls.record(caller, "stdio", "search", summary, told, error)
    store.activity.calls.flush()


def test_the_feed_has_writes_and_calls_in_order_with_a_batch_as_one(store, agent, clock):
    store.facts.add_many(agent, [Draft(f"Fact {n}", entities=["Redis"]) for n in range(3)])
    clock.now += 1
    mark = store.activity.calls.head()
    record(store, Caller("shop", "claude"), "redis")
    batch, call = store.activity.calls.feed(agent)
    assert (batch.verb, batch.about, batch.outcome) == ("fact add", "Fact 0", "3 facts")
    assert (call.who, call.about) == ("claude", "redis")
    assert store.activity.calls.feed(agent, actor_id="codex") == [batch]
    assert store.activity.calls.feed(agent, after=mark) == [call]
    assert store.changes.head() == mark.change


def test_a_batch_longer_than_what_is_read_says_so(store, agent):
    store.facts.add_many(agent, [Draft(f"Fact {n}") for n in range(30)])
    assert store.activity.calls.feed(agent, 2)[0].outcome == "at least 20 facts"


def test_recipients_are_newest_first_and_outlast_the_fact(store, agent, person, clock):
    wrong, other = add(store, agent, "The pool is 32"), add(store, agent, "Another")
    for actor_id, told in (("one", [wrong]), ("two", [other]), ("three", [wrong[-6:]])):
        clock.now += 1
        record(store, Caller("shop", actor_id), told=told)
    store.facts.delete(person, wrong)
    calls = store.activity.calls.recipients(person, wrong)
    assert [call.actor_id for call in calls] == ["three", "one"]
    assert store.activity.calls.told(person, calls[0]) == []
    assert "The pool is 32" not in str(store.activity.calls.feed(person))


def test_another_source_sees_none_of_it(store, agent, person):
    fact_id, outsider = add(store, agent, "Ours"), Caller("bank", "codex")
    record(store, agent, "ours", [fact_id], "it failed")
    record(store, replace(outsider, all_sources=True), "wide", [fact_id])
    [wide] = store.activity.calls.feed(outsider)
    assert store.activity.calls.told(outsider, wide) == store.activity.calls.errors(outsider) == []
    assert [found.last for found in store.activity.calls.agents(outsider)] == [wide]
    with pytest.raises(NotFound):
        store.activity.calls.recipients(outsider, fact_id)
    assert len(store.activity.calls.recipients(agent, fact_id)) == 1
    assert len(store.activity.calls.recipients(replace(person, source_id="shop"), fact_id)) == 2


def test_a_summary_is_short_and_redacted_and_an_error_quotes_nothing(store, agent):
    record(store, agent, "x" * 110 + " ghp_" + "a1B2" * 9, error="no match for 'it's secret'")
    [call] = store.activity.calls.feed(agent)
    assert "ghp_" not in call.summary
    assert len(call.summary) <= 121
    assert call.error == "no match for '…'"


def test_only_the_newest_calls_are_kept(store, agent, monkeypatch):
    monkeypatch.setattr(saving, "CALLS_KEPT", 2)
    for summary in "abc":
        record(store, agent, summary)
    assert [call.summary for call in store.activity.calls.feed(agent)] == ["b", "c"]


def test_a_person_and_a_read_only_caller_leave_no_record(store, agent, person):
    record(store, person)
    record(store, replace(agent, read_only=True))
    assert store.activity.calls.feed(person) == []


def test_closing_writes_what_is_waiting(store, agent, monkeypatch):
    monkeypatch.setattr(recorder, "_FLUSH_SECONDS", 1000)
    monkeypatch.setattr(recorder, "_CLOSING_SECONDS", 30)
    with Store(store.location) as brief:
        brief.activity.calls.record(agent, "cli", "search")
    assert len(store.activity.calls.feed(agent)) == 1


@pytest.mark.sqlite_only
def test_a_locked_store_loses_the_record_and_nothing_else(store, agent):
    with (
        Store(store.location, lock_wait_ms=1) as other,
        closing(sqlite3.connect(store.location)) as lock,
    ):
        lock.execute("BEGIN IMMEDIATE")
        record(other, agent, "lost")
        lock.rollback()
        record(other, agent, "kept")
    assert [call.summary for call in store.activity.calls.feed(agent)] == ["kept"]
