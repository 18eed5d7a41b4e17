"""What to make of two close texts. tests/benchmarks/likeness.py measures these rules."""

from typing import NamedTuple

from aidememo_store.review.curation.values import Difference, Finding
from aidememo_store.review.curation.wording import OPENING, Wording, difference, overlap

_MOST_WORDS, _NEARLY_ALL_WORDS = 0.5, 0.9
_AT_ODDS = {
    Difference.NUMBER,
    Difference.UNIT,
    Difference.NEGATION,
    Difference.OPPOSITE,
    Difference.ORDER,
}


class Thresholds(NamedTuple):
    """The cosines from which two texts count as close. Facts are merged only when their words
    match, however close their meaning."""

    candidate: float
    refusal: float
    contradiction: float


CALIBRATED = Thresholds(candidate=0.80, refusal=0.91, contradiction=0.86)
# Some models put even unrelated texts at 0.8.
CAUTIOUS = Thresholds(candidate=0.92, refusal=0.95, contradiction=0.85)


def thresholds_for(model_name: str) -> Thresholds:
    """The thresholds for a model, whose name may be that of a folder."""
    return CALIBRATED if "all-minilm-l6-v2" in model_name.lower() else CAUTIOUS


def judge(
    one: Wording, other: Wording, cosine: float | None, at_least: Thresholds
) -> tuple[Finding | None, Difference]:
    """The list that a pair belongs on, if any. Without vectors there is no cosine."""
    differs = difference(one, other)
    if differs is Difference.NONE:
        return Finding.DUPLICATES, differs
    same_subject = bool(one.subject) and one.subject == other.subject
    if differs in _AT_ODDS:
        is_close = (cosine or 0) >= at_least.contradiction
        is_close = is_close and overlap(one.subject, other.subject) >= _MOST_WORDS
        if is_close or same_subject or one.template == other.template:
            return Finding.CONTRADICTIONS, differs
    elif differs is Difference.WORDING:
        start_alike = len(one.opening) >= OPENING and one.opening == other.opening
        if same_subject or (start_alike if cosine is None else cosine >= at_least.candidate):
            return Finding.DUPLICATES, differs
    return None, differs


def is_near_duplicate(
    one: Wording, other: Wording, cosine: float | None, at_least: Thresholds
) -> bool:
    """Whether a new capsule is refused. One with another number or name is not."""
    shares_words = overlap(one.bare, other.bare) >= _NEARLY_ALL_WORDS
    is_close = shares_words or (cosine or 0) >= at_least.refusal
    return is_close and difference(one, other) in (Difference.NONE, Difference.WORDING)
