import random

from aidememo_store.base.caller import Caller
from aidememo_store.memory.keywords import index
from aidememo_store.store import Store
from tests.helpers.support import ANYONE, add

WORDS = "redis Timeouts pgBouncer 缓存超时 Café v1.2 pool_size the failing".split()  # noqa: SIM905


def scores(store, caller):
    found = (store.search.find(caller, word, limit=100) for word in WORDS)
    return [[(hit.fact.id, hit.score) for hit in one.hits] for one in found]


def test_lists_that_were_extended_score_as_lists_read_afresh(store, agent, person):
    chance = random.Random(1)
    for turn in range(24):
        writer, (entity, tag) = chance.choice([agent, Caller("blog")]), chance.sample(WORDS, 2)
        content = " ".join([*chance.choices(WORDS, k=5), str(turn)])
        fact_id = add(store, writer, content, entities=[entity], tags=[tag])
        if turn % 6 == 5:
            store.facts.delete(person, fact_id)
        with Store(store.location, clock=store.clock) as fresh:
            for caller in agent, ANYONE:
                assert scores(store, caller) == scores(fresh, caller)


def test_a_search_after_a_write_does_not_read_its_terms_again(store, agent, monkeypatch):
    add(store, agent, "Redis is slow")
    store.search.find(agent, "redis")
    add(store, agent, "Redis is fast")
    monkeypatch.delattr(index, "fact_nums_of")
    assert store.search.find(agent, "redis").total == 2
