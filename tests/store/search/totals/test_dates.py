from datetime import UTC, date
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aidememo_store.base.settings import Settings
from aidememo_store.search.totals import display
from aidememo_store.search.totals.dates import read_dates
from aidememo_store.search.totals.values import Grouping, Op
from aidememo_store.store import Store
from tests.helpers.support import NOON, add

OWN_DAY = "2026-05-04"  # A Monday.


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("No date here", OWN_DAY),
        ("Outage on 2026-03-04", "2026-03-04"),
        ("Outage on 2026/3/4.", "2026-03-04"),
        ("At 2026-03-04T23:30:00-05:00", "2026-03-05"),
        ("4 March 2026", "2026-03-04"),
        ("the 4th of March", "2026-03-04"),
        ("Mar 4, 2026", "2026-03-04"),
        ("Redis 7 March 4, 2026", "2026-03-04"),
        ("December 30", "2025-12-30"),
        ("25/03/2026", "2026-03-25"),
        ("03/25/2026", "2026-03-25"),
        ("25.03.2026", "2026-03-25"),
        ("failed yesterday", "2026-05-03"),
        ("the day before yesterday", "2026-05-02"),
        ("last Monday", "2026-04-27"),
        ("next Friday", "2026-05-08"),
        ("three days ago", "2026-05-01"),
        ("13 hours ago", "2026-05-03"),
        ("version 2026.3.4", OWN_DAY),
        ("API version 2023-06-01", OWN_DAY),
        ("model-2024-08-06", OWN_DAY),
        ("2 may fail", OWN_DAY),
        ("host 10.1.2026.4", OWN_DAY),
    ],
)
def test_dates(store, agent, text, day):
    add(store, agent, text)
    result = store.search.totals.run(agent, "*", Op.COUNT_DISTINCT_DATES)
    assert (result.dates, result.ambiguous) == ([day], [])


@pytest.mark.parametrize(
    "text", ["03/04/2026", "2026-02-30", "2 months ago", "2 days later", "4-6 March", "March 4-6"]
)
def test_an_ambiguous_date_is_not_replaced_by_the_facts_own(store, agent, text):
    add(store, agent, f"Outage {text}")
    result = store.search.totals.run(agent, "*", Op.TIMELINE)
    assert ([item.text for item in result.ambiguous], result.mentions) == ([text], [])


def test_three_spellings_are_one_date(store, agent):
    for text in ("Outage on 2026-03-04", "4 March 2026", "Mar 4, 2026"):
        add(store, agent, text)
    result = store.search.totals.run(agent, "*", Op.COUNT_DISTINCT_DATES, group_by=Grouping.MONTH)
    assert result.headline == "1 distinct date from 3 facts"
    assert [(bar.label, bar.display) for bar in result.figures] == [("2026-03", "1 date")]


def test_a_timeline_ascends_and_goes_by_when_a_fact_was_observed(store, agent):
    add(store, agent, "Restarted", observed_at="2026-04-10T08:00:00Z")
    add(store, agent, "Failed yesterday", observed_at="2026-04-10")
    result = store.search.totals.run(agent, "*", Op.TIMELINE)
    assert [(mention.when, mention.text) for mention in result.mentions] == [
        ("2026-04-09T00:00:00+00:00", "yesterday"),
        ("2026-04-10T08:00:00+00:00", ""),
    ]


def test_days_are_those_of_the_stores_zone(store, agent):
    add(store, agent, "Outage", observed_at="2026-05-03T23:30Z")
    with Store(store.location, Settings({"store": {"timezone": "Asia/Tokyo"}})) as tokyo:
        result = tokyo.search.totals.run(agent, "outage", Op.COUNT_DISTINCT_DATES)
    assert (result.dates, result.zone) == (["2026-05-04"], "Asia/Tokyo")
    assert "Dates are in Asia/Tokyo." in result.notices


@given(
    st.dates(date(1971, 1, 1), date(2100, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%d %B %Y", "%b %d, %Y", "%d-%b-%Y"]),
    st.sampled_from([UTC, ZoneInfo("America/Sao_Paulo"), ZoneInfo("Asia/Kathmandu")]),
)
def test_a_written_date_reads_back_in_any_zone(day, form, zone):
    [reading] = read_dates(f"Seen on {day:{form}}.", NOON, zone)
    assert display.day_of(int(reading.value), zone) == day
