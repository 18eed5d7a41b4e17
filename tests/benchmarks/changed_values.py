"""How many changed values are found in the model-labelled pairs, and how many look-alikes flagged.

python -m tests.benchmarks.changed_values [-v] [--fit]

-v lists the pairs that it gets wrong. --fit prints new weights, and how each file scores when it
is left out of the fit. The rules were tuned on the files in `TUNING`, so only another file tells
how they do on new pairs.
"""

import math
import random
import re
import sys
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from aidememo_store.memory.keywords.analyzer import tokens
from aidememo_store.review.changed_values.detecting import changed_value, readings
from aidememo_store.review.changed_values.weights import ENOUGH, WEIGHTS
from tests.benchmarks import prose

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "tests" / "fixtures" / "changed-values"
INDEPENDENT = "first", "second", "third", "fourth"
TUNING = *INDEPENDENT, "plain", "varied", "reworded", "loose", "mixed", "terse"

# The sets that were written without sight of the rules are the most like real facts.
SAY = dict.fromkeys(INDEPENDENT, 2.5) | {"real": 0.4}
PULL = 3

# What each sign was expected to count for. There are too few pairs to learn that from nothing, so
# the fit is drawn towards these and keeps their direction.
EXPECTED = {
    3: "amount; names the old value; negation; opposite",
    2: "names the only one; rivals; share of the clause",
    1.2: """choice for a purpose; now the other way; owner; place or means; same shape;
        tells of a change; value of a setting""",
    0.6: """dotted numbers; proper names; share of the fact; subject is repeated;
        the newer goes on; time of day or date""",
    0.3: "shared words",
    -0.5: """a later clause; amount of another verb; no verb; one has a qualifier;
        one shared word; only the older goes on; parallel names;
        with plain words; words differ on both sides; words only in the newer;
        words only in the older""",
    -1.2: """counts something else; denies something else; enumeration;
        nouns are swapped too; object of an action; one has a condition; one has a scope;
        parallel but narrower; reworded negation; the older tells of a change;
        verbs are swapped too""",
    -2: """names one of several; only narrower; only one recurs; other amounts differ;
        other names differ; settings differ""",
    -3: """a possibility; another relation; any pair; one of many; same slot differs; scope;
        siblings' words; used by a whole""",
}
START = {sign.strip(): at for at, signs in EXPECTED.items() for sign in signs.split(";")}


class Pair(NamedTuple):
    label: str
    kind: str
    older: str
    newer: str

    @property
    def is_flagged(self):
        return changed_value(self.older, self.newer) is not None


def labelled(path):
    return [Pair(*line.split("\t")) for line in path.read_text("utf-8").splitlines() if line]


def rates(pairs, is_flagged=lambda pair: pair.is_flagged):
    """The share of changes that are found, and the share of look-alikes that are flagged."""
    return tuple(
        np.mean([is_flagged(pair) for pair in pairs if pair.label == label])
        for label in ("changed", "apart")
    )


def neighbours(texts):
    """Each text with the five before it that share the most rare words with it."""
    terms = [{term for token in tokens(text) for term in token.whole} for text in texts]
    counts = Counter(term for found in terms for term in found)
    rarity = {term: math.log(len(texts) / count) ** 2 for term, count in counts.items()}
    lengths = [math.sqrt(sum(map(rarity.get, found))) or 1 for found in terms]
    earlier = defaultdict(list)
    for place, found in enumerate(terms):
        scores = Counter()
        for term in sorted(found):
            scores.update({other: rarity[term] / lengths[other] for other in earlier[term]})
            earlier[term].append(place)
        for other, _ in scores.most_common(5):
            yield Pair("apart", "neighbour", texts[other], texts[place])


def real_neighbours():
    """Pairs from our guides and from changelogs, but for the lines that do change a version."""
    guides = " ".join(path.read_text("utf-8") for path in sorted(ROOT.glob("docs/*.md")))
    sentences = (" ".join(text.split()) for text in re.split(r"(?<=\.)\s+|\n\n", guides))
    lines = random.Random(2).sample(prose.bullets(), 4000)
    return [
        *neighbours([text for text in dict.fromkeys(sentences) if "|" not in text]),
        *neighbours([line for line in lines if not re.search(r"\d\.\d|(?i:version)", line)]),
    ]


@cache
def table(pair):
    """How much of each sign each of a pair's readings has."""
    found = readings(pair.older, pair.newer)
    return np.array([[signs.get(sign, 0) for sign in START] for _, signs in found], float)


def fit(sets):
    """Logistic regression, in which a pair scores as its best reading."""
    rows = [
        (table(pair), pair.label == "changed", SAY.get(name, 1))
        for name, pairs in sets.items()
        for pair in pairs
        if table(pair).size
    ]
    tables, truth, say = zip(*rows, strict=True)
    signs, truth, say = np.vstack(tables), np.array(truth), np.array(say)
    sizes = [len(found) for found in tables]
    owners, lasts = np.repeat(range(len(sizes)), sizes), np.cumsum(sizes) - 1
    weights = start = np.array(list(START.values()), float)
    for pace in np.linspace(0.7, 0.1, 25):
        best = signs[np.lexsort((signs @ weights, owners))[lasts]]
        chance = 1 / (1 + np.exp(-best @ weights))
        slope = best.T @ (say * (chance - truth)) + PULL * (weights - start)
        curve = (best.T * (say * chance * (1 - chance))) @ best + PULL * np.eye(len(start))
        # A weight that is held at zero must not steer the others.
        free = (weights != 0) | (slope * start < 0)
        step = np.zeros(len(start))
        step[free] = np.linalg.solve(curve[free][:, free], slope[free])
        weights = weights - pace * step
        weights = np.where(weights * start < 0, 0, weights)
    return weights.round(2) + 0


def print_fit():
    sets = {name: labelled(FOLDER / f"{name}.tsv") for name in TUNING}
    sets["real"] = real_neighbours()
    for name in TUNING:
        weights = fit({other: pairs for other, pairs in sets.items() if other != name})

        def is_flagged(pair, weights=weights):
            return any(signs @ weights >= ENOUGH for signs in table(pair))

        scores = rates(sets[name], is_flagged)
        print("{} left out: found {:.1%}, false {:.1%}".format(name, *scores))
    for sign, at in sorted(zip(START, fit(sets), strict=True), key=lambda item: -item[1]):
        print(f'    "{sign}": {at},  # was {WEIGHTS.get(sign)}')


def print_rates():
    for path in sorted(FOLDER.glob("*.tsv")):
        pairs = labelled(path)
        found, false = rates(pairs)
        print(f"{path.name}: {len(pairs)} pairs, found {found:.1%}, false {false:.1%}")
        for pair in pairs if "-v" in sys.argv else ():
            if pair.is_flagged != (pair.label == "changed"):
                verdict = "false" if pair.is_flagged else "missed"
                print(f"  {verdict} {pair.kind}: {pair.older} | {pair.newer}")


if __name__ == "__main__":
    print_fit() if "--fit" in sys.argv else print_rates()
