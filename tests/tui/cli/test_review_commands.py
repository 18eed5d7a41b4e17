from pathlib import Path

import pytest

from aidememo_store.base.caller import Caller
from tests.helpers.support import AIDEMEMO
from tests.helpers.terminal import Terminal


def test_a_revert_is_previewed_by_anyone_and_done_only_by_a_confirmed_person(cli, store, agent):
    fact_id = cli.add("Wrong")
    assert cli.json("review", "--limit", "5", "--actor-id", "alice")["counts"]["new"] == 1
    revert = ["review", "revert", "codex", "--since", "1h"]
    assert cli.json(*revert, "--dry-run")["bin"] == [fact_id]
    assert "is for a person" in cli.error(*revert)
    assert "on a terminal" in cli.error(*revert, "--operator")
    for answer, status, left in (("n", 1, 1), ("y", 0, 0)):
        with Terminal([AIDEMEMO, *revert, "--operator", "--actor-id", "alice"]) as alice:
            alice.sees("Act as the operator 'alice'?")
            alice.send(answer, "enter")
            assert (alice.exit_code(), store.facts.count(agent)) == (status, left)


def test_a_saved_search_runs_and_is_removed(cli):
    fact_id = cli.add("Never flush", "--type", "error")
    cli.add("Lunch")
    cli("saved-search", "add", "errors", "type:error")
    assert [fact["id"] for fact in cli.json("saved-search", "run", "errors")] == [fact_id]
    cli("saved-search", "remove", "errors")
    assert cli.json("saved-search", "list") == {}


def test_totals_leave_a_fact_out_and_go_to_a_file(cli):
    cli.add("Paid $40 for *backups*")
    dropped = cli.add("Paid $2 for coffee")
    words = "aggregate", "--op", "sum_currency", "--leave-out", dropped[-6:]
    assert cli.json(*words)["by_unit"][0]["total"] == 40
    cli(*words, "--output", "costs.md")
    assert "**USD 40.00** Paid $40 for \\*backups\\*" in Path("costs.md").read_text()
    assert "must end in" in cli.error(*words, "--output", "costs.xls")
    assert not Path("costs.xls").exists()


def test_review_lists_requests_and_curations_findings(cli, store, agent):
    asked = cli.add("Use UTC", "--visibility", "global")
    older, newer = (cli.add(f"The Redis pool holds {size} connections") for size in (10, 32))
    store.work.votes.cast(agent, older, False)
    cli("curate")
    waiting = cli.json("review")
    assert [fact["id"] for fact in (*waiting["publish"], *waiting["flagged"])] == [asked, older]
    [pair] = waiting["contradictions"]
    assert ({pair["id"], pair["other"]["id"]}, pair["difference"]) == ({older, newer}, "number")
    assert "a number differs" in cli("review")


def as_operator(*words, sees, status=0):
    with Terminal([AIDEMEMO, *map(str, words), "--operator", "--actor-id", "alice"]) as alice:
        alice.sees("Act as the operator 'alice'?")
        alice.send("y", "enter")
        alice.sees(sees)
        assert alice.exit_code() == status


@pytest.mark.slow
def test_a_revert_lists_every_kind_of_write_and_is_undone_by_one_number(cli, store):
    two = Caller("shop", "two")
    rule = cli.add("Use DNS", "-e", "DNS")
    cli("fact", "pin", rule)
    store.work.votes.cast(two, rule, False)
    store.facts.pin(two, rule, False)
    store.graph.describe(two, "DNS", summary="Broken")
    store.sessions.start(two, "Break things")
    preview = cli("review", "revert", "two", "--since", "1h", "--dry-run")
    for line in ("(summary) entity DNS", "(pin) Use DNS", "(harmful) vote on", "session Break"):
        assert line in preview
    plan = cli.json("review", "revert", "two", "--since", "1h", "--dry-run")
    assert (plan["restore"], plan["effects"][-1]["fate"]) == ([rule], "leave")
    end = store.changes.head() + 4
    as_operator("review", "revert", "two", "--since", "1h", sees=f"aidememo undo {end}")
    assert cli.json("fact", "get", rule)["pinned"]
    as_operator("undo", end, sees="Changed back")
    assert cli.json("fact", "get", rule)["harmful"] == 1


@pytest.mark.slow
def test_a_request_that_was_edited_is_approved_by_its_revision(cli):
    asked = cli.add("Retry twice", "--visibility", "global")
    cli("edit", "fact", asked, "--content", "Never retry")
    assert "[changed since the request] Never retry" in cli("fact", "requests")
    approve = "fact", "requests", "--approve", asked
    as_operator(*approve, sees="was edited after", status=1)
    [request] = cli.json("fact", "requests")
    as_operator(*approve, "--revision", request["revision"], sees="every source")
