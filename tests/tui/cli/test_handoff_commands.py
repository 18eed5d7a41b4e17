import shlex

import pytest

from aidememo_agent import AideMemoClient

ONCALL = ("--actor-id", "oncall")


@pytest.fixture
def sent(cli, session):
    return cli.json("handoff", "send", "oncall", "--focus", "Watch p99")["handoff_id"]


def test_a_round_trip_prints_the_contracts_lines(cli, session, sent, clock):
    assert cli("handoff", "inbox", *ONCALL).splitlines() == [
        "1 assignment for oncall",
        f"{sent} [pending] session={session} from=codex focus=Watch p99",
    ]
    accepted = cli("handoff", "accept", sent, *ONCALL).splitlines()
    assert accepted[0] == f"# Accepted assignment `{sent}`"
    assert accepted[-1].startswith('Resume: eval "$(aidememo session resume')
    assert cli("handoff", "heartbeat", sent, *ONCALL) == f"Heartbeat {sent} count=1 at={clock()}\n"
    assert "in_progress=1" in cli("handoff", "board")
    result = cli.add("p99 is 140 ms\nall day", *ONCALL)
    evidence = ("--outcome", "succeeded", "--result-fact-id", result)
    assert cli("handoff", "return", sent, *evidence, *ONCALL) == (
        f"Returned handoff {sent} outcome=succeeded status=completed result={result}\n"
    )
    ending = f"outcome=succeeded result={result}\n  p99 is 140 ms\n  all day\n"
    shown = f"Handoff {sent} [completed] codex -> oncall session={session} {ending}"
    assert cli("handoff", "show", sent) == cli("handoff", "status", sent) == shown
    assert cli("handoff", "outbox").endswith(f"[completed] session={session} to=oncall {ending}")
    assert cli.json("handoff", "outbox", "--pending-only")["assignments"] == []


def test_the_commands_that_send_prints_work(cli, session, monkeypatch):
    result = cli.run("handoff", "send", "night shift", "--from", "claude")
    first, in_session, run, show = result.out.splitlines()
    assert "Nobody has acted as 'night shift'" in result.err
    assert (first.endswith(" to night shift [pending]"), in_session) == (
        True,
        f"Session: {session}",
    )
    monkeypatch.setenv("AIDEMEMO_SOURCE_ID", "elsewhere")
    cli(*shlex.split(run.removeprefix("Run: aidememo")))
    shown = cli(*shlex.split(show.removeprefix("Show: aidememo")))
    assert "[accepted] claude -> night shift" in shown
    assert shown.endswith("outcome=- result=-\n")


def test_session_handoff_previews_until_told_to_dispatch(cli, session):
    words = ("session", "handoff", "--to-actor", "oncall", "--to", "claude/review")
    assert cli.json(*words)["dispatched"] is False
    last = cli(*words, "--dispatch").splitlines()[-1]
    [assignment] = cli.json("handoff", "outbox")["assignments"]
    assert last == f"Assignment: codex -> oncall [{assignment['handoff_id']}]"
    assert assignment["to_profile"] == "review"


def test_a_claim_keeps_other_workers_out(cli, sent):
    accepted = cli.json("handoff", "accept", sent, *ONCALL, "--claim-id", "one")
    assert accepted.keys() == {"assignment", "resume", "content"}
    for action in ("accept", "heartbeat", "complete"):
        cli.error("handoff", action, sent, *ONCALL, "--claim-id", "two")
    done = cli.json("handoff", "complete", sent, *ONCALL, "--claim-id", "one")
    assert done["status"] == "completed"


def test_a_wrong_or_missing_actor_changes_nothing(cli, sent, monkeypatch):
    assert "addressed to 'oncall'" in cli.error("handoff", "accept", sent)
    monkeypatch.delenv("AIDEMEMO_ACTOR_ID")
    assert "needs an actor" in cli.error("handoff", "inbox")
    assert cli.json("handoff", "show", sent)["status"] == "pending"


@pytest.mark.parametrize(("given", "shown"), [("success", "succeeded"), ("failure", "failed")])
def test_a_return_takes_the_other_spelling_of_an_outcome(cli, sent, given, shown):
    cli("handoff", "accept", sent, *ONCALL)
    evidence = "--outcome", given, "--result-fact-id", cli.add("p99 is 140 ms", *ONCALL)
    assert f"outcome={shown} " in cli("handoff", "return", sent, *evidence, *ONCALL)


def test_the_command_and_the_sdk_change_priority_and_due_time(cli, sent, store):
    [changed] = cli.json("handoff", "prioritize", sent, "--priority=low", "--due=2h")["assignments"]
    assert (changed["priority"], changed["due_at"] > changed["created_at"]) == ("low", True)
    with AideMemoClient(store.location, source_id="shop", actor_id="oncall") as client:
        changed = client.handoff_prioritize(sent, priority="urgent", due="none")["assignment"]
    assert (changed["priority"], changed["due_at"]) == ("urgent", None)
