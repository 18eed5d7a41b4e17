import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.settings import personal_store
from aidememo_store.memory.facts.values import Draft
from aidememo_store.store import Store
from tests.helpers.history import git
from tests.helpers.support import add
from tests.tui.driving import NARROW, at_the_workbench, setup_for


@pytest.fixture
def entities(store, agent):
    store.facts.add(agent, Draft("Jobs time out", entities=["Redis", "Job Worker"]))
    store.facts.add(agent, Draft("Failover is slow", entities=["Redis"]))
    store.facts.add(agent, Draft("Evictions are off", entities=["Reddis"]))


async def test_entities_are_related_and_walked(store, agent, entities):
    async with at_the_workbench(setup_for(store), NARROW) as person:
        await person.press("6", "enter", "n")
        await person.type("feeds")
        await person.press("tab", "J", "tab", "ctrl+s")
        await person.sees("feeds ─▶ Job Worker")
        assert store.graph.traverse(agent, "Redis", 1, "both").relations
        await person.press("down", "down", "enter")
        await person.sees("╭─ Redis feeds")
        await person.press("down", "x")
        await person.sees("no relations")
        await person.press("u")
        assert store.graph.traverse(agent, "Redis", 1, "both").relations
        await person.press("u")
        assert not store.graph.traverse(agent, "Redis", 1, "both").relations
        await person.press("F")
        assert person.app.home.facts.input.value == 'entity:"Job Worker" '


async def test_a_look_alike_is_merged_and_the_rest_renamed(store, agent, entities):
    async with at_the_workbench(setup_for(store)) as person:
        await person.press("6", "end", "M")
        await person.sees("looks alike")
        await person.press("enter")
        await person.sees("Move 1 fact and 0 relations")
        await person.press("enter")
        await person.sees("3 facts · also Reddis")
        await person.press("e")
        await person.type("KV")
        await person.press("enter")
        assert store.graph.get(agent, "Redis").name == "KV"
        await person.press("u")
        assert store.graph.get(agent, "Redis").name == "Redis"
        await person.press("u")
        await person.sees("There is no change to undo")


async def test_the_source_in_view_is_merged_once_confirmed(store, agent, entities):
    store.facts.add(agent.naming("web"), Draft("Deploy on Friday"))
    async with at_the_workbench(setup_for(store, source_id="shop")) as person:
        await person.press("s", "down", "f2")
        await person.type("web")
        await person.press("enter")
        await person.sees("3 facts, 0 sessions and 0 handoffs join", "again to merge")
        await person.press("enter")
        assert store.facts.count(person.app.seat.caller) == 4


async def test_a_hub_shows_its_first_neighbours_and_counts_the_rest(store, agent):
    spokes = [f"spoke-{number}" for number in range(203)]
    with store.facts.atomically():
        for spoke in spokes:
            store.facts.add(agent, Draft(f"About {spoke}", entities=["Hub", spoke]))
            store.graph.relate(agent, "Hub", "uses", spoke)
    async with at_the_workbench(setup_for(store)) as person:
        await person.press("6", "enter")
        await person.sees("uses ─▶ spoke-0")
        portrait = person.app.screen.portrait
        assert sum(bool(line.relation) for line in portrait.items) == 200
        portrait.select("further")
        await person.sees("3 more · aidememo entity show")


async def test_the_source_picker_tells_two_checkouts_of_one_name_apart(clock, tmp_path):
    with Store(personal_store(), clock=clock) as store:
        for owner in ("ours", "theirs"):
            (folder := tmp_path / owner / "api").mkdir(parents=True)
            git(folder, "init")
            git(folder, "remote", "add", "origin", f"https://example.org/{owner}/api.git")
            add(store, store.at_home(Caller(actor_id="codex"), folder), f"A fact of {owner}")
        async with at_the_workbench(setup_for(store)) as person:
            await person.press("s")
            await person.sees("project:api-2", "example.org/ours/api", "example.org/theirs/api")
            await person.press("escape", "3", "slash")
            await person.type("source:api-2 ")
            await person.sees("1 found", "A fact of theirs")
