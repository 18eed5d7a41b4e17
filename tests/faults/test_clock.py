"""The clock jumps back by a day between one step and the next."""

import pytest

from aidememo_mcp.addresses import LOOPBACK, listen
from aidememo_mcp.http import HttpBridge
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.times import DAY
from aidememo_store.memory.facts.values import Edit
from aidememo_store.store import Store
from aidememo_store.work.handoffs.values import Brief
from tests.helpers import steps
from tests.helpers.history import record
from tests.helpers.support import add, exported, imported

CLAUDE = Caller("shop", "claude")


@pytest.fixture
def jump(clock, monkeypatch):
    def back():
        clock.now -= DAY
        monkeypatch.setenv("AIDEMEMO_NOW_MS", str(clock.now))

    return back


@pytest.fixture
def other(tmp_path, clock):
    with Store(tmp_path / "other.sqlite", clock=clock) as opened:
        yield opened


def test_edits_keep_their_order_in_history_undo_and_merges(cli, store, agent, other, jump):
    fact_id = cli.add("Pool of 8")
    cli("branch", "push", "shared", "--branch", "early")
    for size in (16, 32, 64):
        jump()
        store.facts.edit(agent, fact_id, Edit(f"Pool of {size}"))
        cli("branch", "push", "shared", "--branch", f"at-{size}")
    cli("undo")
    cli("branch", "push", "shared", "--branch", "a-last")
    history = cli("fact", "history", fact_id)
    assert history.index("{+16+}") < history.index("{+32+}") < history.index("{+64+}")
    for one in (store, other):
        assert one.transfer.branches.merge(agent, "shared").report.conflicts == 0
        assert [hit.fact.content for hit in one.search.find(agent, "pool").hits] == ["Pool of 32"]


def test_a_claim_holds_and_only_work_since_the_dispatch_is_evidence(store, agent, other, jump):
    session_id = store.sessions.start(agent, "Work").session.id
    stale = add(store, CLAUDE, "Passed last week", session_id=session_id)
    jump()
    handoff_id = store.handoffs.dispatch(agent, Brief(session_id, "claude")).handoff.id
    pending = exported(store)
    jump()
    steps.accept(store, CLAUDE, handoff_id, "first")
    jump()
    fresh = add(store, CLAUDE, "Passes now", session_id=session_id)
    imported(other, exported(store))
    for one in (store, other):
        with pytest.raises(InvalidInput, match="already claimed"):
            steps.accept(one, CLAUDE, handoff_id, "second")
        with pytest.raises(InvalidInput, match="before the handoff was sent"):
            steps.give_back(one, CLAUDE, handoff_id, stale, "succeeded")
        steps.give_back(one, CLAUDE, handoff_id, fresh, "succeeded")
        imported(one, pending)
        assert one.handoffs.get(agent, handoff_id).state == "returned"


def test_a_sync_brings_what_was_written_after_the_jump(cli, store, agent, other, jump):
    bridge = HttpBridge(other, Caller(), *listen(LOOPBACK, 0, "admin"))
    bridge.start()
    try:
        for text in ("Earlier", "Later"):
            fact_id = add(other, agent, text)
            cli("sync", "pull", f"http://{bridge.address.authority}", "--token", "admin")
            assert store.facts.get(agent, fact_id).content == text
            jump()
    finally:
        bridge.stop()


def test_the_feed_ends_with_what_came_last(store, agent, jump):
    for name in ("first", "second", "third"):
        add(store, agent, name)
        store.activity.calls.record(agent, "cli", "search", name)
        jump()
    store.activity.calls.flush()
    assert [entry.about for entry in store.activity.calls.feed(agent, 2)] == ["third", "third"]


def test_the_last_answer_to_a_pattern_decides(store, agent, person, clock):
    for _ in range(3):
        record(store, agent, "approval", tool="Bash")
    [pattern] = store.activity.digests.history(agent).patterns()
    for accept in (False, False, False, True):
        clock.now -= 1000
        answered = store.activity.digests.give_feedback(person, pattern.id, accept)
    assert answered.state == "active"
