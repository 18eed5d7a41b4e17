"""aidememo_aggregate."""

from aidememo_mcp import budget, outlines
from aidememo_mcp.filters import FILTERS, fact_filter
from aidememo_mcp.parameters import REQUIRED, Arguments, choice, count, number, text, texts
from aidememo_mcp.tool import Call, Json, Reply, operation, with_notices
from aidememo_store.base import markdown
from aidememo_store.base.text import shorten
from aidememo_store.base.watching import watched
from aidememo_store.memory.facts.values import Fact
from aidememo_store.search.totals.values import Aggregation, Figure, Grouping, Mention, Op

_IDS_PER_GROUP = 5
_LISTED, _LISTED_BRIEFLY = 50, 5
_QUERY_ECHOED = 1000
_TERMS_LISTED = 50
_BYTES_PER_DATE = 26
"""Twice what one takes, which leaves half of a reply for the rest."""
_LISTS = ("near_matches", "denied", "evidence", "ambiguous", "items", "events", "groups")
"""Least important first."""
_HINT = "The figures cover every matching fact; narrow the call to list the rest."


def _listed(call: Call, args: Arguments) -> int:
    """An agent that asks for groups, or for text, wants the figures and little of the evidence."""
    is_brief = args.format == "text" or (call.max_bytes and args.group_by)
    return int(args.limit) if args.limit is not None else _LISTED_BRIEFLY if is_brief else _LISTED


def _total(call: Call, args: Arguments) -> Aggregation:
    return call.store.search.totals.run(
        call.caller,
        args.query,
        Op(args.op),
        fact_filter(args),
        limit=_listed(call, args),
        exclude=[call.store.facts.get(call.caller, id_).id for id_ in args.exclude],
        include=[call.store.facts.get(call.caller, id_).id for id_ in args.include],
        match_any=args.match == "any",
        group_by=Grouping(args.group_by) if args.group_by else None,
        progress=watched,
    )


@operation(
    "Counts, money and time totals, and timelines over the facts that hold all of the words.",
    _total,
    lambda result: (
        [one.fact.id for one in result.mentions + result.ambiguous]
        + [fact.id for fact in result.near + result.denied]
    ),
    read_only=True,
    query=text("Topic words, or * for all", default=REQUIRED),
    op=choice(tuple(op.value for op in Op), default=Op.COUNT.value),
    group_by=choice(tuple(grouping.value for grouping in Grouping)),
    match=choice(("all", "any"), default="all"),
    limit=count("Bounds lists, never totals"),
    preview_chars=count(default=120, listed=False),
    relevance_threshold=number(listed=False),
    exclude=texts(listed=False),
    include=texts(listed=False),
    **FILTERS,
)
def aggregate(call: Call, args: Arguments, result: Aggregation) -> Reply:
    if args.format == "text":
        return budget.fit_text(_outline(result, outlines.Style.of(call, args)), call.max_bytes)
    reply = {
        "op": args.op,
        "query": shorten(args.query, _QUERY_ECHOED),
        "headline": result.headline,
        "terms": result.terms[:_TERMS_LISTED],
        "matched": result.matched,
        "partial_matches": result.partial,
        "facts_considered": result.matched,
        **_answer(result, args.preview_chars),
    }
    if args.group_by or result.op is Op.BY_ENTITY:
        reply["group_count"] = len(result.figures)
        reply["groups"] = [
            _group(result, figure)
            for figure in result.figures[: _LISTED if args.limit is None else args.limit]
        ]
    if result.op.sums or result.op.reads_dates:
        reply["facts_filtered_out"] = 0
        reply["ambiguous_count"] = result.ambiguous_count
        reply["ambiguous"] = [_evidence(item, args.preview_chars) for item in result.ambiguous]
    for key, beside in ("near_matches", result.near), ("denied", result.denied):
        if beside:
            reply[key] = [
                {"id": f.id, "content": shorten(f.content, args.preview_chars)} for f in beside
            ]
    if "dates" in reply and call.max_bytes:
        # `budget.fit` shrinks lists of objects only. `distinct_count` shows that some are missing.
        del reply["dates"][call.max_bytes // _BYTES_PER_DATE :]
    lists = {name: reply[name] for name in _LISTS if name in reply}
    return budget.fit(with_notices(reply, result.notices), lists, call.max_bytes, _HINT)


def _outline(result: Aggregation, style: outlines.Style) -> str:
    def listed(heading: str, mentions: list[Mention]) -> str:
        lines = outlines.fact_lines([one.fact for one in mentions], style)
        read = (
            ", ".join(filter(None, (one.display * bool(one.text), one.reason))) for one in mentions
        )
        lines = [
            line + (said and f" → {markdown.inline(said)}")
            for line, said in zip(lines, read, strict=True)
        ]
        return markdown.section(f"## {heading}", lines)

    figures = result.figures if result.group_by else []
    groups = [f"- {markdown.paragraph(one.label)}: {one.display}" for one in figures[:_LISTED]]
    more = [f"- and {len(figures) - _LISTED:,} more"] * (len(figures) > _LISTED)
    return markdown.document(
        f"# {markdown.inline(result.headline)}",
        "\n".join(f"> {markdown.paragraph(notice)}" for notice in result.notices),
        markdown.section(f"## by {result.group_by}", groups + more),
        listed("evidence", result.mentions),
        listed("ambiguous, not counted", result.ambiguous),
        markdown.section("## denied, not counted", outlines.fact_lines(result.denied, style)),
        markdown.section("## near matches, not counted", outlines.fact_lines(result.near, style)),
    )


def _answer(result: Aggregation, preview_chars: int) -> Json:
    """The keys that are particular to the op."""
    if result.op is Op.BY_ENTITY:
        return {}
    if result.op in (Op.COUNT, Op.ENUMERATE):
        items = [_item(mention, preview_chars) for mention in result.mentions]
        return {"event_count": result.counted, "items": items}
    if result.op is Op.TIMELINE:
        events = [_event(mention, preview_chars) for mention in result.mentions]
        return {"zone": result.zone, "event_count": result.counted, "events": events}
    evidence = [_evidence(mention, preview_chars) for mention in result.mentions]
    if result.op is Op.COUNT_DISTINCT_DATES:
        dates = {"distinct_count": result.distinct_dates, "dates": result.dates}
        return {"zone": result.zone, **dates, "evidence": evidence}
    sums = _money(result) if result.op is Op.SUM_CURRENCY else _duration(result)
    return {**sums, "likely_repeats": result.likely_repeats, "evidence": evidence}


def _money(result: Aggregation) -> Json:
    by_unit = [
        {
            "unit": total.unit,
            "total": float(total.value),
            "exact": f"{total.value:f}",
            "total_with_repeats": float(total.with_repeats),
            "mentions": total.mentions,
            "samples": total.samples,
        }
        for total in result.totals
    ]
    return {"by_unit": by_unit}


def _duration(result: Aggregation) -> Json:
    [total] = result.totals
    return {
        **{f"total_{unit}": float(value) for unit, value in total.in_time_units().items()},
        "total_seconds_with_repeats": float(total.with_repeats),
        "mentions": total.mentions,
        "samples": total.samples,
    }


def _group(result: Aggregation, figure: Figure) -> Json:
    group: Json = {str(result.group_by): figure.key, "count": len(figure.fact_ids)}
    if figure.label != figure.key:
        group["label"] = figure.label
    if result.op is Op.BY_ENTITY:
        group |= {"fact_types": figure.fact_types, "max_score": round(figure.best_score, 4)}
    return group | {
        "value": float(figure.value),
        "unit": figure.unit,
        "display": figure.display,
        "fact_ids": figure.fact_ids[:_IDS_PER_GROUP],
    }


def _preview(fact: Fact, length: int) -> Json:
    heading = {"heading": fact.heading} if fact.heading else {}
    return {"content": shorten(fact.content, length), **heading}


def _item(mention: Mention, preview_chars: int) -> Json:
    fact = mention.fact
    return {
        "id": fact.id,
        **_preview(fact, preview_chars),
        "fact_type": fact.fact_type.value,
        "score": round(mention.score, 4),
        "entities": fact.entity_names,
    }


def _event(mention: Mention, preview_chars: int) -> Json:
    return {
        "date": mention.when,
        "fact_id": mention.fact.id,
        "raw": mention.text,
        **_preview(mention.fact, preview_chars),
    }


def _evidence(mention: Mention, preview_chars: int) -> Json:
    return {
        "fact_id": mention.fact.id,
        "raw": mention.text,
        **({"value": mention.display} if mention.display else {}),
        **({} if mention.counted else {"not_counted": mention.reason}),
        **_preview(mention.fact, preview_chars),
    }
