import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from aidememo_store.work.handoffs.values import Brief
from tests.helpers.support import AIDEMEMO
from tests.helpers.terminal import Terminal

ONCALL = ("--actor-id", "oncall")


@pytest.fixture
def sent(cli, session):
    return cli.json("handoff", "send", "oncall")["handoff_id"]


def test_sending_with_a_priority_a_due_time_and_a_template(cli, session):
    options = "--priority", "urgent", "--due", "17:30", "--template", "shift-change"
    sent = cli.json("handoff", "send", "oncall", *options)["handoff_id"]
    packet = cli("handoff", "packet", sent)
    for part in ("- priority: urgent", "- due: 2026-05-04T17:30:00+00:00", "## Open Risks"):
        assert part in packet


def test_the_receiver_sees_the_answer_and_the_verdict(cli, sent):
    cli("handoff", "ask", sent, "Which region?", *ONCALL)
    cli("handoff", "answer", sent, "Both")
    assert "remark: answer: Both" in cli("handoff", "status", sent, *ONCALL)
    cli("handoff", "accept", sent, *ONCALL)
    evidence = "--outcome", "succeeded", "--result-fact-id", cli.add("Fine", *ONCALL)
    cli("handoff", "return", sent, *evidence, *ONCALL)
    assert "--operator" in cli.error("handoff", "approve", sent, *ONCALL)
    assert cli.json("handoff", "approve", sent)["verdict"] == "approved"
    cli("handoff", "reject", sent, "--reason", "No numbers")
    assert "verdict: rejected by codex: No numbers" in cli("handoff", "status", sent, *ONCALL)
    assert "status=pending" in cli("handoff", "send-back", sent)
    assert cli.json("handoff", "decline", sent, "--reason=No", *ONCALL)["state"] == "declined"


def test_several_handoffs_change_at_once(cli, sent):
    both = sent, cli.json("handoff", "send", "oncall")["handoff_id"]
    for handoff_id in both:
        cli("handoff", "accept", handoff_id, *ONCALL)
    assert cli("handoff", "release", *both).count("status=pending") == 2
    assert cli("handoff", "reassign", *both, "--to", "claude").count("to=claude") == 2
    cancelled = cli.json("handoff", "cancel", *both)["assignments"]
    assert [one["state"] for one in cancelled] == ["cancelled"] * 2


def test_the_operator_accepts_for_an_alias(cli, sent, store, person):
    assert "--operator" in cli.error("handoff", "cover", "oncall")
    with Terminal([AIDEMEMO, "handoff", "accept", sent, "--operator", "--actor-id=alice"]) as alice:
        alice.sees("Act as the operator")
        alice.send("y", "enter")
        assert alice.exit_code() == 0
    assert store.handoffs.get(person, sent).held_by == "alice"
    assert store.work.people.covered(person) == ["oncall"]


def test_a_notification_command_gets_stored_text_only_as_data(cli, store, agent):
    title = "$(touch hacked); `touch hacked` \x1b[2J"
    session = store.sessions.start_from_ticket(agent, title).session
    store.handoffs.dispatch(agent, Brief(session.id, "oncall"))
    script = (
        "import json, os, sys; json.dump([sys.argv[1:], os.environ['AIDEMEMO_HANDOFF_TITLE'], "
        "json.load(sys.stdin)['event']], open('told', 'w')); sys.exit(3)"
    )
    notify = shlex.join([sys.executable, "-c", script]) + " $AIDEMEMO_HANDOFF_TITLE"
    status, out, err = cli.run("handoff", "watch", "--once", "--notify", notify, *ONCALL)
    assert (status, "\x1b" in out, "status 3" in err) == (0, False, True)
    told = json.loads(Path("told").read_text())
    assert told == [["$AIDEMEMO_HANDOFF_TITLE"], title.replace("\x1b", "␛"), "arrived"]
    assert not Path("hacked").exists()


def test_a_watch_says_what_is_wrong(cli):
    assert "no program" in cli.error("handoff", "watch", "--notify", "./missing")
    assert "nothing happened" in cli.error("handoff", "watch", "--once", "--timeout", "0s")


def test_a_watch_reports_arrivals_for_a_covered_alias_as_they_come(cli, sent, store, person):
    store.work.people.cover(person, "oncall")
    words = [AIDEMEMO, "handoff", "watch", "--json", "--actor-id=alice", "--timeout=1m"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, env=os.environ) as watcher:
        try:
            assert json.loads(watcher.stdout.readline())["assignment"]["handoff_id"] == sent
            cli("handoff", "send", "oncall", "--priority", "urgent")
            message = json.loads(watcher.stdout.readline())["message"]
            assert message == "New for oncall from codex (urgent): Fix Redis timeout"
        finally:
            watcher.terminate()
