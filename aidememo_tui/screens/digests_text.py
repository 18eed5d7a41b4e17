"""How a digest, a pattern and the health card read."""

from collections.abc import Sequence
from datetime import date, tzinfo

from textual.content import Content

from aidememo_store.activity.digests.values import (
    SHIPPED,
    Digest,
    DigestStatus,
    Event,
    EventKind,
    Pattern,
    PatternEvidence,
    PatternRule,
    PatternState,
)
from aidememo_store.base.text import plural
from aidememo_store.base.times import to_datetime
from aidememo_tui import look
from aidememo_tui.widgets.heat_map import LEVELS

_KINDS = {
    EventKind.SHIP.value: ("↑ shipped", "$text-success"),
    EventKind.SHIP_INTENT.value: ("○ started", "$text-primary"),
    EventKind.APPROVAL.value: ("✓ approved", "$text-success"),
    EventKind.REJECTION.value: ("✗ rejected", "$text-error"),
    EventKind.ABORT.value: ("! aborted", "$text-warning"),
}
_STATES = {
    PatternState.ACTIVE: ("● active", "$text-success"),
    PatternState.DEMOTED: ("↓ demoted", "$text-warning"),
    PatternState.ARCHIVED: ("○ archived", look.MUTED),
}
_RULES = {
    PatternRule.TOOL.value: "3 uses or more, 60% of them approved",
    PatternRule.FILE.value: "shipped on 3 days or more",
    PatternRule.RECURRING.value: "the same message on 2 days or more",
}
_LABEL, _BAR = 11, 20
LEGEND = Content.assemble(("less ", look.MUTED), *LEVELS, (" more", look.MUTED))


def title(day: date, span: str) -> str:
    return {"day": f"{day:%A} {day.day} {day:%B %Y}", "month": f"{day:%B %Y}"}.get(
        span, f"{day:%Y}"
    )


def totals(digest: Digest) -> Content:
    counts = digest.ships, digest.ship_intents, digest.approvals, digest.rejections, digest.aborts
    parts = [
        Content.assemble((f"{count:,}", "bold"), " ", (label[2:], style))
        for count, (label, style) in zip(counts, _KINDS.values(), strict=True)
        if count
    ]
    if digest.files_touched:
        parts[:1] = [Content.assemble(*parts[:1], _files(digest))]
    return Content.styled(" · ", look.MUTED).join(parts) if parts else look.muted("No activity.")


def _files(digest: Digest) -> Content:
    return Content.styled(f" ({plural(digest.files_touched, 'file')})", look.MUTED)


def day_lines(digest: Digest, events: Sequence[Event], zone: tzinfo) -> list[Content]:
    """A day that Helix digested has highlights, and no events."""
    if not events:
        return [*_highlights(digest), *_tools(digest)]
    lines = [_event(event, zone) for event in events]
    if (more := digest.events - len(events)) > 0:
        lines.insert(0, look.muted(f"and {more:,} more, which are not listed"))
    return lines + _tools(digest)


def period_lines(digest: Digest, parts: Sequence[tuple[str, Digest]]) -> list[Content]:
    """`parts` are a month's weeks or a year's months, each with its name."""
    most = max((part.events for _, part in parts), default=0)
    bars = [
        Content.assemble(
            (name.ljust(_LABEL + 1), look.MUTED),
            (("▆" * -(-part.events * _BAR // most)).ljust(_BAR + 1), "$text-success 70%"),
            f"{plural(part.events, 'event')}, {part.ships:,} shipped",
        )
        for name, part in parts
        if part.events
    ]
    return [*bars, *_tools(digest), *_highlights(digest)]


def _event(event: Event, zone: tzinfo) -> Content:
    label, style = _KINDS.get(event.kind, ("?", ""))
    when = f"{to_datetime(event.at).astimezone(zone):%H:%M} "
    aside = event.actor_id or (event.files_count and plural(event.files_count, "file")) or ""
    lead = Content.assemble((when, look.MUTED), (label.ljust(_LABEL), style))
    return Content.assemble(lead, look.line(event.about), "  ", look.muted(aside))


def _section(heading: str, lines: list[Content]) -> list[Content]:
    return [Content(), Content.styled(heading, "bold"), *lines] if lines else []


def _highlights(digest: Digest) -> list[Content]:
    lines = [look.line(f"↑ {text.removeprefix(SHIPPED)}") for text in digest.highlights]
    return _section("First ships", lines)


def _tools(digest: Digest) -> list[Content]:
    tools = sorted(digest.tools.items(), key=lambda item: (-item[1].uses, item[0]))
    lines = [
        look.line(tool) + Content.styled(f"  {use.approvals:,} of {use.uses:,}", look.MUTED)
        for tool, use in tools
    ]
    return _section("Approved", lines)


def pattern_row(pattern: Pattern, width: int) -> Content:
    label, style = _STATES[pattern.state]
    subject = pattern.subject.removeprefix(SHIPPED if pattern.rule == PatternRule.RECURRING else "")
    left = Content.assemble(
        (label.ljust(_LABEL), style),
        (pattern.rule.ljust(10), look.MUTED),
        look.line(subject, "" if pattern.state is PatternState.ACTIVE else look.MUTED),
    )
    brief = f"{pattern.approvals:,} of {pattern.uses:,}"
    right = brief if pattern.rule == PatternRule.TOOL else plural(pattern.days, "day")
    return look.spread(left, look.muted(right), width)


def evidence(pattern: Pattern, sightings: Sequence[PatternEvidence], width: int) -> Content:
    def sighting(one: PatternEvidence) -> str:
        day, is_tool = date.fromisoformat(one.date), pattern.rule == PatternRule.TOOL
        return f"{day.day} {day:%b}" + (f" {one.approvals}/{one.uses}" if is_tool else "")

    # Two lines hold about this many, and the rest are counted.
    dates = list(map(sighting, sightings[: max(width // (9 if pattern.approvals else 6) - 3, 1)]))
    dates += [f"and {more:,} earlier"] if (more := len(sightings) - len(dates)) else []
    said = f"accepted {pattern.accepted}, rejected {pattern.rejected}"
    fields = {
        "Pattern": (look.line(pattern.text), 2),
        "Source": (look.line(pattern.source_id), 1),
        "Rule": (look.line(_RULES[pattern.rule]), 1),
        "Seen": (look.line(", ".join(dates)), 2),
        "Verdicts": (look.line(said if pattern.accepted or pattern.rejected else ""), 1),
        "State": (look.line(pattern.standing), 2),
    }
    return look.stack(
        line
        for label, (text, height) in fields.items()
        if text.plain
        for line in look.labelled(label, text, width, height)
    )


def health(status: DigestStatus, notices: Sequence[str], now: int) -> Content:
    live = status.state == "live"
    spans = zip((status.days, status.months, status.years), ("day", "month", "year"), strict=True)
    states = [f"{count:,} {state}" for state, count in status.patterns.items() if count]
    at = status.last_refresh
    summary = Content.assemble(
        ("● live", "$text-success") if live else ("○ empty", look.MUTED),
        "  ",
        ", ".join(plural(*span) for span in spans),
        (" · ", look.MUTED),
        f"patterns: {', '.join(states) or 'none'}",
    )
    refreshed = f"last refresh with news: {look.ago(now - at)}" if at else "never refreshed"
    state = look.muted(refreshed, "no errors")
    if trouble := status.last_error or " ".join(notices):
        state = look.line(f"✗ {trouble}", "$text-warning")
    return look.stack([summary, state])
