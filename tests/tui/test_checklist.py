from aidememo_store.base.caller import Caller
from aidememo_store.work.tracking.values import FeatureChange, ProgressChange
from aidememo_tui.demo.checklist import add_checklist
from tests.helpers.support import add
from tests.tui.driving import NARROW, at_the_workbench, setup_for


async def test_a_person_fails_and_verifies_a_feature(store, agent):
    session = store.sessions.start(agent, "Timeouts").session.id
    add_checklist(store, Caller("shop", "claude"), session)
    store.work.features.create(Caller("blog"), "dns-cache", FeatureChange())
    async with at_the_workbench(setup_for(store), NARROW) as person:
        await person.press("2", "percent_sign", "v")
        await person.sees("3/6 done", "deploy freeze", "3/5 passing", "! self-verified")
        await person.sees("Select a feature first")
        await person.press("down", "down", "enter", "down", "f", "up", "v")
        await person.sees("1 failing step", "✗ fail")
        await person.press("down", "v", "up", "f", "enter")
        await person.sees("needs a reason")
        await person.press(*"slow", "enter")
        await person.sees("✗ failed")
        assert store.work.features.get(agent, "dns-cache").failure_reason == "slow"
        await person.press("v")
        await person.sees("The same holds", "2 pending steps will pass in your name")
        await person.press("enter")
        await person.sees("3/3 verified")
        assert store.work.features.get(agent, "dns-cache").verification == "verified by alice"


async def test_the_checklist_appears_live_and_the_story_makes_room(store, agent):
    session = store.sessions.start(agent, "Timeouts").session.id
    add(store, agent, "It was DNS", session_id=session)
    async with at_the_workbench(setup_for(store)) as person:
        pane = person.app.home.canvas
        await person.press("2", "z", "end", "percent_sign")
        await person.sees("no progress or features")
        assert not pane.checklist.display
        store.work.checkpoints.update(
            agent, session, ProgressChange(next=["[red]Deploy[/] \x1b[2J"])
        )
        await person.sees("0/1 done", "[red]Deploy[/]")
        assert pane.checklist.region.x == pane.rows.region.right
        assert (
            max(line.cell_length for line in pane.rows.lines_of_selected()) == pane.rows.line_width
        )
        await person.press("percent_sign", "x", "escape")
        assert store.sessions.get(agent, session).fact_count == 1
        assert pane.rows.has_focus
        await person.press("z")
        assert pane.checklist.region.bottom == pane.rows.region.y
