"""Three days in a real repository, through the hook and a real MCP client."""

import json
import re
import subprocess

from tests.helpers import working_week
from tests.helpers.checkouts import checkout
from tests.helpers.history import commit, git
from tests.helpers.support import AIDEMEMO
from tests.mcp.agents import over_stdio

RULES = working_week.DECISIONS + working_week.CONVENTIONS
TASK = "Stop the scheduler from starving long jobs"


def cold_start(folder):
    command = [AIDEMEMO, "hook", "session-start", "--timeout", "60"]
    done = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True)
    told = json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"]
    assert len(told.encode()) <= 4000
    ids = re.findall(r"^- \([^)]*…(\w{6})\)", told, re.MULTILINE)
    assert len(ids) == len(set(ids))
    lines = [line for line in told.splitlines() if line.startswith("- (")]
    assert all(re.search(r" — [\w-]+, \d{4}-\d\d-\d\d$", line) for line in lines)
    return told


async def test_each_cold_start_is_told_the_open_work_and_every_rule(tmp_path, either_way):
    folder = checkout(tmp_path / "runner", "lefthook.yml", "src/executor.rs")
    async with over_stdio(cwd=folder, actor_id="claude") as claude:
        await claude.fact_add_many(items=working_week.facts())
        session = (await claude.workflow_start(title=TASK))["session_id"]
        await claude.track(
            action="progress_update", completed=["Reproduce"], next=["Age the queue"]
        )
        await claude.track(
            action="note_save", topic="fairness", text="Goal: Fair turns\nRemaining:\n- Tune"
        )
        hooks = await claude.fact_add(content="Hooks live in lefthook.yml", fact_type="convention")
        sent = [
            (await claude.handoff(to_actor="codex", focus=focus, dispatch=True))["handoff_id"]
            for focus in ("Load-test it", "Review the patch", "Update the dashboard")
        ]

    told = cold_start(folder)
    assert all(text in told for text in (*RULES, TASK, "next: Age the queue", "remaining: Tune"))
    assert told.index("## open work") < told.index("## rules")

    async with over_stdio(cwd=folder, actor_id="codex") as codex:
        for handoff_id, result in zip(
            sent, ("Waits stay under a second", "The patch is sound"), strict=False
        ):
            await codex.handoff_inbox(action="accept", handoff_id=handoff_id)
            fact_id = (await codex.fact_add(content=result))["id"]
            await codex.handoff_inbox(
                action="return", handoff_id=handoff_id, result_fact_id=fact_id, outcome="succeeded"
            )
        await codex.handoff_inbox(action="ask", handoff_id=sent[2], text="Which dashboard?")
    git(folder, "rm", "lefthook.yml")
    commit(folder, "2026-05-02T12:00:00Z", "Drop the hooks")

    told = cold_start(folder)
    waiting = (
        "result: Waits stay under a second",
        "result: The patch is sound",
        "asks: Which dashboard?",
    )
    assert all(text in told for text in (*RULES, *waiting, "Age the queue", "Fair turns"))
    assert "Hooks live in lefthook.yml **[lefthook.yml is gone]**" in told

    async with over_stdio(cwd=folder, actor_id="codex") as codex:
        await codex.fact_add(content="Hooks are run by CI alone", supersedes=hooks["id"])
    told = cold_start(folder)
    assert all(text in told for text in RULES)
    assert '"Hooks live in lefthook.yml"' in told.partition("## open work")[0]
    assert "## corrections" not in cold_start(folder)

    async with over_stdio(cwd=folder, actor_id="claude") as claude:
        started = await claude.workflow_start(title=TASK.lower(), format="text")
        assert len(started.encode()) < 3500
        assert all(text in started for text in (session, "Resumed", "Age the queue"))
        await claude.context(format="text", topic="scheduler")
        again = await claude.context(format="text", topic="scheduler")
        assert len(again.encode()) < 300
        assert "Nothing new" in again
        assert RULES[0] in await claude.context(format="text", all=True)
