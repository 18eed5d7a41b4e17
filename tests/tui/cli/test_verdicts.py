"""What the handoff commands say of changed results, self-approval and undeliverable work."""

import pytest

from tests.helpers.support import AIDEMEMO
from tests.helpers.terminal import Terminal


def test_a_verdict_is_of_the_text_that_was_read(cli, session):
    sent = cli.json("handoff", "send", "codex")["handoff_id"]
    cli("handoff", "accept", sent)
    result = cli.add("p99 is 180")
    cli("handoff", "return", sent, "--outcome=succeeded", f"--result-fact-id={result}")
    assert cli.json("handoff", "approve", sent)["self_approved"]
    assert "verdict: approved by codex (self-approved)" in cli("handoff", "outbox")

    cli("edit", "fact", result, "--content=p99 is 900")
    shown = cli("handoff", "show", sent)
    assert "warning: The result was edited after codex approved it. It is at revision 2." in shown
    assert "verdict:" not in shown
    assert "--result-revision" in cli.error("handoff", "approve", sent)
    assert cli.json("handoff", "approve", sent, "--result-revision=2")["state"] == "approved"


@pytest.fixture
def sent(cli, session):
    cli.add("Posts are in Markdown", "--source-id=blog", "--actor-id=claude")
    return cli.json("handoff", "send", "oncall")["handoff_id"]


def test_undeliverable_work_says_so(cli, sent):
    assert (
        "Undeliverable: 'claude' works only in 'blog'"
        in cli.run("handoff", "reassign", sent, "--to=claude").err
    )
    assert "warning: Undeliverable" in cli("handoff", "outbox")
    assert "undeliverable=true" in cli("handoff", "board")


@pytest.mark.slow
@pytest.mark.parametrize("verb", ["reassign", "send"])
def test_a_person_is_asked_before_work_goes_where_it_cannot_arrive(cli, sent, verb):
    words = [sent, "--to=claude"] if verb == "reassign" else ["claude"]
    with Terminal([AIDEMEMO, "handoff", verb, *words]) as shell:
        shell.sees("all the same?")
        shell.send("n", "enter")
        assert shell.exit_code() == 1
    assert [one["to_actor"] for one in cli.json("handoff", "outbox")["assignments"]] == ["oncall"]
