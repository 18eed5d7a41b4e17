"""Spans, settings and amounts as incident reports write them."""

from decimal import Decimal

import pytest

from aidememo_store.search.totals.durations import read_durations
from aidememo_store.search.totals.money import read_money


def minutes(text):
    return [reading.value / 60 for reading in read_durations(text) if not reading.doubt]


@pytest.mark.parametrize(
    ("text", "length"),
    [
        ("inaccessible between 23:02 UTC and 23:38 UTC", 36),
        ("Between 10:00 AM and 10:40 AM, customers saw errors", 40),
        ("Degraded from 9:16 p.m. PDT to 11:16 p.m. PDT", 120),
        ("Down from 9 AM until about 11:30 AM", 150),
        ("Down 11:30 to 1:00 pm", 90),
        ("Unreachable between 23:40 CET and 00:10 CET", 30),
        ("Down from 3:00 PM to 1:00 AM", 600),
        ("failed from 11:48 PM on October 19 until 1:50 PM on October 20", 842),
        ("Down from Dec 31 at 22:00 UTC to Jan 2 at 01:00 UTC", 27 * 60),
        ("Down between 4 March 2026, 10:00 and 5 March 2026, 11:00", 25 * 60),
        ("On May 3 it was down from 10:00 to 11:00 on May 4", 25 * 60),
        ("Down from 10:00 to 11:00 on May 4", 60),
        ("Down from 22:00 to 01:00 the next day", 180),
        ("Down from 10:00 to 11:00 the following morning", 25 * 60),
        ("Down from 18:00 on Friday until 08:00 on Monday", 62 * 60),
        ("Down 2026-03-04T23:00:00Z to 2026-03-06T01:00:00Z", 26 * 60),
        ("Down from 23:00 on February 28, 2024 to 01:00 on March 1", 26 * 60),
        ("The incident began at 14:05 UTC and was resolved at 14:50 UTC", 45),
        ("resulted in approximately five days of unavailability", 120 * 60),
        ("13 minutes of downtime over a 32-minute period", 13),
        ("13 minutes of downtime over a 32-minute period, from 15:40 to 16:12", 13),
        ("During a two-hour incident the API was down for 20 minutes", 20),
        ("9 minutes of errors over the course of 3 hours", 9),
        ("13 minutes of downtime between 15:40 and 16:12", 13),
        ("Requests failed over a 32-minute period", 32),
        ("It was down for about two hours. The outage ran from 10:02 to 12:09", 120),
        ("We had 18 minutes of downtime. DNS caused the 18 minutes", 18),
        ("A 40-minute partial API outage", 40),
        ("The timeout caused an outage of 5 minutes", 5),
        ("A config change led to 20 minutes of errors", 20),
        ("The limit change delayed jobs by 20 minutes", 20),
        ("It recovered after 12 minutes", 12),
        ("2 hours of data migration", 120),
    ],
)
def test_one_length_counts(text, length):
    assert minutes(text) == [length]


@pytest.mark.parametrize(
    "text",
    [
        "a 15-minute consumer acknowledgment timeout",
        "a 30 second idle connection timeout",
        "a 7-day grace period",
        "a 90-day certificate",
        "Keep-Alive was tuned to 15 seconds",
        "We lowered the poll delay to 2 seconds",
        "The TTL for that record was 5 minutes",
        "Answers are cached for 10 minutes",
        "reducing the lag from 2 minutes to about 32 seconds",
        "credited with two days of storage costs",
        "We lost 6 hours of customer data",
        "Consumers were disconnected after 15 minutes",
        "Twenty minutes into the deploy it broke",
        "The disk failed sometime between 02:00 and 03:00",
        "Down from 10:00 PST to 19:00 UTC",
        "Down from 23:00 on February 28 to 01:00 on March 1",
        "Down from 10:00 on 03/04/2026 to 11:00 on 04/04/2026",
        "Down from 10:00 on the 3rd to 11:00 on the 4th",
        "Down from 10:00 on May 4 to 11:00 on May 3",
    ],
)
def test_shown_and_not_counted(text):
    assert read_durations(text)
    assert minutes(text) == []


@pytest.mark.parametrize(
    ("text", "amounts"),
    [
        ("billed 2 450,75 €", ["2450.75"]),
        ("Hosting 12 450,75 EUR", ["12450.75"]),
        ("An invoice of 1 200 000 €", ["1200000"]),
        ("It cost € 2 450 in March", ["2450"]),
        ("Order 12 450,75 €", []),
        ("On March 12 450,75 € left the account", []),
        ("We paid $20 100 times", []),
    ],
)
def test_digits_grouped_by_spaces(text, amounts):
    assert [one.value for one in read_money(text) if not one.doubt] == list(map(Decimal, amounts))
