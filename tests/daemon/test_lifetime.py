"""The daemon is never the reason that something fails, and it leaves nothing behind."""

import json
import os
import shutil
import socket
import stat
import subprocess
import sys
import threading
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

import aidememo_mcp
import aidememo_store
import aidememo_tui
from aidememo_mcp.daemon import address, control, listening, starting
from aidememo_store import __version__
from aidememo_tui.cli.main import DAEMON
from tests.daemon.clients import LineAgent, command, has_ended, kill_the_daemon, served
from tests.helpers.stand_in import eventually
from tests.helpers.support import AIDEMEMO
from tests.helpers.terminal import Terminal

pytestmark = pytest.mark.usefixtures("daemon_allowed")

WITHOUT_NEW_PRIVILEGES = (
    "import ctypes, os, sys; ctypes.CDLL(None).prctl(38, 1, 0, 0, 0); "
    "os.execv(sys.argv[1], sys.argv[1:])"
)


def daemons_of(home):
    found = psutil.process_iter(["cmdline"])
    return [p for p in found if DAEMON in (w := p.info["cmdline"] or []) and str(home) in w[-1]]


def works():
    with LineAgent() as agent:
        agent.call("fact_add", content="Redis times out")
    return "Redis times out" in command("search", "redis")[1]


def test_twenty_agents_that_start_together_get_one_daemon(home):
    with ExitStack() as stack:
        agents = [stack.enter_context(LineAgent()) for _ in range(20)]
        calls = [one.start("fact_add", content=f"Fact {n}") for n, one in enumerate(agents)]
        assert len({one.result(call)["id"] for one, call in zip(agents, calls, strict=True)}) == 20
        assert [one.agents for one in control.running()] == [20]
        assert len(daemons_of(home)) == 1


def test_start_status_stop_and_doctor(home):
    started = json.loads(command("daemon", "start", "--json")[1])
    assert json.loads(command("daemon", "start", "--json")[1])["pid"] == started["pid"]
    assert f"process {started['pid']}, version {__version__}" in command("daemon", "status")[1]
    command("fact", "add", "Redis times out")
    assert f"Daemon: running as process {started['pid']}" in command("doctor")[1]
    shown = json.loads(command("doctor", "--json")[1])["sharing"]["daemon"]
    assert (shown["state"], shown["pid"]) == ("healthy", started["pid"])
    assert "Stopped" in command("daemon", "stop")[1]
    assert not [one for one in daemons_of(home) if not has_ended(one)]
    assert [one.name for one in Path(address.folder()).iterdir()] == [starting.LOG]
    assert "AIDEMEMO_NO_DAEMON is set" in command("daemon", "start", AIDEMEMO_NO_DAEMON="1")[2]


def test_a_stale_socket_is_replaced(daemon):
    kill_the_daemon()
    assert Path(address.socket_path()).exists()
    assert command("fact", "add", "Without it")[0] == 0
    assert works()
    assert served()


def test_a_long_home(tmp_path, monkeypatch):
    (long := tmp_path / ("long " * 40)).mkdir()
    monkeypatch.setenv("HOME", str(long))
    try:
        assert works()
        assert served()
    finally:
        control.stop()


def test_a_home_that_cannot_hold_the_socket(home):
    (home / ".aidememo").mkdir()
    Path(address.folder()).write_text("")
    assert works()
    assert command("hook", "session-start")[0] == 0
    assert "cannot start the daemon" in command("daemon", "start")[2]
    assert not daemons_of(home)


def test_only_its_user_can_connect(daemon):
    folder = Path(address.folder())
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    folder.chmod(0o755)
    assert works()
    folder.chmod(0o700)
    assert served() == 0


def test_a_sandboxed_process_is_not_served_even_if_it_finds_the_socket(daemon):
    sandbox = [sys.executable, "-c", WITHOUT_NEW_PRIVILEGES]
    assert command("fact", "add", "From a sandbox", before=sandbox)[0] == 0
    assert served() == 0
    knock = (
        "import os, socket, sys; os.chdir(os.path.dirname(sys.argv[1])); "
        "s = socket.socket(socket.AF_UNIX); s.connect(os.path.basename(sys.argv[1])); "
        "print(s.recv(1))"
    )
    knocking = [sys.executable, "-c", knock, address.socket_path()]
    assert subprocess.check_output(knocking, text=True) == "b'r'\n"
    assert subprocess.check_output([*sandbox, *knocking], text=True) == "b''\n"


def test_it_holds_no_pipe_folder_or_identity_of_its_starter(tmp_path):
    reading, writing = os.pipe()
    env = os.environ | {"AIDEMEMO_ACTOR_ID": "starter"}
    start = [AIDEMEMO, "hook", "session-start"]
    subprocess.run(start, pass_fds=[writing], env=env, capture_output=True, timeout=60)
    os.close(writing)
    assert os.read(reading, 1) == b""
    os.close(reading)
    [found] = control.running(seconds=20)
    assert psutil.Process(found.pid).cwd() == "/"
    assert os.getsid(found.pid) != os.getsid(0)
    assert "starter" not in command("fact", "add", "Whose?", "--json")[1]


def test_a_frozen_daemon_holds_up_no_command_or_hook(daemon):
    command("fact", "add", "Redis times out")
    daemon.suspend()
    try:
        assert command("fact", "add", "Once only")[0] == 0
        assert "Redis times out" in command("hook", "session-start")[1]
    finally:
        daemon.resume()
    eventually(lambda: served() == 1)


def test_a_stuck_daemon_is_named_and_can_be_stopped(daemon):
    daemon.suspend()
    [found] = control.running(seconds=0.1)
    assert f"process {daemon.pid}, which does not answer" in found.summary
    assert control.stop() == [daemon.pid]
    assert has_ended(daemon)


@pytest.mark.slow
def test_daemons_for_other_environments_are_few_and_stop_together(home):
    sandbox = [sys.executable, "-c", WITHOUT_NEW_PRIVILEGES]
    assert command("daemon", "start", before=sandbox)[0] == 0
    started = [command("daemon", "start", TZ=f"Etc/GMT+{n}") for n in range(starting.MOST_DAEMONS)]
    assert [status for status, _, _ in started] == [0] * (starting.MOST_DAEMONS - 1) + [1]
    assert works()
    assert "in a sandbox" in command("daemon", "status")[1]
    assert len(control.stop()) == starting.MOST_DAEMONS
    assert all(map(has_ended, daemons_of(home)))


def test_it_leaves_when_its_socket_is_removed(daemon):
    shutil.rmtree(address.folder())
    eventually(lambda: has_ended(daemon))


def test_it_ends_when_idle_and_bounds_its_log(tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(listening, "IDLE_SECONDS", 0.3)
    monkeypatch.setattr(listening, "_TICK_SECONDS", 0.02)
    monkeypatch.setattr(listening, "LOG_BYTES", 10)
    os.write(2, b"An old complaint\n")
    with socket.socket(socket.AF_UNIX) as listener, socket.socket(socket.AF_UNIX) as client:
        listener.bind("test.sock")
        listener.listen()
        client.connect("test.sock")
        packages = [Path(listening.__file__).parent]
        daemon = listening._Daemon(listener, tmp_path / "test.sock", packages)
        (thread := threading.Thread(target=daemon.listen, args=[None])).start()
        thread.join(0.6)
        assert thread.is_alive(), "it left a client behind"
        client.close()
        thread.join(20)
    assert not thread.is_alive()
    assert os.fstat(2).st_size == 0


@pytest.mark.slow
def test_an_upgrade_takes_over_without_cutting_an_agent_off(tmp_path, monkeypatch):
    for package in (aidememo_tui, aidememo_mcp, aidememo_store):
        shutil.copytree(package.__path__[0], tmp_path / "site" / package.__name__)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    with LineAgent() as agent:
        session = agent.greet().call("workflow_start", title="Fix the timeout")["session_id"]
        [old] = daemons_of(tmp_path)
        version = tmp_path / "site/aidememo_store/__init__.py"
        version.write_text(version.read_text().replace(__version__, "99.0"))
        eventually(lambda: has_ended(old))
        assert agent.added("It was DNS").sessions == [session]
        assert [one.version for one in control.running()] == ["99.0"]

        (program := tmp_path / "site/aidememo_tui/cli/resident.py").rename(tmp_path / "away.py")
        control.stop()
        agent.start("fact_add", content="In the middle of an upgrade")
        assert "cannot start" in agent.read()["error"]["message"]
        assert "No module named" in agent.process.stderr.readline()
        (tmp_path / "away.py").rename(program)
        assert agent.added("After it").sessions == [session]


def test_the_workbench_starts_it_and_shows_it(model_folder, monkeypatch):
    # Looking for a model by name sets a variable of the hub's.
    monkeypatch.delenv("HF_HUB_DISABLE_TELEMETRY", raising=False)
    monkeypatch.setenv("HF_HUB_CACHE", str(model_folder.parents[2]))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.delenv("AIDEMEMO_MODEL")
    with Terminal([AIDEMEMO, "--no-bridge"]) as alice:
        alice.sees("Nothing is waiting")
        alice.until(lambda _: control.running())
        alice.send("5")
        alice.sees("daemon ● 0 agents connected")
        with LineAgent() as agent:
            agent.call("fact_add", content="Redis times out")
            alice.sees("daemon ● 1 agent connected")
            assert len(control.running()) == 1
        control.stop()
        alice.sees("daemon ○")
