"""Curation of one source whose facts all have one type, which is the most work for it.

python -m tests.benchmarks.curation [SIZE]

A tenth of the facts come from two templates. Embedding them all first takes some minutes.
"""

import random
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from aidememo_store.base.caller import Caller
from aidememo_store.base.times import DAY
from aidememo_store.memory.facts.values import Draft
from aidememo_store.review.curation.likeness import CALIBRATED
from aidememo_store.review.curation.neighbours import closest, unit
from aidememo_store.search.meaning import vectors
from aidememo_store.store import Store
from tests.benchmarks import prose
from tests.benchmarks.measuring import figure, heading, peak_megabytes, pieces, row
from tests.helpers.support import NOON, Clock

AGENT = Caller("shop", "codex")


def texts(size):
    chance, count = random.Random(1), size // 20
    builds = [
        f"Nightly build {n} of the shop passed in {n % 50 + 10} minutes" for n in range(count)
    ]
    deploys = [f"Deployed c{chance.getrandbits(32):x} to production" for _ in range(count)]
    return prose.facts(size - 2 * count, 1) + builds + deploys


def add(path, contents):
    with Store(path, clock=Clock()) as store:
        for some in pieces(contents, 5000):
            store.facts.add_many(AGENT, [Draft(content, "note") for content in some])
        store.search.meaning.rebuild()


STEPS = {
    "compare": lambda curation: f"{curation.compare(AGENT).facts:,} facts compared",
    "lists": lambda curation: f"{sum(curation.lists(AGENT).counts.values()):,} items counted",
    "consolidate": lambda c: f"{len(c.consolidate(AGENT, apply=True).merges):,} merges",
    "decay": lambda curation: f"{curation.apply(AGENT).decayed:,} facts decayed",
    "undo": lambda curation: f"{curation.undo(AGENT).refreshed:,} facts refreshed",
}


def run_step(path, step):
    with Store(path, clock=Clock(NOON + 20 * DAY)) as store:
        curation = store.review.curation
        started, busy = time.perf_counter(), time.process_time()
        outcome = STEPS[step](curation)
        seconds = time.perf_counter() - started, time.process_time() - busy
    return *map(figure, (*seconds, peak_megabytes())), outcome


def measure(label, path, step):
    """In a process of its own, whose peak memory is then the step's."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        row(label, *pool.submit(run_step, path, step).result())


def measure_misses(path, prose_count):
    """For a sample of the prose: is the closest fact among those that the cells gave?"""
    with Store(path) as store, store._db.read() as tx:
        model, nums = store.search.meaning.model_name, range(tx.last_seq() + 1)
        rows = sorted(vectors.of_facts(tx, AGENT.view, model, nums), key=lambda found: found[1])
    values = np.stack([np.frombuffer(found[2], np.int8) for found in rows])
    everyone, floats = np.arange(len(values)), unit(values)
    found = set(closest(values, everyone, everyone, CALIBRATED.candidate, lambda _: None))
    nearest = []
    for sample in np.array_split(everyone[:prose_count:20], 20):
        cosines = floats[sample] @ floats.T
        cosines[np.arange(len(sample)), sample] = -1
        nearest += zip(sample.tolist(), cosines.argmax(1).tolist(), cosines.max(1), strict=True)
    heading("Closest facts found, against comparing all with all", "Cosine", "Facts", "Found")
    for at_least in (0.8, 0.9):
        hits = [
            (a, b) in found or (b, a) in found for a, b, cosine in nearest if cosine >= at_least
        ]
        row(f"{at_least} or more", f"{len(hits):,}", f"{np.mean(hits):.1%}")


def main(size):
    with TemporaryDirectory() as folder:
        add(path := Path(folder) / "memory.sqlite", texts(size))
        heading(f"{size:,} facts", "Step", "Seconds", "CPU seconds", "Peak MB", "Outcome")
        measure("First pass", path, "compare")
        measure("Nothing changed", path, "compare")
        add(path, [f"{text} (again)" for text in prose.facts(100, 2)])
        measure("100 new facts", path, "compare")
        measure("Reading the lists", path, "lists")
        measure("consolidate --apply", path, "consolidate")
        measure("curate --apply", path, "decay")
        measure("curate undo", path, "undo")
        measure_misses(path, size * 9 // 10)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
