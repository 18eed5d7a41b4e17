import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.memory.facts.values import Draft, Edit
from tests.helpers.support import add
from tests.tui.driving import NARROW, at_the_workbench, setup_for


@pytest.fixture
def outages(store, agent):
    return [
        add(store, agent, "Redis failover: 25 minutes of downtime", entities=["Redis"]),
        add(store, agent, "Index build: 1h of downtime", fact_type="error"),
        add(store, Caller("ledger", "claude"), "We chose Postgres"),
    ]


def listed(alice):
    return [fact.id for fact in alice.app.home.facts.page.facts]


async def test_search_follows_typing_and_filters(store, outages):
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("slash")
        await alice.type("downt")
        assert set(listed(alice)) == set(outages[:2])
        await alice.type("ime type:err")
        assert listed(alice) == [outages[1]]
        await alice.type("x")
        await alice.sees("unknown fact type 'errx'")
        await alice.press("escape", "escape")
        assert len(listed(alice)) == 3


async def test_a_pasted_id_finds_its_fact(store, outages):
    async with at_the_workbench(setup_for(store)) as alice:
        await alice.press("slash")
        await alice.type(outages[2][-6:])
        assert listed(alice) == [outages[2]]


async def test_totals_cover_the_search_and_follow_an_untick(store, outages):
    async with at_the_workbench(setup_for(store)) as alice:
        await alice.press("slash")
        await alice.type("downtime")
        await alice.sees("Σ 1 h 25 min")
        await alice.press("enter", "t")
        await alice.sees("1 h 25 min from 2")
        await alice.press("space")
        await alice.sees("1 h from 1")
        await alice.press("enter")
        await alice.sees("History", outages[0])


async def test_one_source_hides_the_others(store, outages):
    async with at_the_workbench(setup_for(store)) as alice:
        await alice.press("s")
        await alice.type("ledg")
        await alice.press("enter")
        assert listed(alice) == [outages[2]]


async def test_a_new_fact_needs_a_source_when_there_are_several(store, agent, outages):
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("n")
        await alice.type("Never flush")
        await alice.press("ctrl+s")
        await alice.sees("name a source")
        await alice.press(*["tab"] * 4, "s", "tab", "ctrl+s")
    fact = store.facts.newest(agent)[0]
    assert (fact.content, fact.fact_type, fact.actor_id) == ("Never flush", "convention", "alice")


async def test_an_edit_that_crosses_an_agents_loses_neither(store, agent):
    fact_id = add(store, agent, "Pool is 10")
    async with at_the_workbench(setup_for(store)) as alice:
        await alice.press("3", "e", "0")
        store.facts.edit(agent, fact_id, Edit("Pool is 32"))
        await alice.press("ctrl+s")
        await alice.sees("Someone changed this fact", "Pool is 32", "Pool is 100")
        await alice.press("ctrl+s")
    history = [version.content for version in store.facts.history(agent, fact_id)]
    assert history == ["Pool is 10", "Pool is 32", "Pool is 100"]


async def test_cancelling_a_draft_takes_a_second_escape(store):
    async with at_the_workbench(setup_for(store)) as alice:
        await alice.press("n", "x", "escape")
        await alice.sees("This is not saved")
        await alice.press("escape")
        assert alice.app.screen is alice.app.home


async def test_pinning(store, agent):
    fact_id = add(store, agent, "Use tabs")
    async with at_the_workbench(setup_for(store)) as alice:
        await alice.press("3", "p")
        await alice.sees("★ Use tabs")
    assert store.facts.get(agent, fact_id).pinned


async def test_a_long_list_loads_as_it_is_scrolled(store, agent):
    store.facts.add_many(agent, [Draft(f"Fact number {n}") for n in range(200)])
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        assert len(listed(alice)) < 200
        await alice.press("3", "end", "end", "end")
        await alice.sees("Fact number 0")


async def test_a_query_keeps_its_size_while_it_fits_and_then_scrolls(store):
    async with at_the_workbench(setup_for(store)) as alice:
        await alice.press("slash", "a")
        box = alice.app.home.facts.input
        size = box.virtual_size
        await alice.press("b")
        assert box.virtual_size == size
        box.insert_text_at_cursor(" long" * 30)
        await alice.type("ish")
        await alice.sees("long longish")
        await alice.press("ctrl+u", "c", "d")
        await alice.sees("/ cd")


async def test_a_pages_fact_is_shown_with_its_headings(store, agent, tmp_path):
    page = tmp_path / "Deploy.md"
    page.write_text("# Deploying the shop\n## Databases and queues\n### Staging\nPort 5433.")
    store.repo.wiki.ingest(agent, page)
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("slash")
        await alice.type("staging")
        await alice.sees("Deploying the shop › Staging: Port 5433.")
        await alice.press("enter", "enter")
        await alice.sees("Deploying the shop › Databases and queues › Staging")
