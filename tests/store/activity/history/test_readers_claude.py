"""Claude Code's transcripts."""

import pytest

from tests.store.activity.history.readings import AT, FAILURE, TIME, keys, new_id, only, told


@pytest.fixture
def path(tmp_path):
    return tmp_path / "one.jsonl"


def record(kind, content, **fields):
    where = {"sessionId": "one", "cwd": "/shop", "gitBranch": "main", "timestamp": TIME}
    return {"type": kind, "uuid": new_id(), "message": {"content": content}} | where | fields


def prompt(text, **fields):
    return [record("user", text, **fields)]


def said(text, **fields):
    blocks = [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": text}]
    return [record("assistant", blocks, **fields)]


def used(tool, given, output="", is_error=False):
    call = {"type": "tool_use", "id": new_id(), "name": tool, "input": given}
    result = {"type": "tool_result", "tool_use_id": call["id"], "content": output}
    return [record("assistant", [call]), record("user", [result | {"is_error": is_error}])]


def ran(command, status):
    output = f"Exit code {status}\n{FAILURE}" if status else "fine"
    return used("Bash", {"command": command}, output, bool(status))


def edited(path):
    return used("Edit", {"file_path": path, "new_string": "code"})


def test_a_turn_keeps_what_was_typed_said_and_done(path):
    hook = {"type": "hook_additional_context", "content": ["A briefing"]}
    records = [
        record("attachment", None, attachment=hook),
        *prompt("<system-reminder>Rules</system-reminder>Mend it"),
        *said("Looking."),
        *ran("make", 2),
        *used("Read", {"file_path": "/shop/a.py"}, "code"),
        *used("Edit", {"file_path": "/shop/b.py"}, "No such text", is_error=True),
        *used("Bash", {"command": "rm -r ."}, "Permission was denied", is_error=True),
        *edited("/shop/a.py"),
        *used("Bash", {"command": "serve", "run_in_background": True}),
        {"type": "from-the-future"},
    ]
    draft = only("claude", path, records)
    assert (draft.id, draft.folder, draft.branch, draft.turns[0].at) == ("one", "/shop", "main", AT)
    steps = [("said", "Looking."), ("make", 2, FAILURE), ("read", "/shop/a.py")]
    assert told(draft) == [["Mend it", *steps, ("edited", "/shop/a.py"), ("serve", None, "")]]


def test_a_fork_after_a_compaction_repeats_nothing_under_another_key(path):
    first, answer, second = prompt("First"), said("One."), prompt("Second") + said("Two.")
    summary = prompt("This session is being continued", isCompactSummary=True)
    command = prompt("<command-name>/compact</command-name>\n<command-args></command-args>")
    own = only("claude", path, first + answer + summary + command + second)
    assert told(own) == [["First", ("said", "One.")], ["Second", ("said", "Two.")]]

    copied = {"sessionId": "two", "requestSessionId": "one"}
    copies = [one | copied for one in summary + answer + command + second]
    fork = only("claude", path, copies + prompt("Third", sessionId="two"))
    assert told(fork) == [["Second", ("said", "Two.")], ["Third"]]
    assert (fork.id, keys(fork)[0]) == ("two", keys(own)[1])


def test_a_subagent_is_under_its_conversation(path):
    side = {"isSidechain": True, "agentId": "a7"}
    draft = only("claude", path, prompt("Count them", **side) + said("Seven.", **side))
    assert (draft.id, draft.parent_id) == ("one/agent-a7", "one")
    assert told(draft) == [["Count them", ("said", "Seven.")]]
