"""The workbench in use on a pseudo-terminal, beside busy agents on HTTP and stdio.

python -m tests.benchmarks.soak [MINUTES]. Fails on any error or lost write.
"""

import argparse
import json
import os
import random
import re
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing
from itertools import count, cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2

from aidememo_store.base.caller import Caller
from aidememo_store.base.limits import BATCH_ITEMS
from aidememo_store.memory.facts.values import Draft
from aidememo_store.store import Store
from tests.benchmarks import prose
from tests.benchmarks.measuring import embed, figure, heading, local_model, pieces, row
from tests.helpers.servers import tool_call
from tests.helpers.support import AIDEMEMO
from tests.helpers.terminal import Terminal

SOURCE = "team"
ESCAPE, CLEAR = "\x1b", "\x15"
COLUMNS = (
    *("Minute", "Calls", "Keys", "Workbench MB", "Threads", "Files", "CPU"),
    *("stdio MB", "Threads", "Files", "WAL MB", "Logs KB", "Activity rows"),
)


class Agent(threading.Thread):
    """Works through tickets: reads, writes, and hands each to its partner."""

    def __init__(self, name, partner, post, texts, pause, over):
        super().__init__(name=name, daemon=True)
        self._partner, self._post, self._texts = partner, post, texts
        self._pause, self._over, self._chance = pause, over, random.Random(name)
        self.calls, self.saved, self.errors = 0, set(), []

    def run(self):
        for number in count():
            try:
                self._ticket(number)
            except InterruptedError:
                return
            except Exception as error:
                self.errors.append(f"{self.name}: {error!r}")

    def _call(self, tool, /, **arguments):
        if self._over.wait(self._pause):
            raise InterruptedError
        self.calls += 1
        result = self._post(tool_call(tool, **arguments))["result"]
        assert not result.get("isError"), (tool, result)
        return json.loads(result["content"][0]["text"])

    def _write(self, session):
        content = f"{self._chance.choice(self._texts)} ({self.name} {self.calls})"
        self.saved.add(id_ := self._call("fact_add", content=content, session_id=session)["id"])
        return id_

    def _query(self):
        return prose.queries(self._texts, 1, self._chance.random())[0]

    def _ticket(self, number):
        session = self._call("workflow_start", title=f"{self._query()} {number}")["session_id"]
        for _ in range(8):
            for _ in range(3):
                self._call("search", query=self._query())
            self._write(session)
        self._call("context", topic=self._query())
        self._call("handoff", session=session, to_actor=self._partner, dispatch=True, focus="Go on")
        for work in self._call("handoff_inbox")["assignments"][:2]:
            which = {"handoff_id": work["handoff_id"]}
            self._call("handoff_inbox", action="accept", **which)
            evidence = {"result_fact_id": self._write(work["session_id"]), "outcome": "succeeded"}
            self._call("handoff_inbox", action="return", **which, **evidence)


def over_http(client, port, actor):
    url = f"http://127.0.0.1:{port}/mcp?source_id={SOURCE}&actor_id={actor}"
    return lambda request: client.post(url, json=request).json()


def over_stdio(process):
    def post(request):
        print(json.dumps(request), file=process.stdin, flush=True)
        return json.loads(process.stdout.readline())

    return post


def tour(texts):
    """Keys without end, each with what it must bring up: searches, forms and every screen."""
    for number, query in enumerate(cycle(prose.queries(texts, 1000, seed=3))):
        yield from [("3", ""), ("/", ""), (CLEAR + query, " found"), ("enter", ""), ("down", "")]
        yield from [("t", "Totals"), (ESCAPE, ""), (ESCAPE, "newest first")]
        yield from [("enter", "History"), (ESCAPE, "newest first"), ("n", "One statement")]
        yield from [(f"Noted on round {number}", ""), ("ctrl+s", "Added a")]
        yield from [("1", ""), ("\x1b[C", ""), ("down", ""), ("down", ""), ("2", "")]
        for place in "456789":
            yield from [(place, ""), ("down", "")]
        yield from [("1", "newest first"), ("?", "─ Help"), (ESCAPE, "newest first")]


def usage(pid):
    """Megabytes, threads and open files. Mapped files come and go, and would hide a leak."""
    status = Path(f"/proc/{pid}/status").read_text()
    own, threads = (int(re.search(rf"{n}:\s*(\d+)", status)[1]) for n in ("RssAnon", "Threads"))
    return figure(own / 1024), threads, len(list(Path(f"/proc/{pid}/fd").iterdir()))


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def on_disk(path):
    """The WAL, all files but the store's and its cache, and the record of agents' calls."""
    others = [file for file in path.parent.rglob("*") if not str(file).startswith(str(path))]
    logs = sum(file.stat().st_size for file in others if file.is_file())
    with closing(sqlite3.connect(path)) as connection:
        [[calls]] = connection.execute("SELECT count(*) FROM am_calls")
    return figure(Path(f"{path}-wal").stat().st_size / 2**20), figure(logs / 1024), f"{calls:,}"


def soak(person, stdio, agents, path, texts, options):
    heading(f"{options.minutes:g} minutes, from {options.facts:,} facts", *COLUMNS)
    pid, began, step = person.process.pid, time.monotonic(), options.minutes * 60 / options.samples
    keys, pressed = tour(texts), 0
    for sample in range(1, options.samples + 1):
        since, cpu = time.monotonic(), cpu_seconds(pid)
        while time.monotonic() < began + sample * step:
            key, shown = next(keys)
            person.send(key)
            pressed, rested = pressed + 1, time.monotonic() + options.key_pause
            while (left := rested - time.monotonic()) > 0:
                person.read(left)
            person.sees(shown)
        now, calls = time.monotonic(), sum(agent.calls for agent in agents)
        busy = f"{(cpu_seconds(pid) - cpu) / (now - since):.0%}"
        done = f"{(now - began) / 60:.0f}", f"{calls:,}", f"{pressed:,}"
        row(*done, *usage(pid), busy, *usage(stdio.pid), *on_disk(path))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("minutes", type=float, nargs="?", default=20)
    parser.add_argument("--facts", type=int, default=2000)
    parser.add_argument("--samples", type=int, default=20)
    parser.add_argument("--pause", type=float, default=0.5, help="seconds before an agent's call")
    parser.add_argument("--key-pause", type=float, default=1, help="seconds after a key")
    options, over = parser.parse_args(), threading.Event()
    texts, model = prose.facts(options.facts, seed=1), local_model()
    with ExitStack() as stack:
        home = Path(stack.enter_context(TemporaryDirectory()))
        os.environ.update(model, HOME=str(home), TERM="xterm-256color")
        with Store(path := home / "team.sqlite") as store:
            for some in pieces(texts, BATCH_ITEMS):
                store.facts.add_many(Caller(SOURCE), list(map(Draft, some)))
        embed(path)
        command = [AIDEMEMO, "--store", str(path), "--source-id", SOURCE, "--actor-id"]
        person = stack.enter_context(Terminal([*command, "alice", "--port", "0"], cwd=home))
        person.sees("bridge ● :")
        port = re.search(r"bridge ● :(\d+)", person.text)[1]
        bearer = {
            "Authorization": f"Bearer {(home / '.aidememo/bridge-token').read_text().strip()}"
        }
        client = stack.enter_context(httpx2.Client(headers=bearer, trust_env=False, timeout=60))
        log = stack.enter_context((home / "stdio.log").open("w"))
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log, "text": True}
        stdio = stack.enter_context(subprocess.Popen([*command, "cy", "mcp"], cwd=home, **pipes))
        agents = [
            Agent(name, partner, post, texts, options.pause, over)
            for name, partner, post in [
                ("ann", "bo", over_http(client, port, "ann")),
                ("bo", "cy", over_http(client, port, "bo")),
                ("cy", "ann", over_stdio(stdio)),
            ]
        ]
        stack.callback(over.set)
        for agent in agents:
            agent.start()
        soak(person, stdio, agents, path, texts, options)
        over.set()
        for agent in agents:
            agent.join()
        saved = set().union(*(agent.saved for agent in agents))
        with Store(path) as store:
            held = store.facts.newest(Caller(SOURCE), limit=store.facts.count(Caller(SOURCE)))
    lost, errors = saved - {fact.id for fact in held}, [e for one in agents for e in one.errors]
    print(f"\n{len(saved):,} facts acknowledged, {len(lost)} lost, {len(errors)} errors")
    print(*errors[:5], sep="\n", file=sys.stderr)
    return 1 if lost or errors else 0


if __name__ == "__main__":
    sys.exit(main())
