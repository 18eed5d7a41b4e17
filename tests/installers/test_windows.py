"""Commands as they are written and read on Windows."""

import json
import sys
from pathlib import Path

import pytest

from aidememo_mcp.installers import hooks, launcher
from aidememo_mcp.installers.clients import Claude, Codex, Gemini
from aidememo_tui import command_lines

PROGRAM = "/Users/O'Neil Smith/aidememo.exe"
DOUBLED = "/Users/O''Neil Smith/aidememo.exe"


class Windows:
    platform = "win32"


def install(client):
    document = hooks.plan(client, hooks.SESSION_START, wanted=True)
    document.save()
    [[group]] = json.loads(document.path.read_text())["hooks"].values()
    return group["hooks"], document.changed


@pytest.mark.parametrize(
    ("client", "start"),
    [
        (Claude, {"command": PROGRAM, "args": ["hook", "session-start", "--target", "claude"]}),
        (
            Codex,
            {"commandWindows": f"& '{DOUBLED}' hook session-start --target codex"},
        ),
        (Gemini, {"command": f"& '{DOUBLED}' hook session-start --target gemini --at-prompt"}),
    ],
)
def test_a_hook_with_posix_quoting_is_replaced_once_and_can_be_removed(monkeypatch, client, start):
    monkeypatch.setattr(launcher, "own_command", lambda: Path(PROGRAM))
    install(client())
    monkeypatch.setattr(hooks, "sys", Windows)
    monkeypatch.setattr(launcher, "sys", Windows)
    [hook], changed = install(client())
    assert changed and hook.items() >= start.items()
    assert install(client()) == ([hook], False)
    hooks.plan(client(), hooks.SESSION_START, wanted=False).save()
    assert list(hooks.installed_programs(client(), hooks.SESSION_START).values()) == [[]]


@pytest.mark.parametrize(
    ("system", "line", "words"),
    [
        (Windows, r"C:\Tools\vim.exe -n", [r"C:\Tools\vim.exe", "-n"]),
        (Windows, r'"C:\O\'N S\ed.exe" --to="a b" #1', [r"C:\O\'N S\ed.exe", "--to=a b", "#1"]),
        (sys, r"my\ editor 'a b'", ["my editor", "a b"]),
    ],
)
def test_an_editors_command_is_split_by_the_systems_rules(monkeypatch, system, line, words):
    monkeypatch.setattr(command_lines, "sys", system)
    assert command_lines.split_command(line) == words
