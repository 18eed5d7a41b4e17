"""Renames and merges entities. Each does so in one source, and leaves the others as they are."""

from collections.abc import Collection
from dataclasses import asdict

from sqlalchemy import ColumnElement, delete, func, select, union, update

from aidememo_store.base.caller import Caller, all_of
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.text import in_lines, lines_in
from aidememo_store.db.statements import among, listed
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.counts import recounting
from aidememo_store.memory.facts.tables import fact_entities, facts
from aidememo_store.memory.graph.details import (
    as_slots,
    description_in,
    differences,
    drop_details,
    mark,
    time_of_change,
    write_details,
)
from aidememo_store.memory.graph.entities import users_of
from aidememo_store.memory.graph.journal import record
from aidememo_store.memory.graph.linking import create_entities, entity_with_name, set_name
from aidememo_store.memory.graph.own_names import known_name
from aidememo_store.memory.graph.reindexing import reindex
from aidememo_store.memory.graph.tables import entities, entity_details, entity_uses, relations
from aidememo_store.memory.graph.values import UNKNOWN_TYPE, Description, DetailField


def touches(num: int) -> ColumnElement[bool]:
    return (relations.c.origin_num == num) | (relations.c.target_num == num)


def name_in(tx: Transaction, source_id: str, num: int) -> str:
    return str(tx.value(select(known_name(source_id)).where(entities.c.num == num)))


def linked_facts(tx: Transaction, source_id: str, num: int) -> list[int]:
    """The source's facts about an entity, whoever may read them."""
    linked = select(facts.c.num).join_from(fact_entities, facts)
    here = fact_entities.c.entity_num == num, facts.c.source_id.concat("") == source_id
    return tx.column(linked.where(*here))


def rename_entity(tx: Transaction, caller: Caller, num: int, new_name: str) -> None:
    """Rename an entity in the caller's source, or else in all. The old name stays an alias."""
    sources = users_of(tx, num, all_of(caller.source_id))
    before = {one: (name_in(tx, one, num), description_in(tx, one, num)) for one in sources}
    if all(name == new_name for name, _ in before.values()):
        return
    # Giving the name may drop details, which another store still has.
    at = time_of_change(tx, num)
    renamed = give_name(tx, caller, sources, num, new_name)
    at = max(at, time_of_change(tx, renamed))
    for source_id, (name, description) in before.items():
        writer = caller.in_source(source_id)
        record(tx, writer, ChangeKind.ENTITY, ChangeAction.RENAME, renamed, name=name, num=num)
        description.former_names.append(name)
        _rewrite(tx, writer, renamed, description, at)


def merge_entity(tx: Transaction, caller: Caller, num: int, into: int) -> None:
    """Merge two entities in the caller's source, or else in all. The one that remains keeps its own
    type, summary and page, and takes the other's where it has none."""
    at = time_of_change(tx, num, into)
    for source_id in users_of(tx, num, all_of(caller.source_id)):
        writer, name = caller.in_source(source_id), name_in(tx, source_id, num)
        gone, kept = (description_in(tx, source_id, one) for one in (num, into))
        before = {"name": name, "num": num, "facts": linked_facts(tx, source_id, num)}
        before |= asdict(gone)
        record(tx, writer, ChangeKind.ENTITY, ChangeAction.MERGE, into, **before)
        move_entity(tx, writer, num, into)
        both = Description(
            entity_type=gone.entity_type if kept.entity_type == UNKNOWN_TYPE else kept.entity_type,
            summary=kept.summary or gone.summary,
            source_page=kept.source_page or gone.source_page,
            tags=[*kept.tags, *gone.tags],
            aliases=[*kept.aliases, *gone.aliases],
            former_names=[*kept.former_names, *gone.former_names, name],
        )
        _rewrite(tx, writer, into, both, at)


def _rewrite(tx: Transaction, writer: Caller, num: int, wanted: Description, at: int) -> None:
    """Dates all its details and relations anew, so that in a merge of stores they beat whatever
    was done earlier under either name."""
    source_id = writer.source_id or ""
    key = name_in(tx, source_id, num).casefold()
    wanted.former_names = [name for name in wanted.former_names if name.casefold() != key]
    slots = differences(description_in(tx, source_id, num), wanted) | as_slots(wanted)
    write_details(tx, source_id, num, slots | mark(DetailField.NAMED), at)
    older = touches(num), relations.c.source_id == source_id, relations.c.created_at < at
    if nums := tx.column(select(relations.c.num).where(*older)):
        tx.log_many(writer, ChangeKind.RELATION, [ChangeAction.REDATE] * len(nums), nums)
        tx.run(update(relations).where(*older).values(created_at=at))


def give_name(
    tx: Transaction, caller: Caller, sources: Collection[str], num: int, name: str
) -> int:
    """Call an entity by another name in these sources, and return the number that it then has.
    It keeps its number and id unless another source knows it, or another entity has the name."""
    namesake = entity_with_name(tx, name)
    knowing = union(
        *(select(t.c.source_id).filter_by(entity_num=num) for t in (entity_uses, entity_details))
    )
    is_theirs_alone = set(tx.column(knowing)) <= {*sources}
    if is_theirs_alone and (namesake is None or namesake.num == num):
        set_name(tx, num, name)
        namesake = entity_with_name(tx, name)
    elif namesake is None:
        [namesake] = create_entities(tx, caller, [name])
    elif namesake.num != num and set(users_of(tx, namesake.num, all_of(None))) & {*sources}:
        # The source has the namesake under a name of its own, so this one gets one too.
        namesake = namesake._replace(num=num, name="")
    assert namesake
    own = None if namesake.name == name else name
    for source_id in sources:
        writer = caller.in_source(source_id)
        linked = linked_facts(tx, source_id, num)
        if namesake.num != num:
            _move(tx, source_id, num, namesake.num, linked)
        use = update(entity_uses).filter_by(entity_num=namesake.num, source_id=source_id)
        tx.run(use.values(own_name=own, own_key=own and own.casefold()))
        reindex(tx, writer, linked)
    return namesake.num


def move_entity(tx: Transaction, writer: Caller, num: int, into: int) -> None:
    """Give one entity's facts and relations in the writer's source to another, and take the first
    out of that source. Its details there are dropped, so the caller carries them over."""
    linked = linked_facts(tx, writer.source_id or "", num)
    _move(tx, writer.source_id or "", num, into, linked)
    reindex(tx, writer, linked)


def _move(tx: Transaction, source_id: str, num: int, into: int, linked: list[int]) -> None:
    link, twin, nums = fact_entities.c, fact_entities.alias(), listed(linked)
    moving = among(link.fact_num, "nums"), link.entity_num + 0 == num
    on_both = select(twin).where(twin.c.entity_num == into, twin.c.fact_num == link.fact_num)
    with recounting(tx, linked):
        tx.run(delete(fact_entities).where(*moving, on_both.exists()), nums=nums)
        tx.run(update(fact_entities).where(*moving).values(entity_num=into), nums=nums)
    here = relations.c.source_id == source_id
    tx.run(delete(relations).where(here, touches(num), touches(into)))
    for end in relations.c["origin_num", "target_num"]:
        tx.run(update(relations).where(here, end == num).values({end: into}))
    drop_repeated_relations(tx, here & touches(into))
    _move_use(tx, source_id, num, into)
    drop_details(tx, source_id, num)


def _move_use(tx: Transaction, source_id: str, num: int, into: int) -> None:
    """Move a source's use of an entity to another. Whoever knew either then knows that one."""
    gone, kept = ({"entity_num": one, "source_id": source_id} for one in (num, into))
    readers = tx.lookup(entity_uses.c.readers, **gone)
    tx.delete(entity_uses, **gone)
    if (known := tx.first(select(entity_uses.c.readers).filter_by(**kept))) is None:
        tx.insert(entity_uses, **kept, readers=readers)
    else:
        both = None if None in (readers, known[0]) else in_lines(lines_in(readers + known[0]))
        tx.run(update(entity_uses).filter_by(**kept).values(readers=both))


def drop_repeated_relations(tx: Transaction, chosen: ColumnElement[bool]) -> None:
    alike = relations.c["source_id", "origin_num", "relation_type", "target_num"]
    firsts = select(func.min(relations.c.num)).where(chosen).group_by(*alike).correlate(None)
    tx.run(delete(relations).where(chosen, relations.c.num.not_in(firsts)))
