"""Stored text stays text, on a terminal, in a pipe and in JSON."""

import json
import re
import sys

import pytest
from rich.cells import cell_len

from aidememo_store.base.text import printable

MARKUP = "[/b] :smile:"
AWKWARD = f"x {MARKUP} \x1b[1A \x07 \r \x9b2J \u202e took 5 minutes"
COLOURS = re.compile(r"\x1b\[[\d;]*m")
READS = [
    "fact list",
    "fact get FACT",
    "fact history FACT",
    "search minutes",
    "query minutes",
    "context minutes",
    "aggregate --op sum_duration --group-by session",
    "session current",
    "session canvas",
    "session handoff",
    "handoff inbox",
    "handoff outbox",
    "handoff board",
    "handoff show HANDOFF",
    "handoff accept HANDOFF",
    "edit fact FACT --append more",
    "workflow start minutes",
    "session list",
    "session start",
    "recent",
]


@pytest.fixture
def reads(cli, monkeypatch):
    session = cli.json("workflow", "start", AWKWARD)["session_id"]
    monkeypatch.setenv("AIDEMEMO_SESSION_ID", session)
    fact = cli.add(AWKWARD)
    handoff = cli.json("handoff", "send", "codex", "--focus", AWKWARD)["handoff_id"]
    return [line.replace("FACT", fact).replace("HANDOFF", handoff).split() for line in READS]


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_a_pipe_gets_no_control_codes(cli, reads, flags):
    for words in reads:
        printed = cli(*words, *flags)
        assert printed == printable(printed) != "", words


def test_json_keeps_the_text_but_for_what_is_invisible(cli):
    shown = AWKWARD.replace("\x9b", "⟦invisible U+009B⟧").replace("\u202e", "⟦invisible U+202E⟧")
    assert json.loads(cli("fact", "get", cli.add(AWKWARD), "-j"))["content"] == shown


def test_a_terminal_shows_markup_literally_and_within_its_width(cli, reads, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", "80")
    for words in reads:
        shown = COLOURS.sub("", cli(*words))
        assert shown == printable(shown), words
        assert MARKUP in " ".join(shown.split()), words
        # A command to copy is left for the terminal to wrap.
        lines = [line for line in shown.splitlines() if not line.startswith("Resume: ")]
        assert max(map(cell_len, lines)) <= 80, words
    assert "▼" in cli("session", "canvas")


def test_a_terminal_gets_stored_markdown_rendered_and_a_pipe_gets_it_as_written(cli, monkeypatch):
    text = "| a | b |\n|--|--|\n| 1 | 2 |\n\n```mermaid\ngraph TD\n  Job --> Redis\n```"
    session = cli.json("workflow", "start", "Timeouts")["session_id"]
    monkeypatch.setenv("AIDEMEMO_SESSION_ID", session)
    fact_id = cli.json("fact", "add", text)["id"]
    commands = ("fact", "get", fact_id), ("session", "canvas"), ("session", "export")
    assert all("Job --> Redis" in cli.run(*words).out for words in commands)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    for words in commands:
        shown = re.sub(r"\x1b\[[\d;]*m", "", cli.run(*words).out)
        assert "1 │ 2" in shown and "│ Redis │" in shown
