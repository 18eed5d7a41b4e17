import csv
import json
from pathlib import Path

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from aidememo_tui.dialogs import totals
from tests.helpers.support import add
from tests.tui.driving import NARROW, at_the_workbench, setup_for


@pytest.mark.parametrize(
    ("line", "completed"),
    [
        ("redis ty", "redis type:"),
        ("type:error,le", "type:error,lesson"),
        ("is:p", "is:pinned"),
        ("since:y", "since:yesterday"),
        ("entity:red", "entity:redis"),
        ("entity:or", 'entity:"Order Worker"'),
        ('entity:"Order W', 'entity:"Order Worker"'),
        ("tag:", "tag:ops"),
        ("actor:c", "actor:codex"),
        ("entity:sec", None),
        ("tag:h", None),
        ("redis", None),
    ],
)
def test_filters_complete_from_what_the_caller_can_see(store, agent, line, completed):
    add(store, agent, "Ours", entities=["Redis", "Order Worker"], tags=["ops"])
    add(store, Caller("other", "claude"), "Theirs", entities=["Secret"], tags=["hidden"])
    assert store.search.complete(agent, line) == completed


def test_a_saved_search_is_its_owners_and_must_be_sound(store, agent, person):
    store.search.saved.save(person, "errors", "type:error")
    for name, line in (("errors", "x"), ("bad", "is:blue"), (" ", "x")):
        with pytest.raises(InvalidInput):
            store.search.saved.save(person, name, line)
    assert (store.search.saved.all(person), store.search.saved.all(agent)) == (
        {"errors": "type:error"},
        {},
    )


async def test_a_completed_line_is_saved_and_run_again(store, agent):
    add(store, agent, "Never flush", fact_type="error")
    add(store, agent, "Lunch")
    async with at_the_workbench(setup_for(store), NARROW) as alice:
        await alice.press(
            "slash", "t", "y", "tab", "e", "tab", "enter", "asterisk", "enter", "E", "enter"
        )
        await alice.press("escape")
        await alice.sees("Lunch")
        await alice.press("asterisk", "enter")
        await alice.sees("type:error", "1 found")


async def test_a_likely_repeat_is_disclosed_can_be_counted_and_is_exported_as_text(store, agent):
    session = store.sessions.start(agent, "Outage").session.id
    for text in ("=cmd() the outage lasted 25 minutes", "The outage took 25 minutes to fix"):
        add(store, agent, text, session_id=session)
    add(store, agent, "An outage of 1h", observed_at="2026-05-01")
    async with at_the_workbench(setup_for(store)) as alice:
        await alice.press("slash")
        await alice.type("outage")
        await alice.sees("Σ 1 h 25 min", "1 not counted")
        await alice.press("enter", "t", "down", "space")
        await alice.sees("1 h 50 min", "2026-05-01 ████")
        await alice.press("W", "enter")
        await alice.press("W", "enter")
        await alice.sees("totals.csv already exists")
        await alice.press(*"totals.json", "enter")
    with Path("totals.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert sum(float(row["value"]) for row in rows) == 6600
    assert rows[0]["content"].startswith("'=cmd()")
    assert float(json.loads(Path("totals.json").read_text())["totals"]["seconds"]) == 6600


async def test_the_total_covers_the_results_even_when_the_search_is_a_cue_word(store, agent):
    for text in ("The outage cost $100", "Backups cost $50", "Lunch was $999"):
        add(store, agent, text)
    async with at_the_workbench(setup_for(store)) as alice:
        await alice.press("slash")
        await alice.type("cost")
        await alice.sees("2 found", "Σ USD 150.00 in 2 facts")


async def test_long_facts_are_not_added_up_unasked(store, agent):
    add(store, agent, "The outage took 2 hours" + " x1" * 60_000)
    async with at_the_workbench(setup_for(store)) as alice:
        await alice.press("slash", *"outage")
        await alice.sees("Σ 1 fact with every word")


async def test_a_long_total_waits_to_be_asked_for(store, agent, monkeypatch):
    monkeypatch.setattr(totals, "_WORDS_READ_UNCONFIRMED", 8)
    for service, minutes in ("Redis", 10), ("Postgres", 20), ("Kafka", 25):
        add(store, agent, f"{service} was down for {minutes} minutes")
    async with at_the_workbench(setup_for(store), NARROW) as person:
        await person.press("3", "t")
        await person.sees("3 facts take a while")
        await person.press("escape")
        assert person.app.screen is person.app.home
        await person.press("t")
        await person.sees("3 facts take a while")
        await person.type("kafka")
        await person.sees("Evidence · 1 of 1")
        await person.press("ctrl+u")
        await person.sees("3 facts take a while")
        await person.press("enter", "left", "left")
        await person.sees("55 min")
