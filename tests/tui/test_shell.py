"""What all screens share: keys, themes, the palette, read-only mode and the terminal's title."""

import os
import signal
from dataclasses import replace

import pytest

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.settings import Settings
from aidememo_store.memory.facts.values import Draft
from aidememo_store.store import Store
from aidememo_store.work.handoffs.values import Brief
from aidememo_tui.launch import workbench_setup
from tests.generators import key_reference
from tests.helpers.support import AIDEMEMO, add
from tests.helpers.terminal import Terminal
from tests.tui.driving import NARROW, at_the_workbench, setup_for


@pytest.fixture
def configured(store, home):
    """The workbench as `aidememo` sets it up from this config.toml."""

    def setup(text):
        (home / ".aidememo").mkdir(exist_ok=True)
        (home / ".aidememo/config.toml").write_text(text)
        return workbench_setup(store.location, Settings.load(), bridge=False)

    return setup


@pytest.fixture
def handoff(store, agent):
    session = store.sessions.start_from_ticket(agent, "Fix Redis timeout").session
    return store.handoffs.dispatch(agent, Brief(session.id, "alice")).handoff


async def test_a_rebound_key_works_and_shows_in_the_footer_and_help(configured):
    async with at_the_workbench(configured('[keys]\nhome.new_fact = "+"\n')) as person:
        await person.sees("+ New fact")
        await person.press("n")
        assert person.app.screen is person.app.home
        await person.press("question_mark")
        await person.type("new")
        await person.sees("+  New fact")
        await person.press("escape", "plus")
        await person.sees("One statement")


def test_the_key_reference_is_up_to_date():
    assert key_reference.PAGE.read_text(encoding="utf-8") == key_reference.reference()


async def test_unknown_ids_and_clashes_are_reported(configured):
    setup = configured('[keys]\nhome.acept = "A"\nhome.zoom = "q"\n')
    async with at_the_workbench(setup) as person:
        await person.sees("no key with the id home.acept", "home.zoom and app.quit both have q")


async def test_a_theme_is_previewed_then_kept_or_dropped(configured, home):
    themes = home / ".aidememo/themes"
    themes.mkdir(parents=True)
    (themes / "paper.toml").write_text('primary = "#123456"\ndark = false\n')
    (themes / "broken.toml").write_text('primary = "not a colour"\n')
    async with at_the_workbench(configured("# Mine\n")) as person:
        await person.sees("Cannot use the theme broken.toml")
        await person.press("T", "down")
        assert person.app.theme == "paper"
        await person.press("escape")
        assert person.app.theme == "aidememo-dark"
        await person.press("T", "down", "enter")
    assert Settings.load().get("workbench", "theme", default="") == "paper"
    assert (home / ".aidememo/config.toml").read_text().startswith("# Mine\n")


async def test_a_theme_that_cannot_be_saved_is_still_used(configured, home):
    setup = configured("")
    (home / ".aidememo/config.toml.lock").mkdir()
    async with at_the_workbench(setup) as person:
        await person.press("T", "down", "enter")
        await person.sees("cannot")
        assert person.app.theme != "aidememo-dark"


async def test_a_new_decision_retires_the_old_one_if_the_settings_say_so(configured, store, agent):
    old = store.facts.add(agent, Draft("Use tabs", "decision", ["Style"])).receipts[0].id
    setup = configured("[lifecycle]\nauto_supersede_atomic_types = true\n")
    async with at_the_workbench(replace(setup, source_id=agent.source_id)) as person:
        await person.press("n")
        await person.type("We decided on spaces")
        await person.press("tab", "tab")
        await person.type("Style")
        await person.press("ctrl+s")
        await person.sees("Added a decision")
    assert not store.facts.get(agent, old).current


async def test_read_only_offers_no_write_and_the_store_refuses_one(store, agent, handoff):
    async with at_the_workbench(setup_for(store, read_only=True)) as alice:
        await alice.sees("read-only", "Fix Redis timeout")
        assert "a Accept" not in alice.shown
        await alice.press("a", "n", "3", "x")
        await alice.sees("This workbench is read-only.")
        with pytest.raises(InvalidInput, match="read-only"):
            add(store, alice.app.seat.caller, "No")
    assert (store.handoffs.get(agent, handoff.id).status, store.facts.count(agent)) == (
        "pending",
        1,
    )


async def test_the_palette_opens_a_fact_and_a_session_by_name(store, agent, handoff):
    store.sessions.start_from_ticket(agent, "Tune the cache")
    fact_id = add(store, agent, "Kafka lags at night")
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press("ctrl+p")
        await alice.type("tune the")
        await alice.sees("session  Tune the cache")
        await alice.press("enter")
        await alice.sees("2 Canvas  Tune the cache")
        await alice.press("ctrl+p")
        await alice.type("kafka")
        await alice.sees("fact  Kafka lags")
        await alice.press("enter")
        await alice.sees(fact_id)


async def test_quitting_warns_of_a_draft(store):
    async with at_the_workbench(setup_for(store)) as alice:
        await alice.press("n", "x", "ctrl+q")
        await alice.sees("This is not saved")


async def test_a_store_error_keeps_the_draft_and_the_workbench(store, agent):
    setup = replace(setup_for(store), open_store=lambda _: Store(store.location, lock_wait_ms=50))
    async with at_the_workbench(setup) as alice:
        await alice.press("n")
        await alice.type("Keep me")
        with store.review.undo.recording():
            await alice.press("ctrl+s")
            await alice.sees("try again", "Keep me")
        await alice.press("ctrl+s")
    assert [fact.content for fact in store.facts.newest(replace(agent, source_id=None))] == [
        "Keep me"
    ]


@pytest.mark.parametrize(("setting", "rings"), [("", 1), ("bell = true", 2), ("bell = false", 0)])
def test_the_title_counts_and_urgent_work_rings_and_notifies(store, agent, home, setting, rings):
    (home / ".aidememo").mkdir()
    (home / ".aidememo/config.toml").write_text(f"[workbench]\n{setting}\n")
    command = [AIDEMEMO, "--store", str(store.location), "--actor-id", "alice", "--no-bridge"]
    with Terminal(command) as alice:
        alice.sees("Nothing is waiting")
        session = store.sessions.start(agent, "Help").session
        store.handoffs.dispatch(agent, Brief(session.id, "alice"))
        alice.until(lambda _: alice.screen.title == "(1 needs you) AideMemo")
        store.handoffs.dispatch(agent, Brief(session.id, "alice", "Fire\x07", priority="urgent"))
        alice.until(lambda _: alice.screen.title == "(2 need you) AideMemo")
        assert alice.screen.rings == rings == alice.written.count("\x1b]9;AideMemo: New for")


def test_the_demo_runs_without_colour_and_cleans_up_when_its_terminal_closes(tmp_path):
    temporary = tmp_path / "tmp"
    temporary.mkdir()
    env = os.environ | {"NO_COLOR": "1", "TMPDIR": str(temporary)}
    with Terminal([AIDEMEMO, "demo"], env=env) as person:
        person.sees("Fix Redis timeouts", "newest first")
        assert list(temporary.iterdir())
        person.process.kill(signal.SIGHUP)
        assert person.exit_code() == 128 + signal.SIGHUP
    assert not list(temporary.iterdir())
