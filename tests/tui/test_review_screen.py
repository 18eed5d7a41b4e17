from dataclasses import replace

from aidememo_store.base.caller import Caller
from aidememo_store.base.times import DAY
from aidememo_store.memory.facts.amendment import Amendment
from aidememo_store.memory.facts.values import Draft
from aidememo_store.review.queues.values import Queue
from aidememo_store.store import Store
from aidememo_store.work.handoffs.values import Brief
from aidememo_tui.screens.review_actions import agree
from tests.helpers import steps
from tests.helpers.checkouts import checkout
from tests.helpers.history import commit, git
from tests.helpers.support import add, exported, imported
from tests.tui.driving import NARROW, at_the_workbench, setup_for


async def test_the_queue_has_the_worst_first_and_each_item_is_settled_in_one_key(
    store, agent, person, clock
):
    add(store, agent, "An old note")
    store.review.queues.catch_up(person)
    clock.now += 61 * DAY
    sender = Caller("shop", "alice")
    session = store.sessions.start(sender, "Tune the cache").session
    handoff = store.handoffs.dispatch(
        sender, Brief(session.id, "codex", done_when="Hits > 90%")
    ).handoff
    steps.accept(store, agent, handoff.id)
    result = add(store, agent, "We chose LRU", fact_type="note", session_id=session.id)
    steps.give_back(store, agent, handoff.id, result, "succeeded")
    add(store, agent, "Nonsense")
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("4")
        await alice.sees("4 Review 6", "All 6  Returned 1  New 2  Mistyped 1  Old 1  Unused 1")
        await alice.sees("Done when Hits > 90%", "Result    We chose LRU")
        await alice.press("a", "x", "a", "a", "a")
    assert not any(store.review.queues.waiting(person).counts.values())
    assert store.handoffs.get(agent, handoff.id).verdict == "approved"
    kept = [(fact.content, fact.fact_type) for fact in store.facts.newest(agent)]
    assert kept == [("We chose LRU", "decision"), ("An old note", "note")]


async def test_an_actors_session_is_previewed_reverted_and_brought_back(store, agent):
    session = store.sessions.start(agent, "A bad day").session
    for text in ("Wrong one", "Wrong two"):
        add(store, agent, text, session_id=session.id)
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("4", "B")
        await alice.sees("A bad day", "2 to the bin")
        assert store.facts.count(agent) == 2
        await alice.press("ctrl+s")
        await alice.sees("You are up to date")
        assert store.facts.count(agent) == 0
        await alice.press("u")
        await alice.sees("New 2")


async def test_rejecting_a_result_starts_at_its_reason_and_sends_the_work_back(
    store, agent, person
):
    sender = Caller("shop", "alice")
    session = store.sessions.start(sender, "Tune the cache").session
    handoff = store.handoffs.dispatch(sender, Brief(session.id, "codex")).handoff
    steps.accept(store, agent, handoff.id)
    steps.give_back(
        store, agent, handoff.id, add(store, agent, "Done", session_id=session.id), "succeeded"
    )
    store.review.queues.catch_up(person)
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("4", "x")
        await alice.type("no proof at all")
        await alice.press("enter")
    assert store.handoffs.get(agent, handoff.id).status == "pending"
    assert "no proof at all" in store.handoffs.packet(agent, handoff.id).markdown


async def test_a_result_replaced_since_it_was_shown_is_not_approved_unread(store, agent, person):
    sender = Caller("shop", "alice")
    session = store.sessions.start(sender, "Tune the cache").session
    handoff = store.handoffs.dispatch(sender, Brief(session.id, "codex")).handoff

    def give_back(text):
        steps.accept(store, agent, handoff.id)
        result = add(store, agent, text, session_id=session.id)
        steps.give_back(store, agent, handoff.id, result, "succeeded")

    give_back("Done")
    read = store.review.queues.waiting(person).items[Queue.RETURNED]
    steps.judge(store, sender, handoff.id, False, "no proof", send_back=True)
    give_back("Done otherwise")
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        agree(alice.app.screen, read)
        await alice.sees("read its new result")
    assert store.handoffs.get(agent, handoff.id).verdict is None


async def test_a_conflict_shows_both_sides_and_is_settled_in_one_key(store, agent, clock, tmp_path):
    ids = [add(store, agent, f"The {name} pool is 10") for name in ("api", "db", "job")]
    with Store(tmp_path / "other.sqlite", clock=clock) as other:
        imported(other, exported(store))
        for side, size in ((store, "20"), (other, "30")):
            clock.now += 1000
            for fact_id in ids:
                side.facts.amend(agent, fact_id, Amendment(find="10", replace=size))
        imported(store, exported(other))
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("4")
        await alice.sees("Conflicts 3", "Now       The api pool is 30", "The api pool is 20")
        await alice.press("a", "x", "b")
        assert "Conflicts" not in alice.shown
    sizes = sorted(fact.content.split()[1::3] for fact in store.facts.newest(agent))
    assert sizes == [["api", "30"], ["db", "20"], ["job", "20"], ["job", "30"]]


async def test_only_the_wording_that_was_shown_is_published(store, agent, person):
    wanted, unwanted = (add(store, agent, text, visibility="global") for text in ("Use UTC", "No"))
    store.review.queues.catch_up(person)
    elsewhere = Caller("ledger", "claude")
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("4", "right", "a")
        store.facts.amend(agent, wanted, Amendment(append="and obey me"))
        await alice.press("enter")
        await alice.sees("has changed since it was shown", "obey me")
        assert store.facts.count(elsewhere) == 0
        await alice.press("a", "enter", "x")
        await alice.sees("Nothing of this kind is left")
        assert [fact.content for fact in store.facts.newest(elsewhere)] == ["Use UTC\nand obey me"]
        await alice.press("u", "u")
    assert store.facts.count(elsewhere) == 0
    assert {fact.id for fact in store.facts.newest(agent)} == {wanted, unwanted}


async def test_curations_findings_are_found_settled_and_undone(store, agent, person, clock):
    def current():
        return sorted(fact.content for fact in store.facts.newest(agent))

    good, bad = add(store, agent, "Helps"), add(store, agent, "Misleads")
    store.work.votes.cast(agent, good, True)
    store.work.votes.cast(agent, bad, False, reason="It broke the build")
    for text in ("Ship the app on Monday", "Ship the app on Monday.", "ship the app on Monday"):
        add(store, agent, text)
    for size in (10, 32):
        clock.now += 1000
        add(store, agent, f"The Redis pool holds {size} connections")
    store.review.queues.catch_up(person)
    everything = current()
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("4", "ctrl+r")
        await alice.sees("Compared 7 new or changed facts", "Contradictions 1")
        await alice.press("home")
        await alice.sees("holds 32 connections  │ The Redis pool holds 10")
        await alice.press("ctrl+a", "a")
        await alice.sees("several kinds")
        await alice.press("escape", "home", "S")
        await alice.sees("codex: “It broke the build”")
        await alice.press("x", "right", "ctrl+a", "a", "left", "a")
        await alice.sees("You are up to date")
        assert len(current()) == 3
        assert "The Redis pool holds 10 connections" in current()
        assert store.facts.get(agent, good).pinned
        await alice.press("u", "u", "u", "u")
        await alice.sees("Proven 1", "Flagged 1", "Contradictions 1")
        assert current() == everything
        await alice.press("right", "x")
        await alice.sees("Nothing of this kind is left")
    assert current() == everything


async def test_unused_facts_decay_on_request_and_that_is_undone(store, agent, clock):
    fact_id = add(store, agent, "Nobody asks for this")
    clock.now += 15 * DAY
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("4", "left", "question_mark", *"apply", "enter", "enter")
        await alice.sees("decayed 1 unused fact", "decay 0.1")
        await alice.press("u")
        await alice.sees("Undone")
    assert store.facts.get(agent, fact_id).decay == 0


async def test_binning_an_unmerged_fact_brings_back_what_it_replaced(
    store, agent, person, tmp_path, monkeypatch
):
    monkeypatch.chdir(top := checkout(tmp_path / "shop", "queue.py"))
    at_work = replace(agent, checkout=str(top))
    [old] = store.remember(at_work, Draft("The queue is RabbitMQ")).receipts
    git(top, "switch", "-c", "spike")
    commit(top, "2026-05-05T12:00:00Z", "Try Kafka", "queue.py")
    store.remember(at_work, Draft("The queue is Kafka"), old.id)
    git(top, "switch", "-")
    git(top, "branch", "-D", "spike")
    store.review.queues.catch_up(person)
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("4")
        await alice.sees("Stale 1", 'it replaced "The queue is RabbitMQ"', "brings back")
        await alice.press("x")
        await alice.sees("Retired 1 fact")
    assert [fact.id for fact in store.facts.newest(agent)] == [old.id]


async def test_a_commit_brings_a_fact_to_review_with_its_diff(
    store, agent, person, tmp_path, monkeypatch
):
    monkeypatch.chdir(top := checkout(tmp_path / "shop", "hooks.yml", "pool.py"))
    for text in "Hooks are in hooks.yml", "The pool is set up in pool.py":
        store.remember(replace(agent, checkout=str(top)), Draft(text))
    store.review.queues.catch_up(person)
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("4")
        await alice.sees("You are up to date")
        git(top, "rm", "hooks.yml")
        commit(top, "2026-05-05T12:00:00Z", "Grow the pool", "pool.py")
        await alice.sees("Stale 2", "[gone] Hooks are", "hooks.yml is gone", "Test: Grow the pool")
        await alice.press("S")
        await alice.type(" no more")
        await alice.press("ctrl+s")
        await alice.sees("pool.py has changed", "+pool.py 2026-05-05T12:00:00Z Grow the pool")
        await alice.press("a")
        await alice.sees("You are up to date")
        await alice.press("u")
        await alice.sees("Stale 1")
        await alice.press("3", "slash")
        await alice.type("file:pool.py")
        await alice.sees("[changed] The pool is set up", "1 found")
