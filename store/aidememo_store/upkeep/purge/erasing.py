"""Erases a text from the store's tables, inside one transaction."""

import json
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import select

from aidememo_store.activity.digests import tables as digests
from aidememo_store.activity.digests.progress import start_over
from aidememo_store.activity.digests.sightings import pattern_id
from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.ids import new_id, short_id
from aidememo_store.db.declarations import Purge, declaration_of
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.binning import mend_after_purge
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.graph.forgetting import forget, forget_unused
from aidememo_store.memory.graph.tables import entities, entity_details, entity_names
from aidememo_store.memory.keywords.tables import words
from aidememo_store.memory.sessions.tables import sessions
from aidememo_store.memory.sessions.titles import purge_title
from aidememo_store.memory.turns import index as turn_index
from aidememo_store.memory.turns.tables import conversations, turns
from aidememo_store.upkeep.purge import facts as purging
from aidememo_store.upkeep.purge.cells import LeakedRow, holders, replace_in
from aidememo_store.upkeep.purge.spelling import NAME_PREFIX, LeakedText
from aidememo_store.upkeep.purge.tables import purges
from aidememo_store.upkeep.purge.values import LeakPosition
from aidememo_store.work.handoffs.tables import handoffs

_DIGESTED = digests.events, digests.kept_days, *digests.DERIVED
_NAMING = words, entity_names, entity_details


MarkFinder = Callable[[Transaction, LeakedText, Iterable[int]], set[LeakPosition]]
"""Says where the text stands in the exported records, among which are these facts."""


class Erased(NamedTuple):
    fact_nums: list[int]
    rows: int


def counted(held: Sequence[LeakedRow]) -> Counter[str]:
    """Count the records other than facts, by their nouns."""
    return Counter(filter(None, (declaration_of(one.table).noun for one in held if one.erasable)))


def facts_among(held: Sequence[LeakedRow]) -> list[int]:
    rows = (one.row for one in _treated(held, Purge.WHOLE_FACT) if one.erasable)
    return sorted({row.get("fact_num") or row["num"] for row in rows})


def _treated(held: Sequence[LeakedRow], purge: Purge) -> list[LeakedRow]:
    return [one for one in held if declaration_of(one.table).purge is purge]


def erase(
    tx: Transaction,
    caller: Caller,
    leaked: LeakedText,
    held: Sequence[LeakedRow],
    marks_of: MarkFinder,
    origin: str | None = None,
    known: Collection[LeakPosition] = (),
) -> Erased:
    """Erases it from these rows, and logs the purge with the marks that are not `known` yet.
    `origin` is the other store's purge that this one follows. `scrub` must follow the commit."""
    nums, purge_id = facts_among(held), new_id()
    # A vote, for one, travels inside its fact.
    carriers = {*nums, *(one.row["fact_num"] for one in held if "fact_num" in one.row)}
    if marks := sorted(marks_of(tx, leaked, carriers).difference(known)):
        row = {"id": purge_id, "origin": origin or purge_id, "marks": json.dumps(marks)}
        num = tx.log(caller.in_source(None), ChangeKind.PURGE, ChangeAction.TEXT)
        tx.insert(purges, num=num, at=tx.now, **row)
    states = purging.erase(tx, caller, doomed := load_facts(tx, nums))
    mend_after_purge(tx, caller, doomed)
    forget_unused(tx, caller, purging.entities_in(states))
    _erase_names(tx, caller, held)
    _forget_digests(tx, held)
    # Every store gives a renamed record the same name, so that it stays one record.
    name, rows = NAME_PREFIX + short_id(origin or purge_id).lower(), 0
    whole_facts = {one.table for one in _treated(held, Purge.WHOLE_FACT)}
    tables = {one.table for one in held} - whole_facts - {words}
    keys = {(one.table, *one.key.values()) for one in held}
    for holder in holders(tx, leaked, *sorted(tables, key=str)) if tables else ():
        if holder.erasable and (holder.table, *holder.key.values()) in keys:
            rows += _erase_row(tx, caller, holder, leaked, name)
    if in_turns := [one.row["num"] for one in held if one.table is turns]:
        tx.log(caller.in_source(None), ChangeKind.CONVERSATION, ChangeAction.PURGE)
        turn_index.index_again(tx, in_turns)
    for one in (one for one in held if one.table in (turns, conversations)):
        tx.update(conversations, one.row.get("conversation_num", one.row["num"]), is_purged=True)
    spelled = [one.row[column] for one in held if one.table in _NAMING for column in one.erasable]
    purging.unindex_words(tx, [], [leaked.text, *spelled])
    gone = sum(one.table is not words for one in _treated(held, Purge.REMOVE))
    return Erased(nums, rows + gone)


def _erase_names(tx: Transaction, caller: Caller, held: Sequence[LeakedRow]) -> None:
    """Delete each entity whose own name holds the text, and each alias or tag that does."""
    for one in held:
        if one.table is entities and "name" in one.columns:
            forget(tx, caller, tx.column(select(entities.c.num).filter_by(num=one.row["num"])))
        elif one.table in (entity_names, entity_details) and "key" in one.columns:
            tx.delete(one.table, **one.key)


def _forget_digests(tx: Transaction, held: Sequence[LeakedRow]) -> None:
    """Drop what was made from events, which may hold a part of the text, to be made again."""
    for one in held:
        if one.table in (digests.sightings, digests.patterns):
            # A pattern's id is a hash of its subject.
            rated = pattern_id(one.row["rule"], one.row["subject"])
            tx.delete(digests.pattern_feedback, pattern_id=rated)
    for source_id in {one.row["source_id"] for one in held if one.table in _DIGESTED}:
        start_over(tx, source_id)


def _erase_row(
    tx: Transaction, caller: Caller, holder: LeakedRow, leaked: LeakedText, name: str
) -> bool:
    row, num = holder.row, holder.row.get("num", 0)
    if holder.table is sessions:
        purge_title(tx, caller, num)
        return True
    if holder.table is handoffs:
        # A replica fetches what the log names.
        tx.log(caller.in_source(row["source_id"]), ChangeKind.HANDOFF, ChangeAction.PURGE, num)
        tx.update(handoffs, num, revision=row["revision"] + 1)
    return replace_in(tx, holder, leaked, name)
