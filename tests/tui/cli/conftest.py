"""Commands run in process, against a real store."""

import json
from typing import NamedTuple

import pytest

from aidememo_tui.cli.running import run


class Result(NamedTuple):
    status: int
    out: str
    err: str


class Cli:
    def __init__(self, capsys):
        self._capsys = capsys

    def run(self, *words):
        return Result(run(list(map(str, words))), *self._capsys.readouterr())

    def __call__(self, *words):
        """The output of a command that must succeed."""
        result = self.run(*words)
        assert result.status == 0, result.err
        return result.out

    def json(self, *words):
        return json.loads(self("--json", *words))

    def error(self, *words):
        """The message of a command that must fail with one line and no output."""
        status, out, err = self.run(*words)
        assert (status, out) == (1, "")
        [line] = err.splitlines()
        assert line.startswith("Error: ")
        assert "AIDEMEMO_LOG" not in line, "an unexpected exception"
        return line

    def add(self, *words):
        return self("fact", "add", *words).splitlines()[0].removeprefix("Added fact with ID ")


@pytest.fixture
def bare_cli(capsys):
    """With no store, source or actor set."""
    return Cli(capsys)


@pytest.fixture
def cli(bare_cli, store, monkeypatch):
    monkeypatch.setenv("AIDEMEMO_STORE", str(store.location))
    monkeypatch.setenv("AIDEMEMO_SOURCE_ID", "shop")
    monkeypatch.setenv("AIDEMEMO_ACTOR_ID", "codex")
    monkeypatch.setenv("AIDEMEMO_NOW_MS", str(store.clock()))
    return bare_cli


@pytest.fixture
def session(cli, monkeypatch):
    """The id of the session that the shell is in."""
    session_id = cli.json("workflow", "start", "Fix Redis timeout")["session_id"]
    monkeypatch.setenv("AIDEMEMO_SESSION_ID", session_id)
    return session_id
