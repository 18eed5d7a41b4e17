"""Changes what one source says of an entity, and journals what it said before."""

from dataclasses import asdict, replace
from typing import Any

from aidememo_store.base.caller import Caller, all_of
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.graph.details import (
    description_in,
    differences,
    time_of_change,
    write_details,
)
from aidememo_store.memory.graph.entities import find_entities
from aidememo_store.memory.graph.journal import record


def set_description(tx: Transaction, writer: Caller, num: int, wanted: dict[str, Any]) -> bool:
    """Set these fields of a description, and return whether anything changed."""
    old = description_in(tx, writer.source_id or "", num)
    if slots := differences(old, replace(old, **wanted)):
        record(tx, writer, ChangeKind.ENTITY, ChangeAction.DESCRIBE, num, **asdict(old))
        write_details(tx, writer.source_id or "", num, slots, time_of_change(tx, num))
    return bool(slots)


def names_another(tx: Transaction, source_id: str | None, name: str, num: int) -> bool:
    return any(one.num != num for one in find_entities(tx, all_of(source_id), [name]).values())
