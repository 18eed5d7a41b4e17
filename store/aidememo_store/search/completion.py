"""Finishes the filter at the end of a query line."""

import re

from sqlalchemy import ClauseElement, String, bindparam, select

from aidememo_store.base.caller import View
from aidememo_store.db.statements import prepared
from aidememo_store.db.tables import actors
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.kinds import KINDS
from aidememo_store.memory.facts.tables import fact_tags, facts
from aidememo_store.memory.facts.types import FactType
from aidememo_store.memory.graph.entities import first_name_between
from aidememo_store.memory.sessions.tables import sessions
from aidememo_store.search.query_line import NAMES, STATES

_LAST_PART = re.compile(
    r'(?<!\S)-?(?P<name>[a-z]{2,7})(?::(?P<value>"[^"]*|[^\s"]*))?\Z', re.IGNORECASE
)
_TIMES = ("today", "yesterday", "1h", "7d", "30d")
_FIXED = {
    "type": tuple(FactType),
    "kind": tuple(KINDS),
    "is": tuple(STATES),
    "since": _TIMES,
    "until": _TIMES,
    "asof": _TIMES,
}
_SEARCHED_TAIL = 300


@prepared
def _first(name: str, view: View) -> ClauseElement:
    start, end = bindparam("start", type_=String), bindparam("end", type_=String)
    return {
        "entity": first_name_between(view, start, end),
        "tag": select(fact_tags.c.tag)
        .join(facts)
        .where(fact_tags.c.key.between(start, end), visible(facts, view, by_key=True))
        .where(facts.c.deleted_at.is_(None))
        .order_by(fact_tags.c.key),
        "actor": select(actors.c.actor_id)
        .where(actors.c.actor_id.between(start, end), visible(actors, view))
        .order_by(actors.c.actor_id),
        "source": select(actors.c.source_id)
        .where(actors.c.source_id.between(start, end), visible(actors, view))
        .order_by(actors.c.source_id),
        "session": select(sessions.c.short_id)
        .where(sessions.c.short_id.between(start, end), visible(sessions, view))
        .order_by(sessions.c.num.desc()),
    }[name].limit(1)


def complete(tx: Transaction, view: View, line: str) -> str | None:
    """The line with its last filter's name or value finished, if one is begun."""
    if not (part := _LAST_PART.search(line, max(len(line) - _SEARCHED_TAIL, 0))):
        return None
    name, value = part["name"].lower(), part["value"]
    if value is None:
        known = next((field for field in NAMES if field.startswith(name)), None)
        return known and f"{line}{known[len(name) :]}:"
    typed = value.lstrip('"').rpartition(",")[2] if name == "type" else value.lstrip('"')
    if name in _FIXED:
        found = next((str(word) for word in _FIXED[name] if word.startswith(typed.lower())), None)
    elif name in NAMES and name not in ("user", "file"):
        name = "actor" if name == "from" else name
        start = {"actor": typed, "source": typed, "session": typed.upper()}.get(
            name, typed.casefold()
        )
        found = tx.value(_first(name, view), start=start, end=start + "\U0010ffff")
    else:
        return None
    if found is None or '"' in found:
        return None
    if value.startswith('"'):
        return f'{line}{found[len(typed) :]}"'
    if " " in found:
        return f'{line[: part.start("value")]}"{found}"'
    return line + found[len(typed) :]
