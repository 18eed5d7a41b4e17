"""Every way in which an agent can read a store."""

from functools import partial

from aidememo_store.memory.graph.values import EntityFilter
from aidememo_store.repo.workspaces.values import Where
from aidememo_store.search.totals.values import Op
from aidememo_store.work.handoffs.values import Brief
from tests.helpers.support import exported
from tests.store.machine.site import ACTORS, ENTITIES, EVERY_FACT


def reads(store, caller, fact_ids, handoffs, hidden):
    """Calls to make. `hidden` holds words that the caller may not read, to probe with."""
    by = partial(_by, caller)
    yield by(store.facts.newest, EVERY_FACT)
    yield by(store.facts.newest, EVERY_FACT._replace(binned=True))
    yield by(store.facts.search_bin, "topic")
    for fact_id in fact_ids:
        yield by(store.facts.history, fact_id)
        yield by(store.work.votes.on, fact_id)
    yield partial(store.search.find, caller, "topic", EVERY_FACT, limit=200)
    yield by(store.search.complete, "qu0")
    yield by(store.search.complete, "entity:qu")
    yield by(store.search.complete, "tag:qu")
    for word in hidden:
        # A typo's correction would give the word away.
        yield lambda typo=f"q{word[2:]}": store.search.find(caller, typo).corrections
        yield lambda word=word: [hit.fact for hit in store.search.find(caller, word).hits]
    yield by(store.search.similar, "The topic is")
    yield by(store.search.totals.run, "topic", Op.ENUMERATE)
    yield by(store.activity.recall.context, "topic")
    yield by(store.activity.recall.profile)
    yield by(store.graph.names)
    yield by(store.graph.listing, EntityFilter(), "name")
    yield by(store.graph.whole, 200)
    for name in ENTITIES:
        yield by(store.graph.get, name)
        yield by(store.graph.history, name)
    yield by(store.graph.traverse, ENTITIES[0], 2)
    yield by(store.activity.recall.query, ENTITIES[1])
    yield by(store.sessions.recent)
    yield by(store.handoffs.board, "1h", True)
    yield by(store.handoffs.inbox, True)
    for handoff in handoffs:
        yield by(store.handoffs.packet, handoff.id)
        yield by(store.handoffs.preview, Brief(handoff.session_id, ACTORS[0]))
        yield by(store.sessions.canvas, handoff.session_id)
    yield by(store.repo.notes.get, Where(repo="repo"), "topic")
    yield by(store.review.queues.waiting)
    yield by(store.review.queues.findings)
    yield by(store.review.publishing.pending)
    yield by(store.activity.calls.feed, 200)
    yield by(store.review.health.overview)
    yield by(store.review.health.issues)
    yield lambda: store.activity.digests.history(caller, refresh=False).days("2000-01-01")
    yield by(store.team.feed.snapshot)
    yield by(store.team.feed.changes, 0)
    yield partial(exported, store, caller)
    yield partial(_sync_page, store, caller)


def _by(caller, method, *arguments):
    return partial(method, caller, *arguments)


def _sync_page(store, caller):
    store.transfer.sync.page(caller, (lines := []).append, None, 0)
    return lines
