"""Imports Claude Code transcripts, and asks for each by the title of a later issue.

python -m tests.benchmarks.history FOLDER QUERIES

FOLDER holds `PROJECT/TASK.jsonl`. Each line of QUERIES has a `query`, its `project`, and the
`tasks` that are linked to it.
"""

import json
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from aidememo_store.base.caller import Caller
from aidememo_store.base.settings import Settings
from aidememo_store.store import Store

ROUNDS = 5


def lay_out(data, root, copies=1):
    """Write the transcripts as if each had run in a repository of its project. Returns the task of
    each citation."""
    tasks = {}
    for file in sorted(data.glob("*/*.jsonl")):
        if not (repository := root / file.parent.name).exists():
            subprocess.run(["git", "init", "-q", repository], check=True)
        text = file.read_text()
        text = text.replace(re.search(r'"cwd":\s*"([^"]+)"', text)[1], str(repository))
        session = re.search(r'"sessionId":\s*"([^"]+)"', text)[1]
        tasks[f"claude:{session}"] = file.stem
        for copy in range(copies):
            path = root / f"transcripts-{copies}" / file.parent.name / f"{session}-{copy}.jsonl"
            path.parent.mkdir(parents=True, exist_ok=True)
            own = re.sub(r'("(?:uuid|sessionId)":\s*")', rf"\g<1>{copy}-", text) if copy else text
            path.write_text(own)
    return tasks


def timed(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def parse_all(place):
    for file in place.glob("*/*.jsonl"):
        for line in file.open("rb"):
            try:  # noqa: SIM105
                json.loads(line)
            except ValueError:
                pass


def opened(path):
    return Store(Path(path), Settings({"search": {"model": "off"}}))


def measure_once(place, path):
    """In a process of its own, so that no word has been analyzed before."""
    with opened(path) as store:
        history, place = store.activity.history, Path(place)
        parsing = timed(lambda: parse_all(place))
        first, again = (
            timed(lambda: history.import_from(Caller(), "claude", place, place)) for _ in range(2)
        )
        parsing = (parsing + timed(lambda: parse_all(place))) / 2
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(json.dumps([first, first / parsing, again * 1000, peak]))


def measure(root, copies, rounds):
    place, runs = root / f"transcripts-{copies}", []
    for number in range(rounds):
        opened(path := root / f"{copies}-{number}.sqlite").close()
        command = [sys.executable, "-m", __spec__.name, "--once", place, path]
        runs.append(json.loads(subprocess.check_output(command)))
    size = sum(file.stat().st_size for file in place.glob("*/*.jsonl")) / 1e6
    seconds, ratio, again, peak = map(median, zip(*runs, strict=True))
    print(
        f"{size:.0f} MB: {seconds:.2f} s, {ratio:.1f} times json.loads; "
        f"with nothing new {again:.0f} ms; peak {peak:.0f} MB"
    )


def score(path, tasks, queries):
    places, times = [], []
    with opened(path) as store:
        for query in queries:
            if set(query["tasks"]) & set(tasks.values()):
                caller, started = Caller(f"project:{query['project']}"), time.perf_counter()
                hits = store.search.find(caller, query["query"]).hits
                times.append((time.perf_counter() - started) * 1000)
                found = dict.fromkeys(tasks.get(hit.fact.source) for hit in hits)
                places.append(next((n for n, t in enumerate(found) if t in query["tasks"]), 99))
    first, five = (sum(place < most for place in places) / len(places) for most in (1, 5))
    print(
        f"{len(places)} titles: first {first:.1%}, in the first five {five:.1%}; "
        f"a search takes {median(times):.1f} ms"
    )


def main(data, queries):
    with tempfile.TemporaryDirectory() as folder:
        tasks = lay_out(Path(data), root := Path(folder))
        measure(root, 1, ROUNDS)
        asked = list(map(json.loads, Path(queries).read_text().splitlines()))
        score(root / "1-0.sqlite", tasks, asked)
        lay_out(Path(data), root, 10)
        measure(root, 10, 1)


if __name__ == "__main__":
    measure_once(*sys.argv[2:]) if sys.argv[1] == "--once" else main(*sys.argv[1:])
