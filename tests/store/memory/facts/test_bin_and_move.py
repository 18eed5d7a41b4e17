from dataclasses import replace

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.memory.facts.values import RETIRED_TOO, FactFilter
from tests.helpers.support import add

BIN = FactFilter(binned=True)
LEDGER = Caller("ledger", "claude")


@pytest.fixture
def session(store, agent):
    return store.sessions.start(agent, "Fix the timeout").session


def found(store, caller, words, where=RETIRED_TOO):
    return [hit.fact.id for hit in store.search.find(caller, words, where).hits]


@pytest.mark.parametrize("purged", [False, True])
def test_no_agent_sees_a_binned_or_purged_fact(store, agent, person, session, purged):
    text = "The zeppelin outage cost $40"
    fact_id = add(store, agent, text, session_id=session.id, entities=["Redis"])
    add(store, agent, "Its neighbour", session_id=session.id)
    assert fact_id in found(store, agent, "zeppelin")
    store.upkeep.purge.facts(person, [fact_id]) if purged else store.facts.delete(agent, fact_id)
    for read in (store.facts.get, store.facts.history):
        with pytest.raises(NotFound):
            read(agent, fact_id)
    with pytest.raises(NotFound):
        store.facts.get(agent, fact_id, binned_too=True)
    assert store.facts.count(agent, RETIRED_TOO) == 1
    assert found(store, agent, "zeppelin") == found(store, agent, fact_id) == []
    assert "zeppelin" not in repr(store.search.find(agent, "zeppelim"))
    assert "zeppelin" not in repr(store.sessions.canvas(agent, session.id, include_superseded=True))
    assert store.facts.count(person, BIN) == (not purged)
    assert add(store, agent, text) != fact_id


def test_the_bin_is_the_operators(store, agent, person):
    fact_id = add(store, agent, "Use zeppelins")
    store.facts.archive(agent, fact_id)
    store.facts.delete(agent, fact_id)
    with pytest.raises(InvalidInput, match="for a person"):
        store.facts.newest(agent, BIN)
    with pytest.raises(InvalidInput, match="for a person"):
        store.facts.restore(agent, fact_id)
    assert [fact.id for fact in store.facts.search_bin(person, "ZEPP use")] == [fact_id]
    assert store.facts.search_bin(person, "airships") == []
    assert store.facts.restore(person, fact_id).deleted_at is None
    assert store.facts.get(agent, fact_id).archived_at
    assert found(store, agent, "zeppelins") == [fact_id]


def test_restoring_makes_no_twin(store, agent, person):
    fact_id = add(store, agent, "Use tabs")
    store.facts.delete(agent, fact_id)
    twin = add(store, agent, "Use tabs")
    with pytest.raises(InvalidInput, match=twin):
        store.facts.restore(person, fact_id)


def test_history_stops_at_a_binned_or_moved_link(store, agent, person):
    first, second, third = (add(store, agent, f"Pool is {size}") for size in (1, 2, 3))
    store.facts.supersede(agent, first, second)
    store.facts.supersede(agent, second, third)
    store.facts.delete(agent, first)
    store.facts.move(person, third, "ledger")
    assert {version.fact_id for version in store.facts.history(agent, second)} == {second}
    assert {version.fact_id for version in store.facts.history(LEDGER, third)} == {third}


def test_a_moved_fact_leaves_its_source_and_sessions(store, agent, person, session):
    fact_id = add(store, agent, "Zeppelin billing", session_id=session.id, entities=["Billing"])
    assert found(store, agent, "zeppelin") == [fact_id]
    assert found(store, LEDGER, "zeppelin") == []
    seq = store.changes.head()
    store.facts.move(person, fact_id, "ledger")
    assert found(store, agent, "zeppelin") == []
    assert found(store, LEDGER, "zeppelin", FactFilter(entity="Billing")) == [fact_id]
    assert store.facts.get(LEDGER, fact_id).sessions == []
    assert store.sessions.get(person, session.id).fact_count == 0
    assert store.sessions.touched_since(session, seq)
    assert add(store, LEDGER, "Zeppelin billing") == fact_id


def test_a_move_is_refused_for_a_twin_or_a_bound_token(store, agent):
    fact_id, twin = add(store, agent, "Use tabs"), add(store, LEDGER, "Use tabs")
    with pytest.raises(InvalidInput, match=twin):
        store.facts.move(agent, fact_id, "ledger")
    with pytest.raises(InvalidInput, match="bound token"):
        store.facts.move(replace(agent, bound=True), fact_id, "other")
