"""Lets a purge travel without its text.

A mark says where in a record the text stood. A store that still has that record reads the text
from its own copy. No letter of the text goes into a mark, hashed or not, so a mark gives no way
to test a guess.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from hashlib import sha256
from itertools import chain

from sqlalchemy import select, union

from aidememo_store.base.caller import all_of
from aidememo_store.base.copies import PURGED_TITLE
from aidememo_store.db.tables import aliases
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.tables import facts
from aidememo_store.transfer.exporting import records_of
from aidememo_store.transfer.ingested import folder_records
from aidememo_store.transfer.records import (
    EntityRecord,
    FactRecord,
    HandoffRecord,
    Record,
    RowRecord,
    SessionRecord,
)
from aidememo_store.transfer.row_tables import ROW_TABLES, row_records
from aidememo_store.transfer.selection import everything
from aidememo_store.upkeep.purge.spelling import NAME_PREFIX, LeakedText, as_document, is_erasable
from aidememo_store.upkeep.purge.values import LeakPosition

ByRecord = Mapping[str, list[LeakPosition]]


def marks_of(tx: Transaction, leaked: LeakedText, fact_nums: Iterable[int]) -> set[LeakPosition]:
    """Mark each place of the text in the records that hold it, among which are these facts."""
    records, marks = list(_records(tx, fact_nums)), set[LeakPosition]()
    for record in records:
        names = [name for name in _names(record) if not leaked.pattern.search(name)]
        for field, value in _values(record):
            if found := leaked.pattern.search(value):
                place = len(value), *found.span(), _outline(field, value, LeakedText(found[0]))
                # The other store may know a fact by any of its ids.
                known_as = names if isinstance(record, FactRecord) else names[:1]
                marks.update(LeakPosition(_hashed(name), *place) for name in known_as)
    # A mark that also fits another text could have that one purged.
    fitting = _fitting(grouped(marks), records).items()
    return {mark for mark, texts in fitting if all(map(leaked.pattern.fullmatch, texts))}


def grouped(marks: Iterable[LeakPosition]) -> ByRecord:
    by_record = defaultdict(list)
    for mark in marks:
        by_record[mark.record].append(mark)
    return by_record


def texts_in(marks: ByRecord, records: Iterable[Record]) -> dict[LeakPosition, str]:
    """The text of each mark that fits just one in these records."""
    fitting = _fitting(marks, records).items()
    return {mark: min(texts) for mark, texts in fitting if len(set(map(str.casefold, texts))) == 1}


def fitting_marks(marks: ByRecord, record: Record) -> list[LeakPosition]:
    return list(_fitting(marks, [record]))


def texts_in_store(tx: Transaction, marks: Collection[LeakPosition]) -> dict[LeakPosition, str]:
    wanted = grouped(marks)
    named = union(*(select(table.c.id, table.c.num) for table in (facts, aliases)))
    nums = {num for record_id, num in tx.rows(named) if _hashed(record_id) in wanted}
    return texts_in(wanted, _records(tx, nums))


def _fitting(by_record: ByRecord, records: Iterable[Record]) -> dict[LeakPosition, set[str]]:
    texts = defaultdict(set)
    for record in records:
        own = [mark for name in _names(record) for mark in by_record.get(_hashed(name), ())]
        for field, value in _values(record) if own else ():
            for mark in (mark for mark in own if mark.size == len(value)):
                text = value[mark.start : mark.end]
                if not is_erasable(text) or text.startswith((PURGED_TITLE, NAME_PREFIX)):
                    continue
                if mark.outline == _outline(field, value, LeakedText(text)):
                    texts[mark].add(text)
    return texts


def _records(tx: Transaction, fact_nums: Iterable[int]) -> Iterator[Record]:
    """These facts, and every record of another kind."""
    view, wanted = all_of(None), set(fact_nums)
    chosen = everything(tx, view)
    chosen = chosen._replace(facts=[num for num in chosen.facts if num in wanted])
    return chain(records_of(tx, view, chosen), row_records(tx, view), folder_records(tx, view))


def _names(record: Record) -> list[str]:
    """What a record is known by in every store, the surest first."""
    match record:
        case FactRecord():
            return [record.id, *record.other_ids]
        case SessionRecord():
            return [record.id]
        case HandoffRecord():
            return [record.handoff_id]
        case EntityRecord():
            # Two stores that each made the entity gave it two ids.
            return [f"entity {record.name.casefold()}", record.id, *record.other_ids]
        case RowRecord() if record.table in ROW_TABLES:
            key = (record.values.get(name) for name in ROW_TABLES[record.table].key)
            made_at = record.logged.at if record.logged else record.values.get("at")
            return [" ".join(map(str, (record.table, *key))), f"{record.table} at {made_at}"]
    return [f"{type(record).__name__} at {stamp.at}" for stamp in record.stamps[:1]]


def _values(value: object, field: str = "") -> Iterator[tuple[str, str]]:
    """Each text in a record, with the name of the field that it is in."""
    if isinstance(value, str):
        document = as_document(value)
        yield from [(field, value)] if document is None else _values(document, field)
    elif isinstance(value, dict):
        for key, one in value.items():
            yield from _values(one, key)
    elif isinstance(value, list | tuple):
        for one in value:
            yield from _values(one, field)
    elif hasattr(value, "__dataclass_fields__"):
        yield from _values(vars(value))


def _outline(field: str, value: str, leaked: LeakedText) -> str:
    """A hash of the first letter and the length of each word around the text. Whole words would
    let someone test guesses at a second secret in the same value."""
    words = leaked.pattern.sub(" \0 ", f"{field} {value}").split()
    return _hashed(" ".join(f"{word[0]}{len(word)}" for word in words))


def _hashed(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:16]
