"""Reads a line such as `redis type:lesson since:7d` as words to search for and a filter."""

import re
from typing import Any, NamedTuple

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.text import quoted
from aidememo_store.memory.facts.audience import Visibility
from aidememo_store.memory.facts.values import PROVEN, FactFilter

FIELDS = {
    "type": "types",
    "entity": "entity",
    "actor": "actors",
    "kind": "kinds",
    "user": "user",
    "tag": "tag",
    "session": "session",
    "since": "since",
    "until": "until",
    "asof": "as_of",
}
STATES: dict[str, dict[str, Any]] = {
    "pinned": {"pinned": True},
    "any": {"current_only": False, "include_archived": True},
    "deleted": {"binned": True},
    "proven": {"min_effectiveness": PROVEN},
    "capsule": {"capsules": True},
    **{name.value: {"visibility": name.value} for name in Visibility},
}

# A quoted phrase comes first, so that a filter's name inside one stays text.
_PART = re.compile(
    rf'(?<!\S)(?P<name>{"|".join(FIELDS)}|is):(?:"(?P<quoted>[^"]*)"?|(?P<bare>\S*))|"[^"]*"',
    re.IGNORECASE,
)


class QueryLine(NamedTuple):
    words: str
    where: FactFilter
    ends_in_a_word: bool
    """So the last word may still be unfinished."""


def parse_query_line(line: str) -> QueryLine:
    """Split a line into words and a filter. A filter without a value yet is ignored."""
    chosen: dict[str, Any] = {}

    def take(part: re.Match[str]) -> str:
        if not part["name"]:
            return part[0]
        name, value = part["name"].lower(), (part["quoted"] or part["bare"] or "").strip()
        if not value:
            pass
        elif name in ("type", "kind", "actor"):
            more = [value] if name == "actor" else filter(None, value.split(","))
            chosen[FIELDS[name]] = (*chosen.get(FIELDS[name], ()), *more)
        elif name != "is":
            if chosen.setdefault(FIELDS[name], value) != value:
                raise InvalidInput(f"{name}: can be given only once")
        elif value.lower() in STATES:
            chosen.update(STATES[value.lower()])
        else:
            raise InvalidInput(f"is: takes {', '.join(STATES)}, not {quoted(value)}")
        return " "

    words = _PART.sub(take, line)
    return QueryLine(words.strip(), FactFilter(**chosen), words[-1:].isalnum())
