"""Commands run in process, in a home with no agent in it."""

import os
import subprocess

import pytest

from aidememo_mcp.addresses import LOOPBACK, listen
from aidememo_mcp.http import HttpBridge
from aidememo_mcp.tokens import bridge_token
from aidememo_store.base.caller import Caller
from aidememo_store.base.settings import REPOSITORY_STORE, personal_store
from aidememo_store.store import Store
from tests.tui.cli.conftest import Cli


@pytest.fixture(autouse=True)
def no_agents(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("CLAUDE_", "CODEX_", "GEMINI_", "OPENCLAW_", "PI_", "XDG_")):
            monkeypatch.delenv(name)


@pytest.fixture
def cli(capsys):
    return Cli(capsys)


@pytest.fixture
def repository(tmp_path, monkeypatch):
    """The working directory is a folder inside it."""
    top = tmp_path / "shop"
    (top / "src").mkdir(parents=True)
    subprocess.run(["git", "init", "-q", top], check=True)
    monkeypatch.chdir(top / "src")
    return top


@pytest.fixture
def own_store(repository):
    Store(repository / REPOSITORY_STORE).close()
    return repository / REPOSITORY_STORE


@pytest.fixture
def bridge(home):
    """The address of a bridge like the workbench's, on a free port."""
    with Store(personal_store()) as store:
        served = HttpBridge(store, Caller(), *listen(LOOPBACK, 0, bridge_token(home / ".aidememo")))
        served.start()
        yield served.address
        served.stop()
