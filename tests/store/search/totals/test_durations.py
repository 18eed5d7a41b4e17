from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aidememo_store.search.totals import display
from aidememo_store.search.totals.durations import read_durations
from aidememo_store.search.totals.values import SECONDS, Op
from tests.helpers.support import add


@pytest.fixture
def total(store, agent):
    def of(text):
        add(store, agent, text)
        return store.search.totals.run(agent, "*", Op.SUM_DURATION)

    return of


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("2h", 7200),
        ("90min", 5400),
        ("1h30m", 5400),
        ("1h 30m", 5400),
        ("2m3.5s", "123.5"),
        ("250ms", "0.25"),
        ("The build took 1.234s", "1.234"),
        ("twenty five minutes", 1500),
        ("Twenty-five minutes", 1500),
        ("two hundred hours", 720_000),
        ("half an hour", 1800),
        ("a quarter of an hour", 900),
        ("an hour and a half", 5400),
        ("two and a half hours", 9000),
        ("1 1/2 hours", 5400),
        ("1,500 hours", 5_400_000),
        ("1,5 hours", 5400),
        ("Lost .5 hours", 1800),
        ("2 hours and 15 minutes", 8100),
        ("5 minutes and 10 minutes", 900),
        ("A 25-minute outage", 1500),
        ("It took about an hour", 3600),
        ("An hour of downtime", 3600),
        ("Down for 5m", 300),
        ("The import took 500s", 500),
        ("The suite finished in 45s", 45),
        ("The timeout lasted 25 minutes", 1500),
        ("Down for 25 minutes after the deploy", 1500),
        ("2026-03-04 - 25 minutes lost", 1500),
        ("3 days ago it was down for 2 hours", 7200),
    ],
)
def test_lengths(total, text, seconds):
    result = total(text)
    assert (result.totals[0].value, result.ambiguous) == (Decimal(seconds), [])


@pytest.mark.parametrize(
    "text",
    [
        "3 days ago",
        "1h 30m ago",
        "every 5 minutes",
        "in the last 7 days",
        "a 3-day-old branch",
        "k8s",
        "5M rows",
        "5m rows",
        "Raised $5m",
        "the 1990s",
        "HTTP 500s",
        "t3.2xlarge and m5.4d",
        "at 2026-03-04T10:15:30Z",
        "at 14:30h",
        "a 3D model",
        "commit 3d4f12a",
        "the queue cache-5m",
        "a second attempt",
        "twice a day",
        "$5 an hour",
        "3 us-east hosts",
    ],
)
def test_no_length(total, text):
    result = total(text)
    assert (result.mentions, result.ambiguous) == ([], [])


@pytest.mark.parametrize(
    ("text", "matched", "reason"),
    [
        ("2 months", "2 months", "vary"),
        ("1 year and 2 days", "1 year and 2 days", "vary"),
        ("5 business days", "5 business days", "vary"),
        ("10-20 minutes", "10-20 minutes", "range"),
        ("between 2 and 3 hours", "2 and 3 hours", "range"),
        ("two or three days", "two or three days", "range"),
        ("from 10 minutes to 2 hours", "10 minutes to 2 hours", "range"),
        ("200ms -> 50ms", "200ms -> 50ms", "range"),
        ("2 hours per day", "2 hours", "rate"),
        ("2 hours a day", "2 hours", "rate"),
        ("more than 2 hours", "2 hours", "bound"),
        ("p99 < 200 ms", "200 ms", "bound"),
        ("p99 200ms", "200ms", "statistic"),
        ("Set the timeout to 30s", "30s", "setting"),
        ("read_timeout=30s", "30s", "setting"),
        ("a 30s timeout", "30s", "setting"),
        ("It expires in 3 days", "3 days", "deadline"),
        ("5 minutes after the deploy", "5 minutes", "point in time"),
        ("We saw 5m", "5m", "millions"),
        ("A burst of 500s", "500s", "status"),
        ("a few hours", "few hours", "no exact"),
        ("It took a minute or two", "a minute", "no exact"),
        ("1.500 hours", "1.500 hours", "no single reading"),
    ],
)
def test_ambiguous(total, text, matched, reason):
    result = total(text)
    [item] = result.ambiguous
    assert (result.mentions, item.text) == ([], matched)
    assert reason in item.reason


@given(st.integers(1, 10**11))
def test_what_is_shown_reads_back(milliseconds):
    seconds = Decimal(milliseconds) / 1000
    [reading] = read_durations(f"It took {display.amount(seconds, SECONDS)}.")
    assert (reading.value, reading.doubt) == (seconds, "")
