"""Which records an export, a segment or a page of a sync holds."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import Column, ColumnElement, Table, and_, select

from aidememo_store.base.caller import View, all_of
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.db.statements import among, listed
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import plainest, visible
from aidememo_store.memory.facts.chains import predecessors
from aidememo_store.memory.facts.tables import fact_entities, facts, occurrences
from aidememo_store.memory.graph.details import was_deleted
from aidememo_store.memory.graph.entities import entity_visible, present_num
from aidememo_store.memory.graph.journal import entries
from aidememo_store.memory.graph.tables import entities, relations
from aidememo_store.memory.sessions.tables import sessions
from aidememo_store.transfer.values import Part
from aidememo_store.work.handoffs.tables import handoff_events, handoffs


class ExportSelection(NamedTuple):
    """Row numbers, ascending."""

    entities: list[int]
    sessions: list[int]
    handoffs: list[int]
    relations: list[int]
    facts: list[int]
    removals: range
    """The changes among which removed relations are looked for."""

    @property
    def size(self) -> int:
        return sum(map(len, self[:-1]))


def _in_view(table: Table, view: View, by_key: bool = False) -> ColumnElement[bool]:
    if table is entities:
        return entity_visible(entities.c.num, view) | was_deleted(entities.c.num, view)
    if table is relations:
        ends = (entity_visible(end, view) for end in relations.c["origin_num", "target_num"])
        return and_(visible(relations, view, by_key=by_key), *ends)
    return visible(table, view, by_key=by_key)


def linked(tx: Transaction, key: Column[int], nums: Iterable[int], column: Column[int]) -> set[int]:
    """What `column` refers to in the rows whose `key` is one of these."""
    found = select(column).distinct().where(among(key, "nums"), column.is_not(None))
    return set(tx.column(found, nums=listed(nums))) if nums else set()


def everything(tx: Transaction, view: View, part: Part = "all") -> ExportSelection:
    def nums(wanted: Part, table: Table) -> list[int]:
        chosen = select(table.c.num).where(_in_view(table, view)).order_by(table.c.num)
        return tx.column(chosen) if part in ("all", wanted) else []

    return ExportSelection(
        nums("entities", entities),
        nums("entities", sessions),
        nums("entities", handoffs),
        nums("relations", relations),
        nums("facts", facts),
        range(tx.last_seq() + 1 if part in ("all", "relations") else 0),
    )


def withheld_notices(
    tx: Transaction, view: View, remedy: str = "--operator covers all"
) -> list[str]:
    hidden = select(facts.c.num).where(
        visible(facts, all_of(view.source_id)), ~visible(facts, view)
    )
    if plainest(tx, all_of(None)).actors == () or not tx.first(hidden.limit(1)):
        return []
    return [f"Some private or shared facts are left out; {remedy}."]


def _removed_chains(tx: Transaction, view: View, nums: Iterable[int]) -> list[int]:
    """The binned or purged facts among these and their successors, with all that they replaced.
    Together they tell a merge that those were left retired on purpose."""
    columns = facts.c["id", "superseded_by", "deleted_at"]
    rows = tx.rows(select(*columns).where(among(facts.c.num, "nums")), nums=listed(nums))
    seen, removed = set[str](), set[str]()
    while rows:
        seen |= {fact_id for fact_id, _, _ in rows}
        removed |= {fact_id for fact_id, _, deleted_at in rows if deleted_at is not None}
        later = listed({successor for _, successor, _ in rows if successor} - seen)
        rows = tx.rows(select(*columns).where(among(facts.c.id, "ids")), ids=later)
    wanted = removed.union(*predecessors(tx, view, removed).values())
    return tx.column(select(facts.c.num).where(among(facts.c.id, "ids")), ids=listed(wanted))


def changed(tx: Transaction, view: View, seqs: range) -> ExportSelection:
    """What these changes touched, and all that it refers to, so that it can be merged alone."""
    log = select(*changes.c["kind", "num"]).where(changes.c.seq.between(seqs.start, seqs.stop - 1))
    touched: defaultdict[str, set[int]] = defaultdict(set)
    for kind, num in tx.rows(log.where(changes.c.action != ChangeAction.REINDEX)):
        touched[kind].add(num)

    def kept(table: Table, nums: Iterable[int]) -> list[int]:
        chosen = select(table.c.num).where(among(table.c.num, "nums"), _in_view(table, view, True))
        return sorted(tx.column(chosen, nums=listed(nums)))

    sent = kept(handoffs, touched[ChangeKind.HANDOFF])
    related = kept(relations, touched[ChangeKind.RELATION])
    said = linked(tx, handoff_events.c.handoff_num, sent, handoff_events.c.fact_num)
    stated = kept(facts, touched[ChangeKind.FACT] | touched[ChangeKind.VOTE] | said)
    stated = kept(facts, {*stated, *_removed_chains(tx, view, stated)})
    named = linked(tx, fact_entities.c.fact_num, stated, fact_entities.c.entity_num)
    named |= touched[ChangeKind.ENTITY]
    any_relation = touched[ChangeKind.RELATION]
    removed = entries(tx, ChangeKind.RELATION, ChangeAction.REMOVE) if any_relation else []
    for end in relations.c["origin_num", "target_num"]:
        named |= linked(tx, relations.c.num, related, end)
        named |= {
            present_num(tx, change.source_id, was[end.name]) or 0
            for change, was in removed
            if change.seq in seqs
        }
    worked = touched[ChangeKind.SESSION] | linked(tx, handoffs.c.num, sent, handoffs.c.session_num)
    worked |= linked(tx, occurrences.c.fact_num, stated, occurrences.c.session_num)
    parents = worked
    while parents := linked(tx, sessions.c.num, parents, sessions.c.parent_num) - worked:
        worked = worked | parents
    return ExportSelection(
        kept(entities, named), kept(sessions, worked), sent, related, stated, seqs
    )
