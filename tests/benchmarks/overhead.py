"""Search and context beside an earlier commit, query by query, through the SDK.

python -m tests.benchmarks.overhead COMMIT [FACTS ...]
"""

import json
import os
import random
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from aidememo_agent import AideMemoClient
from tests.benchmarks import prose
from tests.benchmarks.measuring import CHECKOUT, figure, heading, milliseconds, pieces, row

ROUNDS = 1500
KINDS = "note note note note note note decision lesson error preference".split()  # noqa: SIM905


def fill(client, texts):
    for place, some in enumerate(pieces(texts, 50)):
        about = {"entities": [f"service-{place % 200}"]}
        items = [{"content": t, "fact_type": KINDS[n % 10], **about} for n, t in enumerate(some)]
        yield from client.fact_add_many(items)


def learn(client, ids):
    """One fact in ten has a vote, and there are private facts, global facts and patterns."""
    from dataclasses import replace

    from aidememo_store.memory.facts.values import Draft
    from aidememo_tui.demo.history import seed_history

    with client.at_store() as (store, caller), store.facts.atomically():
        for place, fact_id in enumerate(ids[::10]):
            store.work.votes.cast(caller, fact_id, place % 4 > 0)
        texts = [store.facts.get(caller, fact_id).content + " too" for fact_id in ids[::100]]
        store.facts.add_many(caller, [Draft(text, visibility="private") for text in texts[::2]])
        operator = replace(caller, operator=True)
        store.facts.add_many(operator, [Draft(text, visibility="global") for text in texts[1::2]])
    seed_history(store)


def serve(path):
    client, ids = AideMemoClient(path, source_id="project:shop", actor_id="codex"), []
    operations = {
        "fill": lambda texts: ids.extend(fill(client, texts)),
        "learn": lambda _: learn(client, ids),
        "search": lambda query: client.search(query, bm25_only=True),
        "context": client.context,
    }
    for name, given in map(json.loads, sys.stdin):
        print(milliseconds(operations[name], given), flush=True)


def start(path, code):
    packages = os.pathsep.join(str(code / part) for part in ("store", "mcp_bridge"))
    process = subprocess.Popen(
        [sys.executable, "-m", __spec__.name, "--serve", path],
        env=os.environ | {"PYTHONPATH": packages, "AIDEMEMO_MODEL": "off"},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )

    def ask(name, given=None):
        print(json.dumps([name, given]), file=process.stdin, flush=True)
        return float(process.stdout.readline())

    return process, ask


def compare(folder, earlier, size):
    texts = prose.facts(size, seed := random.random())
    codes = earlier, CHECKOUT, CHECKOUT
    sides = [start(folder / f"{size}-{n}.sqlite", code) for n, code in enumerate(codes)]
    for _, ask in sides:
        ask("fill", texts)
    sides[2][1]("learn")
    for name in ("search", "context"):
        times = [[], [], []]
        for turn, query in enumerate(prose.queries(texts, ROUNDS, f"{seed} {name}")):
            for side in ((turn + n) % 3 for n in range(3)):
                times[side].append(sides[side][1](name, query))
        before, *now = map(median, times)
        row(
            name,
            f"{size:,}",
            figure(before),
            *(f"{figure(t)} ({t / before - 1:+.0%})" for t in now),
        )
    for process, _ in sides:
        process.communicate()


def main(commit, *sizes):
    with TemporaryDirectory() as scratch:
        (earlier := Path(scratch, "earlier")).mkdir()
        archive = subprocess.check_output(["git", "archive", commit], cwd=CHECKOUT)
        subprocess.run(["tar", "x"], input=archive, cwd=earlier, check=True)
        heading("Medians, ms", "Call", "Facts", commit, "Now", "Now, with all of it in use")
        for size in map(int, sizes or (10_000, 100_000)):
            compare(Path(scratch), earlier, size)


if __name__ == "__main__":
    serve(sys.argv[2]) if sys.argv[1] == "--serve" else main(*sys.argv[1:])
