"""The one briefing: what is most worth telling an agent, within a budget, and each thing once."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from datetime import tzinfo
from typing import NamedTuple

from aidememo_store.activity.recall.lines import WHOLE, correction_line, fact_line, work_line
from aidememo_store.activity.recall.values import AgentContext, by_worth
from aidememo_store.base import markdown
from aidememo_store.base.ids import short_id
from aidememo_store.memory.facts.types import FactType
from aidememo_store.memory.facts.values import FLAGGED, Fact
from aidememo_store.memory.sessions.values import is_ticket
from aidememo_store.search.values import strong_hits
from aidememo_store.work.handoffs.remarks import is_remark

BRIEFING_BYTES = 4000
_GENERAL = "corrections", "open work", "pinned", "rules", "personalisation", "recent"
_TOPICAL = "hits", "lessons", "errors"
_STANDING = {"pinned", "rules"}
_HEADING_BYTES, _FOOTER_BYTES = 26, 190
_NAMED_AGAIN = 5
_HOW_TO_GET_MORE = "For these, raise max_chars or search."
_AS_BEFORE = "all=true repeats them, as after your context was compacted."


class Briefing(NamedTuple):
    text: str
    """Empty if there is nothing to tell."""
    corrected: list[str]
    """The ids of the facts whose corrections it holds."""
    lines: set[str]
    """All that it holds or was spared repeating, to pass as `told` next time."""


class _Line(NamedTuple):
    section: str
    key: str
    text: str
    gist: str
    """What makes it news: the text without a score."""


def write_briefing(
    known: AgentContext,
    zone: tzinfo,
    max_bytes: int = BRIEFING_BYTES,
    width: int | None = None,
    told: Collection[str] = (),
) -> Briefing:
    """Choose lines as if for the first time, and write those that have not been `told`."""
    room = max_bytes - _FOOTER_BYTES - len(_topic_heading(known, []).encode())
    offers = _offers(known, zone, WHOLE if width is None else width)
    chosen = _within(offers, room)
    # A later, shorter offer of a fact that did not fit is the same fact.
    offered = {line.key: line.section for lines, _ in reversed(offers) for line in lines}
    left_out = Counter(section for key, section in offered.items() if key not in chosen)
    left_out.update(known.unlisted)
    new = [line for line in chosen.values() if line.gist not in told]
    again = [line for line in chosen.values() if line.gist in told]

    def section(name: str, level: str = "##") -> str:
        lines = [line.text for line in new if line.section == name]
        return markdown.section(f"{level} {name} ({len(lines)})", lines)

    hits = [section(name, "###") for name in _TOPICAL]
    topic = [_topic_heading(known, again, any(hits)), *hits]
    general = list(map(section, _GENERAL))
    # With no room for every rule, what was asked for must not come after a part of them.
    place = 2 if _STANDING & (+left_out).keys() else 5
    footer = _footer(+left_out, len(again), bool(new))
    blocks = *general[:place], *topic, *general[place:], section("learned"), footer
    shown = {line.key for line in new if line.section == "corrections"}
    corrected = [one.id for one in known.corrections if (one.now or one).id in shown]
    text = markdown.document(*blocks).strip()
    return Briefing(text, corrected, {line.gist for line in chosen.values()})


def _offers(known: AgentContext, zone: tzinfo, width: int) -> list[tuple[list[_Line], float]]:
    """Lines in the order of their worth. Each run has the share of the room that it may take."""

    def plain(section: str, key: str, text: str) -> _Line:
        return _Line(section, key, text, text)

    def facts(section: str, some: Iterable[Fact]) -> list[_Line]:
        return [plain(section, f.id, fact_line(f, zone, width, f.fact_type)) for f in some]

    corrections = [
        plain("corrections", (one.now or one).id, correction_line(one, zone, width))
        for one in known.corrections
    ]
    work = [plain("open work", one.id, work_line(one, zone)) for one in known.open_work]
    found = strong_hits(known.topic.hits) if known.topic else []
    hits = [
        line._replace(text=f"- ({hit.score:.2f} {line.text[3:]}")
        for hit, line in zip(found, facts("hits", (hit.fact for hit in found)), strict=True)
    ]
    preferences = [f for f in known.personalisation if f.fact_type is FactType.PREFERENCE]
    lessons = [f for f in by_worth(known.personalisation) if f.fact_type is not FactType.PREFERENCE]
    recent = [f for f in known.recent if not (is_ticket(f) or is_remark(f))]
    learned = [plain("learned", line, f"- {markdown.inline(line)}") for line in known.learned]
    trusted = facts("personalisation", _trusted(lessons))
    latest = facts("recent", _trusted(recent))
    return [
        (corrections, 0.4),
        (work, 0.3 if hits else 0.45),
        (hits, 0.3),
        (facts("pinned", known.pinned), 1),
        (facts("rules", by_worth(known.rules)), 1),
        (facts("personalisation", by_worth(preferences)), 1),
        *((lines, 1) for lines in (corrections, work, hits)),
        (facts("lessons", _trusted(by_worth(known.topic_lessons))), 0.15),
        (facts("errors", _trusted(by_worth(known.topic_errors))), 0.15),
        (trusted, 0.25),
        (latest[:3], 1),
        (learned[:3], 1),
        *((lines, 1) for lines in (trusted, latest, learned)),
        # Counted, so that nothing is left out in silence.
        (facts("personalisation", lessons), 0),
    ]


def _trusted(facts: Iterable[Fact]) -> list[Fact]:
    return [fact for fact in facts if fact.effectiveness >= FLAGGED]


def _within(offers: Sequence[tuple[list[_Line], float]], room: int) -> dict[str, _Line]:
    chosen: dict[str, _Line] = {}
    sections, left = set[str](), room
    for lines, share in offers:
        allowed, is_first = room * share, share > 0
        for line in lines:
            size = len(line.text.encode()) + 1 + _HEADING_BYTES * (line.section not in sections)
            if line.key not in chosen and size <= left and (size <= allowed or is_first):
                chosen[line.key], is_first = line, False
                sections.add(line.section)
                left, allowed = left - size, allowed - size
    return chosen


def _topic_heading(known: AgentContext, again: Sequence[_Line], has_lines: bool = False) -> str:
    if not (topic := known.topic):
        return ""
    ids = [f"…{short_id(line.key)}" for line in again if line.section == "hits"][:_NAMED_AGAIN]
    remarks = [f"Told before, and on this topic: {', '.join(ids)}."] if ids else []
    if not (has_lines or ids or topic.hits):
        remarks.append("Nothing is stored about it.")
    if not again:
        remarks += [topic.entity.summary[:WHOLE]] if topic.entity and topic.entity.summary else []
        remarks += topic.notices
    heading = f"## topic: {markdown.inline(topic.topic, 80)}"
    return "\n".join((heading, *(f"> {markdown.paragraph(one)}" for one in remarks)))


def _footer(left_out: Counter[str], again: int, has_news: bool) -> str:
    if again:
        news = "" if has_news else "Nothing new. "
        more = f" {left_out.total():,} more did not fit." if left_out and has_news else ""
        return f"> {news}{again:,} lines are as you were told before; {_AS_BEFORE}{more}"
    counts = ", ".join(
        f"{left_out[n]:,} {n}" for n in (*_GENERAL, *_TOPICAL, "learned") if left_out[n]
    )
    return counts and f"> Left out: {counts}. {_HOW_TO_GET_MORE}"
