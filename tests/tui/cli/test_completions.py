import os
import shutil
from pathlib import Path

import pytest

from tests.helpers.support import AIDEMEMO
from tests.helpers.terminal import Terminal

SHELLS = {
    "bash": (["--norc"], "source aidememo.bash"),
    "zsh": (["-f"], "fpath=($PWD $fpath); autoload compinit; compinit -u -D"),
    "fish": (["--no-config", "--features", "no-query-term"], "source aidememo.fish"),
}


@pytest.mark.parametrize(
    "shell", ["bash", *(pytest.param(name, marks=pytest.mark.interop) for name in ("zsh", "fish"))]
)
def test_a_real_shell_completes_commands_and_options(bare_cli, tmp_path, monkeypatch, shell):
    if not (program := shutil.which(shell)):
        pytest.skip(f"{shell} is not installed")
    name = "_aidememo" if shell == "zsh" else f"aidememo.{shell}"
    (tmp_path / name).write_text(bare_cli("completions", shell))
    (tmp_path / "nightly").mkdir()
    options, loading = SHELLS[shell]
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("PATH", f"{Path(AIDEMEMO).parent}:{os.defpath}")
    with Terminal([program, *options], size=(200, 40)) as terminal:
        terminal.send(f"{loading}; echo lo''aded", "enter")
        terminal.sees("loaded")
        terminal.send("aidememo back", "tab")
        terminal.sees("aidememo backup ")
        terminal.send("rest", "tab")
        terminal.sees("aidememo backup restore ")
        terminal.send("--for", "tab")
        terminal.sees("aidememo backup restore --force")
        terminal.send("nigh", "tab")
        terminal.sees("aidememo backup restore --force nightly")
