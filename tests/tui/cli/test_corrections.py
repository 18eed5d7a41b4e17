"""Each front end tells the store what a correction left out, and what it cleared."""

import pytest

from aidememo_agent import Memory
from aidememo_store.memory.facts.values import FactFilter
from tests.helpers.support import add


@pytest.mark.parametrize("front", ["text", "json", "sdk"])
@pytest.mark.parametrize("clears", [False, True])
def test_a_correction_inherits_on_every_front_end(cli, store, agent, front, clears):
    labels = {"entities": ["Redis"], "tags": ["cache"], "visibility": "private"}
    old = add(store, agent, "The pool is 16", fact_type="decision", **labels)
    store.facts.pin(agent, old)
    words = "fact", "add", "The pool is 32", "--supersedes", old[-6:], *["-e", ""] * clears
    if front == "text":
        assert f"supersedes: {old}" in cli(*words)
    elif front == "json":
        reply = cli.json(*words)
        assert reply["replaced"] == {"id": old, "content": "The pool is 16"}
        assert (reply["visibility"], reply["fact_type_source"]) == ("private", "inherited")
    else:
        with Memory.open() as memory:
            memory.client.fact_add("The pool is 32", [] if clears else None, supersedes=old)
            assert memory.client.notices == [f"Superseded {old}. Its successor is private."]
    [new] = store.facts.newest(agent, FactFilter(("decision",), tag="cache", pinned=True))
    assert (new.content, new.readers) == ("The pool is 32", ("codex",))
    assert list(new.entities) == ([] if clears else ["Redis"])


def test_a_repeat_says_which_parts_it_did_not_apply(cli):
    cli.add("The pool is 16", "-t", "decision")
    reply = cli.json("fact", "add", "The pool is 16", "-t", "lesson")
    assert (reply["fact_type"], reply["fact_type_source"]) == ("decision", "stored")
    assert reply["not_applied"] == ["fact_type"]
    assert "keeps its own fact_type" in cli.run("fact", "add", "The pool is 16", "-t", "error").err
