import random
from collections import Counter
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from aidememo_store.activity.digests.values import EventReport
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.times import DAY, HOUR, parse_time
from tests.helpers.history import days_of, in_zone, record
from tests.helpers.support import ANYONE, NOON


def test_a_day_counts_each_kind_and_keeps_its_first_ten_ships_by_instant(store, agent):
    for minute in reversed(range(11)):
        record(
            store, agent, "ship", f"Part {minute}", files_count=2, at=f"2026-05-04T09:{minute:02}"
        )
    # It reads as later than all of those, and is earlier.
    record(store, agent, "ship", "x" * 300 + "\nbody", files=["a.py"], at="2026-05-04T11:00+05:00")
    for kind in "approval", "approval", "rejection", "abort":
        record(store, agent, kind, tool="Bash")
    record(store, agent, "ship-intent", "Next")
    [day] = store.activity.digests.history(agent).days()
    assert (day.key, day.ships, day.files_touched) == ("2026-05-04", 12, 23)
    assert (day.approvals, day.rejections, day.aborts, day.ship_intents) == (2, 1, 1, 1)
    assert day.tools == {"Bash": (3, 2)}
    assert day.highlights == ["shipped: " + "x" * 200, *(f"shipped: Part {n}" for n in range(9))]


@pytest.mark.parametrize(
    ("zone", "around"),
    [
        ("America/New_York", "2026-03-08"),
        ("America/New_York", "2025-11-02"),
        ("America/Santiago", "2025-09-07"),  # This day has no midnight.
        ("Pacific/Kiritimati", "2026-01-01"),
        ("Pacific/Pago_Pago", "2026-01-01"),
        ("Asia/Kathmandu", "2026-01-01"),
    ],
)
def test_days_and_the_edges_of_a_window_are_local(store, agent, zone, around):
    start = parse_time(around, "start", 0) - 2 * DAY
    hours = range(start, start + 4 * DAY, HOUR)
    moments = [*hours, *(at - 1 for at in hours)]
    dates = Counter(
        str(datetime.fromtimestamp(at // 1000, ZoneInfo(zone)).date()) for at in moments
    )
    with store._db.write():
        for at in moments:
            record(store, agent, "abort", tool="x", at=at)
    store.activity.digests.close()
    with in_zone(store, zone) as local:
        assert {key: day.aborts for key, day in days_of(local, agent).items()} == dates
        history = local.activity.digests.history(agent)
        assert [day.key for day in history.days(around, around)] == [around]
        assert len(history.events(around, around, limit=99)) == dates[around]


def test_another_zone_moves_the_days_and_the_patterns_in_them(store, agent):
    for at in "2026-05-01T23:30", "2026-05-02T00:30":
        record(store, agent, "ship", "Bump dependencies", at=at)
    assert list(days_of(store, agent)) == ["2026-05-01", "2026-05-02"]
    assert store.activity.digests.learned(agent)
    with in_zone(store, "Pacific/Pago_Pago") as local:
        assert {key: day.ships for key, day in days_of(local, agent).items()} == {"2026-05-01": 2}
        assert not local.activity.digests.learned(agent)


def test_many_small_refreshes_give_what_one_does(store):
    chance, stepwise, at_once = random.Random(1), Caller("one"), Caller("two")
    for number in range(80):
        kind = chance.choice(("ship", "ship", "approval", "approval", "rejection"))
        fields = {"tool": chance.choice("AB"), "files": [f"{chance.randrange(9)}.py"]}
        fields |= {"at": NOON - chance.randrange(20 * DAY), "message": f"Fix {chance.randrange(9)}"}
        for caller in stepwise, at_once:
            record(store, caller, kind, **fields)
        if number % 8 == 0:
            store.activity.digests.refresh(stepwise)
    assert days_of(store, stepwise) == days_of(store, at_once)
    assert store.activity.digests.learned(stepwise) == store.activity.digests.learned(at_once) != []


def test_a_refresh_digests_only_the_days_with_news(store, agent):
    for ago in range(5):
        record(store, agent, "ship", "Work", at=f"{ago}d")
    store.activity.digests.close()
    record(store, agent, "ship", "Late", at="3d")
    assert store.activity.digests.refresh(agent).days == 1


def test_months_and_years_are_sums_that_become_final(store, agent, clock):
    for at in "2025-12-31", "2026-03-01", "2026-03-31", "2026-04-30":
        record(store, agent, "ship", f"On {at}", files_count=3, at=at)
        record(store, agent, "approval", tool="Edit", at=at)

    def final(now):
        clock.now = parse_time(now, "now", 0)
        history = store.activity.digests.history(agent)
        return [one.digest.key for span in ("month", "year") for one in history.rollups(span)]

    assert final("2026-01-01") == []
    assert final("2026-01-02") == ["2025"]
    assert final("2026-04-30") == ["2025-12", "2025"]
    assert final("2026-05-01") == ["2025-12", "2026-03", "2025"]
    history = store.activity.digests.history(agent)
    march, days, is_final = history.summary("month")
    assert (march.key, days, is_final, march.files_touched) == ("2026-03", 2, True, 6)
    assert march.tools == {"Edit": (2, 2)}
    assert march.highlights == ["shipped: On 2026-03-01", "shipped: On 2026-03-31"]
    year = history.summary("year", "2026")
    assert (year.digest.ships, year.final) == (3, False)
    with pytest.raises(NotFound, match="no activity in 2026-02"):
        history.summary("month", "2026-02")
    with pytest.raises(InvalidInput, match="use YYYY-MM"):
        history.summary("month", "2026-13")


def test_sources_stay_apart_until_they_are_merged(store, agent, person):
    blog = Caller("blog")
    for caller, at in (agent, "0d"), (agent, "1d"), (blog, "0d"), (blog, "2d"):
        record(store, caller, "ship", f"{caller.source_id} {at}", files=["a.py"], at=at)
    for caller in agent, blog:
        store.sessions.start(caller, "Work")
    assert [day.ships for day in days_of(store, agent).values()] == [1, 1]
    together = days_of(store, ANYONE)
    assert [day.ships for day in together.values()] == [1, 1, 2]
    store.upkeep.sources.merge(person, "blog", "shop")
    assert [day.events for day in days_of(store, agent).values()] == [1, 1, 4]
    assert store.activity.digests.learned(agent) == ["[learned] [file] a.py (on 3 days)"]


def test_a_key_makes_a_report_safe_to_repeat_and_credentials_are_redacted(store, agent):
    first, again = (record(store, agent, "ship", "Set password=hunter22", key="k") for _ in "12")
    assert (first.is_new, again.is_new) == (True, False)
    assert "Redacted" in first.notices[0]
    [day] = days_of(store, agent).values()
    assert day.ships == 1
    assert "hunter22" not in day.highlights[0]


@pytest.mark.parametrize(
    ("report", "cause"),
    [
        (EventReport("deploy", "x"), "unknown kind 'deploy'"),
        (EventReport("ship", " "), "needs a message"),
        (EventReport("abort"), "needs a tool"),
        (EventReport("ship", "x", at="2031-01-01"), "in the future"),
        (EventReport("ship", "x", files_count=-1), "files_count must be"),
        (EventReport("ship", "x" * 9000), "limit is 8 KiB"),
        (EventReport("approval", tool="Bash"), "a person's answer"),
    ],
)
def test_a_bad_report_is_refused_by_its_cause(store, agent, report, cause):
    with pytest.raises(InvalidInput, match=cause):
        store.activity.digests.record(agent, report)
    assert store.changes.head() == 0


def test_a_bound_token_is_never_a_hook(store):
    with pytest.raises(InvalidInput, match="a person's answer"):
        record(store, Caller("shop", "codex", bound=True), "approval", tool="Bash")
