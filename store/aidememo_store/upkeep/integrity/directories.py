"""Who has written, who reads private facts, and which entities each source knows.

Each rightly outlasts the records that it came from, so only what is missing is a fault.
"""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import func, select, update

from aidememo_store.base.text import in_lines, lines_in
from aidememo_store.db.tables import actors, changes
from aidememo_store.db.transaction import Row, Transaction
from aidememo_store.memory.facts.tables import confidants, fact_entities, facts
from aidememo_store.memory.graph.tables import entities, entity_names, entity_uses


def unlisted_actors(tx: Transaction) -> Sequence[Row]:
    who = func.coalesce(changes.c.person, changes.c.actor_id)
    writers = select(who, changes.c.source_id).where(who.is_not(None))
    return tx.rows(writers.except_(select(actors.c.actor_id, actors.c.source_id)))


def list_actors(tx: Transaction, _: Sequence[Row]) -> None:
    for actor_id, source_id in unlisted_actors(tx):
        tx.insert(actors, actor_id=actor_id, source_id=source_id)


def unlisted_readers(tx: Transaction) -> list[str]:
    readers = {n for one in tx.column(select(facts.c.readers).distinct()) for n in lines_in(one)}
    return sorted(readers.difference(tx.column(select(confidants.c.actor_id))))


def unnamed_entities(tx: Transaction) -> Sequence[Row]:
    keys = defaultdict(set)
    for num, key in tx.rows(select(entity_names.c.entity_num, entity_names.c.key)):
        keys[num].add(key.partition("\n")[0])
    named = tx.rows(select(entities.c.num, entities.c.name))
    return [(num, name) for num, name in named if name.casefold() not in keys[num]]


def name_entities(tx: Transaction, _: Sequence[Row]) -> None:
    for num, name in unnamed_entities(tx):
        is_taken = tx.has(entity_names, key=name.casefold())
        key = f"{name.casefold()}\n{num}" if is_taken else name.casefold()
        tx.insert(entity_names, key=key, name=name, entity_num=num)


def hidden_entities(tx: Transaction) -> list[tuple[int, str, str | None]]:
    """The entities that a fact's readers cannot see, each with a source and its due readers."""
    uses = tx.rows(select(*entity_uses.c["entity_num", "source_id", "readers"]))
    stored = {(num, source_id): readers for num, source_id, readers in uses}
    wanted = dict(stored)
    links = select(fact_entities.c.entity_num, facts.c.source_id, facts.c.readers)
    for num, source_id, readers in tx.rows(links.join_from(fact_entities, facts).distinct()):
        so_far = wanted.get((num, source_id), readers)
        wanted[num, source_id] = so_far and readers and in_lines(lines_in(so_far + readers))
    return [(*key, readers) for key, readers in wanted.items() - stored.items()]


def show_entities(tx: Transaction, _: Sequence[object]) -> None:
    for num, source_id, readers in hidden_entities(tx):
        key = {"entity_num": num, "source_id": source_id}
        if tx.has(entity_uses, **key):
            tx.run(update(entity_uses).filter_by(**key).values(readers=readers))
        else:
            tx.insert(entity_uses, **key, readers=readers)
