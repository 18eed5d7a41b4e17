"""A file of AideMemo's keeps its tables beside ours. This tracks what has been copied from them."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from sqlalchemy import Column, ColumnElement, select, union

from aidememo_store.base.caller import Caller, all_of
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.db import original
from aidememo_store.db.database import Database
from aidememo_store.db.statements import among, listed
from aidememo_store.db.tables import aliases, changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.revising import revise
from aidememo_store.memory.facts.tables import fact_entities, facts, revisions
from aidememo_store.memory.graph.deleting import delete_entity
from aidememo_store.memory.graph.entities import entity_visible
from aidememo_store.memory.graph.journal import entries
from aidememo_store.memory.graph.relating import drop_relation
from aidememo_store.memory.graph.tables import entities, relations
from aidememo_store.upkeep.adoption.tables import adoptions


def is_adopted(db: Database) -> bool:
    with db.read() as tx:
        return _last_fingerprint(tx) is not None


def has_new_facts(db: Database) -> bool:
    """Whether AideMemo has added a fact since. It seldom reads more than the newest."""
    if not db.original:
        return False
    with db.read() as tx, original.reading(db.original) as file:
        newest = file.newest_fact_id()
        if newest is None or tx.has(facts, id=newest) or tx.has(aliases, id=newest):
            return False
    return is_behind(db)


def is_behind(db: Database) -> bool:
    """Whether AideMemo has written to the file since its records were last copied."""
    if not db.original:
        return False
    with db.read() as tx, original.reading(db.original) as file:
        return _last_fingerprint(tx) != file.fingerprint()


def note_adoption(tx: Transaction, first_num: int, fingerprint: str) -> None:
    if _last_fingerprint(tx) != fingerprint or tx.last_seq() >= first_num:
        num = tx.log(Caller(), ChangeKind.IMPORT, ChangeAction.ADOPT)
        tx.insert(adoptions, num=num, first_num=first_num, fingerprint=fingerprint)


def bin_the_vanished(tx: Transaction, present: set[str]) -> int:
    """Bin the facts that AideMemo has deleted, and count them. One that a person has restored is
    left alone, and so is an archived one, whose file may only have been left behind."""
    restored = (
        select(revisions.c.num)
        .join(changes, changes.c.seq == revisions.c.num)
        .where(revisions.c.fact_num == facts.c.num, changes.c.action == ChangeAction.RESTORE)
    )
    adopted = (
        select(facts.c.num, facts.c.id)
        .join(adoptions, facts.c.num.between(adoptions.c.first_num, adoptions.c.num))
        .where(facts.c.deleted_at.is_(None), facts.c.archived_at.is_(None), ~restored.exists())
    )
    vanished = [num for num, fact_id in tx.rows(adopted) if fact_id not in present]
    for fact in load_facts(tx, vanished):
        revise(tx, Caller(), fact, ChangeAction.DELETE, deleted_at=tx.now)
    return len(vanished)


def drop_the_vanished(tx: Transaction, present: set[str]) -> Counter[str]:
    """Drop the relations and entities that AideMemo has deleted; the graph's journal keeps them. An
    entity stays if a fact written here is about it, or if a person has restored it."""

    def adopted(num: Column[int]) -> ColumnElement[bool]:
        return select(adoptions).where(num.between(adoptions.c.first_num, adoptions.c.num)).exists()

    # Relation types are kept in lower case.
    present = set(map(str.lower, present))
    ids = defaultdict(set)
    for num, name in tx.rows(union(*(select(t.c.num, t.c.id) for t in (entities, aliases)))):
        ids[num].add(name.lower())
    dropped, ends = Counter[str](), relations.c["origin_num", "relation_type", "target_num"]
    related = select(relations.c.num, *ends).where(adopted(relations.c.num))
    for num, origin, kind, target in tx.rows(related):
        if present.isdisjoint(f"{a} {kind} {b}" for a in ids[origin] for b in ids[target]):
            drop_relation(tx, Caller(), num)
            dropped["relation"] += 1
    links = fact_entities.c
    in_use = select(links.fact_num).where(
        links.entity_num == entities.c.num, ~adopted(links.fact_num)
    )
    restored = {change.num for change, _ in entries(tx, ChangeKind.ENTITY, ChangeAction.RESTORE)}
    unused = entity_visible(entities.c.num, all_of(None)), ~in_use.exists()
    for num in tx.column(select(entities.c.num).where(adopted(entities.c.num), *unused)):
        if present.isdisjoint(ids[num]) and num not in restored:
            delete_entity(tx, Caller(operator=True), num)
            dropped["entity"] += 1
    return dropped


def forget_in_original(
    db: Database, fact_nums: Sequence[int], cleaners: Sequence[original.Cleaner]
) -> bool:
    """Erase facts from AideMemo's own tables. False if those may still hold one of them."""
    if not db.original:
        return True
    with db.read() as tx:
        named = (select(t.c.id).where(among(t.c.num, "nums")) for t in (facts, aliases))
        ids = tx.column(union(*named), nums=listed(fact_nums))
    was_behind = is_behind(db)
    done = original.forget(db.original, ids, cleaners)
    if not was_behind:
        with db.write() as tx, original.reading(db.original) as file:
            note_adoption(tx, tx.last_seq() + 1, file.fingerprint())
    return done


def _last_fingerprint(tx: Transaction) -> str | None:
    """What AideMemo's tables were like when they were last copied, if they ever were."""
    fingerprint: str | None = tx.lookup(adoptions.c.fingerprint, num=tx.last_num(adoptions))
    return fingerprint
