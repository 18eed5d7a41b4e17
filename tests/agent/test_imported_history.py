"""What the real agents write against a scripted model is imported rightly."""

import json

import pytest

from tests.helpers.checkouts import checkout
from tests.helpers.clients import clients  # noqa: F401
from tests.helpers.support import AIDEMEMO
from tests.scripted.agents import ScriptedAgents
from tests.scripted.steps import Answer, Edit, Memory, Read, Remark, Say, Shell, Subagent

pytestmark = pytest.mark.interop

RESUME = {
    "claude": ["--continue"],
    "codex": ["resume", "--last"],
    "gemini": ["--resume", "latest"],
    "opencode": ["--continue"],
}
TASK, BROKEN = "Mend the check, as @notes.txt asks", 'echo "Error: pool exhausted"; exit 3'
STEPS = """\
- I will run it first.
- ran `sh check.sh` ✗ exit 3: `Error: pool exhausted`
- read `check.sh`
- edited `check.sh`
- ran `sh check.sh`"""


@pytest.mark.parametrize("kind", RESUME)
def test_a_conversation_and_its_sequel(clients, home, tmp_path, kind):  # noqa: F811
    box, shop = clients.sandbox(home), checkout(tmp_path / "shop")
    agents, check = ScriptedAgents(box), shop / "check.sh"
    check.write_text(f"{BROKEN}\n# ZEBRA in a file\n")
    for name in ("AGENTS.md", "CLAUDE.md", "GEMINI.md", "notes.txt"):
        (shop / name).write_text("ZEBRA in the instructions\n")

    def ask(*words):
        return json.loads(box.run(AIDEMEMO, *words, "--json", cwd=shop))

    def imported():
        report = ask("import", "--from", kind)
        assert report["notices"] == report["problems"] == []
        return [
            report[name] for name in ("conversations_inserted", "turns_inserted", "turns_updated")
        ]

    box.run(AIDEMEMO, "fact", "add", "ZEBRA in the briefing", cwd=shop)
    if has_hook := kind != "opencode":
        box.run(AIDEMEMO, "hook", "install", "--target", kind)
    count = Answer({"response": "Seven widgets."}) if kind == "gemini" else Say("Seven widgets.")
    steps = [
        Remark("I will run it first.", Shell("sh check.sh")),
        Read(str(check)),
        Edit(str(check), BROKEN, "echo ZEBRA in an output"),
        Shell("sh check.sh"),
        Subagent("Count them", [count]),
        Say("It passes now."),
    ]
    run = agents.prompt(kind, steps, cwd=shop, text=TASK)
    assert run.told("ZEBRA in the instructions") and run.told("in the briefing") == has_hook
    assert imported() == [2, 2, 0]
    run = agents.prompt(
        kind, [Say("On Tuesday.")], cwd=shop, flags=RESUME[kind], text="When to ship?"
    )
    assert run.told("Mend the check")
    if kind == "gemini":
        assert json.dumps(run.requests[0]).count("in the briefing") == 1
    assert imported() == [0, 1, 0]
    assert imported() == [0, 0, 0]

    own, helper = ask("session", "list")
    assert (own["source_id"], own["turn_count"]) == ("project:shop", 2)
    assert helper["parent_id"] == own["name"]
    assert [one["id"] for one in ask("session", "list", "--file", "check.sh")] == [own["id"]]
    hits = [ask("search", words)[0] for words in ("pool exhausted", "ship tuesday", "widgets")]
    assert {hit["source"] for hit in hits} == {own["conversation"]}
    first, second, third = (ask("fact", "get", hit["fact_id"])["content"] for hit in hits)
    assert first.startswith(f"> {TASK}\n\nIt passes now.") and first.rstrip().endswith(STEPS)
    assert "`Error: pool exhausted`. It passed after editing `check.sh`" in first
    assert second.strip() == "> When to ship?\n\nOn Tuesday."
    assert third.strip().endswith("\n\nSeven widgets.") and "ZEBRA" not in third
    assert [hit["content"] for hit in ask("search", "zebra")] == ["ZEBRA in the briefing"]


def test_after_one_command_an_agent_answers_from_anothers_past(clients, home, tmp_path):  # noqa: F811
    box, shop = clients.sandbox(home), checkout(tmp_path / "shop")
    agents = ScriptedAgents(box)
    agents.prompt("codex", [Say("The till hangs on a stale lock.")], cwd=shop, text="Mend the till")
    done = json.loads(box.run(AIDEMEMO, "setup", "--yes", "--json", cwd=shop))["done"]
    assert done == {
        "Claude Code": ["server", "skill", "hook"],
        "Codex": ["server", "skill", "hook", "1 conversation, 1 turn"],
        "Gemini CLI": ["server", "skill", "hook"],
        "OpenCode": ["server", "skill"],
    }
    run = agents.prompt("claude", [Memory("search", {"query": "why does the till hang"})], cwd=shop)
    [hit] = run.reply(0)["results"]
    assert run.told("1 earlier conversation")
    assert hit["source"].startswith("codex:") and "a stale lock" in hit["content"]
