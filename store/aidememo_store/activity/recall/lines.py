"""One line of Markdown for each thing that an agent is told: dated, attributed and marked."""

import re
from datetime import tzinfo
from textwrap import indent

from aidememo_store.activity.recall.values import Correction, OpenWork
from aidememo_store.base import markdown
from aidememo_store.base.ids import short_id
from aidememo_store.base.times import to_datetime
from aidememo_store.memory.facts.values import Fact

WHOLE = 400
"""A fact up to this long is not cut, unless the caller asks for shorter ones."""
_CODE_OR_END = re.compile(r"`+[^`]*(?:`+|$)|(?P<sentence>[.!?;](?= )|[。！？])|(?P<word> )")
_CODE_OR_IMPORT = re.compile(r"(?P<code>(?<![\\`])`[^`]+`(?!`))|(?<!\S)@")


def excerpt(text: str, length: int) -> str:
    """The text on one line. A longer one ends with a sentence, or else a word, never in code."""
    if len(line := " ".join(text[: 8 * length + 1000].split())) <= length:
        return markdown.inline(line)
    ends = {"sentence": 0, "word": 0}
    for found in _CODE_OR_END.finditer(line, 0, length + 1):
        if found.lastgroup:
            ends[found.lastgroup] = found.end()
    end = ends["sentence"] if ends["sentence"] > length // 3 else ends["word"]
    return markdown.inline(line[: end or (0 if line.startswith("`") else length)]) + " …"


def day(time: int, zone: tzinfo) -> str:
    return to_datetime(time).astimezone(zone).date().isoformat()


def fact_line(fact: Fact, zone: tzinfo, width: int, *lead: str, entities: bool = True) -> str:
    """Write a fact. Of its entities, only those that the line does not already name are added."""
    standing = map(markdown.inline, fact.marks)
    if fact.turn:
        lead = (*(word for word in lead if word != fact.fact_type), fact.label)
    marks = filter(None, (*lead, None if fact.current else "superseded", *standing))
    label = " ".join((*marks, f"…{short_id(fact.id)}"))
    text = excerpt(fact.text, width + len(fact.heading or ""))
    folded = text.casefold()
    names = ", ".join(name for name in fact.entities if entities and name.casefold() not in folded)
    about = names and f" _[{markdown.inline(names)}]_"
    warnings = "".join(f" **[{markdown.inline(one)}]**" for one in fact.warnings[:3])
    return f"- ({label}) {text}{about}{warnings}{_by(fact.actor_id, fact.time, zone)}"


def rule_entry(fact: Fact) -> str:
    """A fact as an item of an instruction file. It can add no structure, and import no file."""
    if "```" in fact.content and "\n" in fact.content.strip():
        caption = markdown.paragraph(fact.caption or "As follows")
        return f"- {_unimported(caption)}:\n{indent(markdown.block(fact.content), ' ')}"
    return f"- {_unimported(markdown.paragraph(fact.text))}"


def _unimported(line: str) -> str:
    return _CODE_OR_IMPORT.sub(lambda found: found["code"] or "\\@", line)


def work_line(work: OpenWork, zone: tzinfo) -> str:
    name = markdown.inline(work.id) if work.kind == "note" else f"…{short_id(work.id)}"
    label = " ".join(filter(None, (work.kind, work.state, name)))
    details = (f"{key}: {excerpt(text, 140)}" for key, text in work.details.items())
    text = " · ".join((excerpt(work.title, 160), *details))
    return f"- ({label}) {text}{_by(work.actor_id, work.at, zone)}"


def correction_line(correction: Correction, zone: tzinfo, width: int) -> str:
    by = _by(correction.actor_id, correction.at, zone)
    told_id = f"…{short_id(correction.id)}"
    if (now := correction.now) is None:
        told = f"You were told the {correction.fact_type} {told_id}."
        return f"- {told} It has been withdrawn: do not rely on it.{by}"
    was = excerpt(correction.was or "", width // 2)
    told = f'You were told "{was}"' + (f" ({told_id})." if now.id != correction.id else ".")
    label = f"{now.fact_type} …{short_id(now.id)}"
    return f"- ({label}) {told} That has been corrected to: {excerpt(now.text, width)}{by}"


def _by(actor_id: str | None, time: int, zone: tzinfo) -> str:
    return (
        f" — {markdown.inline(actor_id, 40)}, {day(time, zone)}"
        if actor_id
        else f" — {day(time, zone)}"
    )
