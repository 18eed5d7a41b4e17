"""Precision and recall of curation's rules on the model-labelled pairs, beside cosine alone.

python -m tests.benchmarks.likeness

Every other pair of each label is held out. Thresholds are chosen on the rest.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from aidememo_store.base.settings import DEFAULT_MODEL
from aidememo_store.review.curation.likeness import (
    CALIBRATED,
    CAUTIOUS,
    Thresholds,
    is_near_duplicate,
    judge,
)
from aidememo_store.review.curation.neighbours import unit
from aidememo_store.review.curation.values import Difference, Finding
from aidememo_store.review.curation.wording import Wording, difference
from aidememo_store.search.meaning.model import Model
from aidememo_store.search.meaning.vectors import as_bytes
from tests.benchmarks.measuring import heading, row

SAME = {"restated", "paraphrase"}
AT_ODDS = {"number", "unit", "negation", "antonym", "order", "contradiction"}


class Pair(NamedTuple):
    label: str
    one: str
    other: str
    held_out: bool
    cosine: float | None = None

    @property
    def wordings(self):
        return Wording(self.one), Wording(self.other)


def labelled():
    text = (Path(__file__).parents[1] / "fixtures" / "likeness-pairs.txt").read_text("utf-8")
    sections = (section.strip().splitlines() for section in text.split("\n[")[1:])
    return [
        Pair(label.rstrip("]"), *line.split(" | "), held_out=place % 2 == 1)
        for label, *lines in sections
        for place, line in enumerate(lines)
    ]


def with_cosines(pairs, model):
    ones, others = (unit(as_bytes(model.embed([pair[side] for pair in pairs]))) for side in (1, 2))
    cosines = (ones * others).sum(axis=1).tolist()
    return [pair._replace(cosine=cosine) for pair, cosine in zip(pairs, cosines, strict=True)]


def listed_as(finding):
    return lambda pair, at_least: judge(*pair.wordings, pair.cosine, at_least)[0] is finding


def is_refused(pair, at_least):
    return is_near_duplicate(*pair.wordings, pair.cosine, at_least)


def is_merged(pair, _):
    return difference(*pair.wordings) is Difference.NONE


# The labels that are right, the rule, its threshold, and how much recall counts beside precision.
RULES = {
    "Candidates": (SAME, listed_as(Finding.DUPLICATES), "candidate", 1),
    "Capsule refusal": (SAME, is_refused, "refusal", 0.5),
    "Contradictions": (AT_ODDS, listed_as(Finding.CONTRADICTIONS), "contradiction", 1),
    "Safe to merge": (SAME, is_merged, "refusal", None),
}
# In hundredths. A store has far more unrelated pairs than this set, and a refusal stops a write.
FLOORS = {"candidate": 80, "refusal": 90, "contradiction": 80}


def scores(pairs, right, rule, at_least):
    chosen = [pair.label in right for pair in pairs if rule(pair, at_least)]
    return sum(chosen) / max(len(chosen), 1), sum(chosen) / sum(p.label in right for p in pairs)


def best_threshold(pairs, right, rule, beta, floor):
    def f_score(cosine):
        precision, recall = scores(pairs, right, rule, Thresholds(cosine, cosine, cosine))
        return precision * recall / (beta**2 * precision + recall)

    # Of equals, the highest.
    return max(np.arange(99, floor - 1, -1) / 100, key=f_score)


def main():
    pairs = with_cosines(labelled(), Model(Model.locate(DEFAULT_MODEL, download=True)))
    held_out = [pair for pair in pairs if pair.held_out]
    tuning = [pair for pair in pairs if not pair.held_out]
    heading(f"Chosen on {len(tuning)} pairs", "Rule", "Score", "Best cosine", "In use")
    for name, (right, rule, field, beta) in RULES.items():
        if beta:
            best = best_threshold(tuning, right, rule, beta, FLOORS[field])
            row(name, f"F{beta}", best, getattr(CALIBRATED, field))
    columns = "Ours", "Cautious thresholds", "No vectors", "Cosine alone, cautious"
    heading(f"Precision / recall on {len(held_out)} held-out pairs", "Rule", *columns)
    unembedded = [pair._replace(cosine=None) for pair in held_out]
    for name, (right, rule, field, _) in RULES.items():
        results = (
            scores(held_out, right, rule, CALIBRATED),
            scores(held_out, right, rule, CAUTIOUS),
            scores(unembedded, right, rule, CALIBRATED),
            scores(held_out, right, lambda p, least: p.cosine >= least, getattr(CAUTIOUS, field)),
        )
        row(name, *(f"{precision:.2f} / {recall:.2f}" for precision, recall in results))
    heading("Cosines of all pairs", "Label", "Pairs", "Lowest", "Median", "Highest")
    for label in dict.fromkeys(pair.label for pair in pairs):
        cosines = [pair.cosine for pair in pairs if pair.label == label]
        row(
            label, len(cosines), *(f"{value:.3f}" for value in np.percentile(cosines, (0, 50, 100)))
        )


if __name__ == "__main__":
    main()
