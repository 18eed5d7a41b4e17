"""Handoffs and sessions as JSON, for both ends. The contract's keys are kept, and others added."""

from collections.abc import Hashable
from dataclasses import asdict, replace
from functools import cache
from typing import Any, TypeVar, cast

from pydantic import TypeAdapter, ValidationError

from aidememo_mcp import shapes
from aidememo_mcp.parameters import (
    REQUIRED,
    Arguments,
    Parameter,
    count,
    flag,
    mapping,
    moment,
    number,
    read_arguments,
    records,
    text,
    texts,
)
from aidememo_mcp.tool import Json
from aidememo_store.base.errors import Unavailable
from aidememo_store.base.times import Zone
from aidememo_store.memory.facts.optional import OPTIONAL, Capsule, fields_of
from aidememo_store.memory.facts.values import Fact
from aidememo_store.team.remote.values import ProjectHandoff, SharedFact, SharedSession
from aidememo_store.work.handoffs.urgency import parse_due
from aidememo_store.work.handoffs.values import AgentRoute, AttachedFacts, Brief, Handoff

T = TypeVar("T")

_ATTACHED = "result", "verdict_reason", "remark"
_PARAMETERS: dict[type, Parameter] = {str: text(), dict: mapping(), list: texts()}
_CAPSULE = {
    name: text() if kind is str else texts() for name, kind in Capsule.__annotations__.items()
}
FACT = {
    "content": text(default=REQUIRED),
    "fact_type": text(),
    "entities": texts(),
    "tags": texts(),
    "source": text(),
    "confidence": number(),
    "observed_at": moment(),
    **{name: _PARAMETERS[rules.holds] for name, rules in OPTIONAL.items()},
    "fact_id": text(),
    "author": text(),
    "editors": texts(),
    "replaces": texts(),
}
SESSION = {
    "session_id": text(default=REQUIRED),
    "topic": text(default=REQUIRED),
    "source": text(),
    "facts": replace(records(FACT, "facts"), default=()),
    "withdrawn": texts(),
}
STEP = {
    **dict.fromkeys(("text", "claim_id", "result_fact_id", "outcome", "to_actor"), text()),
    "priority": text(),
    "due_at": moment(),
    "send_back": flag(),
    "result_revision": count(),
}
CLAIMED_STEPS = "accept", "heartbeat", "return"
"""The steps that a server takes only with a claim."""
BRIEF = {
    "session_id": text(default=REQUIRED),
    "to_actor": text(default=REQUIRED),
    "due_at": moment(),
    **dict.fromkeys(("focus", "done_when", "priority", "template", "note", "behaviors"), text()),
    **dict.fromkeys(("from_agent", "from_profile", "to_agent", "to_profile"), text()),
}


def fact_from(args: Arguments) -> SharedFact:
    parts = fields_of(args, FACT)
    parts["capsule"] = args.capsule and vars(read_arguments(_CAPSULE, args.capsule))
    return SharedFact(**parts)


def session_json(shared: SharedSession) -> Json:
    named = {"session_id": shared.session_id, "topic": shared.title, "source": shared.source}
    return named | {"facts": list(map(asdict, shared.facts)), "withdrawn": shared.withdrawn}


def session_from(args: Arguments) -> SharedSession:
    facts = list(map(fact_from, args.facts))
    return SharedSession(args.session_id, args.topic, args.source, facts, args.withdrawn)


def brief_json(brief: Brief) -> Json:
    routes = {
        f"{side}_{part}": value
        for side, route in (("from", brief.from_route), ("to", brief.to_route))
        for part, value in route._asdict().items()
    }
    return routes | {name: getattr(brief, name) for name in BRIEF if name not in routes}


def brief_from(args: Arguments, now: int, zone: Zone) -> Brief:
    return Brief(
        args.session_id,
        args.to_actor,
        args.focus,
        args.done_when,
        AgentRoute.parse("from", None, args.from_agent, args.from_profile),
        AgentRoute.parse("to", None, args.to_agent, args.to_profile),
        priority=args.priority,
        due_at=None if args.due_at is None else parse_due(args.due_at, now, zone()),
        template=args.template,
        note=args.note,
        behaviors=args.behaviors,
    )


def contract_record(handoff: Handoff) -> Json:
    """Shape a handoff as AideMemo's contract has it. A claim never expires, and the context is the
    packet."""
    return shapes.assignment(handoff) | {
        "context_id": handoff.id,
        "claim_heartbeat_at_ms": handoff.last_heartbeat_at or handoff.accepted_at,
        "claim_expires_at_ms": None,
    }


def record_json(record: ProjectHandoff) -> Json:
    handoff = record.handoff
    return {
        "project_seq": handoff.num,
        "revision": handoff.revision,
        "record": asdict(handoff) | contract_record(handoff),
        "attached": {k: (fact := getattr(record.attached, k)) and asdict(fact) for k in _ATTACHED},
        "result_is_hidden": record.attached.result_is_hidden,
        "given_ids": record.given_ids,
    }


def record_from(reply: Any) -> ProjectHandoff:
    attached = parsed(dict[str, Fact | None], reply, "attached")
    result, reason, remark = map(attached.get, _ATTACHED)
    return ProjectHandoff(
        parsed(Handoff, reply, "record"),
        AttachedFacts(result, reason, remark, bool(reply.get("result_is_hidden"))),
        parsed(dict[str, str], reply, "given_ids"),
    )


def parsed(kind: type[T], reply: Any, key: str) -> T:
    """One part of a server's reply."""
    try:
        return cast(T, _adapter(cast(Hashable, kind)).validate_python(reply[key]))
    except (ValidationError, KeyError, TypeError):
        raise Unavailable(
            f"the server's reply has no {key} that this version reads; upgrade both ends"
        ) from None


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
