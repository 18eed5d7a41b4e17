from functools import partial
from types import SimpleNamespace

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.memory.facts.values import Edit, FactFilter
from aidememo_store.work.handoffs.values import Brief
from tests.helpers import steps
from tests.helpers.support import add, changes_after

OUTSIDER = Caller("blog", "codex", operator=True)


@pytest.fixture
def shop(store, agent):
    session = store.sessions.start_from_ticket(agent, "Hidden ticket").session.id
    fact = add(store, agent, "Lesson: hidden", entities=["Hidden"], session_id=session)
    store.facts.pin(agent, fact)
    add(store, Caller(), "Hidden, and without a source")
    handoff = store.handoffs.dispatch(agent, Brief(session, "codex")).handoff.id
    return SimpleNamespace(session=session, fact=fact, handoff=handoff)


def test_another_sources_records_are_not_found(store, shop):
    facts, handoffs = store.facts, store.handoffs
    head = store.changes.head()
    for method, *arguments in [
        (facts.get, shop.fact),
        (facts.get, shop.fact[-6:]),
        (facts.history, shop.fact),
        (facts.edit, shop.fact, Edit("x")),
        (facts.pin, shop.fact),
        (facts.archive, shop.fact),
        (facts.supersede, shop.fact, shop.fact),
        (facts.give_feedback, shop.fact, True),
        (facts.newest, FactFilter(session=shop.session)),
        (facts.newest, FactFilter(entity="Hidden")),
        (store.graph.get, "Hidden"),
        (store.graph.alias, "Hidden", "x"),
        (store.graph.describe, "Hidden", "x"),
        (store.graph.traverse, "Hidden", 1),
        (store.sessions.get, shop.session),
        (store.sessions.canvas, shop.session),
        (handoffs.preview, Brief(shop.session)),
        (handoffs.dispatch, Brief(shop.session, "x")),
        (handoffs.get, shop.handoff),
        (handoffs.status, shop.handoff),
        (handoffs.packet, shop.handoff),
        (partial(steps.accept, store), shop.handoff),
        (partial(steps.heartbeat, store), shop.handoff),
        (partial(steps.complete, store), shop.handoff),
        (partial(steps.give_back, store), shop.handoff, shop.fact, "failed"),
        (store.work.people.evidence, shop.handoff),
    ]:
        with pytest.raises(NotFound):
            method(OUTSIDER, *arguments)
    assert store.changes.head() == head


def test_no_list_shows_another_source(store, shop, agent):
    def everything(caller):
        context = store.activity.recall.context(caller, "hidden")
        return [
            store.facts.newest(caller),
            store.facts.count(caller),
            store.search.find(caller, "hidden").hits,
            store.graph.names(caller),
            store.graph.busiest(caller, 5),
            store.graph.similar(caller, ["Hiden"]),
            store.sessions.recent(caller),
            store.handoffs.inbox(caller),
            store.handoffs.outbox(caller),
            store.handoffs.board(caller).cards,
            store.work.people.desk(caller).everything,
            store.work.people.recipients(caller),
            changes_after(store, caller, 0),
            store.sources(caller),
            store.activity.recall.profile(caller).fact_count,
            store.activity.recall.query(caller, shop.session).recent,
            *(context.pinned, context.personalisation, context.recent, context.topic.entity),
        ]

    assert not any(everything(OUTSIDER))
    assert all(everything(Caller("shop", "codex", operator=True)))


def test_all_sources_widens_reads_and_not_writes(store, shop):
    wide = Caller("blog", all_sources=True)
    assert store.facts.get(wide, shop.fact).source_id == "shop"
    assert store.facts.get(wide, add(store, wide, "Mine")).source_id == "blog"


def test_a_bound_caller_cannot_name_another_source_or_actor(store):
    bound = Caller("shop", "codex", bound=True)
    for other in ({"source_id": "blog"}, {"actor_id": "claude"}):
        with pytest.raises(InvalidInput, match="bound token"):
            add(store, bound, "x", **other)
