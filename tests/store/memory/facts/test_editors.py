"""Whoever changes another's words is named with the fact."""

from contextlib import closing

import pytest

from aidememo_mcp import shapes
from aidememo_mcp.hook_briefing import briefing
from aidememo_store.base.caller import Caller
from aidememo_store.memory.facts.values import RETIRED_TOO, Draft, Edit
from aidememo_store.store import Store
from tests.formats.files import STORE, unpack
from tests.formats.first import FIRST, connect, copy_into_postgres
from tests.helpers.support import add, exported, imported

ONE, TWO, THREE = (Caller("shop", name) for name in ("one", "two", "three"))


def editors(store, fact_id):
    return store.facts.get(ONE, fact_id).editors


def test_editors_follow_edits_and_undos(store, person, clock):
    fact_id = add(store, ONE, "The pool is 16")
    store.facts.edit(ONE, fact_id, Edit("The pool is 24"))
    store.facts.tag(TWO, fact_id, ["cache"])
    assert editors(store, fact_id) == ()
    store.facts.edit(TWO, fact_id, Edit("The pool is 32"))
    with store.review.undo.recording() as edit:
        store.facts.edit(Caller("shop"), fact_id, Edit("The pool is 64"))
    assert editors(store, fact_id) == ("someone", "two")
    undone = store.review.undo.revert(person, edit.seqs)
    assert editors(store, fact_id) == ("two",)
    store.review.undo.revert(person, undone.seqs)
    assert editors(store, fact_id) == ("someone", "two")
    store.facts.restore_version(THREE, fact_id, store.facts.history(ONE, fact_id)[0].seq)
    assert editors(store, fact_id) == ()
    assert store.upkeep.integrity.verify(person) == []


def test_an_editor_is_shown_to_agents(store):
    session = store.sessions.start(ONE, "Tune the pool").session.id
    fact_id = add(store, ONE, "The pool is 16", fact_type="decision", session_id=session)
    fact = store.facts.edit(TWO, fact_id, Edit("The pool is 32")).fact
    for shape in (shapes.fact(fact), shapes.slim_fact(fact, 0), shapes.personal_fact(fact)):
        assert shape["edited_by"] == ["two"]
    assert "decision edited by two" in briefing(store, THREE)
    canvas = store.sessions.canvas(THREE, session).markdown
    assert "- edited by: two" in canvas
    assert "(edited by two)" in canvas


def test_editors_stay_with_a_wider_copy(store, person):
    fact_id = add(store, ONE, "The pool is 16", shared_with=["two"])
    store.facts.edit(TWO, fact_id, Edit("The pool is 32"))
    copy = store.review.publishing.share(ONE, fact_id, "source").fact
    assert copy.byline == "one, edited by two"
    assert store.facts.edit(THREE, copy.id, Edit("It is 64")).fact.editors == ("three", "two")
    assert store.upkeep.integrity.verify(person) == []


def test_the_operator_is_named_on_its_correction_of_a_private_fact(store, person):
    old = add(store, ONE, "The pool is 16", visibility="private")
    [new] = store.facts.get_added(store.remember(person, Draft("The pool is 32"), old))
    assert new.byline == "one, edited by alice"


def test_editors_travel_even_in_an_export_that_does_not_name_them(store, tmp_path):
    fact_id = add(store, ONE, "The pool is 16")
    with Store(tmp_path / "early.sqlite") as early, Store(tmp_path / "late.sqlite") as late:
        imported(early, exported(store))
        store.facts.edit(TWO, fact_id, Edit("The pool is 32"))
        lines = exported(store)
        assert b',"editors":["two"]' in lines
        for other in (early, late):
            imported(other, lines.replace(b',"editors":["two"]', b""))
            assert editors(other, fact_id) == ("two",)


@pytest.mark.parametrize("database", ["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def test_the_first_format_gains_editors_and_the_limit_on_one_critic(request, tmp_path, database):
    location = unpack(FIRST, tmp_path / "files") / STORE
    with closing(connect(location)) as old:
        old.execute("UPDATE am_changes SET person = 'eve' WHERE kind = 'fact' AND action = 'edit'")
        [(voted,)] = old.execute("SELECT fact_num FROM am_votes ORDER BY id DESC LIMIT 1")
        old.execute("DELETE FROM am_votes WHERE fact_num = ?", [voted])
        for n in (1, 2):
            vote = 10_000 + n, voted, str(n), "", "eve", str(n), 0, 1, None
            old.execute("INSERT INTO am_votes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", vote)
        counts = "helpful = 0, harmful = 2, effectiveness = -2 / 3.0"
        old.execute(f"UPDATE am_facts SET {counts} WHERE num = ?", [voted])
    if database == "postgres":
        file, location = location, request.getfixturevalue("cluster").new_database("template0")
        copy_into_postgres(file, location)
    with Store(location) as store:
        operator = Caller(operator=True)
        found = store.facts.newest(operator, RETIRED_TOO)
        assert ("eve",) in [fact.editors for fact in found]
        assert [fact.effectiveness for fact in found if fact.num == voted] == [-0.5]
        assert not {"editors", "vote counts"} & {
            d.part for d in store.upkeep.integrity.verify(operator)
        }
