"""Every test gets its own home and working directory, and none of the user's settings."""

import os

import pytest
from hypothesis import settings

from aidememo_store.caller import Caller
from aidememo_store.meaning.model import Model
from aidememo_store.settings import DEFAULT_MODEL
from aidememo_store.store import Store
from tests.support import Clock

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("AIDEMEMO_", "HERMES_", "GIT_")) or name == "NO_COLOR":
            monkeypatch.delenv(name)
    folder = tmp_path / "home"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("TZ", "UTC")
    # Tests of search by meaning ask for the `model` fixture.
    monkeypatch.setenv("AIDEMEMO_MODEL", "off")
    monkeypatch.chdir(tmp_path)
    return folder


@pytest.fixture(scope="session")
def model_folder():
    """The real default model. It is fetched once, into the user's own Hugging Face cache."""
    return Model.locate(DEFAULT_MODEL, download=True)


@pytest.fixture
def model(model_folder, home, monkeypatch):
    monkeypatch.setenv("AIDEMEMO_MODEL", str(model_folder))


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def store(tmp_path, clock):
    with Store(tmp_path / "memory.sqlite", clock=clock) as opened:
        yield opened


@pytest.fixture
def agent():
    return Caller("shop", "codex")


@pytest.fixture
def person():
    return Caller(actor_id="alice", operator=True)
