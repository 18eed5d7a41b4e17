"""Makes tests/fixtures/format-N for the current format, through the store's own calls.

    python -m tests.formats.make

Run it after each change to an unreleased format, having taught it to fill any new table.
"""

import io
import json
import os
import shutil
import sqlite3
import sys
from contextlib import closing, nullcontext
from pathlib import Path

from aidememo_store.activity.digests.values import EventReport
from aidememo_store.backups.creating import create_backup
from aidememo_store.base.caller import Caller
from aidememo_store.base.settings import DEFAULT_MODEL, Settings, personal_store
from aidememo_store.base.times import DAY, HOUR
from aidememo_store.memory.facts.values import Draft, Edit
from aidememo_store.repo.workspaces.values import Where
from aidememo_store.search.meaning.model import Model
from aidememo_store.store import Store
from aidememo_store.team.remote.values import SharedFact, SharedSession
from aidememo_store.work.handoffs.values import Brief
from tests.formats import seeing
from tests.formats.files import (
    BACKUP,
    CURRENT,
    EXPORT,
    RELEASED,
    REPLICA,
    SEEN,
    SHARED,
    STORE,
    pack,
)
from tests.formats.seeing import AGENT, PERSON, TOKEN
from tests.helpers.checkouts import checkout
from tests.helpers.conversations import Chat, fix_the_pool, import_history, remember_in_claude
from tests.helpers.filling import fill
from tests.helpers.history import commit
from tests.helpers.maps import FILES, entry, write
from tests.helpers.original import OriginalFile
from tests.helpers.support import Clock, add, exported
from tests.helpers.wire import Wire

# The store records some paths, so they must say nothing of whoever runs this.
WORKSHOP = Path("/tmp/aidememo-format")

# Between them they take every path through the keyword analyzer.
TEXTS = (
    "The worker's timeouts broke two deploys, and IT wasn't told",
    "Set maxRetries and HTTPServer.read_timeout in src/net/pool.py:42 to 3.5 s",
    "The C++ and C# clients use https://example.com/v2/api as ci@example.com",
    "The Zürich and Łódź offices write Straße, ﬁle and naïve",
    "결제 웹훅이 실패했다. 支付失败 ชำระเงิน भुगतान विफल Оплата 가",
    f"The longest name is {'long' * 30}",
    "The mechanic fixed the engine of the car",
)


def add_searchable(store):
    for text in TEXTS:
        add(store, AGENT, text)
    capsule = {"scope": "domain", "domains": ["oncall"]}
    store.remember(AGENT, Draft("Page twice, then phone", title="Escalation", capsule=capsule))


def work_in_a_repository(store, clock):
    write(shop := checkout(WORKSHOP / "shop", "app.py"), FILES)
    commit(shop, "2026-05-02T12:00:00Z", "Add the cart")
    at_home = store.at_home(Caller(), checkout(WORKSHOP / "blog", "index.md"))
    add(store, at_home, "Drafts are published on Fridays")
    add(store, at_home, "The front page is index.md")
    store.activity.digests.workspaces.register(AGENT, shop)
    session = store.sessions.start(AGENT, "Speed up the checkout").session
    store.repo.notes.starts.record_soon(AGENT, session, shop)
    store.repo.notes.starts.wait()
    store.repo.behavior.save(AGENT, Where(shop), "cart/total", entry("cart/total", "cart/"))
    for text in ("Goal: a faster checkout", "Goal: a faster checkout\nNext: cache the tax"):
        clock.now += HOUR
        write(shop, {"app.py": text})
        store.repo.notes.save(AGENT, Where(shop), "checkout", text, session.id)


def follow_another_store(store, clock):
    """Both change one fact, which leaves a conflict."""
    with Store(WORKSHOP / "other.sqlite", clock=clock) as other:

        def fetch(cursor):
            lines = []
            other.transfer.sync.page(Caller(), lines.append, cursor.get("fact"))
            return nullcontext(io.BytesIO("".join(lines).encode()))

        fact_id = add(other, AGENT, "Releases are on Monday")
        store.transfer.sync.pull("https://memory.example.com", None, fetch)
        for one, day in ((store, "Tuesday"), (other, "Thursday")):
            clock.now += HOUR
            one.facts.edit(AGENT, fact_id, Edit(f"Releases are on {day}"))
        store.transfer.sync.pull("https://memory.example.com", None, fetch)


def serve_a_team(store):
    shared = SharedSession("their-session", "Watch the deploy", facts=[SharedFact("p99 is 180 ms")])
    store.team.server.once(
        TOKEN, "command-1", "open", lambda: store.team.server.open_session(TOKEN, shared)
    )
    session_id = store.team.server.resolve(TOKEN, "session", "their-session")
    store.handoffs.dispatch(AGENT, Brief(session_id, "oncall", "Watch p99", "It stays under 200"))


def rename_a_source(store):
    add(store, Caller("wiki", "claude"), "Pages are reviewed monthly")
    store.upkeep.sources.rename(PERSON, "wiki", "handbook")


def curate(store):
    add(store, AGENT, "Flush the DNS cache after a failover")
    add(store, AGENT, "Flush DNS cache after a failover.")
    add(store, AGENT, "The queue holds 100 jobs")
    add(store, AGENT, "The queue holds 200 jobs")
    store.search.meaning.rebuild()
    store.review.curation.consolidate(AGENT, apply=True)
    store.review.curation.compare(AGENT)


def digest(store, clock):
    day = {"date": "2026-02-10", "ships": 2, "tools_used": {"Edit": 4}, "highlights": ["Search"]}
    write(WORKSHOP, {".aide/memory/days/2026-02-10.json": json.dumps(day)})
    store.activity.digests.import_helix(AGENT, WORKSHOP / ".aide")
    for _ in range(3):
        clock.now += DAY
        for _ in range(3):
            store.activity.digests.record(
                AGENT, EventReport("approval", tool="Read"), from_hook=True
            )
    for pattern in store.activity.digests.history(AGENT).patterns():
        if pattern.subject == "Read":
            store.activity.digests.give_feedback(PERSON, pattern.id, accept=True)
    store.activity.digests.learned(AGENT)
    store.activity.digests.history(AGENT)


def import_conversations(store):
    fix_the_pool(WORKSHOP / "blog").ask("Thank you")
    Chat(WORKSHOP / "blog", agent="a1").ask("List the callers of the pool")
    Chat(WORKSHOP / "blog", "forgotten").ask("Forget this")
    remember_in_claude(WORKSHOP / "blog", "style.md", "---\ntype: user\n---\nLikes short posts")
    import_history(store, WORKSHOP / "blog")
    history = store.activity.history
    history.forget(PERSON, history.named(PERSON, "claude:forgotten"))


def purge_a_text(store):
    store.repo.notes.save(AGENT, seeing.SHOP, "vault", "The word is open sesame")
    store.upkeep.purge.text(PERSON, "open sesame")


def make_stores(folder, clock):
    """The store begins as one of AideMemo's, in the place of the personal store."""
    personal_store().parent.mkdir(parents=True)
    with Store(OriginalFile(personal_store()).path, Settings(), clock=clock) as store:
        fill(store, AGENT, PERSON, clock, WORKSHOP)
        add_searchable(store)
        work_in_a_repository(store, clock)
        follow_another_store(store, clock)
        serve_a_team(store)
        rename_a_source(store)
        import_conversations(store)
        curate(store)
        digest(store, clock)
        purge_a_text(store)
        with Store(WORKSHOP / REPLICA, clock=clock) as replica:
            replica.team.replica.pull("team", Wire(store, TOKEN))
    for origin, name in ((personal_store(), STORE), (WORKSHOP / REPLICA, REPLICA)):
        with closing(sqlite3.connect(origin)) as database:
            database.execute("VACUUM")
        shutil.copy(origin, folder / name)


def record(folder, clock):
    """The tests will not have the repositories, so neither does this."""
    for name in ("shop", "blog"):
        shutil.rmtree(WORKSHOP / name)
    create_backup(personal_store(), WORKSHOP / "backups").destination.rename(folder / BACKUP)
    with (
        Store(personal_store(), clock=clock) as store,
        Store(WORKSHOP / REPLICA, clock=clock) as replica,
    ):
        (folder / EXPORT).write_bytes(exported(store, PERSON))
        store.transfer.branches.push(Caller("shop"), folder / SHARED, "laptop")
        with Store(WORKSHOP / "merged.sqlite", clock=clock) as merged:
            merged.transfer.branches.merge(PERSON, folder / SHARED)
            branch = seeing.in_a_branch(merged)
        seen = {
            "now": clock.now,
            "model": DEFAULT_MODEL,
            "records": seeing.in_records(store),
            "store": seeing.in_the_store(store),
            "replica": seeing.in_the_replica(replica),
            "branch": branch,
        }
    (folder / SEEN).write_text(json.dumps(seen, indent=1) + "\n")


def main():
    if CURRENT in RELEASED:
        sys.exit(f"{CURRENT.name} is released, and never changes; raise FORMAT_VERSION")
    # The hub's cache is found in the real home.
    Model.locate(DEFAULT_MODEL, download=True)
    for name in [name for name in os.environ if name.startswith(("AIDEMEMO_", "GIT_"))]:
        del os.environ[name]
    os.environ.update(HOME=str(WORKSHOP), TZ="UTC")
    WORKSHOP.mkdir()
    try:
        (folder := WORKSHOP / "made").mkdir()
        make_stores(folder, clock := Clock())
        record(folder, clock)
        pack(folder, CURRENT)
    finally:
        shutil.rmtree(WORKSHOP)


if __name__ == "__main__":
    main()
