"""Executables that stand in for Codex and Claude Code, and a handoff for them to work on."""

import json
import sys
import textwrap
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

from aidememo_store.work.handoffs.values import Brief

DONE = {
    "summary": "Raised the DNS cache TTL",
    "changed_files": ["resolver.py"],
    "validations": ["pytest passed"],
    "done_when_met": True,
    "blockers": [],
}
_PRELUDE = f"""\
#!{sys.executable} -I
import json, os, signal, subprocess, sys, time
from pathlib import Path

DONE, args, notes = {DONE!r}, sys.argv[1:], Path(__file__ + ".json")

def note(**more):
    draft = notes.with_suffix(".draft")
    draft.write_text(json.dumps(dict(args=args, env=dict(os.environ), cwd=os.getcwd(), **more)))
    draft.replace(notes)

def answer(fields=DONE):
    if "--output-last-message" in args:
        Path(args[args.index("--output-last-message") + 1]).write_text(json.dumps(fields))
    else:
        print(json.dumps(dict(type="result", is_error=False, structured_output=fields)))

def wait_for(name):
    while not Path(name).exists():
        time.sleep(0.02)

def start_family():
    "A child, and an orphan in a session of its own. Both hold our pipes."
    child = subprocess.Popen(["sleep", "600"])
    script = "sleep 600 >&2 & echo $!"
    orphan = subprocess.check_output(["sh", "-c", script], start_new_session=True)
    note(pids=[os.getpid(), child.pid, int(orphan)])

"""
OBEDIENT = "note(prompt=sys.stdin.read()); answer()"
ENDLESS = "start_family(); print('working', flush=True); time.sleep(600)"


def eventually(holds):
    deadline = time.monotonic() + 30
    while not (value := holds()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


@dataclass(frozen=True)
class StandIn:
    path: Path

    @classmethod
    def write(cls, folder, body=OBEDIENT, name="stand-in"):
        path = folder / name
        path.write_text(_PRELUDE + textwrap.dedent(body))
        path.chmod(0o755)
        return cls(path)

    @property
    def notes(self):
        """What it was started with. Waits for it to say."""
        notes = Path(f"{self.path}.json")
        eventually(notes.exists)
        return json.loads(notes.read_text())

    @property
    def survivors(self):
        return [pid for pid in self.notes["pids"] if psutil.pid_exists(pid)]


def send(store, sender, to_actor="worker", focus="Fix the resolver", **more):
    session = store.sessions.start_from_ticket(sender, "Fix Redis timeout").session
    brief = Brief(session.id, to_actor, focus, "Tests pass", **more)
    return store.handoffs.dispatch(sender, brief).handoff
