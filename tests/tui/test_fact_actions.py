import pytest

from aidememo_store.memory.facts.values import RETIRED_TOO, Edit
from tests.helpers.support import add
from tests.tui.driving import NARROW, at_the_workbench, setup_for


@pytest.fixture
def ids(store, agent):
    """As the pane lists them."""
    return [add(store, agent, text) for text in ("Third", "Second", "Pool is 10")][::-1]


@pytest.fixture
def editor(tmp_path, monkeypatch):
    def install(script):
        (tmp_path / "editor.sh").write_text(script)
        monkeypatch.setenv("VISUAL", f"sh '{tmp_path}/editor.sh'")

    return install


async def test_marked_facts_are_binned_together_undone_and_redone(store, agent, ids):
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("3", "space", "space")
        await alice.sees("2 marked")
        await alice.press("x")
        assert store.facts.count(agent) == 1
        await alice.press("u")
        assert store.facts.count(agent) == 3
        await alice.press("U", "slash")
        assert store.facts.count(agent) == 1
        await alice.type("is:deleted sec")
        await alice.press("enter", "R")
    assert [fact.id for fact in store.facts.newest(agent)] == ids[1:]


async def test_the_fact_view_changes_its_fact_and_follows(store, agent, person, ids):
    store.facts.edit(agent, ids[0], Edit("Pool is 32"))
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("3", "enter")
        await alice.sees("Pool is [10]32", "edited by codex", "Told to")
        await alice.press("R", "enter", "K", "enter", "number_sign", "a", "enter", "x")
        await alice.sees("in the bin: agents cannot see it")
        await alice.press("R", "A", "m", "b", "enter")
    fact = store.facts.get(person, ids[0])
    assert (fact.content, fact.fact_type, fact.tags) == ("Pool is 10", "decision", ["a"])
    assert (fact.source_id, bool(fact.archived_at)) == ("b", True)


async def test_superseding_and_purging(store, agent, ids):
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("3", "S", "ctrl+s")
        await alice.sees("cannot supersede itself")
        await alice.press("0", "ctrl+s")
        new = store.facts.get(agent, store.facts.get(agent, ids[0]).superseded_by)
        assert new.content == "Pool is 100"
        await alice.press("X", "enter")
        await alice.sees("type purge to confirm")
        await alice.type("purge")
        await alice.press("enter")
        await alice.sees("A purge cannot reach")
    assert new.id not in [fact.id for fact in store.facts.newest(agent, RETIRED_TOO)]


async def test_the_editor_saves_and_a_failed_one_keeps_the_draft(store, agent, ids, editor):
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        editor('echo "Pool is 64" > "$1"')
        await alice.press("3", "E")
        await alice.sees("Saved.")
        editor('echo "Half written" > "$1"; exit 3')
        await alice.press("E")
        await alice.sees("Half written", "status 3")
        assert store.facts.get(agent, ids[0]).content == "Pool is 64"
        store.facts.pin(agent, ids[0])
        await alice.press("ctrl+s")
    assert store.facts.get(agent, ids[0]).content == "Half written"


async def test_below_the_top_new_facts_are_counted(store, agent, ids):
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("3", "down")
        fresh = add(store, agent, "Fresh")
        await alice.sees("↑ 1 new")
        assert "Fresh" not in alice.shown
        await alice.press("home")
        assert alice.app.home.facts.fact_id == fresh


async def test_an_undo_does_not_overwrite_an_agent(store, agent, ids):
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("3", "p")
        store.facts.edit(agent, ids[0], Edit("Pool is 32"))
        await alice.press("u")
        await alice.sees("Cannot undo")
    assert store.facts.get(agent, ids[0]).pinned
