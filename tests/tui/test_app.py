import random
import socket

import pyte
import pytest

from aidememo_mcp.addresses import SERVER_NAME, server_name
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import Unavailable
from aidememo_store.base.settings import Settings
from aidememo_store.base.text import printable
from aidememo_store.memory.facts.values import Draft
from aidememo_store.store import Store
from aidememo_store.work.handoffs.values import Brief
from aidememo_tui.app import Workbench
from aidememo_tui.background import _call, tell
from aidememo_tui.demo.launch import demo_setup
from aidememo_tui.launch import bridge_starter, workbench_setup
from tests.helpers.support import add
from tests.tui.driving import NARROW, WIDE, at_the_workbench, screen_text, setup_for, toasts

MARKUP = "fix [/b] then [Draft: queue"
HOSTILE = f"{MARKUP} \x1b[1A\x07\r [@click=app.quit]x[/] $v 明天 2h $5"


def fill_with_hostile_text(store):
    sender = Caller("[/src]", "[/me]")
    session = store.sessions.start_from_ticket(sender, MARKUP, HOSTILE, HOSTILE).session
    for text in (HOSTILE, f"```\n# {HOSTILE}\n- a", '"]:::x --> B["'):
        add(store, sender, text, entities=["[/e]"], tags=["[/t]"], session_id=session.id)
    store.handoffs.dispatch(sender, Brief(session.id, "[/you]", HOSTILE, HOSTILE))


async def test_markup_and_control_codes_stay_text_everywhere(store):
    async with at_the_workbench(setup_for(store)) as alice:
        fill_with_hostile_text(store)
        await alice.sees(f"New for [/you] from [/me]: {MARKUP}", f"2 Canvas  {MARKUP}")
        visits = [
            "enter",
            "h",
            "o",
            "n",
            "a r",
            "2 slash b enter enter",
            "escape 3 down down e",
            "t",
        ]
        for keys in visits:
            await alice.press(*keys.split())
            assert alice.app.screen is not alice.app.home, keys
            shown = screen_text(alice.app)
            assert shown == printable(shown), keys
            assert "[/b]" in shown or "[/you]" in shown, keys
            await alice.press("escape")


@pytest.mark.parametrize(("seed", "size"), [(1, NARROW), (2, WIDE)])
async def test_random_keys_never_crash_it(store, seed, size):
    fill_with_hostile_text(store)
    keys = [
        *"arhnepctoszgjky1234567/?[xmvuURDQKSAXVCW#*fw+-0l",
        "enter",
        "tab",
        "down",
        "right",
        "space",
        "ctrl+s",
    ]
    chosen = random.Random(seed).choices(keys + ["escape"] * 6, k=100)
    async with at_the_workbench(setup_for(store), size) as alice:
        await alice.pilot.press(*chosen)
        await alice.settle()
        assert alice.app.is_running


async def test_the_canvas_opens_a_steps_facts_and_any_session(store, agent):
    first = store.sessions.start_from_ticket(agent, "Fix login").session
    store.facts.add_many(agent, [Draft(f"Step {n}", session_id=first.id) for n in range(5)])
    store.sessions.start_from_ticket(agent, "Tune the cache")
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("o")
        await alice.type("logn")
        await alice.press("enter")
        await alice.sees("2 Canvas  Fix login", "codex · 3 of 5 facts")
        await alice.press("y")
        assert "```mermaid" in alice.app.clipboard
        await alice.press("down", "enter", "enter")
        await alice.sees("Step 0", "History")


async def test_the_palette_runs_a_command_despite_a_typo(store):
    async with at_the_workbench(setup_for(store)) as alice:
        await alice.press("ctrl+p")
        await alice.type("whole scrren")
        await alice.sees("Give this pane the whole screen")
        await alice.press("enter")
        assert alice.app.home.has_class("-zoomed")


async def test_a_busy_port_is_explained_and_the_workbench_stays_usable(store, agent, home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        setup = setup_for(store, start_bridge=bridge_starter(port, home))
        async with at_the_workbench(setup) as alice:
            await alice.sees(f"port {port} is in use by another program", "✗ off")
            add(store, agent, "Still live")
            await alice.sees("Still live")


async def test_a_file_that_is_no_store_ends_it_with_the_reason(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("Not a database. " * 20)
    app = Workbench(workbench_setup(path, Settings(), bridge=False))
    async with app.run_test() as pilot:
        while app.return_value is None:
            await pilot.pause()
    assert isinstance(app.return_value, Unavailable)


def test_the_person_is_the_flag_the_environment_the_config_or_the_login(tmp_path, monkeypatch):
    def actor(settings, flag=None):
        return workbench_setup(tmp_path / "s", settings, actor_id=flag).actor_id

    monkeypatch.setenv("LOGNAME", "login")
    configured = Settings({"workbench": {"actor_id": "config"}})
    assert (actor(Settings()), actor(configured)) == ("login", "config")
    monkeypatch.setenv("AIDEMEMO_ACTOR_ID", "env")
    assert (actor(configured), actor(configured, "flag")) == ("env", "flag")


async def test_the_demos_agent_works_through_the_bridge_and_home_stays_empty(tmp_path, home, clock):
    async with at_the_workbench(demo_setup(tmp_path / "demo", clock, agent_pause=0.05)) as person:
        await person.sees("demo: scripted agent", "Inbox 2")
        await person.press("end", "a", "r", "o", "k", "ctrl+s")
        await person.sees("Read the result from my outbox")
    assert not list(home.iterdir())


async def test_good_news_does_not_hide_a_warning(store):
    async with at_the_workbench(setup_for(store)) as alice:
        for text, warning in (("Old news", False), ("Not saved", True), ("Copied", False)):
            tell(alice.app, text, warning=warning)
            await alice.sees(text)
            await alice.pilot.pause()
        assert toasts(alice.app) == "Not saved\nCopied"


async def test_a_result_is_not_given_to_a_dialog_that_has_closed(store):
    async with at_the_workbench(setup_for(store)) as alice:
        await alice.press("question_mark")
        dialog, given = alice.app.screen, []
        await alice.press("escape")
        await _call(dialog, lambda _: "late", given.append, None)
    assert given == []


async def test_a_workbench_takes_the_bridge_over_but_only_for_its_own_store(store, home, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        start = bridge_starter(free.getsockname()[1], home)
    first = start(store)
    with Store(tmp_path / "other.sqlite") as other:
        async with at_the_workbench(setup_for(other, start_bridge=start)) as bob:
            await bob.sees("✗ off")
    async with at_the_workbench(setup_for(store, start_bridge=start)) as alice:
        await alice.sees("standing by")
        first.stop()
        await alice.sees(f"● :{first.address.port}")
        assert server_name("127.0.0.1", first.address.port, 10) == SERVER_NAME


async def test_a_toast_that_has_gone_is_wiped_from_the_terminal(store, monkeypatch):
    stream = pyte.Stream(terminal := pyte.Screen(*NARROW))

    def draw(app, _, update):
        if update is not None:
            stream.feed(update.render_segments(app.console))

    monkeypatch.setattr(Workbench, "_display", draw)
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        alice.app.notify("cannot reach the server", timeout=600)
        await alice.sees("cannot reach")
        await alice.settle()
        assert "cannot reach" in "".join(terminal.display)
        # As scrolling leaves it.
        alice.app.screen._compositor._full_map_invalidated = True
        alice.app.screen.query_one("Toast")._expire()
        await alice.settle()
        assert "cannot reach" not in "".join(terminal.display)
