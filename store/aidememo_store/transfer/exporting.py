"""Writes records as lines, in shapes that AideMemo can read too."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Literal

from aidememo_store.base.bulk import slices
from aidememo_store.base.caller import View
from aidememo_store.base.change_names import ChangeAction
from aidememo_store.base.ids import ULID_LENGTH
from aidememo_store.base.text import printable
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.graph.tables import relations
from aidememo_store.transfer import loading
from aidememo_store.transfer.reading import OURS, Json
from aidememo_store.transfer.records import (
    RARE,
    EntityRecord,
    FactRecord,
    FolderRecord,
    HandoffRecord,
    Record,
    RelationRecord,
    SessionRecord,
    Stamp,
)
from aidememo_store.transfer.selection import ExportSelection

Write = Callable[[str], object]

_AT_A_TIME = 500
_IF_ANY = {*RARE, "votes"}
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=vars).encode


def records_of(tx: Transaction, view: View, chosen: ExportSelection) -> Iterator[Record]:
    for some in slices(chosen.entities, _AT_A_TIME):
        yield from loading.entity_records(tx, view, some).values()
    for some in slices(chosen.sessions, _AT_A_TIME):
        yield from loading.session_records(tx, some).values()
    for some in slices(chosen.handoffs, _AT_A_TIME):
        yield from loading.handoff_records(tx, some).values()
    for some in slices(chosen.relations, _AT_A_TIME):
        yield from loading.relation_records(tx, some)
    for key, record in loading.removed_relations(tx).items() if chosen.removals else ():
        is_chosen = record.last_change.seq in chosen.removals
        is_in_view = view.source_id in (None, key.source_id)
        if is_chosen and is_in_view and not tx.has(relations, **key._asdict()):
            yield record
    for some in slices(chosen.facts, _AT_A_TIME):
        yield from loading.fact_records(tx, view, some).values()


def write_records(
    records: Iterable[Record],
    write: Write,
    key: Literal["type", "kind"],
    report: Callable[[int], None],
) -> Counter[str]:
    """Write each record as a line. Returns the counts by the keys of `KINDS`, and under "bin" that
    of the deleted facts that still have a text."""
    counts = Counter[str]()
    for done, record in enumerate(records):
        if done % 1000 == 0:
            report(done)
        kind, line_type, data = _shaped(record)
        write(line_of({key: line_type, "data": data}))
        counts[kind] += 1
        counts["bin"] += line_type == "deleted_fact" and bool(data["content"])
    return counts


def line_of(value: Json) -> str:
    line = _encode(value)
    # JSON escapes only the first 32 control codes unless it escapes everything.
    is_plain = line.isascii() or (printable(line) == line and len(line.splitlines()) == 1)
    return (line if is_plain else json.dumps(json.loads(line), separators=(",", ":"))) + "\n"


def _shaped(record: Record) -> tuple[str, str, Json]:
    """What it counts as, its line's type, and its data. What was deleted, or is not for
    everyone, has a type that AideMemo does not know, so that nobody reads it there."""
    data: Json = vars(record)
    match record:
        case FactRecord():
            unread = {"access_count": 0, "last_accessed_at": record.created_at}
            data = {key: value for key, value in data.items() if value or key not in _IF_ANY}
            line_type = "restricted_fact" if record.readers else "fact"
            return "fact", line_type if record.deleted_at is None else "deleted_fact", data | unread
        case EntityRecord() if not record.sources:
            return "row", "deleted_entity", data
        case EntityRecord():
            return "entity", "entity", data | {"name_lower": record.name.lower()}
        case RelationRecord() if record.last_change.action == ChangeAction.REMOVE:
            return "row", "removed_relation", data
        case RelationRecord():
            return "relation", "relation", data
        case SessionRecord():
            entity = _as_entity(record.id, "session", record.source or record.title, record.started)
            return "session", "entity", entity | {OURS: record}
        case HandoffRecord():
            entity = _as_entity(record.handoff_id, "handoff", _encode(record), record.steps[0])
            return "handoff", "entity", entity
        case FolderRecord():
            return "row", "folder", data
        case _:
            return "row", "row", data


def _as_entity(name: str, entity_type: str, page: str, made: Stamp) -> Json:
    named = {"id": name[-ULID_LENGTH:], "name": name, "name_lower": name.lower()}
    described = {"entity_type": entity_type, "aliases": [], "tags": [], "source_page": page}
    return named | described | {"created_at": made.at, "updated_at": made.at}
