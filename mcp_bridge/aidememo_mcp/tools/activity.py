"""aidememo_activity."""

from aidememo_mcp import budget
from aidememo_mcp.parameters import Arguments, choice, count, moment, text, texts
from aidememo_mcp.tool import FORMAT, Call, Json, Reply, ToolAction, chosen, tool, with_notices
from aidememo_mcp.tools import activity_shapes as shapes
from aidememo_store.activity.digests.values import (
    ANSWERS,
    EventKind,
    EventReport,
    PatternState,
    Span,
)


def _days(call: Call, args: Arguments) -> Json:
    history = call.store.activity.digests.history(call.caller)
    days = list(map(shapes.day, reversed(history.days(args.since, args.until))))
    reply = with_notices({"days": days}, history.notices)
    return budget.fit(reply, {"days": days}, call.max_bytes, "Give until for the older days.")


def _patterns(call: Call, args: Arguments) -> Json:
    history = call.store.activity.digests.history(call.caller)
    found = history.patterns(args.status and PatternState(args.status))
    patterns = list(map(shapes.pattern, found[: args.limit]))
    reply = with_notices({"patterns": patterns, "total": len(found)}, history.notices)
    return budget.fit(reply, {"patterns": patterns}, call.max_bytes, "The strongest come first.")


def _summary(call: Call, args: Arguments) -> Json:
    history = call.store.activity.digests.history(call.caller)
    span: Span = args.period or ("year" if args.key and "-" not in args.key else "month")
    return with_notices(shapes.rollup(history.summary(span, args.key)), history.notices)


def _status(call: Call, _: Arguments) -> Json:
    return shapes.status(call.store.activity.digests.status(call.caller))


def _record(call: Call, args: Arguments) -> Json:
    report = EventReport._make(getattr(args, name) for name in EventReport._fields)
    caller = call.worker(args, args.session_id)
    return shapes.recorded(call.store.activity.digests.record(caller, report))


_ACTIONS = {
    "days": ToolAction(_days),
    "patterns": ToolAction(_patterns),
    "summary": ToolAction(_summary),
    "status": ToolAction(_status),
    "record": ToolAction(_record, ("kind",)),
}


@tool(
    "What was shipped, approved and aborted: by day, in a month's or year's summary, and as "
    "patterns. Commits, workflows, handoffs and runs count by themselves; record only other work.",
    read_only=False,
    action=choice(tuple(_ACTIONS), default="days"),
    since=text("Date, or like 30d"),
    until=text(),
    period=choice(("month", "year")),
    key=text("2026-05 or 2026; with record, prevents repeats"),
    status=choice(tuple(PatternState), listed=False),
    limit=count(default=30, listed=False),
    kind=choice(tuple(kind.value for kind in EventKind if kind not in ANSWERS)),
    message=text(),
    files=texts(),
    tool=text("What was aborted"),
    files_count=count(listed=False),
    intent=text(listed=False),
    at=moment(listed=False),
    session_id=text(listed=False),
    format=FORMAT,
)
def activity(call: Call, args: Arguments) -> Reply:
    return chosen(_ACTIONS, args).run(call, args)
