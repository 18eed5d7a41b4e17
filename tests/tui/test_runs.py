import signal
import time
from dataclasses import replace

import pytest

from aidememo_store.base.agents import AgentProfile, save_profile
from aidememo_store.base.settings import home as our_folder
from tests.helpers.stand_in import ENDLESS, StandIn, send
from tests.helpers.support import AIDEMEMO
from tests.helpers.terminal import Terminal
from tests.tui.driving import NARROW, at_the_workbench, setup_for
from tests.tui.scenes import Scene


@pytest.fixture
def handoff(store, agent):
    return send(store, agent, "oncall")


@pytest.fixture
def setup(store, handoff):
    return setup_for(store, home=our_folder())


def register(folder, body):
    stand_in = StandIn.write(folder, body)
    save_profile("worker", AgentProfile("codex", binary=str(stand_in.path)))
    return stand_in


async def test_output_is_live_stays_text_and_can_be_reopened(
    setup, store, agent, handoff, tmp_path
):
    register(tmp_path, "print('[bold]x[/] \\x1b]0;t\\x07', flush=True); wait_for('go'); answer()")
    async with at_the_workbench(setup, NARROW) as alice:
        await alice.press("g")
        await alice.sees("is for oncall, and will be reassigned to worker")
        await alice.press("enter")
        await alice.sees("▶ running", "[bold]x[/] ␛]0;t␇")
        await alice.press("escape", "3")
        await alice.sees("▶ 1 running")
        (tmp_path / "go").touch()
        await alice.sees("worker finished")
        await alice.press("G")
        await alice.sees("[bold]x[/]", "Raised the DNS cache TTL", "Returned to codex")
    assert store.handoffs.get(agent, handoff.id).state == "returned"


@pytest.mark.slow
async def test_long_output_is_followed_to_its_end(setup, tmp_path):
    body = """
        for name in ("first", "second", "third"):
            print(*(f"{name} {number}" for number in range(1500)), sep="\\n", flush=True)
            wait_for(name)
    """
    register(tmp_path, body)
    async with at_the_workbench(setup, NARROW) as alice:
        await alice.press("g", "enter")
        for name in ("first", "second", "third"):
            await alice.sees(f"{name} 1499")
            (tmp_path / name).touch()
        await alice.sees("✗ failed", "third 1499")
        await alice.press("home")
        await alice.sees("second 510")


@pytest.mark.slow
async def test_stopping_running_again_and_quitting(setup, store, agent, handoff, tmp_path):
    stand_in = register(tmp_path, ENDLESS)
    async with at_the_workbench(setup) as alice:
        await alice.press("g", "enter")
        await alice.sees("working")
        await alice.press("x")
        await alice.sees("stopped by alice")
        assert stand_in.survivors == []
        await alice.press("g", "enter")
        await alice.sees("▶ running", "working")
        await alice.press("escape", "q")
        await alice.sees("1 agent still running")
        assert len(stand_in.survivors) == 3
        await alice.pilot.press("enter")
    failed = store.handoffs.get(agent, handoff.id)
    assert (stand_in.survivors, failed.state, failed.attempt_count) == ([], "failed", 2)
    assert "workbench was closed" in store.facts.get(agent, failed.result_fact_id).content


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_to_the_workbench_is_recorded(store, agent, handoff, tmp_path, number):
    stand_in = register(tmp_path, ENDLESS)
    with Terminal([AIDEMEMO, "--no-bridge", "--store", str(store.location)]) as terminal:
        for awaited, key in (("g Agent", "g"), ("Folder", "enter")):
            terminal.sees(awaited)
            terminal.send(key)
        terminal.sees("▶ running", "working")
        terminal.process.kill(number)
        terminal.exit_code()
        assert terminal.process.signalstatus == number
    assert (stand_in.survivors, store.handoffs.get(agent, handoff.id).state) == ([], "failed")


async def test_without_a_working_agent_nothing_changes(setup, store, agent, handoff):
    async with at_the_workbench(setup, NARROW) as alice:
        await alice.press("g")
        await alice.sees("aidememo agent add codex-one --type codex")
        save_profile("worker", AgentProfile("codex", binary="not-installed"))
        await alice.press("escape", "g", "enter")
        await alice.sees("cannot run not-installed")
    assert store.handoffs.get(agent, handoff.id) == handoff


@pytest.mark.parametrize(
    ("keys", "awaited"), [("g", "Folder"), ("g enter", "to be verified")], ids=["form", "output"]
)
def test_looks_as_it_did(snap_compare, tmp_path, home, monkeypatch, keys, awaited):
    time.tzset()
    monkeypatch.setattr("aidememo_tui.dialogs.run_view._clock", lambda _: "4:05")
    monkeypatch.setattr("aidememo_tui.panes.handoffs.news", lambda *_: [])
    (home / "shop").mkdir()
    binary = StandIn.write(
        home, "print('▸ Bash make test\\n  └ 12 passed'); answer()", "codex"
    ).path
    save_profile("codex-one", AgentProfile("codex", binary=str(binary), workspace="~/shop"))
    scene = Scene(keys, NARROW, awaited)
    app = scene.app(tmp_path)
    app.setup = replace(app.setup, home=our_folder())
    assert snap_compare(app, terminal_size=scene.size, run_before=scene.play)
