"""Gemini CLI's chats."""

import hashlib
import json

import pytest

from aidememo_store.activity.history.readers.gemini import GeminiReader
from tests.store.activity.history.readings import (
    AT,
    FAILURE,
    TIME,
    keys,
    new_id,
    only,
    read,
    told,
    write,
)

HOOK = "<hook_context>A briefing</hook_context>"


@pytest.fixture
def path(home):
    return home / ".gemini/tmp/shop/chats/session-one.jsonl"


def header(**fields):
    return [{"sessionId": "one", "projectHash": hashlib.sha256(b"/shop").hexdigest()} | fields]


def message(kind, content, **fields):
    return {"id": new_id(), "timestamp": TIME, "type": kind, "content": content} | fields


def prompt(*texts, **fields):
    return [message("user", [{"text": text} for text in texts], **fields)]


def said(text):
    return [message("gemini", text, model="pro", thoughts=[{"description": "Hm"}])]


def used(name, given, output="", status="success"):
    """The message is written three times, as its call is made and ends."""
    [bare], call = said(""), {"id": new_id(), "name": name, "args": given}
    result = [{"functionResponse": {"response": {"output": f"{output}\n\n{HOOK}"}}}]
    return [
        bare,
        bare | {"toolCalls": [call | {"status": "scheduled"}]},
        bare | {"toolCalls": [call | {"status": status, "result": result}]},
        message("user", result),
    ]


def ran(command, status):
    code = f"\nExit Code: {status}" if status else ""
    output = f"Output: {FAILURE}{code}\nProcess Group PGID: 7"
    wrapped = f"<untrusted_context>\n{output}\n</untrusted_context>"
    return used("run_shell_command", {"command": command}, wrapped)


def edited(path, status="success"):
    return used("replace", {"file_path": path, "new_string": "code"}, status=status)


def compressed(*kept):
    """What it keeps of the chat is written again, under new ids."""
    summary = prompt("<state_snapshot>So far</state_snapshot>")
    answers = ([*prompt(text), message("gemini", [{"text": "Earlier."}])] for text in kept)
    copies = [one for pair in answers for one in pair]
    return [*summary, message("gemini", [{"text": "Got it."}]), *copies, {"$patch": {}}]


def test_a_turn_keeps_what_was_typed_said_and_done(path):
    write(path.parents[1] / ".project_root", [b"/work/shop"])
    write(path.parents[1] / "logs/session-one.jsonl", [])
    records = [
        *header(),
        *prompt("<session_context>Rules</session_context>"),
        *prompt(f"{HOOK}\n\nMend @a.py", "\n--- Content from referenced files ---", "code", HOOK),
        *said("Looking."),
        *ran("make", 2),
        *used("read_file", {"file_path": "a.py"}, "code"),
        *edited("b.py", "error"),
        *used("run_shell_command", {"command": "rm -r ."}, "Denied by policy", "error"),
        *edited("a.py"),
        *prompt("Please continue.", displayContent=[{"text": "Mend @a.py"}]),
        *ran("make", 0),
        *prompt("The long text of a command", displayContent=[{"text": "/review"}]),
        {"$set": {"summary": "Mending"}},
        {"$fromTheFuture": 1},
    ]
    draft = only("gemini", path, records)
    assert (draft.id, draft.folder, draft.title) == ("one", "/work/shop", "Mending")
    steps = [("said", "Looking."), ("make", 2, FAILURE), ("read", "a.py"), ("edited", "a.py")]
    assert told(draft) == [["Mend @a.py", *steps, ("make", 0, "")], ["/review"]]
    assert draft.turns[0].at == AT
    assert [one.path for one in GeminiReader().transcripts(GeminiReader().home())] == [str(path)]


@pytest.mark.parametrize(
    ("output", "ended"),
    [
        ("Command: make\nOutput: Stop\nError: (none)\nExit Code: 2\nSignal: (none)", (2, "Stop")),
        ("Command: make\nOutput: fine\nError: (none)\nExit Code: 0\nSignal: (none)", (0, "")),
        ("Output: Exit Code: 1\nExit Code: 1\nin an old log\nProcess Group PGID: 7", (0, "")),
        ("Output: (empty)\nSignal: 9\nProcess Group PGID: 7", (None, "")),
        ("Command moved to background (PID: 7).", (None, "")),
    ],
)
def test_how_a_command_ended(path, output, ended):
    records = header() + prompt("Build") + used("run_shell_command", {"command": "make"}, output)
    assert told(only("gemini", path, records)) == [["Build", ("make", *ended)]]


def test_a_compression_or_a_rewind_loses_and_doubles_nothing(path):
    first, second = prompt("Go on") + said("One."), prompt("Undone") + said("Two.")
    records = [
        *header(),
        *first,
        *second,
        {"$rewindTo": second[0]["id"]},
        {"$set": {"messages": first}},
        *compressed("Go on"),
        *said("More."),
        *prompt("Go on"),
        *said("Three."),
    ]
    assert told(only("gemini", path, records)) == [
        ["Go on", ("said", "One.")],
        ["Undone", ("said", "Two."), ("said", "More.")],
        ["Go on", ("said", "Three.")],
    ]


def test_an_older_chat_is_one_document_whose_folder_is_known_by_its_hash(path):
    messages = [message("user", "Mend it"), {"id": "broken", "type": "user", "content": 7}]
    messages.append(edited("/shop/src/a.py")[2])
    older = write(path.with_suffix(".json"), [])
    older.write_text(json.dumps(header(messages=messages)[0], indent=2))
    reading = read("gemini", older)
    [draft] = reading.conversations
    assert (draft.folder, reading.broken) == ("/shop", 1)
    assert told(draft) == [["Mend it", ("edited", "/shop/src/a.py")]]

    resumed = only("gemini", path, header() + messages[:1])
    assert (keys(resumed), resumed.folder) == (keys(draft), "")
    write(path.parents[3] / "projects.json", [{"projects": {"/blog": "blog", "/shop": "shop"}}])
    assert read("gemini", path).conversations[0].folder == "/shop"


def test_a_subagent_is_in_the_folder_of_its_parent(path):
    records = [
        *header(kind="subagent"),
        *prompt("<loaded_context>Rules</loaded_context>", "Count them"),
        *prompt("You have one final chance"),
        *used("complete_task", {"result": {"response": "Seven.", "files": ["a.py"]}}),
    ]
    draft = only("gemini", path.parent / "parent" / "one.jsonl", records)
    assert (draft.parent_id, told(draft)) == (
        "parent",
        [["Count them", ("said", "Seven.\n\na.py")]],
    )


def test_the_last_version_of_a_message_stands(path):
    [begun] = said("Look")
    records = [*header(), *prompt("Go"), begun, *edited("a.py"), begun | {"content": "Looked."}]
    assert told(only("gemini", path, records)) == [["Go", ("said", "Looked."), ("edited", "a.py")]]
