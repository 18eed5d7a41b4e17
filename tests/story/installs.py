"""Installs the committed project as its users do, and uses each install: `make installs`."""

import argparse
import asyncio
import itertools
import json
import os
import shlex
import subprocess
import sys
import tempfile
import traceback
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from aidememo_store.base.settings import DEFAULT_MODEL
from aidememo_store.search.meaning.model import Model
from tests.helpers.terminal import Terminal
from tests.story.story import play

CHECKOUT = Path(__file__).parents[2]
UV = sys.executable, "-m", "uv"


class Install(NamedTuple):
    origin: str
    installer: str
    python: str
    dependencies: str

    def __str__(self):
        return "-".join(self)


def matrix(pythons):
    choices = ("wheel", "git"), ("pip", "pipx", "uv"), pythons, ("pinned", "newest")
    # Only uv can choose the oldest versions that pyproject.toml allows.
    oldest = [Install("wheel", "uv", python, "oldest") for python in pythons]
    return [*itertools.starmap(Install, itertools.product(*choices)), *oldest]


def output_of(*command, env=None):
    done = subprocess.run(command, env=env, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, f"{command}:\n{done.stdout}{done.stderr}"
    return done.stdout


def find_python(version):
    """Its path, or None. It is never downloaded."""
    command = *UV, "python", "find", "--system", "--no-project", version
    return (
        subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip() or None
    )


def build(folder):
    """The packages by origin. The wheel is built from the sdist, as a release's is."""
    output_of("git", "clone", "-q", CHECKOUT, clone := folder / "clone")
    output_of(sys.executable, "-m", "build", "-o", folder, clone)
    [wheel], [sdist] = folder.glob("*.whl"), folder.glob("*.tar.gz")
    return {"wheel": wheel, "sdist": sdist, "git": f"git+{clone.as_uri()}"}


def install(case, packages, folder):
    """Returns the folder that holds its commands."""
    package, python = packages[case.origin], find_python(case.python)
    assert python, f"Python {case.python} is not on PATH"
    versions = {
        "pinned": [f"--constraint={CHECKOUT / 'constraints.txt'}"],
        "newest": [],
        "oldest": ["--resolution=lowest-direct"],
    }[case.dependencies]
    # Compiling every module would be most of pip's time.
    commands, for_pip = folder / "bin", ["--no-compile", *versions]
    if case.installer == "pip":
        output_of(python, "-m", "venv", folder)
        output_of(commands / "pip", "install", *for_pip, package)
    elif case.installer == "pipx":
        places = {"PIPX_HOME": folder, "PIPX_BIN_DIR": commands, "PIPX_MAN_DIR": folder}
        # With uv installed, pipx would use that.
        options = "--backend=pip", f"--python={python}", f"--pip-args={shlex.join(for_pip)}"
        output_of(
            sys.executable, "-m", "pipx", "install", *options, package, env=os.environ | places
        )
    else:
        places = {"UV_TOOL_DIR": folder / "tools", "UV_TOOL_BIN_DIR": commands}
        options = f"--python={python}", *versions
        output_of(*UV, "tool", "install", *options, package, env=os.environ | places)
    return commands


async def use(commands, folder, model):
    """The command line, search by meaning, an installer, the story over MCP, and the demo."""
    aidememo = str(commands / "aidememo")
    folder.mkdir()
    path = f"{commands}{os.pathsep}{os.defpath}"
    alone = {"HOME": str(folder), "PATH": path, "LANG": "C.UTF-8", "AIDEMEMO_MODEL": str(model)}
    with patch.dict(os.environ, alone, clear=True), chdir(folder):
        output_of(aidememo, "fact", "add", "The invoice for the servers doubled")
        output_of(aidememo, "vector-rebuild")
        [hit] = json.loads(output_of(aidememo, "search", "hosting bill", "--json"))
        assert hit["match"] == "meaning"
        output_of(aidememo, "skill", "install", "--target", "agents")
        assert (folder / ".agents/skills/aidememo/SKILL.md").is_file()
        assert "--timeout" in output_of(commands / "aidememo-worker-lane", "--help")

        os.environ["AIDEMEMO_MODEL"] = "off"
        for transport in ("http", "stdio"):
            os.environ["HOME"] = str(folder / transport)
            (folder / transport).mkdir()
            try:
                await play(aidememo, transport)
            finally:
                stopped = output_of(aidememo, "daemon", "stop")
            assert transport == "http" or "Stopped" in stopped
        with Terminal([aidememo, "demo"], env=os.environ | {"TERM": "xterm-256color"}) as person:
            person.sees("Fix Redis timeouts", "Checkout errors after the deploy")
            person.send("q")
            assert person.exit_code() == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pythons", nargs="+", default=["3.11", "3.13"], metavar="VERSION")
    parser.add_argument("--only", default="", metavar="TEXT", help="cases whose names hold this")
    arguments = parser.parse_args()
    cases = [case for case in matrix(arguments.pythons) if arguments.only in str(case)]
    model, failures = Model.locate(DEFAULT_MODEL, download=True), 0
    with tempfile.TemporaryDirectory() as built:
        packages = build(Path(built))
        for case in cases:
            with tempfile.TemporaryDirectory() as folder:
                try:
                    commands = install(case, packages, Path(folder, "installed"))
                    asyncio.run(use(commands, Path(folder, "home"), model))
                except Exception:
                    failures += 1
                    print(case, "FAILED", traceback.format_exc(), flush=True)
                else:
                    print(case, "works", flush=True)
    print(f"{len(cases) - failures} of {len(cases)} work")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
