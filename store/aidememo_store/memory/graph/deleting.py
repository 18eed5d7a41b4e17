"""Deletes an entity from a source, and brings it back from the journal."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from sqlalchemy import delete, select

from aidememo_store.base.caller import Caller, all_of
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.text import lines_in, quoted
from aidememo_store.db.statements import among, listed
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.tables import fact_entities, facts
from aidememo_store.memory.graph.details import (
    Slots,
    as_slots,
    description_in,
    drop_details,
    last_deletion,
    mark,
    own_details,
    time_of_change,
    write_details,
)
from aidememo_store.memory.graph.entities import find_in_source, present_num, users_of
from aidememo_store.memory.graph.journal import entries, record
from aidememo_store.memory.graph.linking import EntityLinker, create_entities, entity_with_name
from aidememo_store.memory.graph.merging import (
    drop_repeated_relations,
    linked_facts,
    name_in,
    touches,
)
from aidememo_store.memory.graph.relinking import revise_links
from aidememo_store.memory.graph.tables import entity_details, entity_uses, relations
from aidememo_store.memory.graph.values import Description, DetailField, Removal

Taken = dict[str, Any]
"""What a deletion took from one source, as the journal keeps it."""


def delete_entity(tx: Transaction, caller: Caller, num: int) -> Removal:
    """Delete an entity from the caller's source or, if it has none, from every source."""
    name = name_in(tx, caller.source_id or "", num)
    sources = users_of(tx, num, all_of(caller.source_id))
    taken = {one: _take_from_source(tx, caller.in_source(one), num) for one in sources}
    if caller.source_id is None and "" not in sources and own_details(tx, "", num):
        _leave_tombstone(tx, caller, num, description_in(tx, "", num), time_of_change(tx, num))
    record(tx, caller, ChangeKind.ENTITY, ChangeAction.DELETE, num, name=name, sources=taken)
    linked = [fact_num for one in taken.values() for fact_num, _ in one["links"]]
    related = sum(len(one["relations"]) for one in taken.values())
    return Removal(name, _count_visible(tx, caller, linked), related)


def _take_from_source(tx: Transaction, writer: Caller, num: int) -> Taken:
    source_id = writer.source_id or ""
    description, linked = description_in(tx, source_id, num), linked_facts(tx, source_id, num)
    link, use = fact_entities.c, {"entity_num": num, "source_id": source_id}
    links = select(link.fact_num, link.position).where(among(link.fact_num, "nums"))
    here = touches(num), relations.c.source_id == source_id
    taken = {
        "description": asdict(description),
        "readers": tx.lookup(entity_uses.c.readers, **use),
        "links": tx.rows(links.where(link.entity_num + 0 == num), nums=listed(linked)),
        "relations": tx.dicts(select(relations).where(*here)),
    }
    revise_links(tx, writer, ChangeAction.UNLINK, num, dict.fromkeys(linked, 0))
    tx.run(delete(relations).where(*here))
    tx.delete(entity_uses, **use)
    if taken["readers"] is not None:
        # A tombstone would tell the name to those who never knew it.
        drop_details(tx, source_id, num)
        return taken
    at = max([time_of_change(tx, num), *(row["created_at"] for row in taken["relations"])])
    _leave_tombstone(tx, writer, num, description, at)
    # A store that has not heard of a rename or a merge still has the entity by those names.
    for name in description.former_names:
        former = entity_with_name(tx, name) or create_entities(tx, writer, [name])[0]
        if not find_in_source(tx, source_id, name):
            tx.log(writer, ChangeKind.ENTITY, ChangeAction.USE, former.num)
            _leave_tombstone(tx, writer, former.num, description, at)
    return taken


def _leave_tombstone(
    tx: Transaction, writer: Caller, num: int, description: Description, at: int
) -> None:
    """Removes every detail, in a way that other stores can follow."""
    source_id = writer.source_id or ""
    slots = [*as_slots(description), *(one.slot for one in own_details(tx, source_id, num))]
    slots += [(DetailField.ADDED, ""), (DetailField.NAMED, "")]
    removed: Slots = dict.fromkeys(slots, (None, 0))
    write_details(tx, source_id, num, removed | mark(DetailField.DELETED), at)


def drop_deleted_uses(tx: Transaction, caller: Caller) -> None:
    """Take out of their sources the entities that a merged store had deleted, unless a fact, a
    relation or a detail that the deletion did not know of still needs them."""
    detail, use = entity_details.c, entity_uses.c
    deleted = (
        select(use.entity_num, use.source_id)
        .join_from(entity_details, entity_uses, use.entity_num == detail.entity_num)
        .where(use.source_id == detail.source_id, detail.field == DetailField.DELETED.value)
    )
    for num, source_id in tx.rows(deleted):
        related = select(relations.c.num).filter_by(source_id=source_id).where(touches(num))
        if not (
            is_described(tx, source_id, num)
            or tx.first(related.limit(1))
            or linked_facts(tx, source_id, num)
        ):
            tx.delete(entity_uses, entity_num=num, source_id=source_id)
            tx.log(caller.in_source(source_id), ChangeKind.ENTITY, ChangeAction.DROP, num)


def is_described(tx: Transaction, source_id: str, num: int) -> bool:
    """Whether the source says anything of it, other than that it was deleted."""
    details = own_details(tx, source_id, num)
    return any(one.value and one.field is not DetailField.DELETED for one in details)


def restore_entity(tx: Transaction, caller: Caller, name: str) -> Removal:
    """Take back a deletion. If the name was used since, its new entity gets what was taken."""
    deleted_num, deletion = _last_deletion(tx, caller, name)
    name, linked, related = deletion["name"], [], 0
    for source_id, taken in deletion["sources"].items():
        # The caller's source may have been renamed since.
        writer = caller.in_source(caller.source_id or source_id)
        [entity] = EntityLinker(tx, writer, [name], lines_in(taken["readers"])).refs([name])
        at = time_of_change(tx, entity.num)
        _restore_details(tx, writer, entity.num, Description(**taken["description"]), at)
        linked += _restore_links(tx, writer, entity.num, dict(taken["links"]))
        related += _restore_relations(tx, writer, {deleted_num: entity.num}, taken["relations"], at)
    record(tx, caller, ChangeKind.ENTITY, ChangeAction.RESTORE, entity.num, name=name)
    return Removal(name, _count_visible(tx, caller, linked), related)


def _restore_details(tx: Transaction, writer: Caller, num: int, old: Description, at: int) -> None:
    """Put back a description, except for what was written since and names that are now taken."""
    source_id = writer.source_id or ""
    for names in (old.aliases, old.former_names):
        names[:] = [name for name in names if not find_in_source(tx, source_id, name)]
    slots = as_slots(old) | as_slots(description_in(tx, source_id, num))
    write_details(tx, source_id, num, slots | mark(DetailField.ADDED), at)


def _restore_links(tx: Transaction, writer: Caller, num: int, places: dict[int, int]) -> list[int]:
    """Link an entity to its facts again, except those since purged or moved to another source."""
    source_id = writer.source_id or ""
    found = select(facts.c.num).filter_by(purged_at=None)
    found = found.where(among(facts.c.num, "nums"), facts.c.source_id.concat("") == source_id)
    nums = tx.column(found, nums=listed(places))
    unlinked = sorted(set(nums).difference(linked_facts(tx, source_id, num)))
    revise_links(tx, writer, ChangeAction.RELINK, num, {one: places[one] for one in unlinked})
    return nums


def _restore_relations(
    tx: Transaction, writer: Caller, restored: dict[int, int], rows: Sequence[Taken], at: int
) -> int:
    """Put back the relations that still have both their ends, and return how many."""
    source_id, count = writer.source_id or "", 0
    for row in rows:
        ends = {
            end: restored.get(row[end]) or present_num(tx, source_id, row[end]) or 0
            for end in ("origin_num", "target_num")
        }
        if all(ends.values()) and len(set(ends.values())) == 2:
            created_at = max(at, last_deletion(tx, source_id, ends.values()) + 1)
            num = tx.log(writer, ChangeKind.RELATION, ChangeAction.ADD)
            anew = {"num": num, "created_at": created_at, "source_id": source_id}
            tx.insert(relations, **row | ends | anew)
            count += 1
    for num in restored.values():
        drop_repeated_relations(tx, touches(num))
    return count


def _count_visible(tx: Transaction, caller: Caller, fact_nums: Sequence[int]) -> int:
    """How many of these facts the caller can see."""
    found = select(facts.c.num).where(
        among(facts.c.num, "nums"), visible(facts, caller.view, by_key=True)
    )
    return len(tx.rows(found, nums=listed(fact_nums)))


def _last_deletion(tx: Transaction, caller: Caller, name: str) -> tuple[int, dict[str, Any]]:
    journal = entries(tx, ChangeKind.ENTITY, ChangeAction.DELETE, ChangeAction.RESTORE)
    for change, entry in reversed(journal):
        is_here = change.source_id == (caller.source_id or "")
        if is_here and entry["name"].casefold() == name.strip().casefold():
            if change.action == ChangeAction.RESTORE:
                raise InvalidInput(f"the entity {quoted(name)} has been restored already")
            return change.num, entry
    raise NotFound(f"no entity {quoted(name)} was deleted here")
