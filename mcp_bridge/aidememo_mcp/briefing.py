"""Sends the briefing that `context`, `session_start` and `workflow_start` share."""

from collections.abc import Mapping, Sequence

from aidememo_mcp import budget
from aidememo_mcp.parameters import Arguments, Parameters, count, flag
from aidememo_mcp.tool import FORMAT, Call, Json, with_notices
from aidememo_store.activity.recall.briefing import BRIEFING_BYTES, per_type_for, write_briefing
from aidememo_store.activity.recall.values import CONTRACT, CORRECTION, AgentContext, PerType
from aidememo_store.base import markdown

RULES_IN_JSON = 20
_MOST_REMEMBERED = 5000
_MORE_PINS = "More facts are pinned: raise pinned_limit, or call aidememo_pinned_context."


def briefing_parameters(*listed: str) -> Parameters:
    """The parameters of a briefing, of which a tool lists `format` and these."""
    return {
        "format": FORMAT,
        "max_chars": count(listed="max_chars" in listed),
        "all": flag("Repeat it all", listed="all" in listed),
        "preview_chars": count(listed=False),
    }


def per_type(args: Arguments, in_json: PerType = CONTRACT) -> PerType:
    return per_type_for(args.max_chars or BRIEFING_BYTES) if args.format == "text" else in_json


def in_text(
    call: Call, args: Arguments, known: AgentContext, heading: str, usual: int = BRIEFING_BYTES
) -> str:
    max_bytes = args.max_chars or usual
    told = () if args.all or call.told is None else call.told
    room = max_bytes - len(heading.encode()) - 3
    written = write_briefing(known, call.store.zone(), room, args.preview_chars, told)
    if call.told is not None:
        # An agent that asks for all may have lost the rest too.
        if args.all or len(call.told) > _MOST_REMEMBERED:
            call.told.clear()
        call.told |= written.lines
    record_corrections(call, written.corrected)
    return budget.fit_text(markdown.document(heading, written.text), max_bytes)


def in_json(
    call: Call,
    reply: Json,
    general: Sequence[str],
    topical: Mapping[str, list[Json]],
    max_chars: int | None,
) -> Json:
    """Fit a reply. Its `general` lists give way in order, then the open work and the topic."""
    if "pinned" in reply and "pinned" in reply.get("left_out", ()):
        reply = with_notices(reply, [_MORE_PINS])
    lists = {name: reply[name] for name in (*general, "open_work") if name in reply}
    lists |= {**topical, **{name: reply[name] for name in ["corrections"] if name in reply}}
    reply = budget.fit(reply, lists, max_chars or call.max_bytes)
    record_corrections(call, [one["told_id"] for one in reply.get("corrections", ())])
    return reply


def record_corrections(call: Call, fact_ids: Sequence[str]) -> None:
    """Note that the caller has heard of these corrections, so that it hears of each once."""
    if fact_ids:
        call.record(CORRECTION, fact_ids)
