"""Whatever a fact says, the readers return ordered spans and finite values."""

from datetime import UTC
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from aidememo_store.search.totals.dates import read_dates
from aidememo_store.search.totals.durations import read_durations
from aidememo_store.search.totals.money import read_money
from tests.helpers.support import NOON

PIECES = [
    *"0 1 5 25 200 2026 1.5 1,000 ½ ٣ ² ſ K . , ' - – / : $ € C$ USD PHP k M h m s ms µs".split(),  # noqa: SIM905
    *"a an half and to between twenty hundred million hours months dollars ago May".split(),  # noqa: SIM905
    *[" "] * 20,
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=16).map("".join) | st.text())
def test_readings_are_ordered_and_finite(text):
    for readings in (read_money(text), read_durations(text), read_dates(text, NOON, UTC)):
        assert all(0 <= r.start < r.end <= len(text) and r.value.is_finite() for r in readings)
        assert all(first.end <= second.start for first, second in pairwise(readings))
