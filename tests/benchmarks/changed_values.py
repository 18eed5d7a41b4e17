"""How many changed values are found in the model-labelled pairs, and how many look-alikes flagged.

python -m tests.benchmarks.changed_values [-v]

With -v it lists the pairs that it gets wrong.
"""

import sys
from pathlib import Path
from typing import NamedTuple

from aidememo_store.review.changed_values.detecting import changed_value

FOLDER = Path(__file__).parents[1] / "fixtures" / "changed-values"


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


def share_flagged(pairs, label):
    flags = [pair.is_flagged for pair in pairs if pair.label == label]
    return sum(flags) / len(flags)


def main():
    for path in sorted(FOLDER.glob("*.tsv")):
        pairs = labelled(path)
        found, false = share_flagged(pairs, "changed"), share_flagged(pairs, "apart")
        print(f"{path.name}: {len(pairs)} pairs, found {found:.1%}, false alarms {false:.1%}")
        for pair in pairs if "-v" in sys.argv else ():
            if pair.is_flagged != (pair.label == "changed"):
                verdict = "false" if pair.is_flagged else "missed"
                print(f"  {verdict} {pair.kind}: {pair.older} | {pair.newer}")


if __name__ == "__main__":
    main()
