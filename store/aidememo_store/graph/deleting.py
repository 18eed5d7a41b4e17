"""Deletes an entity from a source, and brings it back from the journal."""

import json
from typing import Any

from sqlalchemy import ClauseElement, ColumnElement, Table, bindparam, delete, select

from aidememo_store.caller import Caller, all_of
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.errors import InvalidInput, NotFound
from aidememo_store.facts.counts import recounting
from aidememo_store.facts.labels import date_labels
from aidememo_store.facts.tables import fact_entities, facts
from aidememo_store.graph.entities import find_entities
from aidememo_store.graph.journal import record
from aidememo_store.graph.merging import drop_repeated_relations, touches
from aidememo_store.graph.names import guard_other_sources
from aidememo_store.graph.reindexing import reindex
from aidememo_store.graph.tables import (
    entities,
    entity_names,
    entity_uses,
    graph_revisions,
    relations,
)
from aidememo_store.graph.values import Removal
from aidememo_store.scopes.visibility import visible
from aidememo_store.text import quoted

Rows = list[dict[str, Any]]


def delete_entity(tx: Transaction, caller: Caller, num: int) -> Removal:
    """The entity itself goes with the last source that uses it."""
    own = all_of(caller.source_id)
    if caller.source_id is None:
        guard_other_sources(tx, caller, num, "deleting")
    own_fact = select(facts.c.num).where(
        facts.c.num == fact_entities.c.fact_num, visible(facts, own, by_key=True)
    )
    [entity] = _rows(tx, entities, entities.c.num == num)
    names = _rows(tx, entity_names, entity_names.c.entity_num == num)
    is_link = (fact_entities.c.entity_num == num) & own_fact.exists()
    with recounting(tx, tx.column(select(fact_entities.c.fact_num).where(is_link))):
        links = _take(tx, fact_entities, is_link)
    related = _take(tx, relations, touches(num) & visible(relations, own))
    uses = _take(tx, entity_uses, (entity_uses.c.entity_num == num) & visible(entity_uses, own))
    if not (uses or links or related) and caller.source_id:
        raise NotFound(f"no entity {quoted(entity['name'])} in source {quoted(caller.source_id)}")
    remains = (
        (entity_uses, entity_uses.c.entity_num == num),
        (fact_entities, fact_entities.c.entity_num == num),
        (relations, touches(num)),
    )
    if not any(tx.first(select(table).where(held).limit(1)) for table, held in remains):
        tx.run(delete(entity_names).where(entity_names.c.entity_num == num))
        tx.run(delete(entities).where(entities.c.num == num))
    taken = {"entity": entity, "names": names, "links": links, "relations": related, "uses": uses}
    record(tx, caller, "entity", "delete", num, name=entity["name"], **taken)
    reindex(tx, caller, [link["fact_num"] for link in links])
    return Removal(entity["name"], _seen(tx, caller, links), len(related))


def restore_entity(tx: Transaction, caller: Caller, name: str) -> Removal:
    """If its name has been used since, the entity that has it now gets what was taken."""
    taken = _last_deletion(tx, caller, name)
    entity, keys = taken["entity"], [row["key"] for row in taken["names"]]
    holders = find_entities(tx, all_of(None), keys)
    if holder := holders.get(entity["name"].casefold()):
        num = holder.num
    else:
        num = entity["num"]
        tx.insert(entities, **entity)
    links = _still_linkable(tx, caller, taken["links"])
    free_names = [row for row in taken["names"] if row["key"] not in holders]
    # A source may have been renamed since.
    own = {"source_id": caller.source_id} if caller.source_id else {}
    uses = [row | own for row in taken["uses"]]
    linked = [link["fact_num"] for link in links]
    with recounting(tx, linked):
        for table, rows in (entity_names, free_names), (entity_uses, uses), (fact_entities, links):
            for row in rows:
                row["entity_num"] = num
                if not tx.first(_having_key(table), **row):
                    tx.insert(table, **row)
    date_labels(tx, linked)
    related = 0
    for row in taken["relations"]:
        ends = {e: num if row[e] == entity["num"] else row[e] for e in ("origin_num", "target_num")}
        present = select(entities.c.num).where(among(entities.c.num, "nums"))
        if len(tx.rows(present, nums=listed(ends.values()))) == 2:
            tx.insert(relations, **row | own | ends | {"num": tx.log(caller, "relation", "add")})
            related += 1
    drop_repeated_relations(tx, touches(num))
    record(tx, caller, "entity", "restore", num, name=entity["name"])
    reindex(tx, caller, linked)
    return Removal(entity["name"], _seen(tx, caller, links), related)


@prepared
def _having_key(table: Table) -> ClauseElement:
    return select(table).where(*(key == bindparam(key.name) for key in table.primary_key))


def _seen(tx: Transaction, caller: Caller, links: Rows) -> int:
    """How many of the linked facts the caller can see."""
    found = select(facts.c.num).where(
        among(facts.c.num, "nums"), visible(facts, caller.view, by_key=True)
    )
    return len(tx.rows(found, nums=listed(link["fact_num"] for link in links)))


def _still_linkable(tx: Transaction, caller: Caller, links: Rows) -> Rows:
    """Not those whose fact was purged since, or moved to another source."""
    here = visible(facts, all_of(caller.source_id), by_key=True)
    found = select(facts.c.num).filter_by(purged_at=None).where(among(facts.c.num, "nums"), here)
    nums = set(tx.column(found, nums=listed(link["fact_num"] for link in links)))
    return [link for link in links if link["fact_num"] in nums]


def _last_deletion(tx: Transaction, caller: Caller, name: str) -> dict[str, Any]:
    change = changes.c
    journal = (
        select(change.action, graph_revisions.c.before)
        .join_from(graph_revisions, changes, graph_revisions.c.num == change.seq)
        .where(change.kind == "entity", change.source_id == (caller.source_id or ""))
        .where((change.action == "delete") | (change.action == "restore"))
        .order_by(graph_revisions.c.num.desc())
    )
    for action, before in tx.rows(journal):
        taken: dict[str, Any] = json.loads(before)
        if taken["name"].casefold() == name.strip().casefold():
            if action == "restore":
                raise InvalidInput(f"the entity {quoted(name)} has been restored already")
            return taken
    raise NotFound(f"no entity {quoted(name)} was deleted here")


def _rows(tx: Transaction, table: Table, chosen: ColumnElement[bool]) -> Rows:
    columns = table.c.keys()
    return [dict(zip(columns, row, strict=True)) for row in tx.rows(select(table).where(chosen))]


def _take(tx: Transaction, table: Table, chosen: ColumnElement[bool]) -> Rows:
    rows = _rows(tx, table, chosen)
    tx.run(delete(table).where(chosen))
    return rows
