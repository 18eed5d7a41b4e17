"""The terminal goes away in the middle of an edit."""

import os
import signal
import sys
import time
from contextlib import suppress

import psutil
import pytest

from aidememo_store.memory.facts.values import Edit
from aidememo_store.work.handoffs.values import Brief
from tests.helpers.support import AIDEMEMO, add
from tests.helpers.terminal import Terminal
from tests.tui.driving import at_the_workbench, setup_for

# It leads the terminal's session, and keeps the hang-up to itself.
SILENT_SHELL = """
import signal, subprocess, sys
signal.signal(signal.SIGHUP, signal.SIG_IGN)
subprocess.run(sys.argv[1:])
"""
EDITOR = """sh -c 'echo Written outside > "$0"; echo editing; read key'"""


@pytest.fixture
def command(store):
    return [AIDEMEMO, "--store", str(store.location), "--source-id", "shop", "--port", "0"]


@pytest.fixture
def setup(store, home):
    return setup_for(store, home=home / ".aidememo", source_id="shop")


async def ended_after(setup, *keys):
    async with at_the_workbench(setup) as alice:
        await alice.press(*keys)
        alice.app.save_what_is_open()


def wait_for_the_end(process):
    deadline = time.monotonic() + 30
    with suppress(psutil.NoSuchProcess):
        while process.status() != psutil.STATUS_ZOMBIE:
            if time.monotonic() > deadline:
                process.kill()
                pytest.fail("it outlived its terminal")
            time.sleep(0.05)


@pytest.mark.slow
@pytest.mark.parametrize("how", ["SIGTERM", "closed", "closed with no signal", "in the editor"])
async def test_the_workbench_ends_and_offers_the_draft_next_time(store, agent, command, setup, how):
    is_silent, text = how == "closed with no signal", "Half a thought"
    shell = [sys.executable, "-c", SILENT_SHELL] if is_silent else []
    with Terminal([*shell, *command], env=os.environ | {"VISUAL": EDITOR}) as alice:
        alice.sees("bridge ● :")
        workbench = psutil.Process(alice.process.pid)
        workbench = workbench.children()[0] if is_silent else workbench
        alice.send("n", text)
        alice.sees(text)
        if how == "in the editor":
            alice.send("\x0f")
            alice.sees("editing")
            text = "Written outside"
        if how == "SIGTERM":
            workbench.send_signal(signal.SIGTERM)
        else:
            alice.process.ptyproc.fileobj.close()
        wait_for_the_end(workbench)
    async with at_the_workbench(setup) as alice:
        await alice.sees("Unsaved draft: New fact", text)
        await alice.press("enter", "ctrl+s")
    assert [fact.content for fact in store.facts.newest(agent)] == [text]
    assert not list((setup.home / "drafts").iterdir())


@pytest.mark.slow
async def test_a_private_draft_comes_back_private_and_without_its_credential(store, person, setup):
    async with at_the_workbench(setup) as alice:
        await alice.press("n")
        alice.app.screen.text.text = "Use DB_PASSWORD=zzotter"
        await alice.press(*["tab"] * 5, "right")
        alice.app.save_what_is_open()
    [kept] = (setup.home / "drafts").iterdir()
    assert (kept.stat().st_mode & 0o777, b"zzotter" in kept.read_bytes()) == (0o600, False)
    async with at_the_workbench(setup) as alice:
        await alice.press("enter", "ctrl+s")
    [fact] = store.facts.newest(person)
    assert (fact.content[:16], fact.readers) == ("Use DB_PASSWORD=", ("alice",))


@pytest.mark.slow
async def test_a_crash_keeps_the_draft_too(setup):
    with pytest.raises(ZeroDivisionError):
        async with at_the_workbench(setup) as alice:
            await alice.press("n", "q", "z")
            alice.app.screen.call_later(lambda: 1 / 0)
            await alice.pilot.pause()
    [kept] = (setup.home / "drafts").iterdir()
    assert b"qz" in kept.read_bytes()


@pytest.mark.slow
async def test_an_edit_keeps_what_others_have_changed_meanwhile_and_says_so(store, agent, setup):
    fact_id = add(store, agent, "Pool of 1")
    await ended_after(setup, "3", "e", "6")
    store.facts.edit(agent, fact_id, Edit(tags=["redis"]))
    async with at_the_workbench(setup) as alice:
        await alice.press("enter")
        await alice.sees("these have changed: Tags")
        await alice.press("ctrl+s")
    fact = store.facts.get(agent, fact_id)
    assert (fact.content, fact.tags) == ("Pool of 16", ["redis"])


@pytest.mark.slow
async def test_a_return_waits_until_it_is_taken_up(store, agent, setup):
    session = store.sessions.start(agent, "Help").session
    handoff = store.handoffs.dispatch(agent, Brief(session.id, "alice")).handoff
    await ended_after(setup, "a", "r", "N", "o", "tab", "right")
    await ended_after(setup, "escape")
    async with at_the_workbench(setup) as alice:
        await alice.press("enter", "ctrl+s")
    returned = store.handoffs.get(agent, handoff.id)
    result = store.facts.get(agent, returned.result_fact_id)
    assert (returned.outcome, result.content) == ("failed", "No")


@pytest.mark.slow
async def test_any_other_form_is_filled_when_it_opens_and_a_draft_can_be_discarded(
    store, agent, setup
):
    add(store, agent, "Pool of 1")
    await ended_after(setup, "3", "number_sign", "q", "z")
    async with at_the_workbench(setup) as alice:
        await alice.press("enter", "3", "number_sign")
        await alice.sees("qz", "This is your unsaved draft")
        alice.app.save_what_is_open()
    await ended_after(setup, "ctrl+x")
    assert not list((setup.home / "drafts").iterdir())
