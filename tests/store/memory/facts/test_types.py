import pytest

from aidememo_store.base.errors import InvalidInput
from aidememo_store.memory.facts.types import FactType, infer_type, parse_type
from aidememo_store.memory.facts.values import Draft


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Is the pool too small?", "question"),
        ("Why the worker stalls is unclear", "question"),
        ("We decided on Postgres", "decision"),
        ("Let’s go with Postgres", "decision"),
        ("We will go with the smaller pool", "decision"),
        ("I prefer tabs", "preference"),
        ("Tried a pool of 32", "lesson"),
        ("Turns out it was DNS", "lesson"),
        ("Don't restart the primary", "error"),
        ("Never again deploy on Friday", "error"),
        ("Never deploy on Friday", "convention"),
        ("Run the linter every time you commit", "convention"),
        ("The worker uses Redis for its queue", "pattern"),
        ("We think the cache is cold", "claim"),
        ("The pool has 16 connections", None),
    ],
)
def test_wording_suggests_a_type(content, expected):
    assert infer_type(content) == expected


@pytest.mark.parametrize(
    "content",
    [
        "The owner is undecided",
        "The job retried twice",
        "A cargo with no manifest",
        "The disclaimer is long",
        "Errors are logged as JSON",
        "The questionnaire is closed",
        "That is why the pool is small",
    ],
)
def test_a_cue_inside_other_words_is_no_cue(content):
    assert infer_type(content) is None


@pytest.mark.parametrize(
    "content",
    [
        "The database is not decided",
        "We haven't decided on a database",
        "We haven't yet decided on a database",
        "It has not yet been decided",
        "We will not go with MySQL",
        "We are no longer going with MySQL",
    ],
)
def test_a_negated_decision_is_no_decision(content):
    assert infer_type(content) is not FactType.DECISION


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Lesson: we decided too early", "lesson"),
        ("  RULE: ask why before merging", "convention"),
        ("Mistake: we chose the big pool", "error"),
    ],
)
def test_a_leading_label_beats_later_cues(content, expected):
    assert infer_type(content) == expected


def test_types_are_named_in_any_case_or_by_alias():
    names = ["Decisions", " rule ", "PREF", "learning", "failure", "unknown"]
    expected = ["decision", "convention", "preference", "lesson", "error", "unknown"]
    assert list(map(parse_type, names)) == expected


def test_an_unknown_type_is_refused_with_the_known_ones():
    with pytest.raises(InvalidInput, match=r"'decison'.*decision, convention"):
        parse_type("decison")


@pytest.mark.parametrize(
    ("draft", "expected"),
    [
        (Draft("We chose Go"), ("decision", "inferred", None)),
        (Draft("Go is fast"), ("note", "default", None)),
        (Draft("We chose Go", "claim"), ("claim", "explicit", None)),
        (Draft("We chose Go", "note"), ("note", "explicit", "decision")),
    ],
)
def test_the_receipt_says_where_the_type_came_from(store, agent, draft, expected):
    [receipt] = store.facts.add(agent, draft).receipts
    assert (receipt.fact_type, receipt.type_source, receipt.suggested_type) == expected
