"""One-shot commands against the import that they cannot do without.

python -m tests.benchmarks.startup [FACTS]
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from aidememo_store.base.caller import Caller
from aidememo_store.memory.facts.values import Draft
from aidememo_store.store import Store
from tests.benchmarks import prose
from tests.benchmarks.measuring import CHECKOUT, figure, heading, pieces, row
from tests.helpers.support import AIDEMEMO

ROUNDS = 21
FACTS_PER_ENTITY = 20
BASELINE = "import sqlmodel"


def fill(path, texts):
    names = sorted({word for text in texts for word in prose.words_of(text)})
    names = names[:: max(len(names) * FACTS_PER_ENTITY // len(texts), 1)]
    drafts = [Draft(text, entities=[names[n % len(names)]]) for n, text in enumerate(texts)]
    with Store(path) as store:
        for batch in pieces(drafts, 10_000):
            store.facts.add_many(Caller("shop"), batch)
    return names


def measure(command, env):
    """Milliseconds on the clock, and of CPU, which a busy machine disturbs less."""

    def spent():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), usage.ru_utime + usage.ru_stime

    before = spent()
    subprocess.run(command, check=True, capture_output=True, env=env)
    return [(end - start) * 1000 for start, end in zip(before, spent(), strict=True)]


def main(count=100_000):
    packages = (CHECKOUT / name for name in ("aidememo_tui", "store", "mcp_bridge"))
    subprocess.run([sys.executable, "-m", "compileall", "-q", *packages], check=True)
    texts = prose.facts(count, seed=1)
    times = {}
    with tempfile.TemporaryDirectory() as home:
        store = Path(home, "memory.sqlite")
        names = fill(store, texts)
        env = os.environ | {"HOME": home, "AIDEMEMO_STORE": str(store)}
        env["AIDEMEMO_SOURCE_ID"] = "shop"
        # In turns, so that whatever else the machine does falls on all of them alike.
        for query, name in zip(prose.queries(texts, ROUNDS, seed=2), names, strict=False):
            commands = {
                (BASELINE, ""): [sys.executable, "-c", BASELINE],
                ("--help", "0.6x"): [AIDEMEMO, "--help"],
                ("fact add", "1.6x"): [AIDEMEMO, "fact", "add", f"New: {query}", "-e", name],
                ("search --bm25-only", "1.6x"): [AIDEMEMO, "search", query, "--bm25-only"],
            }
            for case, command in commands.items():
                times.setdefault(case, []).append(measure(command, env))
    title = f"One-shot commands at {count:,} facts, median ms of {ROUNDS}"
    heading(title, "Command", "Clock", "CPU", "Target")
    floor = list(map(median, zip(*times[BASELINE, ""], strict=True)))
    for (label, target), runs in times.items():
        medians = zip(map(median, zip(*runs, strict=True)), floor, strict=True)
        row(f"`{label}`", *(f"{figure(ms)} ({ms / base:.2f}x)" for ms, base in medians), target)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
