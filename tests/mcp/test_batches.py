"""A batch's items take what `fact_add` takes, and each gets its id back."""

import pytest

from aidememo_mcp.budget import REPLY_BYTES, encode
from aidememo_mcp.tools.facts import ITEM, fact_add
from aidememo_store.base.errors import InvalidInput, NotFound


@pytest.fixture
def location(either_database):
    return either_database


@pytest.mark.parametrize("size", [700, pytest.param(10_000, marks=pytest.mark.slow)])
def test_every_item_gets_its_id_in_order(call, store, agent, size):
    items = [{"content": f"Fact {n}", "entities": [f"Thing {n % 300}"]} for n in range(size)]
    reply = call("fact_add_many", items=items)
    stored = store.facts.get_many(agent, [receipt["id"] for receipt in reply["facts"]])
    assert [fact.content for fact in stored] == [item["content"] for item in items]
    assert reply["truncated"]["ids_only"] == sum(len(one) == 1 for one in reply["facts"]) > 0
    assert size > 700 or len(encode(reply)) <= REPLY_BYTES


def test_an_extract_gives_every_id_too(call):
    text = " ".join(f"We decided to keep job {n} on {'a long queue ' * 20}." for n in range(200))
    reply = call("extract", text=text, apply=True, max_candidates=200)
    assert len({one["id"] for one in reply["added"]}) == reply["count"] == 200


def test_an_item_takes_every_argument_of_fact_add(call):
    assert ITEM.keys() == fact_add.parameters.keys()
    old = call("fact_add", content="Pool is 16", entities=["Redis"], visibility="private")["id"]
    items = [
        {"content": "One"},
        {"content": "Pool is 32", "supersedes": old},
        {"content": "Set ndots to 1", "title": "Resolver", "colour": "red"},
        {"content": "One"},
    ]
    reply = call("fact_add_many", items=items)
    first, successor, capsule, repeat = reply["facts"]
    assert (successor["replaced"]["id"], successor["entity_names"]) == (old, ["Redis"])
    assert call("fact_get", id=successor["id"])["visibility"] == "private"
    assert call("fact_get", id=capsule["id"])["title"] == "Resolver"
    assert (repeat["id"], repeat["deduplicated"]) == (first["id"], True)
    assert "'items[].colour'" in reply["notices"][-1]


@pytest.mark.parametrize(
    "bad",
    [{"supersedes": "7K2M9Q"}, {"fact_type": "nope"}, {"type": "note"}, {"title": "resolver"}],
)
def test_a_bad_item_is_named_and_nothing_is_kept(call, store, bad):
    old, head = call("fact_add", content="Pool is 16")["id"], store.changes.head()
    items = [
        {"content": "Pool is 32", "supersedes": old},
        {"content": "Set ndots to 1", "title": "Resolver"},
        {"content": "One"},
        {"content": "Two", **bad},
    ]
    with pytest.raises((InvalidInput, NotFound), match=r"^items\[3\]: "):
        call("fact_add_many", items=items)
    assert store.changes.head() == head
