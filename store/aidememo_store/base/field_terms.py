"""Splits a typed line such as `redis from:codex -state:failed` into words and field terms."""

import re
from collections.abc import Collection
from typing import NamedTuple

# A quoted phrase matches too, so that a field's name inside one stays text.
_PART = re.compile(
    r'(?<!\S)(?P<minus>-?)(?P<name>[a-z]{2,12}):(?:"(?P<quoted>[^"]*)"?|(?P<bare>\S*))|"[^"]*"',
    re.IGNORECASE,
)


class FieldTerm(NamedTuple):
    name: str
    """In lower case."""
    value: str
    negated: bool


class SplitLine(NamedTuple):
    text: str
    """The line without its terms."""
    terms: list[FieldTerm]
    notices: list[str]
    """Names the first word that looks like a term, but of no known field."""


def split_line(line: str, fields: Collection[str]) -> SplitLine:
    """A term that has no value yet is dropped, because it is still being typed."""
    terms: list[FieldTerm] = []
    unknown: dict[str, None] = {}

    def take(part: re.Match[str]) -> str:
        name, value = (part["name"] or "").lower(), (part["quoted"] or part["bare"] or "").strip()
        if name not in fields:
            # Not http://host or std::vector.
            if value[:1].isalnum():
                unknown[name] = None
            return part[0]
        if value:
            terms.append(FieldTerm(name, value, bool(part["minus"])))
        return " "

    text = _PART.sub(take, line)
    return SplitLine(text, terms, [_notice(name, fields) for name in list(unknown)[:1]])


def _notice(name: str, fields: Collection[str]) -> str:
    from difflib import get_close_matches

    if close := get_close_matches(name, fields, 1, 0.7):
        return f"{name}: is not a filter. Did you mean {close[0]}:?"
    return f"{name}: is not a filter, so it is taken as words."
