import pytest

from aidememo_store.search.totals.durations import read_durations
from aidememo_store.search.totals.money import read_money


@pytest.mark.parametrize(
    ("read", "text", "total"),
    [
        (read_durations, "Down 25 minutes, 10 minutes of it DNS", 25 * 60),
        (read_durations, "It took 3 hours, of which 2 hours went on the restore", 3 * 3600),
        (read_durations, "Down for 25 minutes. Those 25 minutes cost us orders", 25 * 60),
        (read_durations, "Down 25 minutes, then 25 minutes more", 50 * 60),
        (read_durations, "We spent 10 minutes of it on DNS", 10 * 60),
        (read_money, "Paid $120 (including $20 tax)", 120),
        (read_money, "Paid $20 for Figma and $20 for Copilot", 40),
        (read_money, "Paid $15 and later found that $40 more was charged", 55),
    ],
)
def test_a_part_is_not_added_to_its_whole(read, text, total):
    assert sum(one.value for one in read(text) if not one.doubt) == total
