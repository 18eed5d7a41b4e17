import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.times import HOUR
from aidememo_store.work.handoffs.values import Brief
from tests.helpers import steps
from tests.helpers.support import add
from tests.tui.driving import NARROW, at_the_workbench, setup_for


def dispatch(store, sender, title="Fix Redis timeout", to_actor="oncall"):
    session = store.sessions.start_from_ticket(sender, title).session
    brief = Brief(session.id, to_actor, "Watch p99", "p99 is under 200 ms")
    return store.handoffs.dispatch(sender, brief).handoff


@pytest.fixture
def handoff(store, agent):
    return dispatch(store, agent)


async def test_an_arrival_appears_and_leaves_the_cursor_where_it_was(store, agent, handoff):
    async with at_the_workbench(setup_for(store)) as alice:
        dispatch(store, Caller("ledger", "claude"), "Review the refund change")
        await alice.sees("New for oncall from claude", "Inbox 2", "2 need you")
        assert alice.app.home.handoffs.handoff.id == handoff.id
        await alice.press("up")
        await alice.sees("2 Canvas  Review the refund change")


async def test_looking_at_a_handoff_leaves_it_pending(store, agent, handoff):
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("enter")
        await alice.sees("The story so far", "│ p99 is under 200 ms", "a Accept")
        assert handoff.id not in alice.shown
        await alice.press("V")
        await alice.sees("Packet for oncall", "Routing")
        await alice.press("escape", "escape", "2", "1", "x", "escape")
    assert store.handoffs.get(agent, handoff.id).status == "pending"


async def test_one_key_covers_the_alias_and_accepts(store, agent, handoff):
    async with at_the_workbench(setup_for(store)) as alice:
        await alice.press("a")
        await alice.sees("You now cover oncall; c stops.", "you: alice +oncall")
        await alice.press("c")
        await alice.sees("You no longer cover oncall")
    accepted = store.handoffs.get(agent, handoff.id)
    assert (accepted.status, accepted.held_by) == ("accepted", "alice")


async def test_returning_with_a_fact_that_is_already_on_the_session(store, agent, handoff):
    async with at_the_workbench(setup_for(store)) as alice:
        await alice.press("a", "n")
        await alice.type("p99 is 140")
        await alice.press("ctrl+s", "r", "tab", "enter", "down", "enter", "ctrl+s")
        await alice.sees("✓ returned")
    result = store.facts.get(agent, store.handoffs.get(agent, handoff.id).result_fact_id)
    assert (result.content, result.actor_id, result.source_id) == ("p99 is 140", "oncall", "shop")


async def test_returning_as_failed_leaves_it_open(store, agent, handoff):
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("a", "r")
        await alice.type("No access")
        await alice.press("tab", "right")
        await alice.sees("( ) ✓ succeeded  (●) ✗ failed")
        await alice.press("enter")
        await alice.click("Returned to codex as failed")
        await alice.sees("✗ failed", "No access", "You returned it as failed")
    failed = store.handoffs.get(agent, handoff.id)
    assert (failed.status, failed.outcome) == ("accepted", "failed")
    assert store.facts.get(agent, failed.result_fact_id).fact_type == "error"


async def test_a_refused_return_keeps_the_draft_and_writes_nothing(store, agent, handoff):
    async with at_the_workbench(setup_for(store)) as alice:
        await alice.press("a", "r")
        await alice.type("All good")
        steps.complete(store, Caller("shop", "oncall"), handoff.id)
        await alice.press("ctrl+s")
        await alice.sees("already completed", "All good")
    assert store.facts.count(agent) == 1


async def test_a_key_that_cannot_work_says_why(store, handoff):
    async with at_the_workbench(setup_for(store)) as alice:
        await alice.press("r")
        await alice.sees("still pending; accept it first")
        steps.accept(store, Caller("shop", "oncall"), handoff.id, "worker-1")
        await alice.press("right", "right")
        await alice.sees("oncall is working on it")
        await alice.press("a")
        await alice.sees("already claimed by 'oncall'")


async def test_handing_off_and_judging_the_result(store, agent):
    session = store.sessions.start_from_ticket(agent, "Tune the cache").session
    async with at_the_workbench(setup_for(store)) as alice:
        await alice.press("h", "c", "o", "tab")
        await alice.type("Try LRU")
        await alice.sees("Requested Focus")
        await alice.press("enter", "tab", "right", "tab", "left", "tab", "2", "h")
        await alice.sees("Next Diagnostic")
        await alice.press("enter", "right")
        [sent] = store.handoffs.inbox(agent)
        assert (sent.from_actor, sent.focus, sent.source_id) == ("alice", "Try LRU", "shop")
        assert (sent.template, sent.priority) == ("shift_change", "high")
        assert sent.due_at == store.clock() + 2 * HOUR
        steps.accept(store, agent, sent.id)
        result = add(store, agent, "Hit rate is 98%", session_id=session.id)
        steps.give_back(store, agent, sent.id, result, "succeeded")
        await alice.sees("codex returned: Tune the cache", "Result    Hit rate is 98%")
        await alice.sees("1 needs you")
        await alice.press("v", "right", "enter", "enter")
        await alice.sees("a rejection needs a reason")
        await alice.type("cold")
        await alice.press("enter")
        await alice.sees("sent back to codex", "Rejected  cold", "redo")
    assert store.handoffs.inbox(agent)[0].verdict == "rejected"


async def test_asking_and_declining(store, agent, handoff):
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("i", "x", "enter")
        steps.answer(store, agent, handoff.id, "Both regions")
        await alice.sees("codex answered", "Answer    Both regions")
        await alice.press("D", "y", "enter")
        await alice.sees("⊘ declined", "You declined")
    assert store.handoffs.get(agent, handoff.id).state == "declined"


async def test_watching_one_actor_and_clearing_its_work_in_bulk(store, agent, handoff):
    stuck = [dispatch(store, agent, title, "claude").id for title in ("Tune", "Trim")]
    for handoff_id in stuck:
        steps.accept(store, Caller("shop", "claude"), handoff_id)

    def now():
        return {(h.state, h.to_actor) for h in (store.handoffs.get(agent, one) for one in stuck)}

    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("w", "down", "enter")
        await alice.sees("watching claude · 2 of 3", "Ready 0", "In progress 2")
        await alice.press("ctrl+a", "L", "enter")
        assert now() == {("pending", "claude")}
        await alice.press("ctrl+a", "x", "enter")
        assert now() == {("cancelled", "claude")}
        await alice.press("ctrl+a", "m", "c", "o", "tab", "enter")
        assert now() == {("pending", "codex")}
        await alice.press("escape", "slash", "f", "i", "x", "enter")
        await alice.sees("1 of 3")
        assert alice.app.home.handoffs.handoff.id == handoff.id
