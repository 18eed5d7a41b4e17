from aidememo_tui.demo.history import seed_history
from tests.helpers.history import record
from tests.helpers.support import ANYONE
from tests.tui.driving import NARROW, at_the_workbench, setup_for

HOSTILE = "fix [/b] \x1b[1A [@click=app.quit]x[/]"


async def test_the_calendar_moves_and_sums_and_follows_writes(store, agent):
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("6", "6", "6")
        await alice.sees("○ empty", "workspace add")
        record(store, agent, "ship", HOSTILE, at="7d")
        record(store, agent, "abort", tool="run", at="2026-04-01")
        await alice.sees("● live  2 days", "Monday 27 April", "fix [/b]", "[▂]")
        await alice.press("down")
        await alice.sees("Tuesday 28 April", "No activity", "[·]")
        await alice.press("z")
        await alice.sees("April 2026", "1 shipped · 1 aborted", "from 27 Apr")


async def test_a_pattern_shows_its_evidence_and_is_rejected_in_one_key(store, agent):
    for _ in range(3):
        record(store, agent, "approval", tool="Bash[/b]")
    async with at_the_workbench(setup_for(store)) as alice:
        await alice.press("6", "6", "6", "x")
        await alice.sees("Choose a pattern first", "4 May 3/3")
        await alice.press("tab", "x", "x", "x")
        await alice.sees("↓ demoted", "1 demoted")
        assert store.activity.digests.learned(agent) == []
        await alice.press("a")
        await alice.sees("● active")


def test_the_demo_has_months_of_history_and_a_pattern_of_each_rule(store):
    seed_history(store)
    assert store.activity.digests.status(ANYONE).months >= 5
    rules = {line.split()[1] for line in store.activity.digests.learned(ANYONE)}
    assert rules == {"[tool]", "[file]", "[recurring]"}
