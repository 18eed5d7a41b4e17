"""Events, digests and patterns as JSON."""

from aidememo_mcp.tool import Json, with_notices
from aidememo_store.activity.digests.values import (
    ANSWERS,
    COUNTERS,
    Digest,
    DigestStatus,
    Event,
    EventKind,
    Pattern,
    RecordedEvent,
    Rollup,
)

_MOST_TOOLS = 50


def event(one: Event) -> Json:
    detail: Json = {"tool": one.tool, "summary" if one.kind in ANSWERS else "message": one.message}
    if one.kind == EventKind.SHIP:
        detail = {"message": one.message, "files_count": one.files_count, "files": list(one.files)}
    elif one.kind == EventKind.SHIP_INTENT:
        detail = {"intent": one.intent, "message": one.message}
    about = {"session_id": one.session_id, "handoff_id": one.handoff_id}
    return {
        "at": one.at,
        "kind": one.kind,
        "origin": one.origin,
        "source_id": one.source_id or None,
        "actor_id": one.actor_id,
        "detail": detail | {key: value for key, value in about.items() if value},
    }


def recorded(one: RecordedEvent) -> Json:
    return with_notices({"event": event(one.event), "added": one.is_new}, one.notices)


def _digest(digest: Digest) -> Json:
    tools = sorted(digest.tools.items(), key=lambda item: (-item[1].uses, item[0]))
    omitted = {"tools_omitted": len(tools) - _MOST_TOOLS} if len(tools) > _MOST_TOOLS else {}
    return {
        **{name: getattr(digest, name) for name in COUNTERS},
        "tools_used": {tool: use.uses for tool, use in tools[:_MOST_TOOLS]},
        "tools_approved": {tool: use.approvals for tool, use in tools[:_MOST_TOOLS]},
        **omitted,
        "highlights": digest.highlights,
    }


def day(digest: Digest) -> Json:
    return {"date": digest.key, **_digest(digest)}


def rollup(one: Rollup) -> Json:
    return {"key": one.digest.key, "days": one.days, "final": one.final, **_digest(one.digest)}


def pattern(one: Pattern) -> Json:
    counts = "uses", "approvals", "days", "first_seen", "last_seen", "accepted", "rejected"
    return {
        "id": one.id,
        "source_id": one.source_id or None,
        "rule": one.rule,
        "subject": one.subject,
        "text": one.text,
        "status": one.state.value,
        **{name: getattr(one, name) for name in counts},
    }


def status(one: DigestStatus) -> Json:
    patterns = {state.value: count for state, count in one.patterns.items()}
    return {"state": one.state, **one._asdict(), "patterns": patterns}
