"""A replica of a large project, pulled from a real server on loopback."""

import os
import tempfile
import time
from pathlib import Path

from aidememo_mcp.remote.profiles import login
from aidememo_mcp.remote.replica import TeamReplica
from aidememo_store.base.caller import Caller
from aidememo_store.base.progress import unwatched
from aidememo_store.base.settings import Settings
from aidememo_store.memory.facts.values import Draft, Edit
from aidememo_store.store import Store
from aidememo_store.work.handoffs.values import Brief
from tests.benchmarks import prose
from tests.benchmarks.measuring import figure, heading, milliseconds, pieces, row, spread
from tests.helpers.servers import Server
from tests.helpers.support import add

FACTS = 100_000
AGENT = Caller("shop", "codex")


def measure(store, team):
    session = store.sessions.start(AGENT, "Fix Redis timeout").session.id
    store.handoffs.dispatch(AGENT, Brief(session, "oncall"))
    start, pages = time.perf_counter(), []
    team.pull(lambda *_: pages.append(time.perf_counter() - start))
    heading(f"A replica of {FACTS:,} facts", "Pull", "ms")
    row("The first, until open handoffs are there", figure(pages[0] * 1000))
    row("The first, whole", figure((time.perf_counter() - start) * 1000))

    def after(change, count):
        times = []
        for number in range(count):
            change(number)
            times.append(milliseconds(team.pull, unwatched))
        return spread(times)

    ids = [fact.id for fact in store.facts.newest(AGENT, limit=10)]
    row("Nothing new", after(lambda _: None, 200))
    row("A new fact", after(lambda n: add(store, AGENT, f"Finding {n}"), 50))
    row("An edit", after(lambda n: store.facts.edit(AGENT, ids[n], Edit(f"Edited {n}")), 5))
    row("A deletion", after(lambda n: store.facts.delete(AGENT, ids[n]), 5))
    print(f"\nIts file is {team.location.stat().st_size / 1e6:.0f} MB.")


def main():
    with tempfile.TemporaryDirectory() as folder, Store(Path(folder, "team.sqlite")) as store:
        os.environ.update(HOME=folder, AIDEMEMO_MODEL="off")
        for texts in pieces(prose.facts(FACTS, seed=1), 5000):
            store.facts.add_many(AGENT, list(map(Draft, texts)))
        with (
            Server(store.location, {"token": ("shop", "oncall")}) as server,
            TeamReplica(login(server.url, "token", "team", "shop"), Settings()) as team,
        ):
            measure(store, team)


if __name__ == "__main__":
    main()
