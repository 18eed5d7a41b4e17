import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aidememo_store.base.settings import DEFAULT_MODEL
from aidememo_store.review.curation import neighbours
from aidememo_store.review.curation.likeness import CALIBRATED, CAUTIOUS, judge, thresholds_for
from aidememo_store.review.curation.values import Difference
from aidememo_store.review.curation.wording import Wording, difference
from aidememo_store.search.meaning.model import Model
from tests.benchmarks import likeness


def differs(one, other):
    return difference(Wording(one), Wording(other))


def test_a_negation_in_another_language_is_no_mere_wording():
    assert differs("Der Cache wird geleert", "Der Cache wird nicht geleert") is Difference.NEGATION
    assert differs("Кэш очищается ночью", "Кэш не очищается ночью") is Difference.NEGATION


def test_no_labelled_pair_that_says_two_things_has_the_same_words():
    pairs = likeness.labelled()
    merged = {pair.label for pair in pairs if differs(pair.one, pair.other) is Difference.NONE}
    assert len(pairs) > 300
    assert merged == {"restated"}


def test_the_thresholds_hold_on_pairs_that_did_not_choose_them(model_folder):
    held_out = [pair for pair in likeness.labelled() if pair.held_out]
    pairs = likeness.with_cosines(held_out, Model(model_folder))
    for name in "Candidates", "Capsule refusal", "Contradictions":
        right, rule, *_ = likeness.RULES[name]
        precision, recall = likeness.scores(pairs, right, rule, CALIBRATED)
        assert precision > 0.8, name
        assert recall > 0.6, name


def test_only_the_calibrated_model_gets_its_thresholds(model_folder):
    assert thresholds_for(DEFAULT_MODEL) == thresholds_for(str(model_folder)) == CALIBRATED
    assert thresholds_for("BAAI/bge-small-en") == CAUTIOUS


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Call save! first", "Call save first"),
        ("Delete the logs, which are old", "Delete the logs which are old"),
        ("Filter with a & b", "Filter with a and b"),
        ("Do not. Retry", "Do not retry"),
        ("Use\n  a:\n    b: 1", "Use\n  a:\n  b: 1"),
        ("Run\n```\necho the  one\n```", "Run\n```\necho 1\n```"),
        ("Grep for `the end`", "Grep for `end`"),
        ("Then cd ..", "Then cd ."),
        ("The offset is 1.10", "The offset is 1.1"),
        ("The US region", "The us region"),
        ("缓存已启用", "缓存未启用"),
        ("Stage with `git add .`", "Stage with `git add `"),
    ],
)
def test_small_things_that_matter_are_differences(one, other):
    assert differs(one, other) is not Difference.NONE


def test_brackets_hide_no_number_and_make_no_negation():
    assert differs("Raise the cap (16)", "Raise the cap (32)") is Difference.NUMBER
    assert differs("Bumped it (no changes)", "Bumped it, no changes") is Difference.WORDING


TOKENS = [
    "the",
    "a",
    "not",
    "1",
    "2",
    "1,0",
    "10s",
    "$5",
    "#",
    "`",
    '"',
    ".",
    ",",
    "\n",
    "é",
    "A",
    "and",
    "on",
    "off",
    "don't",
    "x_y",
    "```",
    "-",
    "2026-01-01",
]
texts = st.lists(st.sampled_from([*TOKENS, " ", " "]), max_size=10).map("".join) | st.text()


@given(texts, texts)
def test_any_two_texts_can_be_judged_and_sameness_is_mutual(one, other):
    judge(Wording(one), Wording(other), 0.9, CALIBRATED)
    assert (differs(one, other) is Difference.NONE) == (differs(other, one) is Difference.NONE)


def test_cells_find_planted_pairs_and_keep_few_of_a_crowd(monkeypatch):
    monkeypatch.setattr(neighbours, "_COMPARED_IN_FULL", 0)
    chance = np.random.default_rng(1)
    apart = chance.normal(0, 30, (1000, 64))
    crowd = np.repeat(chance.normal(0, 30, (1, 64)), 500, axis=0)
    values = np.concatenate([apart, apart[:200] + chance.normal(0, 8, (200, 64)), crowd])
    places, answered = np.arange(len(values)), []
    values = values.clip(-127, 127).astype(np.int8)
    found = list(neighbours.closest(values, places, places, 0.8, answered.append))
    assert {pair for pair in found if pair[0] < 1000} == {(n, 1000 + n) for n in range(200)}
    assert sum(one >= 1200 for one, _ in found) == 500 * neighbours.KEPT
    assert sum(answered) == pytest.approx(len(values))
