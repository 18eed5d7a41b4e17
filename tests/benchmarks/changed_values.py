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
from pathlib import Path
from typing import NamedTuple

import numpy as np

from aidememo_store.memory.keywords.analyzer import tokens
from aidememo_store.review.changed_values.detecting import changed_value, readings
from aidememo_store.review.changed_values.weights import ENOUGH, WEIGHTS
from tests.benchmarks import prose

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "tests" / "fixtures" / "changed-values"
TUNING = "first", "plain", "varied", "reworded", "loose", "mixed"

# What each sign was expected to count for. There are too few pairs to learn that from nothing, so
# the fit is drawn towards these and keeps their direction.
EXPECTED = {
    3: "amount; names the old value; negation; opposite",
    2: "rivals; share of words",
    1.2: """choice for a purpose; nothing else differs; now the other way;
        owner; place or means; same shape;
        tells of a change; value of a setting""",
    0.6: "parallel in every word; proper names; subject is repeated",
    0.3: "shared words",
    -0.5: """a later clause; affirms more; amount of another verb; descriptions; indefinite;
        long values; one has a qualifier; one has its own verb; one subject says more; roles differ;
        plain words; vague words; words differ on both sides; words only in the newer;
        words only in the older""",
    -1.2: """counts something else; denies something else; enumeration; measures differ;
        name of another verb; names another old value; object of an action; one has a scope;
        parallel but narrower; parallel with other words; verbs differ""",
    -2: """a kind and its instance; nothing marks a value; only narrower;
        one has a condition; only one recurs; other amounts differ;
        other names differ; settings differ; subjects differ""",
    -3: """a possibility; another relation; any pair; one of many;
        same slot differs; scope; siblings' words; used by a whole""",
}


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


def fit(pairs):
    """Logistic regression, in which a pair scores as its best reading."""
    expected = {sign.strip(): at for at, signs in EXPECTED.items() for sign in signs.split(";")}
    start = np.array(list(expected.values()), float)
    tables = {
        pair: np.array([[signs.get(sign, 0) for sign in expected] for _, signs in found], float)
        for pair in pairs
        if (found := list(readings(pair.older, pair.newer)))
    }
    truth = np.array([pair.label == "changed" for pair in tables])
    say = np.array([0.4 if pair.kind == "neighbour" else 1 for pair in tables])
    weights, pull = start, 2
    for _ in range(25):
        best = np.array([table[(table @ weights).argmax()] for table in tables.values()])
        chance = 1 / (1 + np.exp(-best @ weights))
        slope = best.T @ (say * (chance - truth)) + pull * (weights - start)
        curve = (best.T * (say * chance * (1 - chance))) @ best + pull * np.eye(len(start))
        weights = weights - 0.6 * np.linalg.solve(curve, slope)
        weights = np.where(weights * start < 0, 0, weights)
    return {sign: round(float(at), 1) + 0 for sign, at in zip(expected, weights, strict=True)}


def print_fit():
    sets, real = {name: labelled(FOLDER / f"{name}.tsv") for name in TUNING}, real_neighbours()
    for name, pairs in sets.items():
        weights = fit(real + [pair for other in sets if other != name for pair in sets[other]])

        def is_flagged(pair, weights=weights):
            found = (signs for _, signs in readings(pair.older, pair.newer))
            return any(sum(weights[s] * n for s, n in signs.items()) >= ENOUGH for signs in found)

        print("{} left out: found {:.1%}, false {:.1%}".format(name, *rates(pairs, is_flagged)))
    weights = fit(real + [pair for pairs in sets.values() for pair in pairs])
    for sign in sorted(weights, key=weights.get, reverse=True):
        print(f'    "{sign}": {weights[sign]},  # was {WEIGHTS.get(sign)}')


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
