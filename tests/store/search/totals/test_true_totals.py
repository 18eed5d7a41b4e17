"""What looks like an amount to add, or like a repeat, and is not."""

from datetime import date

import pytest

from aidememo_store.memory.facts.values import FactFilter
from aidememo_store.search.totals.durations import read_durations
from aidememo_store.search.totals.money import read_money
from aidememo_store.search.totals.query import read_question
from aidememo_store.search.totals.values import Grouping, Op
from tests.helpers.support import add


@pytest.fixture
def run(store, agent):
    return lambda *args, **options: store.search.totals.run(agent, *args, **options)


@pytest.fixture
def tell(store, agent):
    session = store.sessions.start(agent, "Work").session.id
    return lambda text, **fields: add(store, agent, text, session_id=session, **fields)


@pytest.mark.parametrize(
    ("texts", "counted"),
    [
        ("paid $20 for Figma|paid $20 for GitHub Copilot", 2),
        ("paid $20 for mail|paid $20 for backups", 2),
        ("Failover on 2026-11-03 took 7 minutes|Failover on 2026-12-09 took 7 minutes", 2),
        ("Search outage lasted 10 minutes|Second, unrelated outage: payments down 10 minutes", 2),
        ("INC-7 took Redis down for 5 minutes|We lost 5 minutes of Redis to INC-8", 2),
        ("Down 10 minutes|Another outage of 10 minutes|Lesson: the second one cost 10 minutes", 2),
        ("Outage lasted 25 minutes|Outage took 25 minutes", 1),
        (
            "Carts down 25 minutes as Redis failed|Stale DNS cost 25 minutes|Up again, 25 min lost",
            1,
        ),
    ],
)
def test_equal_amounts_in_a_session(run, tell, texts, counted):
    for text in texts.split("|"):
        tell(text)
    assert run("*", Op.SUM_CURRENCY if "$" in texts else Op.SUM_DURATION).counted == counted


def test_entities_part_equal_amounts_and_a_repeat_can_be_included(run, tell):
    tell("Renewal was $20", entities=["Figma"])
    tell("We paid $20", entities=["Copilot"])
    repeat = tell("That cost $20")
    assert run("*", Op.SUM_CURRENCY).totals[0].value == 40
    result = run("*", Op.SUM_CURRENCY, include=[repeat])
    assert (result.totals[0].value, result.likely_repeats) == (60, 0)


@pytest.mark.parametrize(
    ("text", "minutes", "ambiguous"),
    [
        ("cert is valid for 90 days", 0, 1),
        ("will need 3 days to fix", 0, 1),
        ("SLA allows 43 minutes", 0, 1),
        ("replica lag hit 11 minutes", 0, 1),
        ("latency rose to 4 seconds", 0, 1),
        ("was not 10 minutes but 17 minutes", 17, 1),
        ("It would not start for 5 minutes", 5, 0),
        ("Replica lag caused 11 minutes of downtime", 11, 0),
        ("Nightly reconciliation now takes 4.5 hours", 270, 0),
        ("A plain CREATE INDEX locked orders: 12 minutes of downtime", 12, 0),
        ("down from 09:10 to 09:55", 45, 0),
        ("14:02–14:40", 38, 0),
        ("down 14:02–14:40 (38 minutes)", 38, 0),
        ("down from 23:50 to 00:20", 30, 0),
        ("down 11:30am to 1:00pm", 90, 0),
        ("lasted 01:30:00", 90, 0),
        ("took 01:30", 0, 1),
        ("14:40-14:02", 0, 1),
        ("Standup moved from 09:00 to 10:00", 0, 1),
        ("at 2026-03-04 01:15:30-08:00", 0, 0),
    ],
)
def test_time_spent(text, minutes, ambiguous):
    readings = read_durations(text)
    assert sum(reading.value for reading in readings if not reading.doubt) == minutes * 60
    assert sum(bool(reading.doubt) for reading in readings) == ambiguous


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        ("budget is $10,000", [False]),
        ("quote of $7,000 rejected", [False]),
        ("saved $300", [False]),
        ("refund of $50 received", [False]),
        ("($45.00) credit", [False]),
        ("$120 (€110)", [True, False]),
        ("Duplicate refunds cost $1,240", [True]),
        ("A $40 credit card fee", [True]),
    ],
)
def test_money_spent(text, counts):
    assert [not reading.doubt for reading in read_money(text)] == counts


def test_a_query_can_ask_for_a_kind_of_money(run, tell):
    tell("Redis budget is $900; we spent $400")
    totals = [run(query, Op.SUM_CURRENCY).totals[0].value for query in ("budget", "redis")]
    assert totals == [900, 400]


@pytest.mark.parametrize(
    ("words", "first", "last"),
    [
        ("in December", "2026-12-01", "2026-12-31"),
        ("today", "2027-01-01", "2027-01-01"),
        ("last month", "2026-12-01", "2026-12-31"),
        ("this week", "2026-12-28", "2027-01-03"),
        ("in 2026", "2026-01-01", "2026-12-31"),
        ("since March", "2026-03-01", "None"),
        ("before March 2026", "None", "2026-02-28"),
    ],
)
def test_time_words(words, first, last):
    question = read_question(f"redis {words}", Op.COUNT, date(2027, 1, 1))
    assert [token.word for token in question.wanted] == ["redis"]
    assert (str(question.window.first), str(question.window.last)) == (first, last)


def test_time_words_narrow_the_filter_unless_quoted(run, tell):
    for day in ("2025-11-15", "2025-12-05", "2025-12-20"):
        tell(f"Outage {day[-2:]}", observed_at=day)
    result = run("outage in December 2025", Op.COUNT)
    assert result.matched == 2
    assert "2025-12-01 through 2025-12-31" in result.notices[0]
    assert run("outage in December 2025", Op.COUNT, FactFilter(since="2025-12-10")).matched == 1
    assert run('outage "in December"', Op.COUNT).terms == ["outage", "december"]


def test_an_unknown_word_is_named(run, tell):
    tell("Checkout outage")
    assert run("chekout outage", Op.COUNT).notices[0].startswith('No fact holds "chekout".')


def test_a_sum_goes_by_the_one_date_that_a_fact_names(run, tell):
    tell("Failover on 2025-11-03 took 7 minutes", observed_at="2026-01-15")
    tell("Seen on 2025-09-03 and 2025-10-03; took 9 minutes", observed_at="2026-01-15")
    figures = run("*", Op.SUM_DURATION, group_by=Grouping.MONTH).figures
    assert [(bar.key, bar.value) for bar in figures] == [("2025-11", 420), ("2026-01", 540)]


def test_a_page_that_repeats_its_outage_counts_it_once(run, store, agent, tmp_path):
    told = "# Outage\n\nThe {0} outage lasted 73 hours.\n\n## Later\n\nThe {0} was down 73 hours.\n"
    for name in ("shop", "blog"):
        (page := tmp_path / f"{name}.md").write_text(told.format(name))
        store.repo.wiki.ingest(agent, page)
    result = run("*", Op.SUM_DURATION)
    assert (result.counted, result.likely_repeats) == (2, 2)
