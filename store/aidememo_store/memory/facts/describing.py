"""A fact as JSON, for replies, exports and feeds."""

from operator import attrgetter
from typing import Any

from aidememo_store.base.caller import GLOBAL
from aidememo_store.memory.facts.optional import OPTIONAL, cites_in
from aidememo_store.memory.facts.values import Fact

_FILES_NAMED = 8
_SHOWN = [name for name in OPTIONAL if name != "code"]
_shown_values = attrgetter(*_SHOWN)


def particulars(fact: Fact) -> dict[str, Any]:
    """What replies, exports and feeds all say of a fact, under AideMemo's keys."""
    return {
        "tags": fact.tags,
        "source": fact.source,
        "source_id": fact.source_id,
        "actor_id": fact.actor_id,
        "source_confidence": fact.confidence,
        "relevance_score": fact.relevance,
        "created_at": fact.created_at,
        "updated_at": fact.updated_at,
        "observed_at": fact.observed_at,
        "superseded_at": fact.superseded_at,
        "superseded_by": fact.superseded_by,
        "archived_at": fact.archived_at,
    }


def code_of(fact: Fact) -> dict[str, Any]:
    """The commit and branch that it was written on, and what it cites, as far as it has them."""
    record = fact.code or {}
    cites = ["::".join(filter(None, cite[:2])) for cite in cites_in(record)]
    known = {"commit": record.get("commit"), "branch": record.get("branch"), "cites": cites}
    return {key: value for key, value in known.items() if value}


def distinctions(fact: Fact) -> dict[str, Any]:
    """The keys that replies give only for the facts that have them."""
    found = {}
    if any(_shown_values(fact)):
        found = {name: value for name in _SHOWN if (value := getattr(fact, name))}
    if fact.stale:
        found["stale"] = [mark.as_json() for mark in fact.stale]
    if newer := fact.newer:
        found["newer_value"] = {"id": newer.id, "content": newer.content, "time": newer.time}
    if turn := fact.turn:
        found["turn"] = {
            "session_id": fact.sessions[0],
            "conversation": turn.conversation,
            "number": turn.position,
            "edited": turn.edited[:_FILES_NAMED],
        }
    if fact.editors:
        found["edited_by"] = list(fact.editors)
    if fact.readers or fact.source_id == GLOBAL:
        found["visibility"] = fact.visibility.value
        found |= {"shared_with": fact.shared_with} if fact.shared_with else {}
    if fact.helpful or fact.harmful:
        votes = {"helpful": fact.helpful, "harmful": fact.harmful}
        found |= votes | {"effectiveness": round(fact.effectiveness, 3)}
    return found
