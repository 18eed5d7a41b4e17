"""Codex's rollouts, as it writes them now."""

import sys
from itertools import count

import pytest

from aidememo_store.activity.history.readers.codex import CodexReader
from tests.store.activity.history.readings import (
    AT,
    FAILURE,
    TIME,
    as_lines,
    keys,
    only,
    read,
    told,
    write,
)

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_clock = count(0x19CA8D5)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "rollout-one.jsonl"


def later_id():
    return f"{next(_clock):08x}-0000-7000-8000-000000000000"


def line(kind, /, **payload):
    return {"timestamp": TIME, "type": kind, "payload": payload}


def header(**fields):
    git = {"branch": "main", "repository_url": "https://example.com/shop.git"}
    own = {"id": later_id(), "cwd": "/shop", "git": git, "history_mode": "paginated"}
    return [line("session_meta", **own | fields)]


def item(kind, turn_id=None, **fields):
    return [line("event_msg", type="item_completed", turn_id=turn_id, item={"type": kind} | fields)]


def prompt(text, turn_id=None):
    content = [{"type": "text", "text": text}, {"type": "image"}]
    return item("UserMessage", turn_id or later_id(), content=content)


def said(text):
    return item("AgentMessage", content=[{"type": "Text", "text": text}])


def ran(command, status, **fields):
    ended = {"exit_code": status, "aggregated_output": FAILURE, "cwd": "file:///shop/my%20src"}
    return item("CommandExecution", command=["/bin/bash", "-lc", command], **ended | fields)


def edited(path, status="completed", **change):
    return item("FileChange", changes={path: {"unified_diff": "+code"} | change}, status=status)


def spawned_by(parent):
    return {"subagent": {"thread_spawn": {"parent_thread_id": parent}}}


def test_a_turn_keeps_what_was_typed_said_and_done(path):
    rules = [{"type": "input_text", "text": "# AGENTS.md instructions"}]
    records = [
        *header(id="one"),
        line("response_item", type="message", role="user", content=rules),
        *prompt("# Context from my IDE setup:\ncode\n## My request for Codex:\nMend it"),
        *item("Reasoning", summary_text=["Hm"]),
        *said("Looking."),
        *ran("make", 2),
        line("response_item", type="function_call", name="shell", call_id="c", arguments="{}"),
        *ran("cat a.py", 0, parsed_cmd=[{"type": "read", "path": "a.py"}]),
        *item("CommandExecution", command=["rm", "-r", "."], status="declined"),
        *edited("/shop/b.py", "failed"),
        *edited("/shop/a.py", move_path="/shop/c.py"),
        line("compacted", message="A summary", replacement_history=rules),
        {"type": "from-the-future"},
    ]
    draft = only("codex", path, records)
    assert (draft.id, draft.folder, draft.branch, draft.turns[0].at) == ("one", "/shop", "main", AT)
    assert draft.origin == "https://example.com/shop.git"
    steps = [("said", "Looking."), ("make", 2, FAILURE), ("read", "/shop/my src/a.py")]
    assert told(draft) == [["Mend it", *steps, ("edited", "/shop/a.py"), ("edited", "/shop/c.py")]]


def test_a_subagent_has_its_task_and_none_of_what_it_inherits(path):
    parent, inherited = header(), prompt("Mend it") + said("Asking.")
    own = header(source=spawned_by("parent"), forked_from_id="parent")
    heading = {"text": "Message Type: NEW_TASK\nPayload:\n"}
    task = {"recipient": "/root/count_widgets", "content": [heading, {"encrypted_content": "x"}]}
    start = [
        line("event_msg", type="task_started", turn_id=later_id()),
        line("response_item", type="agent_message", **task),
    ]
    draft = only("codex", path, own + parent + inherited + start + said("Seven."))
    assert (draft.id, draft.parent_id) == (own[0]["payload"]["id"], "parent")
    assert told(draft) == [["count widgets", ("said", "Seven.")]]


def test_what_codex_runs_for_itself_is_no_conversation(path):
    write(path, header(source={"subagent": {"other": "guardian"}}) + prompt("Judge this command"))
    assert read("codex", path).conversations == []


def test_without_its_header_it_has_the_id_in_its_name(tmp_path):
    own = later_id()
    records = [b"{broken", line("turn_context", cwd="/shop"), *prompt("Mend it")]
    reading = read("codex", write(tmp_path / f"rollout-2026-03-01T10-00-00-{own}.jsonl", records))
    [draft] = reading.conversations
    assert (draft.id, draft.folder, told(draft), reading.broken) == (own, "/shop", [["Mend it"]], 1)


def test_an_archived_and_packed_rollout_keeps_its_keys(tmp_path, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path))
    records = header() + prompt("Mend it") + said("Done.")
    plain = only("codex", tmp_path / "sessions/2026/03/01/rollout-a.jsonl", records)
    write(tmp_path / "worktrees/shop/rollout-b.jsonl", records)
    packed = write(tmp_path / "archived_sessions/rollout-a.jsonl.zst", [])
    packed.write_bytes(zstd.compress(as_lines(records)))
    assert len(list(CodexReader().transcripts(CodexReader().home()))) == 2
    [draft] = read("codex", packed).conversations
    assert (keys(draft), told(draft)) == (keys(plain), told(plain))

    for damaged in (packed.read_bytes()[:-5], b"not packed"):
        packed.write_bytes(damaged)
        assert read("codex", packed).broken == 1
