"""Long facts, with the real model."""

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.memory.facts.values import Draft, Edit, FactFilter
from aidememo_store.search.meaning import space, vectors
from aidememo_store.search.meaning.pieces import MOST_PIECES, cut
from aidememo_store.search.meaning.tables import vectors as table
from aidememo_store.search.values import Match
from aidememo_store.store import Store
from tests.helpers.support import add

pytestmark = pytest.mark.usefixtures("model")

CHATTER = "We talked about the colours of the logo, and then about the summer party. " * 25
LONG = f"{CHATTER}The database ran out of disk space overnight, and no more rows could be written."
QUERY = "storage is full"


def hits(store, caller, *where):
    return [(hit.fact.id, hit.match) for hit in store.search.find(caller, QUERY, *where).hits]


def whole_vectors(store, caller):
    with store._db.read() as tx:
        model, nums = store.search.meaning.model_name, range(tx.last_seq() + 1)
        return sorted(row[1:] for row in vectors.of_facts(tx, caller.view, model, nums))


def embed_whole(store):
    """Leaves one vector for each fact, as the first release did."""
    store.search.meaning.top_up(range(1000))


def test_the_end_of_a_long_fact_is_found_by_meaning(store, agent, monkeypatch):
    monkeypatch.setattr(space, "_COMPARED_IN_FULL", 10)
    wanted = add(store, agent, LONG)
    store.facts.add_many(agent, [Draft(f"Server number {n} was renamed") for n in range(100)])
    assert store.search.meaning.rebuild() == 101
    assert hits(store, agent) == [(wanted, Match.MEANING)]
    assert hits(store, agent, FactFilter(types=("lesson",))) == hits(store, Caller("other")) == []


def test_a_fact_with_one_vector_gains_pieces_and_keeps_that_vector(store, agent):
    wanted, _ = add(store, agent, LONG), add(store, agent, "Short")
    embed_whole(store)
    before = whole_vectors(store, agent)
    assert (len(before), hits(store, agent)) == (2, [])
    assert (store.search.meaning.rebuild(), store.search.meaning.rebuild()) == (1, 0)
    assert hits(store, agent) == [(wanted, Match.MEANING)]
    assert whole_vectors(store, agent) == before


@pytest.mark.parametrize("text", ["The cat sleeps", CHATTER])
def test_an_edit_drops_the_pieces_of_the_old_text(store, agent, text):
    fact_id = add(store, agent, LONG)
    store.search.meaning.rebuild()
    assert hits(store, agent)
    store.facts.edit(agent, fact_id, Edit(text))
    assert hits(store, agent) == []
    store.search.meaning.rebuild()
    assert hits(store, agent) == []


def test_old_pieces_do_not_count_while_an_edit_waits_to_be_embedded(store, agent):
    fact_id, _ = add(store, agent, LONG), add(store, agent, "Storage costs money")
    store.search.meaning.rebuild()
    assert hits(store, agent)
    store.facts.edit(agent, fact_id, Edit("The moon is full"))
    found = store.search.find(agent, f"{QUERY} ", typing=True, explain=True)
    with Store(store.location, clock=store.clock) as fresh:
        fresh.search.meaning.at_hand()
        assert fresh.search.find(agent, f"{QUERY} ", typing=True, explain=True).hits == found.hits


@pytest.mark.parametrize("count", [1, 30, 700, 5000])
def test_pieces_hold_every_word_whole(count):
    words = [f"w{n}" for n in range(count)]
    assert {word for piece in cut(" ".join(words)) for word in piece.split()} == set(words)


@pytest.mark.parametrize("unit", ["word ", "x", " ", "缓"])
def test_the_longest_fact_has_few_pieces_of_bounded_width(unit):
    pieces = cut(unit * (256 * 1024 // len(unit)))
    assert (len(pieces), max(map(len, pieces)) < 1000) == (MOST_PIECES, True)


@pytest.mark.parametrize(
    "spoil",
    [lambda blob: blob[:-5], lambda blob: blob[:-384] + blob[:384], lambda blob: blob[:384]],
)
def test_wrong_pieces_are_found_and_made_again(store, agent, spoil):
    wanted = add(store, agent, LONG)
    store.search.meaning.rebuild()
    assert store.upkeep.integrity.verify(agent) == []
    with store._db.write() as tx:
        [(num, blob)] = tx.select(table, "num", "vector")
        tx.update(table, num, vector=spoil(blob))
    assert store.upkeep.integrity.repair(agent) == ([("vectors", "wrong for 1 fact")], [])
    store.search.meaning.rebuild()
    assert hits(store, agent) == [(wanted, Match.MEANING)]
