"""Reads a line such as `redis type:lesson since:7d` as words to search for and a filter."""

from typing import Any, NamedTuple

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.field_terms import split_line
from aidememo_store.base.text import quoted
from aidememo_store.memory.facts.audience import Visibility
from aidememo_store.memory.facts.types import FactType, parse_type
from aidememo_store.memory.facts.values import PROVEN, FactFilter

FIELDS = {
    "type": "types",
    "entity": "entity",
    "actor": "actors",
    "from": "actors",
    "kind": "kinds",
    "user": "user",
    "tag": "tag",
    "file": "files",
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
    "turn": {"turns": True},
    "fact": {"turns": False},
    **{name.value: {"visibility": name.value} for name in Visibility},
}

NAMES = (*FIELDS, "is", "source")


class QueryLine(NamedTuple):
    words: str
    where: FactFilter
    ends_in_a_word: bool
    """So the last word may still be unfinished."""
    source_id: str | None = None
    """The source to search in place of the caller's."""
    notices: tuple[str, ...] = ()


def parse_query_line(line: str) -> QueryLine:
    """Split a line into words and a filter. A filter without a value yet is ignored."""
    words, terms, notices = split_line(line, NAMES)
    chosen: dict[str, Any] = {}
    unwanted_types: set[str] = set()
    for name, value, negated in terms:
        if negated and name != "type":
            raise InvalidInput(f"-{name}: is not a filter; only type: can be negated")
        if negated:
            unwanted_types |= set(map(parse_type, filter(None, value.split(","))))
        elif name in ("type", "kind", "actor", "from", "file"):
            more = filter(None, value.split(",")) if name in ("type", "kind") else [value]
            chosen[FIELDS[name]] = (*chosen.get(FIELDS[name], ()), *more)
        elif name != "is":
            if chosen.setdefault(FIELDS.get(name, name), value) != value:
                raise InvalidInput(f"{name}: can be given only once")
        elif value.lower() in STATES:
            chosen.update(STATES[value.lower()])
        else:
            raise InvalidInput(f"is: takes {', '.join(STATES)}, not {quoted(value)}")
    if unwanted_types:
        wanted = map(parse_type, chosen.get("types", FactType))
        chosen["types"] = tuple(one.value for one in wanted if one not in unwanted_types)
        if not chosen["types"]:
            raise InvalidInput("-type: leaves no type to look for")
    source_id = chosen.pop("source", None)
    is_typing = words[-1:].isalnum()
    return QueryLine(words.strip(), FactFilter(**chosen), is_typing, source_id, tuple(notices))
