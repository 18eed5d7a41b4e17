"""What a correction inherits, and what a repeat changes."""

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.memory.facts.values import Draft, FactFilter
from tests.helpers.support import add

ONE, TWO, THREE = (Caller("shop", name) for name in ("one", "two", "three"))
WHOLE = {
    "fact_type": "decision",
    "entities": ["Redis"],
    "tags": ["cache"],
    "kind": "strategy",
    "user_id": "u-17",
    "metadata": {"channel": "chat"},
}


def parts(fact):
    names = "readers", "source_id", "pinned", "fact_type", "tags", "kind", "user_id", "metadata"
    return [list(fact.entities), fact.sessions, *(getattr(fact, name) for name in names)]


def correct(store, caller, old_id, content="The pool is 32", **fields):
    added = store.remember(caller, Draft(content, **fields), old_id)
    return added.receipts[0], store.facts.get_added(added)[0]


@pytest.mark.parametrize(
    ("audience", "corrector"),
    [
        ({"visibility": "private"}, ONE),
        ({"visibility": "private"}, Caller(None, "one")),
        ({"visibility": "private"}, Caller(None, "alice", operator=True)),
        ({"shared_with": ["two"]}, TWO),
        ({}, THREE),
    ],
)
def test_a_correction_inherits_what_it_leaves_out(store, audience, corrector):
    session = store.sessions.start(ONE, "Tune the pool").session.id
    old = store.facts.pin(ONE, add(store, ONE, "16", session_id=session, **WHOLE, **audience))
    receipt, new = correct(store, corrector, old.id)
    assert parts(new) == parts(old)
    assert (receipt.replaced.id, receipt.type_source) == (old.id, "inherited")
    assert store.facts.get(ONE, old.id).superseded_by == new.id


def test_a_correction_keeps_what_it_names(store):
    old = add(store, ONE, "16", visibility="private", **WHOLE)
    given = {"entities": ["Pool"], "tags": [], "metadata": {}, "kind": "gotcha"}
    _, new = correct(store, ONE, old, visibility="source", **given)
    assert parts(new) == [["Pool"], [], (), "shop", False, "lesson", [], "gotcha", "u-17", None]


def test_an_answer_does_not_inherit_the_type_of_its_question(store):
    asked = add(store, ONE, "Which pool size?", fact_type="question")
    assert correct(store, ONE, asked, "We decided on 32")[1].fact_type == "decision"


@pytest.mark.parametrize(
    "fields",
    [{"visibility": "global"}, {"visibility": "shared"}, {"title": "Pool"}, {"shared_with": []}],
)
def test_no_correction_widens_by_accident(store, fields):
    old = add(store, ONE, "16", shared_with=["two"], **WHOLE)
    add(store, THREE, "The pool is 32", user_id="u-17")
    _, new = correct(store, TWO, old, **fields)
    assert (new.readers, new.fact_type, new.kind) == (("one", "two"), "decision", "strategy")
    with pytest.raises(NotFound):
        store.facts.get(THREE, new.id)
    asked = [request.fact.id for request in store.review.publishing.pending(ONE)]
    assert asked == [new.id] * (fields.get("visibility") == "global")


def test_a_correction_of_a_capsule_keeps_its_title_and_parts(store):
    capsule = Draft("16", title="Pool", capsule={"domains": ["redis"], "scope": "project"})
    old = store.remember(ONE, capsule).receipts[0].id
    _, new = correct(store, ONE, old, capsule={"refs": ["pool.py"]})
    assert new.title == "Pool"
    assert new.capsule == {"domains": ["redis"], "scope": "project", "refs": ["pool.py"]}
    receipt, amended = correct(store, ONE, new.id, "64", title="Pool")
    assert (amended.id, receipt.replaced.content) == (new.id, "The pool is 32")


@pytest.mark.parametrize("by_text", [True, False])
def test_a_stored_successor_gains_the_pin_and_labels(store, by_text):
    old = store.facts.pin(ONE, add(store, ONE, "16", **WHOLE))
    new = add(store, TWO, "The pool is 32", entities=["Pool"], user_id="u-17")
    if by_text:
        correct(store, ONE, old.id)
    else:
        store.facts.supersede(ONE, old.id, new)
    [fact] = store.facts.newest(ONE, FactFilter(entity="Redis", pinned=True, tag="cache"))
    assert (fact.id, fact.fact_type, fact.kind) == (new, "decision", "strategy")
    assert list(fact.entities) == ["Pool", "Redis"]
    store.review.undo.revert_last(ONE)
    assert store.facts.get(ONE, old.id).current
    assert parts(store.facts.get(ONE, new))[:6] == [["Pool"], [], (), "shop", False, "note"]


def test_a_wider_successor_learns_no_labels_of_a_private_fact(store):
    old = add(store, ONE, "16", visibility="private", **WHOLE)
    store.facts.supersede(ONE, old, new := add(store, TWO, "32"))
    fact = store.facts.get(TWO, new)
    assert (fact.entities, fact.tags, fact.kind) == ({}, [], None)


def test_a_global_fact_is_corrected_only_by_the_operator_and_stays_global(store, person):
    old = add(store, person, "Retry twice", visibility="global", source_id="shop")
    with pytest.raises(InvalidInput, match="for a person"):
        correct(store, ONE, old)
    with pytest.raises(InvalidInput, match="is global"):
        correct(store, person, old, visibility="source")
    assert correct(store, person, old)[1].visibility == "global"


def test_a_repeat_fills_gaps_and_names_what_it_left(store):
    fact_id = add(store, ONE, "The pool is 16", metadata={"a": 1})
    first = {"fact_type": "decision", "kind": "recipe", "source": "OPS-1", "confidence": 0.9}
    added = store.remember(TWO, Draft("The pool is 16", metadata={"b": 2}, **first))
    [receipt], [fact] = added.receipts, store.facts.get_added(added)
    assert (receipt.fact_type, receipt.type_source, added.notices) == ("decision", "explicit", [])
    assert {name: getattr(fact, name) for name in first} == first
    assert fact.metadata == {"a": 1, "b": 2}

    second = {"fact_type": "lesson", "kind": "gotcha", "source": "OPS-2", "confidence": 0.5}
    added = store.remember(TWO, Draft("The pool is 16", metadata={"a": 3}, **second))
    [receipt], [notice] = added.receipts, added.notices
    assert (receipt.fact_type, receipt.type_source) == ("decision", "stored")
    assert receipt.not_applied == (*second, "metadata.a")
    assert f"{fact_id} has this text already, and keeps its own fact_type, kind" in notice
    assert store.facts.get(ONE, fact_id) == fact


def test_repeats_within_a_batch_are_reported_briefly(store):
    drafts = [Draft(f"Fact {n}", kind) for kind in ("lesson", "error") for n in range(8)]
    added = store.facts.add_many(ONE, drafts)
    assert [one.not_applied for one in added.receipts] == [()] * 8 + [("fact_type",)] * 8
    assert {one.fact_type for one in added.receipts} == {"lesson"}
    assert added.notices[5:] == ["Other repeats that were not applied in full: 3."]


def test_a_correction_may_keep_the_text_and_change_another_part(store):
    old = add(store, ONE, "The pool is 32", **WHOLE)
    with pytest.raises(InvalidInput, match="cannot supersede itself"):
        correct(store, ONE, old)
    _, new = correct(store, ONE, old, fact_type="lesson")
    assert (store.facts.newest(ONE), new.fact_type, new.tags) == ([new], "lesson", ["cache"])


def current(store):
    return [fact.content for fact in store.facts.newest(ONE)]


def test_a_chain_ends_in_a_current_fact_whichever_goes_to_the_bin(store, person):
    first = add(store, ONE, "16")
    second = correct(store, ONE, first, "32")[1].id
    third = correct(store, ONE, second, "64")[1].id
    assert (store.facts.delete(TWO, second).notices, current(store)) == ([], ["64"])
    [notice] = store.facts.delete(TWO, third).notices
    assert (first in notice, current(store)) == (True, ["16"])
    store.facts.restore(person, third)
    assert current(store) == ["64"]
    store.review.undo.revert_last(person)
    assert current(store) == ["16"]


def test_undoing_only_the_add_of_a_successor_reinstates_or_follows_a_restated_text(store):
    first, other = add(store, ONE, "16"), add(store, ONE, "Other")
    for old, content in ((first, "32"), (other, "Another")):
        new = correct(store, ONE, old, content)[1]
        anew = add(store, TWO, "Other") if old == other else None
        store.review.undo.revert(ONE, [new.num])
    assert current(store) == ["Other", "16"]
    assert store.facts.get(ONE, other).superseded_by == anew
