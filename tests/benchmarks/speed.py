"""The SDK beside AideMemo's Rust core, each in its own process, both durable, by keyword.

python -m tests.benchmarks.speed [SIZE ...]
"""

import json
import random
import shutil
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from tests.benchmarks import prose
from tests.benchmarks.measuring import CHECKOUT, PEERS, compared, figure, heading, pieces, row

SIZES = (1_000, 10_000, 100_000, 1_000_000)
LARGEST_FOR_THE_PEER = 100_000
OURS = [sys.executable, "-m", "tests.benchmarks.worker"]
NAMES = {
    "turn": "Add, then search",
    "workflow": "workflow_start",
    "search": "Warm search",
    "first": "Open and first search",
    "batch": "Batch of 1,000",
    "add": "Single add",
}


def install_peer():
    folder = PEERS / "aidememo-napi"
    shutil.copytree(Path(__file__).with_name("peer"), folder, dirs_exist_ok=True)
    subprocess.run(["npm", "install", "--silent", "--no-audit"], cwd=folder, check=True)
    return ["node", folder / "worker.js"]


class Side:
    def __init__(self, command, store):
        self.command, self.store = command, str(store)
        self.times, self.peak = defaultdict(list), 0

    def run(self, **steps):
        job = json.dumps({"store": self.store, "steps": steps})
        done = subprocess.run(
            self.command, input=job, stdout=subprocess.PIPE, text=True, check=True, cwd=CHECKOUT
        )
        result = json.loads(done.stdout)
        for name, times in result["times"].items():
            self.times[name] += times
        # The process that fills a store holds the whole job, which is not the store's memory.
        if "first" in steps:
            self.peak = max(self.peak, result["peak"])


def measure(size, peer_command, folder, seed):
    texts = prose.facts(size + 1000, seed)
    stored, fresh = texts[:size], iter(texts[size:])
    queries = iter(prose.queries(stored, 3000, seed))
    ours, in_sessions = Side(OURS, folder / "ours.sqlite"), Side(OURS, folder / "sessions.sqlite")
    peer = Side(peer_command, folder / "peer.sqlite")
    sides = [ours]
    ours.run(batch=pieces(stored, 1000))
    if size <= LARGEST_FOR_THE_PEER:
        sides += [peer, in_sessions]
        peer.run(batch=pieces(stored, 1000))
        in_sessions.run(sessions=pieces(stored, 50))
    # The peer rebuilds its index for each of these, which takes seconds in a large store.
    slow_calls = 25 if size <= 10_000 else 8
    # The sides take turns, so that a slow spell of the machine falls on all of them.
    for _ in range(5):
        steps = {
            "first": [next(queries)],
            "search": [next(queries) for _ in range(400)],
            "add": [next(fresh) for _ in range(40)],
            "turn": [(next(fresh), next(queries)) for _ in range(slow_calls)],
            "workflow": [next(fresh) for _ in range(slow_calls)],
        }
        for side in sides:
            side.run(**steps)
    for name, label in NAMES.items():
        theirs, sessions = peer.times[name], in_sessions.times[name]
        also = figure(median(sessions)) if sessions else ""
        row(label, f"{size:,}", *compared(ours.times[name], theirs), also)
    peaks = [figure(side.peak) if side.peak else "" for side in (ours, peer, in_sessions)]
    row("Peak memory, MB", f"{size:,}", *peaks[:2], "", peaks[2])
    if size == 10_000:
        measure_sum(stored, peer.times["first"], folder, seed)


def measure_sum(texts, first_searches, folder, seed):
    """Every fact matches and states an amount, and each process adds them up for the first time."""
    chance, side = random.Random(seed), Side(OURS, folder / "sum.sqlite")
    invoices = [f"Invoice for ${chance.randint(100, 99_999) / 100:.2f}: {text}" for text in texts]
    side.run(batch=pieces(invoices, 1000))
    for _ in range(5):
        side.run(first=["invoice"], sum=[len(texts)])
    cells = compared(side.times["sum"], first_searches)
    row("Sum of all, against the peer's first search", f"{len(texts):,}", *cells, "")


def main(sizes):
    peer_command, seed = install_peer(), random.randrange(1_000_000)
    columns = "Operation", "Facts", "Ours", "AideMemo", "Ratio", "Ours, in sessions"
    heading(f"Median ms (95th percentile), seed {seed}", *columns)
    for size in sizes:
        with TemporaryDirectory() as folder:
            measure(size, peer_command, Path(folder), seed)


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or SIZES)
