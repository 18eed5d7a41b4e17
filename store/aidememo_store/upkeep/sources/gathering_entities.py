"""Moves what some folders said of entities, once their facts and relations have moved."""

from collections.abc import Sequence
from dataclasses import asdict

from sqlalchemy import select, union

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.db.statements import among, listed
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.tables import fact_entities, facts
from aidememo_store.memory.graph.details import (
    Slots,
    as_slots,
    description_in,
    differences,
    time_of_change,
    write_details,
)
from aidememo_store.memory.graph.journal import entries, record
from aidememo_store.memory.graph.linking import ensure_use
from aidememo_store.memory.graph.tables import entity_uses, relations
from aidememo_store.memory.graph.values import Description

_ENDS = relations.c.origin_num, relations.c.target_num


def move_entities(
    tx: Transaction, caller: Caller, old: str, seqs: set[int], fact_nums: Sequence[int]
) -> None:
    """Move the entities that the changes `seqs`, made in those folders, used or described."""
    described = {
        change.num
        for change, _ in entries(tx, ChangeKind.ENTITY, ChangeAction.DESCRIBE)
        if change.seq in seqs
    }
    linked = select(fact_entities.c.entity_num).where(among(fact_entities.c.fact_num, "nums"))
    related = (select(end).where(among(relations.c.num, "seqs")) for end in _ENDS)
    begun = select(entity_uses.c.entity_num).where(among(entity_uses.c.entity_num, "seqs"))
    given = {"nums": listed(fact_nums), "seqs": listed(seqs)}
    touched = described.union(tx.column(union(linked, begun, *related), **given))
    uses = select(entity_uses.c.entity_num).filter_by(source_id=old)
    for num in sorted(touched.intersection(tx.column(uses))):
        ensure_use(tx, caller.source_id or "", num)
        if num in described:
            _move_description(tx, caller, old, seqs, num)
        if not _is_needed(tx, old, num):
            tx.delete(entity_uses, entity_num=num, source_id=old)


def _move_description(tx: Transaction, caller: Caller, old: str, seqs: set[int], num: int) -> None:
    """Move a description. The old source gets back what it overwrote, unless it wrote again."""
    after = description_in(tx, old, num)
    theirs: Slots = {}
    restored: Slots = {}
    kept: set[object] = set()
    journal = entries(tx, ChangeKind.ENTITY, ChangeAction.DESCRIBE, nums=[num])
    for change, fields in reversed(journal):
        if change.source_id != old:
            continue
        before = Description(**{name: fields[name] for name in asdict(after) if name in fields})
        if change.seq in seqs:
            theirs = differences(before, after) | theirs
            restored |= {k: v for k, v in differences(after, before).items() if k not in kept}
        else:
            kept.update(differences(before, after))
        after = before
    had = as_slots(description_in(tx, caller.source_id or "", num))
    arriving: Slots = {slot: said for slot, said in theirs.items() if said[0] and slot not in had}
    for writer, slots in (caller, arriving), (caller.in_source(old), restored):
        if slots:
            source_id = writer.source_id or ""
            was = asdict(description_in(tx, source_id, num))
            record(tx, writer, ChangeKind.ENTITY, ChangeAction.DESCRIBE, num, **was)
            write_details(tx, source_id, num, slots, time_of_change(tx, num))


def _is_needed(tx: Transaction, source_id: str, num: int) -> bool:
    linked = select(facts.c.num).join(fact_entities, fact_entities.c.fact_num == facts.c.num)
    linked = linked.where(fact_entities.c.entity_num == num, facts.c.source_id == source_id)
    related = (select(end).where(end == num, relations.c.source_id == source_id) for end in _ENDS)
    is_described = bool(as_slots(description_in(tx, source_id, num)))
    return is_described or any(tx.first(rows.limit(1)) for rows in (linked, *related))
