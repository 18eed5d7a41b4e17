"""The one briefing: what is most worth telling an agent, within a budget, and each thing once."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import tzinfo
from functools import partial
from itertools import chain, zip_longest
from typing import NamedTuple

from aidememo_store.activity.recall.lines import WHOLE, correction_line, fact_line, work_line
from aidememo_store.activity.recall.values import IN_YOUR_FILES, AgentContext, PerType, by_worth
from aidememo_store.base import markdown
from aidememo_store.base.ids import short_id
from aidememo_store.memory.facts.types import FactType
from aidememo_store.memory.facts.values import FLAGGED, Fact
from aidememo_store.memory.facts.written_first import written
from aidememo_store.memory.sessions.values import is_ticket
from aidememo_store.search.values import strong_hits
from aidememo_store.work.handoffs.remarks import is_remark

BRIEFING_BYTES = 4000
_GENERAL = "corrections", "open work", "pinned", "rules", "personalisation", "recent"
_TOPICAL = "hits", "lessons", "errors"
_STANDING = {"pinned", "rules"}
_HEADING_BYTES, _FOOTER_BYTES = 26, 190
_AROUND_A_TEXT = 35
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


def per_type_for(max_bytes: int) -> PerType:
    """How many facts of each type a briefing of this size could use."""
    return PerType(rules=max_bytes // 130 + 1, personal=max_bytes // 250 + 1)


class _Offer(NamedTuple):
    """Something that could be told. Most never fit, so its line is written only if it may."""

    section: str
    key: str
    least_size: int
    write: Callable[[], str]
    score: float | None = None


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
    topics = {f"topic: {known.topic.topic}"} if known.topic else set()
    # Once the rest has been told, a new topic need not leave room for it.
    topic_share = 1 if told and not any(one in told for one in topics) else 0.3
    offers = _offers(known, zone, WHOLE if width is None else width, topic_share)
    chosen = _within(offers, room)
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
    return Briefing(text, corrected, topics.union(line.gist for line in chosen.values()))


def _offers(
    known: AgentContext, zone: tzinfo, width: int, topic_share: float
) -> list[tuple[list[_Offer], float]]:
    """Runs of offers, by worth, each with the share of the room that it may take."""

    def offer(section: str, fact: Fact, score: float | None = None) -> _Offer:
        size = _AROUND_A_TEXT + (len(fact.content) if len(fact.content) <= width else width // 3)
        write = partial(fact_line, fact, zone, width, fact.fact_type)
        return _Offer(section, fact.id, size, write, score)

    def facts(section: str, some: Iterable[Fact]) -> list[_Offer]:
        return [offer(section, fact) for fact in some]

    corrections = [
        _Offer("corrections", (one.now or one).id, 0, partial(correction_line, one, zone, width))
        for one in known.corrections
    ]
    work = [
        _Offer("open work", one.id, _AROUND_A_TEXT, partial(work_line, one, zone))
        for one in known.open_work
    ]
    found = strong_hits(known.topic.hits) if known.topic else []
    hits = [offer("hits", hit.fact, hit.score) for hit in found]
    preferences = [f for f in known.personalisation if f.fact_type is FactType.PREFERENCE]
    lessons = [f for f in by_worth(known.personalisation) if f.fact_type is not FactType.PREFERENCE]
    recent = [f for f in known.recent if not (is_ticket(f) or is_remark(f))]
    learned = [
        _Offer("learned", line, 0, partial("- {}".format, markdown.inline(line)))
        for line in known.learned
    ]
    rules = by_worth(known.rules)
    preferred = facts("personalisation", by_worth(preferences))
    trusted = facts("personalisation", _trusted(lessons))
    latest = facts("recent", _trusted(written(recent)))
    holding = [rule for rule in rules if not _is_overtaken(rule)]
    # A page's rule counts as anyone's once it has helped.
    firsthand = [rule for rule in holding if not rule.is_from_page or rule.effectiveness > 0]
    return [
        (corrections, 0.4),
        (work, 0.3 if hits else 0.45),
        (hits, topic_share),
        (facts("pinned", known.pinned), 1),
        (preferred, 0.15),
        (facts("rules", firsthand), 1),
        (preferred, 1),
        *((lines, 1) for lines in (corrections, work, hits)),
        (facts("lessons", _trusted(by_worth(known.topic_lessons))), 0.15),
        (facts("errors", _trusted(by_worth(known.topic_errors))), 0.15),
        (trusted, 0.25),
        (facts("rules", written(filter(_is_overtaken, rules))), 1),
        (latest[:3], 1),
        (learned[:3], 1),
        *((lines, 1) for lines in (trusted, latest, learned)),
        (facts("rules", _by_turns(holding) + rules), 1),
        # Counted, so that nothing is left out in silence.
        (facts("personalisation", (f for f in lessons if f.effectiveness < FLAGGED)), 0),
    ]


def _is_overtaken(rule: Fact) -> bool:
    """Whether a rule has a newer value, or is of code that is not here."""
    return bool(rule.newer) or rule.is_of_absent_code


def _by_turns(rules: Sequence[Fact]) -> list[Fact]:
    """Decisions and conventions in turn, so that one long list of rules leaves room for others."""
    kinds = ([rule for rule in rules if rule.fact_type is kind] for kind in FactType)
    return list(filter(None, chain.from_iterable(zip_longest(*kinds))))


def _trusted(facts: Iterable[Fact]) -> list[Fact]:
    return [fact for fact in facts if fact.effectiveness >= FLAGGED]


def _within(offers: Sequence[tuple[list[_Offer], float]], room: int) -> dict[str, _Line]:
    """Take what fits. The first of a run may exceed its share, so that no run is shut out."""
    chosen: dict[str, _Line] = {}
    sections, left = set[str](), room
    for run, share in offers:
        allowed, is_first = room * share, share > 0
        for section, key, least_size, write, score in run:
            most = left if is_first else min(left, allowed)
            if key in chosen or least_size > most:
                continue
            text = gist = write()
            if score is not None:
                text = f"- ({score:.2f} {gist.removeprefix('- (')}"
            size = len(text.encode()) + 1 + _HEADING_BYTES * (section not in sections)
            if size <= most:
                chosen[key], is_first = _Line(section, key, text, gist), False
                sections.add(section)
                left, allowed = left - size, allowed - size
    return chosen


def _topic_heading(known: AgentContext, again: Sequence[_Line], has_lines: bool = False) -> str:
    if not (topic := known.topic):
        return ""
    ids = [f"…{short_id(line.key)}" for line in again if line.section == "hits"][:_NAMED_AGAIN]
    remarks = [f"Told before, and on this topic: {', '.join(ids)}."] if ids else []
    if not (has_lines or ids or topic.hits or IN_YOUR_FILES in topic.notices):
        remarks.append("Nothing is stored about it.")
    if not again:
        remarks += [topic.entity.summary[:WHOLE]] if topic.entity and topic.entity.summary else []
        remarks += topic.notices
    heading = f"## topic: {markdown.inline(topic.topic, 80)}"
    return "\n".join((heading, *(f"> {markdown.paragraph(one)}" for one in remarks)))


def _footer(left_out: Counter[str], again: int, has_news: bool) -> str:
    if again:
        news = "" if has_news else "Nothing new. "
        more = f" {left_out.total():,} more did not fit." if left_out else ""
        return f"> {news}{again:,} lines are as you were told before; {_AS_BEFORE}{more}"
    counts = ", ".join(
        f"{left_out[n]:,} {n}" for n in (*_GENERAL, *_TOPICAL, "learned") if left_out[n]
    )
    return counts and f"> Left out: {counts}. {_HOW_TO_GET_MORE}"
