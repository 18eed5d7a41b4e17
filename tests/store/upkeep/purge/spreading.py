"""Puts a leaked text into every kind of record, and looks for what is left of it."""

from pathlib import Path

from sqlalchemy import select

from aidememo_store.activity.digests.values import EventReport
from aidememo_store.base.caller import Caller
from aidememo_store.db.schema import declared
from aidememo_store.memory.facts.values import Edit
from aidememo_store.memory.keywords.tables import postings
from aidememo_store.repo.workspaces.values import Where
from aidememo_store.work.handoffs.values import Brief
from aidememo_store.work.learning.values import Ending
from aidememo_store.work.tracking.values import FeatureChange, ProgressChange
from tests.helpers.maps import Mapper
from tests.helpers.support import add

# No id holds a U.
LEAK = 'Quzx"é-leaked'
SAID = f"Use {LEAK} there"


def spread(store, agent):
    session = store.sessions.start(agent, SAID).session.id
    store.facts.edit(agent, edited := add(store, agent, SAID), Edit("Edited"))
    add(store, Caller("blog"), "Tagged", tags=[LEAK])
    kept = add(store, agent, "Keep me", entities=["Redis", SAID])
    store.graph.add(agent, "Queue", aliases=[LEAK])
    store.graph.describe(agent, "Redis", summary=SAID)
    store.graph.describe(agent, "Redis", summary=f"Again: {SAID.upper()}")
    store.graph.relate(agent, "Queue", "uses", "Redis", [SAID])
    store.work.votes.cast(agent, kept, True, reason=SAID)
    store.work.checkpoints.create(agent, "login", ProgressChange(summary=SAID, next=[SAID]))
    store.work.features.create(agent, "sso", FeatureChange(description=SAID.swapcase()), session)
    store.work.runs.start(agent, "r1", "deploy", session)
    store.work.runs.finish(agent, "r1", Ending("abort", logs={"out": [SAID], LEAK: 1}))
    store.handoffs.dispatch(agent, Brief(session, "oncall", SAID, SAID))
    store.activity.digests.record(agent, EventReport("abort", tool="Bash", message=SAID))
    store.activity.digests.refresh(agent)
    store.repo.notes.save(agent, Where(repo="shop"), "redis", SAID)
    Mapper(store, None, agent, "shop").add(verified=False, expect=SAID)
    store.search.saved.save(Caller(actor_id="alice"), SAID, SAID)
    store.activity.calls.record(Caller("shop", "claude"), "cli", "search", SAID, told=[edited])
    store.activity.calls.flush()
    return kept


def traces(store, part="quzx"):
    """The tables and the store's own files that hold this, in any letter case."""
    with store._db.read() as tx:
        tables = *declared().sorted_tables, postings
        found = [one.name for one in tables if part in repr(tx.rows(select(one))).lower()]
    if isinstance(store.location, Path):
        files = (Path(f"{store.location}{ending}") for ending in ("", "-wal"))
        found += [f.name for f in files if f.exists() and part.encode() in f.read_bytes().lower()]
    return found
