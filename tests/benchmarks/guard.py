"""The edit guard in the daemon, on 50,000 files with 300 entries, against a one-shot `fact add`.

    python -m tests.benchmarks.guard [FOLDER]

A folder is kept, and used again. Each round is a new session, so nothing is remembered.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

from aidememo_mcp.daemon import control
from aidememo_store.base.caller import Caller
from aidememo_store.base.settings import personal_store
from aidememo_store.store import Store
from tests.benchmarks.behavior import AREAS, ENTRIES, build
from tests.benchmarks.measuring import figure, heading, milliseconds, row
from tests.helpers.history import git
from tests.helpers.maps import Mapper
from tests.helpers.support import AIDEMEMO

RUNS = 15
LAUNCHER = Path("~/.claude/hooks/aidememo")
MAPPED = "area0/part1/file0.py"


def fill(top):
    with Store(personal_store()) as store:
        mapper = Mapper(store, top, store.at_home(Caller(), top))
        for area, number in ((a, n) for a in range(AREAS) for n in range(ENTRIES)):
            anchors = [f"area{area}/part{number}/file{n}.py::work" for n in range(3)]
            mapper.add(f"area{area}/entry{number}", *anchors, branch="main", verified=False)
        mapper.edit("includes", "excludes", "area0/entry1")


def measure(top):
    times = defaultdict(list)

    def run(*words, given="", says=""):
        program = LAUNCHER.expanduser() if words == ("hook",) else AIDEMEMO
        done = subprocess.run(
            [program, *words], cwd=top, input=given, capture_output=True, text=True, check=True
        )
        assert says in done.stdout if says else not (done.stdout or done.stderr), done

    def timed(title, *words, **named):
        times[title].append(milliseconds(lambda: run(*words, **named)))

    def hook(title, name, session, path=None, says=""):
        event = {"hook_event_name": f"{name}ToolUse", "session_id": session, "tool_use_id": "1"}
        event |= {"tool_name": "Edit" if path else "Bash", "tool_input": {"file_path": path}}
        timed(title, "hook", given=json.dumps(event), says=says)

    run("config", "set", "guard.temp_repositories", "true", says="guard")
    run("mcp-install", "--target", "claude", "--no-verify", says="claude")
    run("hook", "install", "--guard", says="guard")
    run("daemon", "start", says="running")
    for number in range(RUNS):
        edits, commands = f"edits {number}", f"commands {number}"
        timed("`fact add`", "fact", "add", f"Deploy {number} went well", says="Added")
        hook("Before an edit", "Pre", edits, MAPPED)
        hook("After it, naming an entry", "Post", edits, MAPPED, says="area0/entry1")
        hook("Denying an edit", "Pre", edits, "area0/part9/file0.py", says="deny")
        hook("A doc", "Pre", edits, "README.md")
        hook("Before a shell command", "Pre", commands)
        hook("After one that changed nothing", "Post", commands)
        hook("Before a shell command", "Pre", commands)
        (top / MAPPED).write_text(f"def work(): return {number}\n")
        hook("After one that changed a file", "Post", commands, says="area0/entry1")
    git(top, "restore", MAPPED)
    heading("Median milliseconds", "Call", "Time")
    for title, taken in times.items():
        row(title, figure(median(taken)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        for name in [one for one in os.environ if one.startswith(("AIDEMEMO_", "CLAUDE_"))]:
            del os.environ[name]
        os.environ.update(HOME=temporary, AIDEMEMO_MODEL="off")
        large = Path(sys.argv[1] if sys.argv[1:] else temporary, "large").resolve()
        if not large.exists():
            build(large)
        fill(large)
        try:
            measure(large)
        finally:
            control.stop()
