"""A year of 100,000 commits: what a refresh costs, and what learned lines cost a context."""

import os
import random
import subprocess
import tempfile
from pathlib import Path
from statistics import median
from unittest import mock

from aidememo_mcp.budget import REPLY_BYTES
from aidememo_mcp.connection import Connection
from aidememo_mcp.tools.catalog import TOOLS
from aidememo_store.base.caller import Caller
from aidememo_store.base.times import DAY, SECOND
from aidememo_store.memory.facts.values import Draft
from aidememo_store.store import Store
from tests.benchmarks import prose
from tests.benchmarks.measuring import figure, heading, milliseconds, pieces, row, spread
from tests.helpers.history import repository

COMMITS, FACTS = 100_000, 10_000
APART = 365 * DAY // COMMITS
AGENT = Caller("shop", "codex")


class Project:
    """Each commit touches up to three of 2,000 files, some much more often than others."""

    def __init__(self, folder, now):
        self.folder, self.at = repository(folder), now - 400 * DAY
        self._chance, self._parent = random.Random(1), ""

    def commit(self, count):
        stream = []
        for _ in range(count):
            self.at += APART
            message, files = f"Change {self.at}", (self._chance.random() ** 3 for _ in range(3))
            stream += ["commit refs/heads/main", f"committer A <a@b> {self.at // SECOND} +0000"]
            stream += [f"data {len(message)}", message, *filter(None, [self._parent])]
            for number in {int(share * 2000) for share in files}:
                stream += [
                    f"M 644 inline {number % 40}/{number}.py",
                    f"data {len(message)}",
                    message,
                ]
            self._parent = ""
        command = ["git", "-C", self.folder, "fast-import", "--quiet"]
        subprocess.run(command, input="\n".join(stream).encode() + b"\n", check=True)
        self._parent = "from refs/heads/main^0"


def refreshes(store, project):
    def after(count, times):
        taken = []
        for _ in range(times):
            project.commit(count)
            taken.append(milliseconds(store.activity.digests.refresh, AGENT))
        return spread(taken) if times > 1 else figure(taken[0])

    heading(f"Digests of {COMMITS:,} commits in a year", "Operation", "ms")
    row("The first refresh", after(COMMITS, 1))
    row(
        "Nothing new",
        spread([milliseconds(store.activity.digests.refresh, AGENT) for _ in range(50)]),
    )
    for count, times in (1, 20), (100, 10), (1000, 3), (5000, 1):
        row(f"{count:,} new", after(count, times))
    reads = {
        "The last two weeks, with its refresh": lambda: store.activity.digests.history(
            AGENT
        ).days(),
        "A year's summary, with its refresh": lambda: store.activity.digests.history(AGENT).summary(
            "year"
        ),
        "The status": lambda: store.activity.digests.status(AGENT),
    }
    for name, read in reads.items():
        row(name, spread([milliseconds(read) for _ in range(20)]))


def starts(store):
    lines = store.activity.digests.learned(AGENT)
    heading(f"{len(lines)} learned lines, {FACTS:,} facts", "Tool", "Without, ms", "With", "More")
    connection = Connection(store, AGENT, REPLY_BYTES, None)
    for name, arguments in ("context", {}), ("workflow_start", {"title": "Fix the timeout"}):
        tool, without, with_them = TOOLS[f"aidememo_{name}"], [], []
        for _ in range(1000):
            with mock.patch.object(store.activity.digests, "learned", lambda _: []):
                without.append(milliseconds(connection.call, tool, arguments))
            with mock.patch.object(
                store.activity.digests, "learned", store.activity.digests.learned
            ):
                with_them.append(milliseconds(connection.call, tool, arguments))
        more = median(with_them) / median(without) - 1
        row(name, spread(without), spread(with_them), f"{more:.0%}")


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(HOME=folder, AIDEMEMO_MODEL="off")
        with Store(Path(folder, "memory.sqlite")) as store:
            for texts in pieces(prose.facts(FACTS, seed=1), 5000):
                store.facts.add_many(AGENT, list(map(Draft, texts)))
            project = Project(Path(folder, "shop"), store.clock())
            store.activity.digests.workspaces.register(AGENT, project.folder)
            refreshes(store, project)
            starts(store)


if __name__ == "__main__":
    main()
