"""The workbench on a team's server."""

from contextlib import closing
from pathlib import Path

import pytest

from aidememo_mcp.remote.errors import Unreachable
from aidememo_mcp.remote.profiles import login
from aidememo_mcp.remote.replica import TeamReplica
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.progress import unwatched
from aidememo_store.base.settings import Settings
from aidememo_store.memory.facts.values import Draft
from aidememo_store.store import Store
from aidememo_store.work.handoffs.steps import RULES
from aidememo_store.work.handoffs.urgency import NO_DUE
from aidememo_store.work.handoffs.values import Brief
from aidememo_tui.team import team_setup
from tests.helpers import steps
from tests.helpers.postgres import free_port
from tests.helpers.servers import Server
from tests.helpers.support import AIDEMEMO, add
from tests.helpers.terminal import Terminal
from tests.tui.driving import NARROW, at_the_workbench

BINDINGS = {"alices-token": ("shop", "oncall"), "bobs-token": ("shop", "oncall")}
ONCALL = Caller("shop", "oncall", operator=True)


@pytest.fixture
def store(location):
    """On the real clock, as its server is."""
    with Store(location) as opened:
        yield opened


@pytest.fixture
def server(store):
    with Server(store.location, BINDINGS) as running:
        yield running


@pytest.fixture
def profile(server):
    return login(server.url, "alices-token", "team", "shop")


def send(store, agent, title="Fix Redis timeout"):
    session = store.sessions.start(agent, title).session.id
    add(store, agent, "The pool size is not the cause", session_id=session)
    return store.handoffs.dispatch(agent, Brief(session, "oncall", "Watch p99")).handoff.id


def pulled(profile):
    team = TeamReplica(profile, Settings())
    team.pull(unwatched)
    return closing(team)


def test_a_handoff_is_returned_from_a_terminal_across_an_outage(store, agent, server, profile):
    with Terminal([AIDEMEMO, "--remote-profile", "team"], NARROW) as alice:
        alice.sees("you: oncall", f"team @ 127.0.0.1:{server.port}", "● live")
        handoff = send(store, agent)
        alice.sees("Fix Redis timeout", "Waiting for you")
        alice.send("a")
        alice.sees("Accepted.", "--remote-profile=team")
        assert store.handoffs.get(agent, handoff).claim_id

        alice.send("r")
        alice.sees("Return to codex")
        server.kill()
        alice.send("p99 is back under 200 ms", "ctrl+s")
        alice.sees("✗ cannot reach", "p99 is back under 200 ms")
        server.start()
        alice.send("ctrl+s")
        alice.sees("You returned it", "● live")
        alice.send("q")
        assert alice.exit_code() == 0
    result = store.handoffs.attached(agent, store.handoffs.get(agent, handoff)).result
    assert (result.content, result.actor_id) == ("p99 is back under 200 ms", "oncall")


@pytest.mark.slow
async def test_it_reads_on_without_the_server_and_says_so(store, agent, server, profile):
    send(store, agent)
    with pulled(profile):
        server.kill()
    async with at_the_workbench(team_setup(profile, Settings())) as alice:
        await alice.sees("✗ unreachable · <1m old", "The pool size is not the cause")
        for key, reason in [
            ("x", "for the sender"),
            ("n", "This is a replica"),
            ("g", "could not write"),
            ("6", "graph"),
        ]:
            await alice.press(key)
            assert reason in alice.shown
            assert alice.app.screen is alice.app.home
        server.start()
        await alice.sees("● live")
        server.bind({"bobs-token": ("shop", "oncall")})
        await alice.sees("✗ token refused", "The pool size is not the cause")


def test_two_people_with_tokens_for_one_alias_cannot_both_hold_it(
    store, agent, server, profile, tmp_path, monkeypatch
):
    handoff = send(store, agent)
    with pulled(profile) as alices:
        steps.accept(alices, ONCALL, handoff)
        assert alices.desk(ONCALL).inbox[0].handoff.held_by == "oncall"
    monkeypatch.setenv("HOME", str(tmp_path / "bob"))
    with pulled(login(server.url, "bobs-token", "team", "shop")) as bobs:
        assert bobs.desk(ONCALL).inbox[0].handoff.held_by == "another oncall"
        with pytest.raises(InvalidInput, match="already claimed"):
            steps.accept(bobs, ONCALL, handoff)
        with pytest.raises(InvalidInput, match="already claimed"):
            steps.give_back(bobs, ONCALL, handoff, Draft("Done"), "succeeded")
    assert (Path.home() / ".aidememo/replicas/team.sqlite").stat().st_mode & 0o777 == 0o600


def test_every_step_goes_to_the_server_and_comes_back(store, agent, server, profile):
    theirs = send(store, agent)
    session = store.handoffs.get(agent, theirs).session_id

    def state(handoff_id):
        here, there = team.handoffs.get(ONCALL, handoff_id), store.handoffs.get(agent, handoff_id)
        assert here.revision == there.revision
        # Whatever the replica does not offer, the server refuses.
        parts = {"outcome": "succeeded", "result": Draft("Done"), "to_actor": "claude"}
        for action in RULES.keys() - {"complete"}:
            if team.why_not(ONCALL, here, action):
                with pytest.raises(InvalidInput):
                    steps.take(team, ONCALL, handoff_id, action, "Words", **parts)
        return here.state, here.remark

    with pulled(profile) as team:
        steps.ask(team, ONCALL, theirs, "Which region?")
        assert state(theirs) == ("pending", "ask")
        assert "for the sender" in team.why_not(ONCALL, team.handoffs.get(ONCALL, theirs), "cancel")
        with pytest.raises(InvalidInput, match="for the sender"):
            steps.cancel(team, ONCALL, [theirs])
        steps.decline(team, ONCALL, theirs, "Not my service")
        assert state(theirs) == ("declined", "decline")

        ours = team.dispatch(ONCALL, Brief(session, "codex", "Try DNS")).handoff.id
        steps.accept(store, agent, ours)
        steps.ask(store, agent, ours, "Which resolver?")
        steps.answer(team, ONCALL, ours, "The local one")
        assert state(ours) == ("accepted", "answer")
        result = add(store, agent, "It was DNS", session_id=session)
        steps.give_back(store, agent, ours, result, "succeeded")
        steps.judge(team, ONCALL, ours, False, "No numbers", result_fact_id=result)
        assert state(ours)[0] == "rejected"
        steps.send_back(team, ONCALL, ours)
        steps.accept(store, agent, ours)
        steps.release(team, ONCALL, [ours])
        assert state(ours) == ("pending", "release")
        due_at = store.clock() + 10**9
        steps.take(team, ONCALL, ours, "prioritize", priority="high", due_at=due_at)
        assert store.handoffs.get(agent, ours).due_at == due_at
        sooner = steps.take(team, ONCALL, ours, "prioritize", due_at=NO_DUE).handoff
        assert (sooner.priority, sooner.due_at) == ("high", None)
        steps.cancel(team, ONCALL, [ours], "Solved")
        assert state(ours) == ("cancelled", "cancel")
        steps.reassign(team, ONCALL, [ours], "oncall")

        with pytest.raises(InvalidInput, match="read-only"):
            steps.accept(team, Caller("shop", "oncall", read_only=True), ours)
        finding = add(store, ONCALL, "The cache hides it", session_id=session)
        steps.accept(team, ONCALL, ours)
        assert [fact.id for fact in team.work.people.evidence(ONCALL, ours)] == [finding]
        steps.give_back(team, ONCALL, ours, finding, "succeeded")
        assert state(ours)[0] == "returned"

        server.bind({"alices-token": ("shop", "mallory")})
        with pytest.raises(InvalidInput, match="actor 'oncall', not 'mallory'"):
            team.dispatch(ONCALL, Brief(session, "codex"))


def test_the_first_opening_needs_the_server():
    with pytest.raises(Unreachable):
        TeamReplica(login(f"http://127.0.0.1:{free_port()}", "token", "team", "shop"), Settings())


@pytest.mark.slow
async def test_a_replica_shows_badges_and_offers_no_votes_readers_or_runs(store, agent, profile):
    send(store, agent)
    add(store, agent, "For on-call only", shared_with=["oncall"], title="Pager")
    async with at_the_workbench(team_setup(profile, Settings()), NARROW) as alice:
        await alice.sees("Watch p99")
        await alice.press("l")
        await alice.sees("A replica holds no runs")
        await alice.press("3")
        await alice.sees("[shared] Pager: For on-call only")
        await alice.press("plus", "enter", "minus", "P", "0")
        await alice.sees("This is a replica", "only codex, oncall")
        assert "Vote " not in alice.shown
        await alice.press("escape", "1", "a", "r")
        await alice.sees("Outcome")
        assert "Relied on" not in alice.shown
