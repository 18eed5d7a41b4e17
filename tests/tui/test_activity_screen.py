from aidememo_store.base.caller import Caller
from tests.helpers.support import add
from tests.tui.driving import NARROW, at_the_workbench, setup_for

HOSTILE = "fix [/b] \x1b[1A [@click=app.quit]x[/]"


def search(store, query, told=()):
    store.clock.now += 1000
    store.activity.calls.record(Caller("shop", "claude"), "stdio", "search", query, told)
    store.activity.calls.flush()


async def test_a_call_appears_and_opens_what_it_was_told(store, agent):
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("5", "right", "tab")
        await alice.sees("Nothing has happened yet")
        search(store, HOSTILE, [add(store, agent, HOSTILE)])
        await alice.sees("claude was told 1 fact", "← search", "fix [/b]")
        await alice.press("enter")
        assert type(alice.app.screen).__name__ == "FactView"


async def test_it_waits_away_from_the_end_and_counts_what_is_new(store):
    for number in range(150):
        search(store, f"query {number}")
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("5", "z")
        await alice.sees("query 149", "following")
        await alice.press("up")
        search(store, "the latest")
        await alice.sees("1 new")
        assert alice.app.screen.feed.rows.selected.summary == "query 148"
        await alice.press("home", "home")
        await alice.sees("query 0 ")
        await alice.press("end")
        await alice.sees("the latest", "following")


async def test_watching_an_actor_and_filtering(store, agent):
    add(store, agent, "Written by the other")
    search(store, "redis")
    search(store, "postgres")
    async with at_the_workbench(setup_for(store)) as alice:
        await alice.press("5", "down")
        await alice.sees("postgres")
        assert "Written by" not in alice.shown
        await alice.press("/")
        await alice.type("red")
        assert "postgres" not in alice.shown
        await alice.press("escape", "escape", "up")
        await alice.sees("Written by", "postgres")
