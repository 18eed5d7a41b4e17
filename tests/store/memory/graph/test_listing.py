from itertools import product

from aidememo_store.base.caller import Caller
from aidememo_store.memory.graph import listing
from aidememo_store.memory.graph.values import EntityFilter
from tests.helpers.support import ANYONE, add

SHOP, BLOG = Caller("shop", "codex"), Caller("blog", "claude")


def test_the_first_entities_are_those_that_a_whole_listing_starts_with(store, clock, monkeypatch):
    monkeypatch.setattr(listing, "_FEW", 3)
    for number, name in enumerate(["Zulu", "alpha", "Straße", "strasz", "Émile", "beta", "a b"]):
        clock.now += number % 2
        for writer in (BLOG, SHOP)[number % 2 :]:
            for copy in range(number % 3 + 1):
                add(store, writer, f"Fact {number}, {copy}", entities=[name])
    add(store, Caller("shop", "bot", bound=True), "Spelled its way", entities=["ZULU", "Aa"])
    add(store, SHOP, "Only mine", entities=["Ab", "alpha"], visibility="private")
    store.graph.rename(SHOP, "beta", "BETA")
    clock.now += 5
    store.graph.describe(SHOP, "Straße", "place")
    callers = ANYONE, SHOP, BLOG, Caller("shop"), Caller("empty")
    orders, filters = ("name", "fact-count", "updated-at"), (EntityFilter(), EntityFilter("a"))
    for asked in product(callers, filters, orders, (None, *range(9))):
        first, whole = store.graph.first(*asked), store.graph.listing(*asked).entities
        assert first == [entity._replace(seq=0) for entity in whole], asked
