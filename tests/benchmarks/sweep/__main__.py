"""Times every tool, command, SDK method and workbench key, in stores of awkward shapes.

python -m tests.benchmarks.sweep [--sizes N ...] [--only PATTERN] [--keep FOLDER]

The lists come from the registries. Something new that needs arguments fails until it has a case.
"""

import argparse
import os
import random
import re
import shutil
import sys
from collections import defaultdict
from contextlib import ExitStack, chdir
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from unittest import mock

from tests.benchmarks.measuring import figure, heading, local_model, milliseconds, row
from tests.benchmarks.sweep import commands, keys, sdk, shapes, tools
from tests.benchmarks.sweep.world import World

INTERFACES = {"tool": tools, "sdk": sdk, "key": keys, "command": commands}
_TRIES = 3
_BULK = " *"


def measure(built, only, seed):
    """Each case with its label, and its median time or what went wrong."""
    for interface, module in INTERFACES.items():
        with ExitStack() as stack:
            folder = Path(stack.enter_context(TemporaryDirectory()))
            path = shutil.copy(built, folder / "memory.sqlite")
            stack.enter_context(mock.patch.dict(os.environ, _environment(path)))
            world = World(path, built, stack, seed)
            stack.enter_context(chdir(world.repository))
            for case in module.cases(world, stack):
                if re.search(only, label := f"{interface} {case.name}{_BULK * case.bulk}"):
                    yield label, _timed(case)


def _environment(path):
    who = {"AIDEMEMO_SOURCE_ID": shapes.SOURCE, "AIDEMEMO_ACTOR_ID": shapes.AGENT}
    return {"AIDEMEMO_STORE": str(path), "HOME": str(path.parent), **who, **local_model()}


def _timed(case):
    times = []
    try:
        for _ in range(1 if case.bulk else _TRIES):
            times.append(milliseconds(case.prepare()))
    except Exception as error:
        return error
    return median(times)


def main(sizes, only, folder):
    """Returns whether any case failed."""
    seed, results = random.randrange(1_000_000), defaultdict(list)
    for size in sizes:
        if not (built := folder / f"shaped-{size}.sqlite").exists():
            shapes.build(built, size, seed)
        for label, result in measure(built, only, seed):
            print(size, repr(result), label, sep="\t", file=sys.stderr)
            results[label].append(result)
    failed = [
        label for label, all_ in results.items() if not all(isinstance(r, float) for r in all_)
    ]
    heading(f"Median ms, seed {seed}; * is a whole-store job", "Case", *(f"{n:,}" for n in sizes))
    for label in sorted(results.keys() - failed, key=lambda label: -results[label][-1]):
        row(label, *map(figure, results[label]))
    print()
    for name, why in (commands.NOT_TIMED | keys.NOT_TIMED).items():
        print(f"Not timed: {name}, which {why}")
    for label in failed:
        print(f"FAILED: {label}: {results[label]}")
    return bool(failed)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", type=int, default=[1_000, 100_000, 1_000_000])
    parser.add_argument("--only", default="", help="a regular expression for the cases' names")
    parser.add_argument("--keep", type=Path, help="keeps the stores here, and uses them again")
    given = parser.parse_args()
    with TemporaryDirectory() as scratch:
        sys.exit(main(given.sizes, given.only, (given.keep or Path(scratch)).absolute()))
