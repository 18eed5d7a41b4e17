"""Every option that the lane gives an agent is one that the real program's help lists."""

import re
from itertools import pairwise, product
from typing import get_args

import pytest

from aidememo_agent.lane.launching import command_line
from aidememo_agent.lane.values import ClaudePermissionMode, CodexSandbox, WorkerLaneConfig
from tests.helpers.clients import clients  # noqa: F401

pytestmark = pytest.mark.interop


def options_in(page):
    """For each long option, whether it takes a value, and the values allowed if they are listed."""
    options = {}
    for entry in re.split(r"\n(?= {2,6}-)", page.partition("Options:")[2]):
        signature = re.split(r" {2,}|\n", entry.strip())[0]
        listed = re.search(
            r"\[possible values: (.*?)\]|\(choices: (.*?)(?:default:|\))", entry, re.S
        )
        choices = listed and re.findall(r"[\w-]+", listed[1] or listed[2])
        options |= dict.fromkeys(re.findall(r"--[\w-]+", signature), ("<" in signature, choices))
    return options


@pytest.mark.parametrize(
    ("agent", "subcommand", "setting", "modes"),
    [
        ("codex", ["exec"], "codex_sandbox", CodexSandbox),
        ("claude", [], "claude_permission_mode", ClaudePermissionMode),
    ],
)
def test_each_argv_fits_the_help(clients, home, tmp_path, agent, subcommand, setting, modes):  # noqa: F811
    options = options_in(clients.sandbox(home).run(agent, *subcommand, "--help"))
    for mode, structured in product(get_args(modes), (True, False)):
        config = WorkerLaneConfig("id", "worker", agent, tmp_path, model="m")
        config = config.overridden(structured_result=structured, **{setting: mode})
        words, checked = command_line(config, tmp_path, {}), 0
        for word, following in pairwise([*words, "-"]):
            if word.startswith("--"):
                takes_value, choices = options[word]
                assert takes_value != following.startswith("-"), word
                assert not choices or following in choices, word
                checked += bool(choices)
        assert checked >= 2
