from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.times import DAY, HOUR, MINUTE, parse_time, rfc3339, system_clock
from tests.helpers.damage import made_of
from tests.helpers.support import NOON


@pytest.mark.parametrize(
    ("when", "expected"),
    [
        (NOON, NOON),
        (str(NOON), NOON),
        ("2026-05-04", NOON - 12 * HOUR),
        ("20260504", NOON - 12 * HOUR),
        ("2026-05-04T14:00:00+02:00", NOON),
        ("2026-05-04t12:00:00.250z", NOON + 250),
        ("90M", NOON - 90 * MINUTE),
        ("1y", NOON - 365 * DAY),
    ],
)
def test_a_time_is_milliseconds_a_date_or_a_duration_ago(when, expected):
    assert parse_time(when, "since", NOON) == expected


@pytest.mark.parametrize("when", ["", "soon", "2026", "2026-13-01", "1.5h", "999999y", 10**30])
def test_anything_else_is_refused_by_name(when):
    with pytest.raises(InvalidInput, match=r"^since"):
        parse_time(when, "since", NOON)


def test_a_fraction_is_shown_only_when_there_is_one():
    assert rfc3339(NOON) == "2026-05-04T12:00:00+00:00"
    assert rfc3339(NOON + 5) == "2026-05-04T12:00:00.005+00:00"


def test_the_environment_can_pin_the_clock(monkeypatch):
    monkeypatch.setenv("AIDEMEMO_NOW_MS", str(NOON))
    assert system_clock()() == NOON


@pytest.mark.parametrize("seconds", [1_798_799_729, "1798799729"])
def test_epoch_seconds_are_not_taken_for_1970(seconds):
    with pytest.raises(InvalidInput, match="looks like seconds"):
        parse_time(seconds, "observed_at", now=0)


PARTS = [
    "2026-05-04",
    "0001-01-01",
    "9999-12-31",
    "T23:59:59",
    "+23:59",
    "-23:59",
    "Z",
    "7",
    "d",
    "y",
]


@given(made_of(*PARTS * 10) | st.integers())
def test_any_time_is_refused_or_reads_back(when):
    with suppress(InvalidInput):
        moment = parse_time(when, "since", NOON)
        assert parse_time(rfc3339(moment), "since", NOON) == moment
