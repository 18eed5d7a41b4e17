"""Reads and writes an entry's text. Reading never fails: it lists what is wrong."""

import re
from dataclasses import replace
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.text import as_typed, quoted
from aidememo_store.repo.behavior import front_matter, names
from aidememo_store.repo.behavior.values import BODY_BYTES, MAX_ANCHORS, Anchor, MapEntry

REMOVED = "removed"
_KEYS = "id", "status", "anchors", "verify", "verified_date", "states", "fingerprint"
_LABELS = "Trigger", "Expect", "Must not", "Gotchas"
_LABEL = re.compile(rf"({'|'.join(_LABELS)}):(.*)", re.IGNORECASE | re.ASCII)
_HEADER = re.compile(r"<!--\s*behavior-map\b(.*)-->[ \t]*(?:\n|$)")
_MARKER = re.compile(r"^(?:<{7}|>{7})(?: |$)", re.MULTILINE)


class Header(NamedTuple):
    entry_id: str
    hash: str


def split_header(document: str) -> tuple[Header | None, str]:
    text = as_typed(document).lstrip()
    if not (found := _HEADER.match(text)):
        return None, text
    fields = dict(word.partition("=")[::2] for word in found[1].split())
    return Header(fields.get("id", ""), fields.get("hash", "")), text[found.end() :]


@lru_cache(maxsize=4096)
def parse(entry_id: str, text: str) -> MapEntry:
    problems: list[str] = []
    fields, body = front_matter.split(text, problems)
    is_unreadable = bool(problems) and not fields
    has_markers = bool(_MARKER.search(text))

    def one(key: str) -> str:
        if len(values := fields.get(key, [])) > 1:
            problems.append(f"{key} takes one value")
        return values[0] if values else ""

    if unknown := [quoted(key) for key in fields if key not in _KEYS]:
        problems.append(f"unknown key {', '.join(unknown)} (use {', '.join(_KEYS[:-1])})")
    if (named := one("id")).lower() != entry_id:
        problems.append(f"id must be {entry_id}" + f", not {quoted(named)}" * bool(named))
    status = one("status").lower()
    # A tombstone needs nothing else.
    lacks = [] if status == REMOVED else problems
    entry = MapEntry(
        id=entry_id,
        text=text,
        status=status,
        anchors=_anchors(fields.get("anchors", []), lacks),
        verify=one("verify"),
        verified_date=one("verified_date") or None,
        states=tuple(fields.get("states", ())),
        fingerprint=one("fingerprint") or None,
        body=body,
        sections=_sections(body, lacks),
        problems=(),
    )
    lacks += _field_problems(entry)
    if has_markers:
        return replace(entry, problems=("it still holds conflict markers",))
    return replace(entry, problems=tuple(problems[:1] if is_unreadable else problems))


def rendered(entry: MapEntry) -> str:
    fields = {
        "id": entry.id,
        "status": entry.status,
        "anchors": [str(anchor) for anchor in entry.anchors],
        "verify": entry.verify,
        "verified_date": entry.verified_date,
        "states": entry.states,
        "fingerprint": entry.fingerprint,
    }
    return front_matter.joined(fields, entry.body)


def tombstone(entry_id: str) -> str:
    return front_matter.joined({"id": entry_id, "status": REMOVED}, "")


def living(entry_id: str, text: str | None) -> MapEntry | None:
    """Parse an entry. None for no text, and for a tombstone."""
    entry = parse(entry_id, text) if text and text.strip() else None
    return entry if entry and entry.status != REMOVED else None


def same(one: MapEntry | None, other: MapEntry | None) -> bool:
    """Whether two entries say the same, ignoring fingerprints and layout."""
    first, second = (
        entry and (entry.text if entry.problems else rendered(replace(entry, fingerprint=None)))
        for entry in (one, other)
    )
    return first == second


def _anchors(given: list[str], problems: list[str]) -> tuple[Anchor, ...]:
    anchors = []
    for text in given:
        try:
            anchors.append(names.anchor(text))
        except InvalidInput as error:
            problems.append(str(error))
    if not 1 <= (count := len(set(given))) <= MAX_ANCHORS:
        problems.append(f"anchors must list 1 to {MAX_ANCHORS} paths, not {count}")
    return tuple(dict.fromkeys(anchors))


def _sections(body: str, problems: list[str]) -> dict[str, str]:
    sections: dict[str, str] = {}
    label, strays = None, []
    for line in filter(str.strip, body.split("\n")):
        if found := _LABEL.match(line):
            if (label := found[1].capitalize()) in sections:
                problems.append(f"{label}: is given twice")
            sections[label] = found[2].strip()
        elif label and line.startswith(("  ", "\t", "- ")):
            sections[label] = f"{sections[label]}\n{line.strip()}".strip()
        else:
            strays.append(line)
    if strays:
        problems.append(
            f"{quoted(strays[0])} must start with one of {':, '.join(_LABELS)}:, or continue "
            "one with two spaces or '- '"
        )
    problems += [f"{label}: is required" for label in _LABELS[:2] if not sections.get(label)]
    if (size := len(body.encode())) > BODY_BYTES:
        problems.append(f"the body is {size:,} bytes, and the limit is {BODY_BYTES:,}")
    return {label: text for label, text in sections.items() if text}


def _field_problems(entry: MapEntry) -> list[str]:
    problems = []
    if entry.status not in ("verified", "unverified"):
        problems.append("status must be verified or unverified")
    if not entry.verify.lower().removeprefix("judgment:").strip():
        problems.append("verify is required: a command, or 'judgment: what to look at'")
    if entry.verified_date and not _is_date(entry.verified_date):
        problems.append(f"verified_date {quoted(entry.verified_date)} must be YYYY-MM-DD")
    elif entry.status == "verified" and not entry.verified_date:
        problems.append("a verified entry needs verified_date: YYYY-MM-DD")
    malformed = (state for state in entry.states if not _is_transition(state))
    return problems + [f"state {quoted(one)} must be 'from --event--> to'" for one in malformed]


def _is_transition(text: str) -> bool:
    before, _, after = text.partition("-->")
    origin, _, event = before.partition("--")
    return all(part.strip() for part in (origin, event, after))


def _is_date(text: str) -> bool:
    try:
        return date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False
