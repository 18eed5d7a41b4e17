"""Every test gets its own home and working directory, and none of the user's settings."""

import gc
import os
import shutil
import signal
from pathlib import Path
from unittest import mock

import psutil
import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers

from aidememo_mcp.daemon import control
from aidememo_store.activity.digests import background
from aidememo_store.base.caller import Caller
from aidememo_store.base.settings import DEFAULT_MODEL
from aidememo_store.search.meaning.model import Model
from aidememo_store.store import Store
from aidememo_tui.cli.main import DAEMON
from tests.helpers.binds import refuse_unknown_bind_names
from tests.helpers.postgres import Cluster
from tests.helpers.support import Clock

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")
# Hypothesis also draws literals from whichever modules are loaded, which differs from run to run.
mock.patch.object(providers, "_get_local_constants", providers.Constants).start()
# A background job inherits Ctrl-C as ignored, and would pass that on to the programs under test.
signal.signal(signal.SIGINT, signal.default_int_handler)
# Users' commands buffer their output, so those under test do too.
os.environ.pop("PYTHONUNBUFFERED", None)
refuse_unknown_bind_names()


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
    # Tests of the daemon ask for the `daemon` fixture.
    monkeypatch.setenv("AIDEMEMO_NO_DAEMON", "1")
    monkeypatch.chdir(tmp_path)
    yield folder
    # A client that passes on few variables, as agents do, may have started one all the same.
    if (folder / ".aidememo/daemon").is_dir():
        with mock.patch.dict(os.environ, HOME=str(folder)):
            control.stop()


@pytest.fixture
def daemon_allowed(monkeypatch):
    monkeypatch.delenv("AIDEMEMO_NO_DAEMON")


@pytest.fixture
def daemon(daemon_allowed):
    """The running daemon's process."""
    return psutil.Process(control.start(DAEMON).pid)


@pytest.fixture(params=["direct", pytest.param("daemon", marks=pytest.mark.slow)])
def either_way(request):
    """Runs a test of real processes without the daemon, and through it."""
    if request.param == "daemon":
        request.getfixturevalue("daemon")


@pytest.fixture(scope="session", autouse=True)
def no_daemon_left(tmp_path_factory):
    yield
    ours = str(tmp_path_factory.getbasetemp())
    commands = {one: one.info["cmdline"] or [] for one in psutil.process_iter(["cmdline"])}
    left = [one for one, words in commands.items() if DAEMON in words and ours in words[-1]]
    for process in left:
        process.terminate()
    assert not left, [commands[one] for one in left]


@pytest.fixture(autouse=True)
def patient_reads(monkeypatch):
    """A busy machine must not decide what a read of the digests finds."""
    monkeypatch.setattr(background, "PATIENCE_SECONDS", 60)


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


@pytest.fixture(scope="session")
def cluster():
    with Cluster() as running:
        yield running


@pytest.fixture
def postgres(cluster):
    """The address of an empty store."""
    yield (url := cluster.new_database())
    cluster.drop(url)


@pytest.fixture
def either_database(request, tmp_path):
    is_file = getattr(request, "param", "sqlite") == "sqlite"
    return tmp_path / "memory.sqlite" if is_file else request.getfixturevalue("postgres")


def pytest_generate_tests(metafunc):
    is_for_files = metafunc.definition.get_closest_marker("sqlite_only")
    if "either_database" in metafunc.fixturenames and not is_for_files:
        on_postgres = pytest.param("postgres", marks=pytest.mark.slow)
        metafunc.parametrize("either_database", ["sqlite", on_postgres], indirect=True)


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="a skipped test fails the run")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--no-skips") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
    # An xdist worker interrupts itself five seconds after this, and pytest's last five collections
    # take longer than that over all that the tests have left on the heap.
    gc.collect()
    gc.freeze()


@pytest.fixture
def location(tmp_path):
    return tmp_path / "memory.sqlite"


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    """Copying it is much quicker than making its tables for each test."""
    Store(path := tmp_path_factory.mktemp("empty") / "store.sqlite").close()
    return path


@pytest.fixture
def store(location, clock, empty_store):
    if isinstance(location, Path) and not location.exists():
        shutil.copy(empty_store, location)
    with Store(location, clock=clock) as opened:
        yield opened


@pytest.fixture
def agent():
    return Caller("shop", "codex")


@pytest.fixture
def person():
    return Caller(actor_id="alice", operator=True)
