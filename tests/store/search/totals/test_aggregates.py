import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from aidememo_store.memory.facts.values import PACKET_TAG, Draft, Edit, FactFilter
from aidememo_store.search.totals.values import Grouping, Op
from tests.helpers.support import add

BACKUPS = "Paid $40 for backups"


@pytest.fixture
def run(store, agent):
    return lambda *args, **options: store.search.totals.run(agent, *args, **options)


@pytest.fixture
def session(store, agent):
    return store.sessions.start(agent, "Redis outage").session.id


def says(result, words):
    return any(words in notice for notice in result.notices)


def test_the_limit_bounds_only_what_is_listed(store, agent, run):
    store.facts.add_many(agent, [Draft(f"Redis job {n} cost $3") for n in range(1203)])
    counted = run("redis", Op.COUNT)
    assert (counted.matched, len(counted.mentions)) == (1203, 50)
    assert says(counted, "Lists 50 of 1,203")
    summed = run("redis", Op.SUM_CURRENCY, limit=0)
    assert (summed.headline, summed.mentions) == ("USD 3,609.00 from 1,203 facts", [])
    assert len(summed.figures[0].fact_ids) == 1203


def test_a_question_selects_as_its_topic_does(store, agent, run):
    add(store, agent, "Redis renewal was $50")
    add(store, agent, "Support was $20", entities=["Redis"])
    add(store, agent, "Total spend on Postgres was $900")
    result = run("How much total did I spend on Redis?", Op.SUM_CURRENCY)
    assert (result.terms, result.headline) == (["redis"], "USD 70.00 from 2 facts")
    assert run('"spend"', Op.SUM_CURRENCY).headline == "USD 900.00 from 1 fact"
    no_topic = run("How much did we spend?", Op.SUM_CURRENCY)
    assert no_topic.headline == "USD 970.00 from 3 facts"
    assert says(no_topic, "names no topic")
    assert run("*", Op.SUM_CURRENCY).notices == []


def test_partial_matches_are_disclosed_and_can_be_included(store, agent, run):
    add(store, agent, "Redis outage")
    add(store, agent, "Postgres outage")
    strict = run("redis outage", Op.COUNT)
    assert (strict.matched, strict.partial) == (1, 1)
    assert says(strict, "1 fact with only some")
    assert run("redis outage", Op.COUNT, match_any=True).matched == 2


def test_superseded_foreign_and_packet_facts_are_left_out(store, agent, run):
    old, new = add(store, agent, "Redis cost $10"), add(store, agent, "Redis cost $20")
    store.facts.supersede(agent, old, new)
    add(store, Caller("blog", "codex"), "Redis cost $400")
    add(store, agent, "Packet: Redis cost $20", tags=[PACKET_TAG])
    result = run("redis", Op.SUM_CURRENCY)
    assert result.headline == "USD 20.00 from 1 fact"
    assert says(result, "1 stored handoff packet")


def test_an_outage_told_three_times_counts_once(store, agent, run, session):
    for text in ("Ticket: down 25 minutes", "Lesson: DNS cost 25 minutes", "Fixed the 25 min gap"):
        add(store, agent, text, session_id=session)
    add(store, agent, "Another outage took 25 minutes")
    result = run("*", Op.SUM_DURATION)
    assert result.headline == "50 min from 2 of 4 facts"
    assert (result.totals[0].with_repeats, result.likely_repeats) == (6000, 2)
    assert [mention.counted for mention in result.mentions] == [True, False, False, True]
    assert says(result, "With repeats, the total is 1 h 40 min")


def test_equal_amounts_that_are_known_to_differ_all_count(store, agent, run, session):
    add(store, agent, "$40 for DNS and $40 for mail", session_id=session, observed_at="2026-03-01")
    add(store, agent, "Then $40 for logs", session_id=session, observed_at="2026-03-02")
    assert run("*", Op.SUM_CURRENCY).totals[0].value == 120


def test_a_text_observed_twice_is_two_events(store, agent, run):
    for day in ("2026-03-01", "2026-04-01", "2026-04-01"):
        add(store, agent, BACKUPS, observed_at=day)
    assert run("backups", Op.SUM_CURRENCY).headline == "USD 80.00 from 1 fact"
    assert run("backups", Op.COUNT).headline == "2 events in 1 fact"


def test_a_text_written_twice_counts_once_and_says_so(store, agent, run):
    add(store, agent, BACKUPS)
    add(store, agent, BACKUPS)
    result = run("backups", Op.SUM_CURRENCY)
    assert result.headline == "USD 40.00 from 1 fact"
    assert says(result, "1 repeat of the same text")


def test_filters_apply_to_each_occurrence(store, agent, run, session):
    add(store, agent, BACKUPS, observed_at="2026-03-01")
    add(store, agent, BACKUPS, observed_at="2026-04-01", actor_id="claude", session_id=session)
    for where in (
        FactFilter(since="2026-03-15"),
        FactFilter(until="2026-03-15"),
        FactFilter(actors=("claude",)),
        FactFilter(session=session),
    ):
        assert run("backups", Op.SUM_CURRENCY, where).headline == "USD 40.00 from 1 fact"
    assert run("backups", Op.SUM_CURRENCY, FactFilter(since="2026-04-15")).matched == 0


def test_an_excluded_fact_stays_listed_and_the_total_follows(store, agent, run):
    first = add(store, agent, "Down for 25 minutes")
    add(store, agent, "Down for 1h30m")
    result = run("down", Op.SUM_DURATION, exclude=[first, "no such id"])
    assert result.headline == "1 h 30 min from 1 fact"
    assert [(item.display, item.counted) for item in result.mentions] == [
        ("25 min", False),
        ("1 h 30 min", True),
    ]
    assert run("down", Op.COUNT, exclude=[first]).headline == "1 fact"


def test_the_total_follows_an_edit(store, agent, run):
    fact_id = add(store, agent, BACKUPS)
    assert run("*", Op.SUM_CURRENCY).totals[0].value == 40
    store.facts.edit(agent, fact_id, Edit("Paid $55 for backups"))
    assert run("*", Op.SUM_CURRENCY).totals[0].value == 55


@pytest.mark.parametrize(
    ("grouping", "labels"),
    [
        (Grouping.ENTITY, ["Redis", "(no entity)"]),
        (Grouping.TYPE, ["lesson", "note"]),
        (Grouping.ACTOR, ["claude", "codex"]),
        (Grouping.SESSION, ["Redis outage", "(no session)"]),
        (Grouping.DAY, ["2025-12-29", "2026-02-02"]),
        (Grouping.WEEK, ["2026-W01", "2026-W06"]),
        (Grouping.MONTH, ["2025-12", "2026-02"]),
    ],
)
def test_groups(store, agent, run, session, grouping, labels):
    fields = {"fact_type": "lesson", "actor_id": "claude", "observed_at": "2025-12-29"}
    first = add(store, agent, "2 hours", entities=["Redis", "DNS"], session_id=session, **fields)
    second = add(store, agent, "30 minutes", observed_at="2026-02-02")
    figures = run("*", Op.SUM_DURATION, group_by=grouping).figures
    assert [(bar.label, bar.display, bar.share, bar.fact_ids) for bar in figures] == [
        (labels[0], "2 h", 1, [first]),
        (labels[1], "30 min", 0.25, [second]),
    ]
    counts = run("*", Op.COUNT, group_by=grouping).figures
    assert {bar.label: bar.value for bar in counts} == dict.fromkeys(labels, 1)


def test_currencies_stay_apart_within_a_group(store, agent, run):
    add(store, agent, "Paid $40 and €75")
    figures = run("*", Op.SUM_CURRENCY, group_by=Grouping.ACTOR).figures
    assert [bar.display for bar in figures] == ["EUR 75.00", "USD 40.00"]


@pytest.mark.parametrize("op", Op)
def test_nothing_matches(run, op):
    result = run("redis", op)
    assert (result.headline, result.figures) == ("No facts match", [])


def test_bad_input_is_refused_by_name(run):
    with pytest.raises(InvalidInput, match="limit"):
        run("*", Op.COUNT, limit=-1)
    with pytest.raises(InvalidInput, match="query"):
        run("x" * 70_000, Op.COUNT)


def test_a_total_reports_progress_and_can_be_stopped_at_any_report(store, agent, run, session):
    drafts = [Draft(f"Job {n} cost ${n % 2000 + 3}", session_id=session) for n in range(2100)]
    store.facts.add_many(agent, drafts)
    reports = []
    expected = run("job", Op.SUM_CURRENCY, progress=lambda *report: reports.append(report))
    assert {("Loading facts", 2000, 2100), ("Reading facts", 2000, 2100)} < set(reports)
    for last in reports:

        def stop(*report, last=last):
            if report == last:
                raise InterruptedError

        totals = type(store.search.totals)(store._db, store.search)
        with pytest.raises(InterruptedError):
            totals.run(agent, "job", Op.SUM_CURRENCY, progress=stop)
        assert totals.run(agent, "job", Op.SUM_CURRENCY) == expected
