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
_TRIES, _ENOUGH_MS = 3, 3000


def measure(built, only, seed, tries=_TRIES):
    """Each case with its label, and its median time or what went wrong."""
    for interface, module in INTERFACES.items():
        with ExitStack() as stack:
            folder = Path(stack.enter_context(TemporaryDirectory()))
            path = shutil.copy(built, folder / "memory.sqlite")
            stack.enter_context(mock.patch.dict(os.environ, _environment(path)))
            world = World(path, built, stack, seed)
            stack.enter_context(chdir(world.repository))
            for case in module.cases(world, stack):
                if re.search(only, label := f"{interface} {case.name}"):
                    yield label, case.bulk, _timed(case, tries)


def _environment(path):
    who = {"AIDEMEMO_SOURCE_ID": shapes.SOURCE, "AIDEMEMO_ACTOR_ID": shapes.AGENT}
    return {"AIDEMEMO_STORE": str(path), "HOME": str(path.parent), **who, **local_model()}


def _timed(case, tries):
    times = []
    try:
        while len(times) < tries and sum(times) < _ENOUGH_MS:
            times.append(milliseconds(case.prepare()))
    except Exception as error:
        return error
    return median(times)


def main(sizes, only, folder):
    seed, times, bulk, failed = random.randrange(1_000_000), defaultdict(list), set(), False
    for size in sizes:
        if not (built := folder / f"shaped-{size}.sqlite").exists():
            shapes.build(built, size, seed)
        for label, is_bulk, result in measure(built, only, seed):
            if isinstance(result, Exception):
                failed, result = print(f"FAILED {label}: {result!r}", file=sys.stderr) or True, 0
            print(f"{size:,}\t{result:.1f}\t{label}", file=sys.stderr)
            times[label].append(result)
            bulk |= {label} if is_bulk else set()
    slowest_first = sorted(times, key=lambda label: -times[label][-1])
    for title, is_bulk in ("Whole-store jobs", True), ("Everything else", False):
        heading(f"{title}, median ms, seed {seed}", "Case", *(f"{size:,}" for size in sizes))
        for label in slowest_first:
            if (label in bulk) == is_bulk:
                row(label, *map(figure, times[label]))
    print(
        "\nNot timed:",
        *(f"{n} ({why})" for n, why in (commands.NOT_TIMED | keys.NOT_TIMED).items()),
        sep="\n",
    )
    return failed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", type=int, default=[1_000, 100_000, 1_000_000])
    parser.add_argument("--only", default="", help="a regular expression for the cases' names")
    parser.add_argument("--keep", type=Path, help="keeps the stores here, and uses them again")
    given = parser.parse_args()
    with TemporaryDirectory() as scratch:
        sys.exit(main(given.sizes, given.only, (given.keep or Path(scratch)).absolute()))
