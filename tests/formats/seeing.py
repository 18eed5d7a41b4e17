"""What a user sees in a store, as JSON, through its public calls.

It leaves out what a release is free to improve: wording, scores and the order of search results.
When a call or a field is renamed, follow it here and keep the recorded key. Keys may be added.
"""

import json
from operator import attrgetter

from aidememo_store.base.caller import Caller
from aidememo_store.memory.facts.values import FactFilter
from aidememo_store.repo.workspaces.values import Where
from aidememo_store.review.queues.values import Queue
from tests.helpers.support import exported

PERSON = Caller(actor_id="alice", operator=True)
AGENT = Caller("shop", "codex")
TOKEN = Caller("shop", "oncall", bound=True)
READERS = AGENT, TOKEN, Caller("blog", "claude"), Caller("tenant", "bot", bound=True)
SHOP = Where(repo="shop")
EVERY_FACT = FactFilter(current_only=False, include_archived=True)

KEYWORDS = "redis", "timeouts", "maxRetries", "pool.py", "c++", "zurich", "결제", "broke", "oncall"
QUESTION = "automobile repair"
"""It shares no word with any fact."""

_FACT = """id content fact_type source_id actor_id source confidence pinned revision created_at
    updated_at observed_at superseded_at superseded_by archived_at deleted_at entities tags sessions
    readers user_id kind title capsule metadata helpful harmful code"""
_TURNS = FactFilter(turns=True)
_VERSION = "action at actor_id person content fact_type entities tags"
_ENTITY = "id name entity_type summary tags source_page created_at fact_count"
_RELATION = "origin.name relation_type target.name source_id evidence created_at"
_SESSION = "id source_id actor_id title source parent_id created_at fact_count closed"
_HANDOFF = """id session_id source_id from_actor to_actor focus done_when created_at status revision
    attempt_count result_fact_id outcome heartbeat_count priority verdict judged_by"""
_NOTE = "id address text actor_id saved_at version session_id snapshot.branch snapshot.head"
_RUN = "run_id actor_id task_type session_id status started_at finished_at facts_used logs"
_DAY = "key ships files_touched approvals rejections tools highlights"


def in_records(store):
    """All that an export holds too."""
    return _as_json(_facts(store) | _graph(store) | _work(store) | _repository(store))


def in_the_store(store):
    """What only the store and its backups hold."""
    history = store.activity.digests.history(AGENT, refresh=False)
    found = store.search.find(AGENT, QUESTION)
    return _as_json(
        {
            "by meaning": [hit.fact.content for hit in found.hits[:1]],
            "days": _each(history.days("1970-01-01"), _DAY),
            "patterns": _each(history.patterns(), "id rule subject uses state accepted rejected"),
            "learned": len(store.activity.digests.learned(Caller("shop", read_only=True))),
            "followed": _each(
                store.transfer.sync.followed(), "url source_id cursor last_pulled_at"
            ),
            "conversations": {
                one.title: store.sessions.canvas(PERSON, one.id).facts[0].content
                for one in store.sessions.recent(PERSON, 1000)
                if one.conversation
            },
            "turns": [hit.fact.id for hit in store.search.find(PERSON, "pool", _TURNS).hits],
            "purged texts": exported(store).count(b'"table":"purges"'),
            "given id": store.team.server.resolve(TOKEN, "session", "their-session"),
        }
    )


def in_a_branch(store):
    facts = _by_id(store.facts.newest(PERSON, EVERY_FACT))
    return _as_json({"facts": _each(facts, _FACT), "handoffs": _handoffs(store)})


def in_the_replica(store):
    standing = _fields(store.team.replica.state(), "profile project_id actor_id")
    return in_a_branch(store) | {"standing": standing}


def lacking(recorded, today, path=""):
    """Where today's value does not hold the recorded one. It may have more keys."""
    if isinstance(recorded, dict) and isinstance(today, dict):
        for key, value in recorded.items():
            if key in today:
                yield from lacking(value, today[key], f"{path}/{key}")
            else:
                yield f"{path}/{key} is gone"
    elif isinstance(recorded, list) and isinstance(today, list) and len(recorded) == len(today):
        for place, pair in enumerate(zip(recorded, today, strict=True)):
            yield from lacking(*pair, f"{path}/{place}")
    elif recorded != today:
        yield f"{path} was {recorded!r}, and is {today!r}"


def _facts(store):
    facts = _by_id(store.facts.newest(PERSON, EVERY_FACT))
    review = store.review.queues.waiting(PERSON).items
    return {
        "facts": _each(facts, _FACT),
        "bin": _each(store.facts.search_bin(PERSON, ""), _FACT),
        "histories": {f.id: _each(store.facts.history(PERSON, f.id), _VERSION) for f in facts},
        "votes": {
            fact.id: _each(votes, "voter run_id helpful harmful reason at")
            for fact in facts
            if (votes := store.work.votes.on(PERSON, fact.id))
        },
        "told": {
            fact.id: _each(calls, "at actor_id tool summary")
            for fact in facts
            if (calls := store.activity.calls.recipients(PERSON, fact.id))
        },
        "visible": {who.actor_id: _ids(store.facts.newest(who)) for who in READERS},
        "counts": {who.actor_id: store.facts.count(who) for who in READERS},
        "by keyword": {
            word: _ids(hit.fact for hit in store.search.find(AGENT, word, keywords_only=True).hits)
            for word in KEYWORDS
        },
        "conflicts": [_each(item.sides, "at by content") for item in review[Queue.CONFLICTS]],
        "to publish": _each(store.review.publishing.pending(PERSON), "fact.id by at"),
        "renamed sources": store.renamed_sources(),
        "saved searches": store.search.saved.all(PERSON),
    }


def _graph(store):
    named = {name: store.graph.get(PERSON, name) for name in store.graph.names(PERSON)}
    edges = store.graph.whole(PERSON, 1000).edges
    return {
        "entities": {name: _fields(entity, _ENTITY) for name, entity in named.items()},
        "aliases": {name: sorted(entity.aliases) for name, entity in named.items()},
        "relations": sorted(_each(edges, _RELATION), key=str),
    }


def _work(store):
    sessions = _by_id(one for one in store.sessions.recent(PERSON, 1000) if not one.conversation)
    return {
        "sessions": _each(sessions, _SESSION),
        "threads": {
            one.id: [
                entry.fact.id
                for entry in store.sessions.timeline(PERSON, one.id, 1000).thread.entries
            ]
            for one in sessions
        },
        "handoffs": _handoffs(store),
        "covered": store.work.people.covered(PERSON),
        "runs": _each(store.work.runs.newest(PERSON), _RUN),
        "checkpoint": _fields(
            store.work.checkpoints.checklist(AGENT, "login").checkpoint,
            "session_id name status summary",
        ),
        "feature": _fields(store.work.features.get(AGENT, "sso"), "session_id status description"),
    }


def _repository(store):
    note = store.repo.notes.get(AGENT, SHOP, "checkout")
    return {
        "notes": _each(store.repo.notes.history(AGENT, note.address), _NOTE),
        "map": _each(store.repo.behavior.show(AGENT, SHOP).entries, "entry.id entry.text layer at"),
        "map history": _each(
            store.repo.behavior.history(AGENT, SHOP), "id entry_id action text at"
        ),
    }


def _handoffs(store):
    cards = store.handoffs.board(AGENT, include_completed=True).cards
    return _each(_by_id(card.handoff for card in cards), _HANDOFF)


def _by_id(records):
    return sorted(records, key=attrgetter("id"))


def _ids(records):
    return sorted(record.id for record in records)


def _fields(value, names):
    return {name: attrgetter(name)(value) for name in names.split()}


def _each(values, names):
    return [_fields(value, names) for value in values]


def _as_json(value):
    return json.loads(json.dumps(value))
