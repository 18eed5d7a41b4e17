"""The parameters that narrow a search or an aggregate."""

from dataclasses import replace

from aidememo_mcp.parameters import Arguments, flag, moment, number, text, texts
from aidememo_store.memory.facts.values import FactFilter

FILTERS = {
    # AideMemo declares one type as a string. Several, listed or with commas, work too.
    "fact_type": replace(texts(), schema={"type": "string"}),
    "entity": text(),
    "tag": text(),
    "file": text("Cited path", aliases=("path",)),
    "from_actor": replace(
        texts(aliases=("cross_agent_ids",)), schema={"type": "string", "description": "Writers"}
    ),
    "kind": replace(texts(), schema={"type": "string"}),
    "user_id": text(aliases=("user",)),
    "min_effectiveness": number("-1 to 1; 0.3 is proven"),
    "no_global": flag(listed=False),
    "capsules": flag(listed=False),
    "turns": flag(listed=False, default=None),
    "scope": text(listed=False),
    "domain": text(listed=False),
    "in_session": text("Workflow session"),
    "since": moment("Date, RFC 3339, or 7d"),
    "until": moment("A date is included"),
    "as_of": moment("What was current then"),
    "current_only": flag(default=True),
    "min_confidence": number(listed=False),
    "include_archive": flag(listed=False),
}


def fact_filter(args: Arguments) -> FactFilter:
    return FactFilter(
        types=tuple(args.fact_type),
        entity=args.entity,
        tag=args.tag,
        files=(args.file,) if args.file else (),
        actors=tuple(args.from_actor),
        kinds=tuple(args.kind),
        user=args.user_id,
        min_effectiveness=args.min_effectiveness,
        capsules=args.capsules,
        scope=args.scope,
        domain=args.domain,
        session=args.in_session,
        since=args.since,
        until=args.until,
        as_of=args.as_of,
        min_confidence=args.min_confidence,
        current_only=args.current_only,
        turns=args.turns,
        include_archived=args.include_archive,
    )
