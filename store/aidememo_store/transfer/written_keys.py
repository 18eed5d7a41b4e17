"""Reads the keys that a person or a script gave a fact's line, and that its record lacks."""

from dataclasses import fields
from typing import Any

from aidememo_store.base.argument_names import is_about_readers, plain, resembling
from aidememo_store.base.caller import GLOBAL
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.text import quoted
from aidememo_store.memory.facts.audience import Visibility, audience
from aidememo_store.transfer.records import FactRecord

_OF_THE_RECORD = frozenset(one.name for one in fields(FactRecord))
_OF_READERS = "visibility", "shared_with"
_SPELLINGS = {plain(name): name for name in (*_OF_THE_RECORD, *_OF_READERS)} | {
    "confidence": "source_confidence"
}
_SUGGESTED = "content", "fact_type", "entities", "tags", "source", "observed_at", "pinned"


def take_written_keys(data: dict[str, Any], importer: str | None) -> list[str]:
    """Put the line's keys as the record has them, and return those that mean nothing here.

    A key that asks for privacy is honoured or refused. A line with an id is a program's, which
    may have keys of its own; in any other, a near miss is refused too.
    """
    ignored = []
    for key in sorted(data.keys() - _OF_THE_RECORD - {*_OF_READERS}):
        if meant := _SPELLINGS.get(plain(key)):
            if data.setdefault(meant, data[key]) != data[key]:
                raise InvalidInput(f"{quoted(key)} and {meant} differ; give one of them")
        elif data[key] and is_about_readers(key):
            raise InvalidInput(f"{quoted(key)} is not taken here; give visibility or shared_with")
        elif data[key] and "id" not in data:
            _refuse_near_miss(key)
            ignored.append(key)
    if data.keys() & _OF_READERS:
        _set_readers(data, importer)
    return ignored


def _refuse_near_miss(key: str) -> None:
    if resembling(key, ["supersedes"]):
        raise InvalidInput(f"{quoted(key)} is not taken here; use 'fact supersede' afterwards")
    if meant := resembling(key, _SUGGESTED):
        raise InvalidInput(f"a fact has no {quoted(key)}; did you mean {' or '.join(meant)}?")


def _set_readers(data: dict[str, Any], importer: str | None) -> None:
    name, others = data.get("visibility", ""), data.get("shared_with") or []
    others = others.split(",") if isinstance(others, str) else others
    writer = data.get("actor_id") or importer
    if not isinstance(others, list) or not all(
        isinstance(one, str) for one in (name, writer or "", *others)
    ):
        raise InvalidInput("visibility and actor_id must be texts, and shared_with a list of them")
    visibility, readers = audience(writer, name, others)
    if visibility is Visibility.GLOBAL and data.get("source_id") != GLOBAL:
        raise InvalidInput("a line cannot make a fact global; use 'fact share' afterwards")
    if readers:
        data.update(actor_id=writer, readers=readers)
