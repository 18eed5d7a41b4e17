"""Replays a repository's history under facts that cite its files and Python symbols.

    python -m tests.benchmarks.changed_code [REPOSITORY]

Facts are written at several commits and read at later ones. What is right is worked out apart from
the product, with `git ls-tree` and Python's own parser.
"""

import ast
import random
import subprocess
import sys
import time
from collections import Counter
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from aidememo_store.base.caller import Caller
from aidememo_store.memory.facts.values import Draft
from aidememo_store.store import Store
from tests.benchmarks.measuring import heading, row

STOPS, FILES, SYMBOLS = 8, 60, 100


class Clone:
    def __init__(self, origin, top):
        subprocess.run(["git", "clone", "--quiet", origin, top], check=True)
        self.top, self.files, self.symbols = top, cache(self._files), cache(self._symbols)

    def git(self, *arguments):
        return subprocess.check_output(["git", "-C", self.top, *arguments], text=True)

    def _files(self, commit):
        lines = (line.split("\t") for line in self.git("ls-tree", "-r", commit).splitlines())
        return {path: about.split()[2] for about, path in lines}

    def _symbols(self, blob):
        """The source of each top-level function, class and constant."""
        found, lines = {}, (text := self.git("cat-file", "blob", blob)).splitlines()
        for node in ast.parse(text).body:
            target = getattr(node, "targets", [getattr(node, "target", None)])[0]
            if name := getattr(node, "name", None) or getattr(target, "id", None):
                first = min(one.lineno for one in (node, *getattr(node, "decorator_list", ())))
                found[name] = [line for line in lines[first - 1 : node.end_lineno] if line.strip()]
        return found


def cases_at(clone, commit, chance):
    files = clone.files(commit)
    for path in chance.sample(sorted(files), min(FILES, len(files))):
        yield path, None, f"Mind {path} when you change the build, as of {commit[:7]}"
    python = [path for path in sorted(files) if path.endswith(".py")]
    for path in chance.sample(python, min(SYMBOLS, len(python))):
        if names := sorted(clone.symbols(files[path])):
            name = chance.choice(names)
            yield path, name, f"`{name}` in {path} matters here, as of {commit[:7]}"


def judged(clone, then, now, path, name, marks):
    """What happened to a citation, and whether its marks say so."""
    before, after = clone.files(then)[path], clone.files(now).get(path)
    states = {mark.state for mark in marks}
    if after is None:
        return "Path deleted or renamed", bool(states & {"gone", "moved"})
    if name is None:
        return ("File untouched", not marks) if before == after else ("File changed", bool(marks))
    if clone.symbols(before)[name] != clone.symbols(after).get(name):
        return "Symbol changed", bool(marks)
    return "Symbol untouched" + ", file changed" * (before != after), not marks


def replay(clone, folder, recorded):
    commits = clone.git("rev-list", "--first-parent", "--reverse", "--timestamp", "origin/HEAD")
    commits = [line.split() for line in commits.splitlines()]
    stops = [commits[len(commits) * (n + 1) // STOPS - 1] for n in range(STOPS)]
    reader, chance = Caller("project", "reader", checkout=str(clone.top)), random.Random(1)
    written, outcomes, slowest, now = {}, Counter(), 0, [0]
    with Store(Path(folder, f"{recorded}.sqlite"), clock=lambda: now[0]) as store:
        for seconds, commit in stops:
            clone.git("checkout", "--quiet", "--detach", commit)
            now[0], started = int(seconds) * 1000 + 500, time.perf_counter()
            facts = store.facts.newest(reader)
            slowest = max(slowest, time.perf_counter() - started)
            for fact in facts:
                then, path, name = written[fact.id]
                kind, is_right = judged(clone, then, commit, path, name, fact.stale)
                outcomes[kind, is_right] += 1
                if not is_right and "-v" in sys.argv:
                    print(kind, then[:7], commit[:7], path, name, fact.warnings)
            for path, name, text in cases_at(clone, commit, chance):
                added = store.remember(reader if recorded else Caller("project"), Draft(text))
                written[added.receipts[0].id] = commit, path, name
    for kind in sorted({kind for kind, _ in outcomes}):
        right = outcomes[kind, True]
        row("Recorded" if recorded else "By date", kind, right, right + outcomes[kind, False])
    print(
        f"{len(commits)} commits, {len(written)} facts; the slowest first read took {slowest:.2f} s"
    )


def main(origin="."):
    with TemporaryDirectory() as folder:
        clone = Clone(origin, Path(folder, "clone").resolve())
        heading("Changed code", "Facts", "What happened", "Right", "Of")
        for recorded in True, False:
            replay(clone, folder, recorded)


if __name__ == "__main__":
    main(*(word for word in sys.argv[1:] if word != "-v"))
