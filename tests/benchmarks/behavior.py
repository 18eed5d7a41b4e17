"""`behavior affected` and `check` on 50,000 files with 300 entries, against `git status`.

    python -m tests.benchmarks.behavior [FOLDER]

A folder is kept, and used again.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from aidememo_store.base.caller import Caller
from aidememo_store.store import Store
from tests.benchmarks.measuring import figure, heading, milliseconds, row
from tests.helpers.history import git, repository
from tests.helpers.maps import Mapper, commit_files, write
from tests.helpers.support import AIDEMEMO

AREAS, FOLDERS, FILES, ENTRIES = 50, 10, 100, 6
RUNS = 9
# What each area's first entry anchors. The others have three symbols each.
CLAIMS = {"Symbols only": None, "5,000 files claimed": "part0/", "All 50,000 claimed": ""}


def build(top):
    places = (f"area{a}/part{p}" for a in range(AREAS) for p in range(FOLDERS))
    names = (f"{place}/file{n}.py" for place in places for n in range(FILES))
    repository(top)
    git(top, "config", "gc.auto", "0")
    commit_files(top, {})
    write(top, {name: f"# {name}\n" + "def work():\n    return 1\n" * 80 for name in names})
    commit_files(top, {})
    git(top, "switch", "-c", "work")
    commit_files(top, {f"area{a}/part0/file0.py": "def work(): ...\n" for a in range(5)})


def fill(store, top, claim):
    with Store(store) as opened:
        mapper = Mapper(opened, top, Caller())
        for area, number in ((a, n) for a in range(AREAS) for n in range(ENTRIES)):
            anchors = [f"area{area}/part{number}/file{n}.py::work" for n in range(3)]
            if number == 0 and claim is not None:
                anchors = [f"area{area}/{claim}"]
            mapper.add(f"area{area}/entry{number}", *anchors, branch="main")
        mapper.edit("includes", "excludes", "area0/entry1")


def measure(folder):
    if not (top := folder / "large").exists():
        build(top)
    env = os.environ | {"HOME": str(folder), "AIDEMEMO_MODEL": "off"}

    def run(*command):
        done = subprocess.run(command, cwd=top, env=env, capture_output=True, check=False)
        assert done.returncode == 0 or b"needs attention" in done.stderr, done.stderr

    columns = "git status", "Start-up", "affected", "check", "Limit: 3 x status + start-up"
    heading(
        f"Milliseconds, the fastest of {RUNS} runs, with ten files changed", "Anchors", *columns
    )
    for title, claim in CLAIMS.items():
        with tempfile.TemporaryDirectory() as scratch:
            git(top, "restore", ".")
            fill(store := Path(scratch, "memory.sqlite"), top, claim)
            write(top, {f"area{a}/part0/file1.py": "def work(): ...\n" for a in range(5, 10)})
            ours = AIDEMEMO, "--store", store, "behavior"
            commands = (
                ("git", "status"),
                (*ours, "history", "no/entry"),
                (*ours, "affected"),
                (*ours, "check", "--offline"),
            )
            rounds = [[milliseconds(run, *one) for one in commands] for _ in range(RUNS)]
        times = list(map(min, zip(*rounds, strict=True)))
        row(title, *map(figure, (*times, 3 * times[0] + times[1])))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        measure(Path(sys.argv[1] if sys.argv[1:] else temporary).resolve())
