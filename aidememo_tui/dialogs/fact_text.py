"""A fact in full: its details, its history and who was told it."""

import json
from collections.abc import Iterable
from contextlib import suppress
from datetime import tzinfo

from textual.content import Content

from aidememo_store.base.errors import NotFound
from aidememo_store.base.ids import short_id
from aidememo_store.base.text import one_line, printable
from aidememo_store.memory.facts.describing import code_of
from aidememo_store.memory.facts.diffs import (
    DiffSpan,
    VersionChange,
    label_changes,
    steps,
    word_diff,
)
from aidememo_store.memory.facts.values import DEFAULT_CONFIDENCE, Fact, Version
from aidememo_store.work.sessions.story import who
from aidememo_tui import look
from aidememo_tui.dialogs.fact_standing import audience
from aidememo_tui.seat import Seat

Entry = tuple[Content, Content]
"""A label, and what wraps beside it."""

_VERSIONS_SHOWN = 100
_FACTS_NAMED = 4
_EXCERPT_WIDTH = 74
_CONTEXT = 60
_LEAD_IN = 10
_LABELS = "$text-accent"
_LONGEST_CHANGE = 1000
_COMPARED = 4000
_ACTIONS = {
    "add": "added",
    "repeat": "stated again",
    "retract": "a repeat taken back",
    "link": "linked",
    "unlink": "its entity deleted",
    "relink": "its entity restored",
    "edit": "edited",
    "revert": "changed back",
    "confirm": "confirmed for changed code",
    "pin": "pinned",
    "unpin": "unpinned",
    "supersede": "superseded",
    "reinstate": "made current again",
    "archive": "archived",
    "unarchive": "unarchived",
    "move": "moved to another source",
    "delete": "put in the bin",
    "restore": "restored from the bin",
    "feedback": "rated",
}


def excerpt(facts: list[Fact], indent: int = 0) -> Content:
    """Which facts a dialog is about."""
    width = _EXCERPT_WIDTH - indent
    if len(facts) == 1:
        return look.stack(look.clipped(look.badged(facts[0]), width, 3))
    lines = [look.fact_line(fact).truncate(width, ellipsis=True) for fact in facts[:_FACTS_NAMED]]
    more = len(facts) - _FACTS_NAMED
    return look.stack(lines + [look.muted(f"and {more:,} more")] * (more > 0))


def version_line(version: Version, fact: Fact, zone: tzinfo) -> tuple[Content, Content]:
    """What restoring the version would change, and whose it was."""
    labels = look.line(" ".join(label_changes(fact, version)), _LABELS)
    spans = [
        DiffSpan(kind, " ".join(text.splitlines()))
        for kind, text in word_diff(fact.content, version.content)
    ]
    if len(spans) > 1 and spans[0].kind == "same" and len(spans[0].text) > _LEAD_IN:
        spans[0] = DiffSpan("same", "…" + spans[0].text[-_LEAD_IN:])
    whose = look.muted(who(version.actor_id, version.person), look.moment(version.at, zone))
    return Content.assemble(labels, "  " if labels else "", diff(spans)), whose


def diff(spans: Iterable[DiffSpan]) -> Content:
    """What went is struck out in [brackets], and what came is underlined."""
    parts = []
    for kind, whole in spans:
        text, keep = printable(whole).expandtabs(4), _CONTEXT if kind == "same" else _LONGEST_CHANGE
        text = f"{text[:keep]} … {text[-keep:]}" if len(text) > 3 * keep else text
        if kind == "removed":
            parts.append(Content.styled(f"[{text}]", "strike $text-error"))
        else:
            parts.append(Content.styled(text, "underline $text-success" if kind == "added" else ""))
    return Content.assemble(*parts)


def change_line(before: str, after: str, room: int) -> Content:
    """A `diff` on one line, which starts where `room` cells still show its first change."""
    text = diff(word_diff(one_line(before, _COMPARED), one_line(after, _COMPARED)))
    first = next((span.start for span in text.spans if span.style), 0)
    return look.in_sight(text, first, room // 2)


def beyond(other: str, text: str) -> Content:
    """The text, with the words that the other lacks marked."""
    styles = {"same": "", "added": look.CHANGED}
    spans = word_diff(other, text)
    return Content.assemble(*((one.text, styles[one.kind]) for one in spans if one.kind in styles))


def heading(fact: Fact) -> Content:
    state = look.muted(
        "pinned" if fact.pinned else None,
        None if fact.current else "superseded",
        "archived" if fact.archived_at else None,
    )
    if fact.turn:
        state = look.muted(f"{fact.turn.position} of {fact.turn.conversation}")
    binned = ("in the bin: agents cannot see it  ", "$text-warning") if fact.deleted_at else ""
    kind = look.type_label(fact.label).stylize("bold")
    top = Content.assemble(kind, "  ", look.badges(fact), binned, state)
    return look.stack(filter(None, (top, look.line(fact.caption, "bold"))))


def in_full(fact: Fact) -> Content:
    return look.stack(filter(None, (look.line(fact.caption, "bold"), look.passage(fact.content))))


def published_with(fact: Fact) -> list[Content]:
    """What goes along with the text when a fact becomes global."""
    parts = {"Tags": ", ".join(fact.tags), "Citation": fact.source, **_particulars(fact)}
    return [look.passage(f"{label}: {text}", look.MUTED) for label, text in parts.items() if text]


def _particulars(fact: Fact) -> dict[str, str | None]:
    capsule = fact.capsule or {}
    return {
        "Kind": fact.kind,
        "User": fact.user_id,
        "Scope": capsule.get("scope"),
        "Workspace": capsule.get("workspace"),
        "Project": capsule.get("project"),
        "Domains": ", ".join(capsule.get("domains", ())),
        "References": ", ".join(capsule.get("refs", ())),
        "Verified by": capsule.get("verified_by"),
    }


def turn_details(seat: Seat, fact: Fact) -> list[Entry]:
    known = {
        "When": look.moment(fact.time, seat.store.zone()),
        "Source": fact.source_id,
        "Conversation": fact.source,
    }
    return [(look.muted(label), look.line(text)) for label, text in known.items() if text]


def details(seat: Seat, fact: Fact) -> list[Entry]:
    titles = [seat.store.sessions.get(seat.caller, id_).title for id_ in fact.sessions[-5:]]
    code = code_of(fact)
    known: dict[str, object] = {
        "Newer value": fact.newer and f"…{short_id(fact.newer.id)} {fact.newer.content}",
        "About": ", ".join(fact.entities),
        "Tags": ", ".join(fact.tags),
        "Session": "; ".join(titles),
        "Source": look.source_of(fact),
        "Read by": audience(fact),
        "Edited by": ", ".join(fact.editors),
        "Citation": fact.source,
        "Cites": ", ".join(code.get("cites", ())),
        "Written at": " on ".join(
            filter(None, (str(code.get("commit", ""))[:8], str(code.get("branch", ""))))
        ),
        **_particulars(fact),
        "Confidence": fact.confidence != DEFAULT_CONFIDENCE and f"{fact.confidence:.2f}",
        "Metadata": fact.metadata and json.dumps(fact.metadata, ensure_ascii=False),
        "Happened": fact.observed_at and look.moment(fact.observed_at, seat.zone, with_year=True),
        "Replaced by": fact.superseded_by,
        "Id": fact.id,
    }
    return [(look.muted(label), look.line(str(text))) for label, text in known.items() if text]


def history(seat: Seat, fact: Fact) -> list[Entry]:
    versions = seat.store.facts.history(seat.caller, fact.id)
    earlier = len(versions) - _VERSIONS_SHOWN
    cut = look.muted(f"{earlier:,} earlier changes: aidememo fact history {short_id(fact.id)}")
    return [(Content(), cut)] * (earlier > 0) + [
        (look.muted(look.moment(step.version.at, seat.zone)), _change(step, fact, len(versions)))
        for step in steps(versions[-_VERSIONS_SHOWN:])
    ]


def recipients(seat: Seat, fact: Fact) -> list[Entry]:
    if seat.profile:
        return [(Content(), look.muted("Only the server knows."))]
    calls = []
    with suppress(NotFound):
        calls = seat.store.activity.calls.recipients(seat.caller, fact.id)
    return [
        (
            look.muted(look.moment(call.at, seat.zone)),
            Content.assemble(
                look.line(who(call.actor_id, None)), " ", look.muted(f"by {call.tool}")
            ),
        )
        for call in calls
    ] or [(Content(), look.muted("No agent, as far back as the activity log goes."))]


def _change(step: VersionChange, fact: Fact, among: int) -> Content:
    version = step.version
    line = Content.assemble(
        (f"…{short_id(version.fact_id)} " if version.fact_id != fact.id else "", look.MUTED),
        _ACTIONS.get(version.action, version.action),
        (" by ", look.MUTED),
        look.line(who(version.actor_id, version.person)),
        "  ",
        look.line(" ".join(step.labels), _LABELS),
    )
    return look.stack([line, diff(step.text)]) if step.text and among > 1 else line
