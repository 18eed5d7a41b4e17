"""A date alone is that day in the store's time zone, however it is given or shown."""

import json
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from aidememo_agent import Memory
from aidememo_store.base.location import for_a_child
from aidememo_store.base.settings import Settings
from aidememo_store.base.times import HOUR, parse_time, rfc3339, to_ms
from aidememo_store.memory.facts.values import Draft
from aidememo_store.review.queues.values import RevertTarget
from aidememo_store.search.query_line import parse_query_line
from tests.helpers.support import NOON

LOS_ANGELES = ZoneInfo("America/Los_Angeles")
APRIL = to_ms(datetime(2026, 4, 1, tzinfo=LOS_ANGELES))


@pytest.fixture
def location(either_database, monkeypatch):
    monkeypatch.setenv("TZ", LOS_ANGELES.key)
    return either_database


@pytest.fixture
def cli(cli, location, monkeypatch):
    monkeypatch.setenv("AIDEMEMO_STORE", for_a_child(location))
    return cli


def contents(listed):
    return sorted(fact["content"] for fact in listed)


@pytest.mark.parametrize(
    ("when", "hours"), [("2026-04-01", 0), ("2026-04-01 09:00", 9), ("2026-04-01T00:00Z", -7)]
)
def test_every_way_to_date_a_fact_is_local(cli, tmp_path, when, hours):
    cli.add("From the command", "--observed-at", when)
    with Memory.open() as memory:
        memory.remember([{"content": "From a batch", "observed_at": when}])
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/page.md").write_text(f"---\ndate: {when}\n---\n## Bill\nFrom a page")
    cli("ingest", "docs")
    line = {"type": "fact", "data": {"content": "From an export", "observed_at": when}}
    (tmp_path / "old.jsonl").write_text(json.dumps(line))
    cli("import", "old.jsonl")
    times = [fact["observed_at"] for fact in cli.json("fact", "list")]
    assert times == [APRIL + hours * HOUR] * 4


def test_a_day_is_totalled_and_shown_as_it_was_given(cli, session, home):
    (home / ".aidememo").mkdir(exist_ok=True)
    (home / ".aidememo/config.toml").write_text("store.timezone = 'Asia/Tokyo'")
    fact_id = cli.add("Redis cost $40", "--observed-at", "2026-04-01")
    assert "40" in cli("aggregate", "Redis in April", "--op", "sum_currency")
    for words in (("fact", "get", fact_id), ("session", "canvas"), ("session", "handoff")):
        assert "2026-04-01T00:00:00+09:00" in cli(*words)


def test_since_and_until_one_date_is_that_whole_day(cli, store, agent):
    times = {"before": APRIL - 1, "first": APRIL, "last": APRIL + 24 * HOUR - 1}
    for name, at in (times | {"after": APRIL + 24 * HOUR}).items():
        store.facts.add(agent, Draft(f"Redis {name}", observed_at=at))
    day, wanted = ("--since", "2026-04-01", "--until", "2026-04-01"), ["Redis first", "Redis last"]
    assert contents(cli.json("fact", "list", *day)) == wanted
    assert contents(cli.json("search", "Redis", *day)) == wanted
    assert cli("aggregate", "Redis in April", *day).startswith("2 ")
    where = parse_query_line("since:2026-04-01 until:2026-04-01").where
    assert sorted(fact.content for fact in store.facts.newest(agent, where)) == wanted


@pytest.mark.parametrize("today", ["2026-05-04", "today"])
def test_as_of_includes_the_day(cli, today):
    cli.add("Written at five in the morning")
    assert len(cli.json("fact", "list", "--as-of", today)) == 1
    assert cli.json("fact", "list", "--as-of", "yesterday") == []


def test_a_revert_until_a_date_includes_it(store, agent, person):

    store.facts.add(agent, Draft("Written at five in the morning"))
    plan = store.review.queues.plan(person, RevertTarget("codex", None, "2026-05-04", "2026-05-04"))
    assert len(plan.seqs) == 1


@pytest.mark.parametrize(
    ("zone", "day", "hours"),
    [
        (LOS_ANGELES, "2026-03-08", 23),
        (LOS_ANGELES, "2026-11-01", 25),
        (ZoneInfo("America/Havana"), "2026-03-08", 23),
    ],
)
def test_a_day_on_which_the_clocks_change_is_whole(zone, day, hours):
    first, last = (parse_time(day, "", NOON, lambda: zone, end=end) for end in (False, True))
    assert last + 1 - first == hours * HOUR
    assert rfc3339(first, zone)[:10] == rfc3339(last, zone)[:10] == day


def test_a_system_zone_without_a_name_still_gives_dates(monkeypatch):
    monkeypatch.setenv("TZ", "JST-9")
    assert Settings().zone().utcoffset(None) == datetime.now().astimezone().utcoffset()


def test_dates_stored_as_midnight_utc_are_moved_on_request(cli):
    for when in ("2026-04-01T00:00Z", "2026-04-02T00:00Z", "2026-04-03T00:30Z"):
        cli.add("Redis cost $40", "--observed-at", when)

    def days():
        events = cli.json("aggregate", "Redis", "--op", "timeline")["events"]
        return [event["date"][:10] for event in events]

    before = days()
    assert "fact redate" in cli.run("doctor").err
    [change] = cli.json("fact", "redate")["changes"]
    assert (before[0], days()) == ("2026-03-31", ["2026-04-01", "2026-04-02", "2026-04-02"])
    assert "fact redate" not in cli.run("doctor").err
    cli("undo", change)
    assert days() == before
