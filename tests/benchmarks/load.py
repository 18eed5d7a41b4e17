"""Many HTTP clients on one store: `python -m tests.benchmarks.load`. Fails on any error or loss."""

import argparse
import asyncio
import json
import os
import random
import re
import sys
import tempfile
import time
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from itertools import count, cycle
from pathlib import Path

from aidememo_store.base.caller import Caller
from aidememo_store.base.limits import BATCH_ITEMS
from aidememo_store.memory.facts.values import Draft
from aidememo_store.store import Store
from tests.benchmarks import prose
from tests.benchmarks.measuring import figure, heading, pieces, row, spread
from tests.helpers.postgres import Cluster
from tests.helpers.servers import Server, tool_call

TEAM = Caller("team")
CLIENTS, WRITES = 32, 0.2
SWEEP = [(1, 0.2), (8, 0.2), (32, 0), (32, 0.5), (32, 1), (128, 0.2)]
BINDINGS = {f"token-{n}": (TEAM.source_id, f"agent-{n}") for n in range(CLIENTS)}
COLUMNS = "Clients", "Writes", "Calls/s", "Search ms (p95)", "Write ms (p95)", "Errors", "Lost"


@dataclass
class Run:
    seconds: float = 0
    reads: list = field(default_factory=list)
    writes: list = field(default_factory=list)
    saved: dict = field(default_factory=dict)
    errors: list = field(default_factory=list)

    @property
    def rate(self):
        return (len(self.reads) + len(self.writes)) / self.seconds


class Load:
    """Clients that each call again as soon as they have a reply, spread over the bridges."""

    def __init__(self, servers, texts):
        self._ports, self._texts, self._numbers = [one.port for one in servers], texts, count()
        self._queries = cycle(prose.queries(texts, min(len(texts), 50_000), seed=2))

    async def run(self, clients, writes, seconds, read="search"):
        run, began = Run(), time.perf_counter()
        await asyncio.gather(
            *(self._client(n, run, writes, read, began + seconds) for n in range(clients))
        )
        run.seconds = time.perf_counter() - began
        return run

    async def _client(self, number, run, writes, read, deadline):
        """Bare HTTP: a client library would take much of the processor that the bridge needs."""
        chance, port = random.Random(number), self._ports[number % len(self._ports)]
        head = (
            "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
            f"Authorization: Bearer token-{number % CLIENTS}\r\n"
        )
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        with closing(writer):
            while (began := time.perf_counter()) < deadline:
                if is_write := chance.random() < writes:
                    content = f"{chance.choice(self._texts)} ({next(self._numbers)})"
                    body = json.dumps(tool_call("fact_add", content=content))
                else:
                    body = json.dumps(tool_call(read, query=next(self._queries), bm25_only=True))
                writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
                headers = await reader.readuntil(b"\r\n\r\n")
                reply = await reader.readexactly(int(re.search(rb"length: (\d+)", headers)[1]))
                (run.writes if is_write else run.reads).append((time.perf_counter() - began) * 1000)
                result = json.loads(reply).get("result") if b" 200 " in headers[:20] else None
                if not result or result.get("isError"):
                    run.errors.append(reply)
                elif is_write:
                    added = json.loads(result["content"][0]["text"])
                    run.saved[added["id"]] = added["content"]


def measure(title, store, bridges, texts, options):
    """Returns the number of errors and lost writes."""
    command, faults = (sys.executable, "-m", "tests.benchmarks.empty_tool"), 0

    def report(clients, writes, seconds):
        nonlocal faults
        run = asyncio.run(load.run(clients, writes, seconds))
        held = {one.id: one.content for one in store.facts.newest(TEAM, limit=len(run.writes))}
        lost = len(run.saved.items() - held.items())
        faults += lost + len(run.errors)
        times = [spread(some) if some else "" for some in (run.reads, run.writes)]
        row(clients, f"{writes:.0%}", figure(run.rate), *times, len(run.errors), lost)
        for error in run.errors[:3]:
            print(error, file=sys.stderr)
        return run

    with ExitStack() as stack:
        servers = [Server(store.location, BINDINGS, command=command) for _ in range(bridges)]
        load = Load(list(map(stack.enter_context, servers)), texts)
        asyncio.run(load.run(bridges, 0, 1))
        empty = asyncio.run(load.run(CLIENTS, 0, options.brief, read="empty"))
        heading(f"{title}, {len(texts):,} facts", *COLUMNS)
        mixed, two = report(CLIENTS, WRITES, options.seconds), report(2, 1, options.brief)
        for clients, writes in SWEEP if options.sweep else ():
            report(clients, writes, options.brief)
    print(
        f"\nAn empty tool: {figure(empty.rate)} calls/s. The first row is "
        f"{mixed.rate / empty.rate:.0%} of that (aim: 25%). "
        f"Two writers: {spread(two.writes)} ms (aim: a median under 9)."
    )
    return faults + len(empty.errors)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--facts", type=int, default=100_000)
    parser.add_argument("--seconds", type=float, default=60, help="for the first row")
    parser.add_argument("--brief", type=float, default=5, help="seconds for each other row")
    parser.add_argument("--no-sweep", dest="sweep", action="store_false")
    parser.add_argument("--only", choices=["sqlite", "postgres"])
    options, faults = parser.parse_args(), 0
    texts = prose.facts(options.facts, seed=1)
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        os.environ.update(HOME=folder, AIDEMEMO_MODEL="off")
        file = stack.enter_context(Store(Path(folder, "team.sqlite")))
        for some in pieces(texts, BATCH_ITEMS):
            file.facts.add_many(TEAM, list(map(Draft, some)))
        shapes = [] if options.only == "postgres" else [("SQLite, one bridge", file, 1)]
        if options.only != "sqlite":
            cluster = stack.enter_context(Cluster(durable=True))
            file.copy_into(shared := stack.enter_context(Store(cluster.new_database())))
            shapes.append(("PostgreSQL, two bridges", shared, 2))
        for title, store, bridges in shapes:
            faults += measure(title, store, bridges, texts, options)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
