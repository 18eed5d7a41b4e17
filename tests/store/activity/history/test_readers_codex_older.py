"""Codex's older rollouts, which have no `item_completed`."""

import json

import pytest

from tests.store.activity.history import test_readers_codex as newer
from tests.store.activity.history.readings import FAILURE, keys, new_id, only, told
from tests.store.activity.history.test_readers_codex import later_id, line, path  # noqa: F401

PATCH = "*** Begin Patch\n*** Update File: {}\n@@\n+code\n*** End Patch"


def header(**fields):
    return newer.header(history_mode=None, **fields)


def prompt(text):
    return [line("event_msg", type="user_message", message=text)]


def said(text):
    return [line("event_msg", type="agent_message", message=text)]


def called(name, given, output):
    kind = "custom_tool_call" if isinstance(given, str) else "function_call"
    call = {"input": given} if isinstance(given, str) else {"arguments": json.dumps(given)}
    call_id = new_id()
    return [
        line("response_item", type=kind, name=name, call_id=call_id, **call),
        line("response_item", type=f"{kind}_output", call_id=call_id, output=output),
    ]


def ended(status, output=FAILURE):
    return json.dumps({"output": output, "metadata": {"exit_code": status}})


def ran(command, status):
    return called("shell", {"command": ["bash", "-lc", command]}, ended(status))


def edited(name):
    return called("apply_patch", PATCH.format(name), ended(0))


def told_twice(event_first):
    call, output = ran("make", 2)
    end = {"command": ["make"], "exit_code": 2, "aggregated_output": FAILURE}
    event = line("event_msg", type="exec_command_end", call_id=call["payload"]["call_id"], **end)
    return [call, event, output] if event_first else [call, output, event]


FAILED_MAKES = {
    "shell": ran("make", 2),
    "text": called("shell_command", {"command": "make"}, f"Exit code: 2\nOutput:\n{FAILURE}"),
    "polled": [
        *called(
            "exec_command",
            {"cmd": "make"},
            f"Process running with session ID 7\nOutput:\n{FAILURE}\n",
        ),
        *called("write_stdin", {"session_id": 7}, "Process exited with code 2\nOutput:\nStop."),
    ],
    "javascript": called(
        "exec",
        'text(await tools.exec_command({cmd: "make"}))',
        [{"text": json.dumps({"chunk_id": "1", "exit_code": 2, "output": FAILURE})}],
    ),
    "event first": told_twice(True),
    "event last": told_twice(False),
}


@pytest.mark.parametrize("form", FAILED_MAKES)
def test_a_command_in_each_of_its_forms(path, form):  # noqa: F811
    draft = only("codex", path, header() + prompt("Build") + FAILED_MAKES[form])
    assert told(draft) == [["Build", ("make", 2, FAILURE)]]


def test_files_are_found_in_patches_and_in_commands(path):  # noqa: F811
    by_shell = {"command": ["apply_patch", PATCH.format("b.py")], "workdir": "/shop/src"}
    records = [
        *header(),
        line("event_msg", type="user_message", message="<cwd>", kind="environment_context"),
        *prompt("Mend it"),
        *ran("sed -n '1,80p' a.py", 0),
        *edited("a.py"),
        *called("shell", by_shell, ended(0)),
        *called("apply_patch", PATCH.format("c.py"), "apply_patch verification failed"),
        *called("shell", {"command": ["rm", "-r", "."]}, "exec command rejected by user"),
    ]
    files = [("read", "/shop/a.py"), ("edited", "/shop/a.py"), ("edited", "/shop/src/b.py")]
    assert told(only("codex", path, records)) == [["Mend it", *files]]


@pytest.mark.parametrize("has_turn_ids", [False, True])
def test_a_fork_shares_the_keys_of_what_it_copies_and_no_others(path, has_turn_ids):  # noqa: F811
    def turn(text):
        return [line("event_msg", type="task_started", turn_id=later_id())] * has_turn_ids + prompt(
            text
        )

    shared = header() + turn("Go on") + said("One.") + turn("Go on")
    own = only("codex", path, shared + turn("Left"))
    copies = [one | {"timestamp": "2026-04-01T00:00:00Z"} for one in shared]
    fork = only("codex", path, header(id="fork") + copies + turn("Right"))
    other = only("codex", path, header() + turn("Go on"))
    assert fork.id == "fork" and keys(fork)[:2] == keys(own)[:2]
    assert len({*keys(own), *keys(fork), *keys(other)}) == 5
