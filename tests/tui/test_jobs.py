"""Whole jobs of someone on call. Reading a long session is in test_canvas.py."""

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.times import MINUTE
from aidememo_store.memory.facts.amendment import Amendment
from aidememo_store.work.handoffs.values import Brief
from tests.helpers.support import add
from tests.tui.driving import NARROW, at_the_workbench, screen_text, setup_for
from tests.tui.night_shift import WORK, send_twelve

MEDIUM = (120, 35)


def listed(person):
    return [card.handoff.focus for card in person.app.home.handoffs.rows.items]


@pytest.mark.parametrize("size", [NARROW, MEDIUM, (200, 55)])
async def test_twelve_handoffs_are_all_in_sight_and_the_list_holds_still(store, size):
    send_twelve(store)
    async with at_the_workbench(setup_for(store), size) as alice:
        rows = alice.app.home.handoffs.rows
        lines = screen_text(alice.app).splitlines()[rows.region.y : rows.region.bottom]
        for project, sender, _, focus, *_ in WORK:
            [line] = [line for line in lines if focus in line[: rows.region.right]]
            assert f" {sender} " in line and f" {project} " in line
        region = rows.region
        await alice.press("down", "end")
        assert rows.region == region


async def test_a_shift_change(store, person):
    sent = send_twelve(store)

    def now(focus):
        return store.handoffs.get(person, sent[focus].id)

    async with at_the_workbench(setup_for(store), MEDIUM) as alice:
        assert listed(alice)[:2] == ["Disk at 94 percent on db-2", "Roll back the SSO change"]
        await alice.press("enter")
        await alice.sees("│ The alarm has been quiet for an hour", "Waiting for you")
        await alice.press("a", "r", *"Freed", "ctrl+s")
        await alice.sees("You returned it")
        await alice.press("escape")
        assert now("Disk at 94 percent on db-2").state == "returned"

        await alice.press("D", *"Ours", "enter")
        assert now("Roll back the SSO change").state == "declined"
        assert alice.app.home.handoffs.handoff.focus == "Stop the double refunds"
        await alice.press("u")
        assert alice.app.home.handoffs.handoff.focus == "Roll back the SSO change"
        assert now("Roll back the SSO change").state == "pending"

        await alice.press("slash")
        await alice.type("project:billing -priority:urgent from:codex")
        assert listed(alice) == ["Check the VAT rounding"]
        await alice.press("enter", "exclamation_mark", "left", "tab", *"15m", "enter", "escape")
        assert listed(alice)[0] == "Check the VAT rounding"
        changed = now("Check the VAT rounding")
        assert (changed.priority, changed.due_at) == ("normal", store.clock() + 15 * MINUTE)

        await alice.press("slash")
        await alice.type("form:codex")
        await alice.sees("form: is not a filter. Did you mean from:?")
        await alice.press("ctrl+u")
        await alice.type("project:web")
        await alice.press("enter", "ctrl+a", "m", *"codex", "enter", "enter")
        assert now("Tell support what broke").to_actor == "codex"
        await alice.press("u")
        assert now("Tell support what broke").to_actor == "oncall"


async def test_a_shift_change_by_mouse_alone(store, person):
    sent = send_twelve(store)
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.click("From")
        assert alice.app.home.handoffs.handoff.from_actor == "claude"
        await alice.click("From")
        assert alice.app.home.handoffs.handoff.from_actor == "gemini"
        await alice.click("From")
        assert listed(alice)[0] == "Disk at 94 percent on db-2"

        await alice.click("Drain the dead letters", button=3)
        await alice.click("Change its priority")
        await alice.click("( ) urgent")
        await alice.click("Save")
        assert store.handoffs.get(person, sent["Drain the dead letters"].id).priority == "urgent"

        await alice.click("Renew the wildcard cert")
        await alice.click("a accept")
        renewal = sent["Renew the wildcard cert"].id
        assert store.handoffs.get(person, renewal).held_by == "alice"
        await alice.click("Accepted.")
        await alice.click("Help")
        await alice.click("Ask its sender")
        await alice.sees("Ask gemini")
        await alice.click("Cancel")

        await alice.click("4 Review")
        await alice.click("Actions")
        await alice.click("Keep, approve")
        await alice.sees("Kept 1 fact")
        await alice.click("6 Project")
        await alice.click("Digests")
        await alice.sees("Calendar")


async def test_half_a_name_is_questioned_and_what_needs_you_is_one_click_away(store, person):
    sent = send_twelve(store)
    async with at_the_workbench(setup_for(store), MEDIUM) as alice:
        await alice.press("m", *"gem", "enter")
        await alice.sees("Tab makes it gemini")
        assert store.handoffs.get(person, sent[listed(alice)[0]].id).to_actor == "oncall"
        await alice.press("escape", "escape", "slash", *"hunter2hunter2", "enter", "X")
        assert alice.app.screen.query("Input").first().value == "hunter2hunter2"
        await alice.press("escape")
        assert listed(alice) == []
        await alice.click("need you")
        assert len(listed(alice)) == len(WORK)


async def test_taking_back_a_wrong_decision(store, agent, person):
    pool = add(store, agent, "Keep the pool at 32 connections", fact_type="decision")
    store.review.queues.catch_up(person)
    store.facts.amend(Caller("shop", "claude"), pool, Amendment(find="32", replace="500"))
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.sees("4 Review 1")
        await alice.press("4")
        await alice.sees("edited", "Keep the pool at [32]500 connections", "claude")
        await alice.press("B")
        await alice.sees("restore  Keep the pool at [500]32 connections")
        await alice.press("escape", "R")
        await alice.sees("You are up to date")
        assert store.facts.get(agent, pool).content == "Keep the pool at 32 connections"
        await alice.press("u")
        assert store.facts.get(agent, pool).content == "Keep the pool at 500 connections"


async def test_erasing_a_secret(store, agent):
    secret = "qzx-tulip-4417"
    session = store.sessions.start(agent, "Rotate").session
    add(store, agent, f"The door code is {secret}", session_id=session.id)
    add(store, agent, "The door is blue", session_id=session.id)
    store.handoffs.dispatch(agent, Brief(session.id, "oncall", f"Change {secret} today"))
    async with at_the_workbench(setup_for(store), MEDIUM) as alice:
        await alice.press("3", "slash", *secret, "enter", "question_mark", *"erase", "enter")
        await alice.sees("It is in 1 fact, 1 handoff")
        await alice.press(*"purge", "enter")
        await alice.sees("Purged the text")
        await alice.press("escape")
        await alice.sees("The door is blue")
        assert secret not in alice.shown
    files = store.location.parent.glob(f"{store.location.name}*")
    assert secret.encode() not in b"".join(path.read_bytes() for path in files if path.is_file())
