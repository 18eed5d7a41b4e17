"""The columns that only repeat a record's other ones, in a form that can be looked up."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Table, func, select, update

from aidememo_store.base.ids import short_id
from aidememo_store.db.statements import among, listed
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.columns import as_columns, digest_of
from aidememo_store.memory.facts.tables import fact_entities, fact_tags, facts, occurrences
from aidememo_store.memory.sessions.tables import sessions
from aidememo_store.upkeep.integrity.pages import in_pages
from aidememo_store.work.handoffs.tables import handoffs

Correction = tuple[Table, dict[str, Any], dict[str, Any]]
"""A table, the key of a row in it, and the values that the row should have."""

_WORDED = facts.c["id", "digest", "source_id", "content", "title"]


def altered_texts(tx: Transaction) -> list[str]:
    """The ids of facts whose digest is not their text's. A tombstone keeps its old one."""
    stored = select(*_WORDED).where(among(facts.c.num, "nums"))
    return [
        fact_id
        for page in in_pages(tx.column(select(facts.c.num).where(facts.c.purged_at.is_(None))))
        for fact_id, digest, *worded in tx.rows(stored, nums=listed(page))
        if digest != digest_of(*worded)
    ]


def digest_again(tx: Transaction, fact_ids: Sequence[str]) -> None:
    stored = select(*_WORDED).where(among(facts.c.id, "ids"), facts.c.purged_at.is_(None))
    for fact_id, _, *worded in tx.rows(stored, ids=listed(fact_ids)):
        tx.run(update(facts).filter_by(id=fact_id).values(digest=digest_of(*worded)))


def wrong_keys(tx: Transaction) -> list[Correction]:
    return [*_short_ids(tx), *_times(tx), *_sessions(tx), *_facets(tx), *_tag_keys(tx)]


def correct_keys(tx: Transaction, _: Sequence[Correction]) -> None:
    for table, key, values in wrong_keys(tx):
        tx.run(update(table).filter_by(**key).values(values))


def _short_ids(tx: Transaction) -> Iterator[Correction]:
    for table in (facts, sessions, handoffs):
        for full, short in tx.rows(select(table.c.id, table.c.short_id)):
            if short != short_id(full):
                yield table, {"id": full}, {"short_id": short_id(full)}


def _times(tx: Transaction) -> Iterator[Correction]:
    time = func.coalesce(facts.c.observed_at, facts.c.created_at)
    for num, wanted in tx.rows(select(facts.c.num, time).where(facts.c.time != time)):
        yield facts, {"num": num}, {"time": wanted}
    for labels in (fact_entities, fact_tags):
        wrong = select(facts.c.num, time).join_from(labels, facts).where(labels.c.time != time)
        for num, wanted in tx.rows(wrong.distinct()):
            yield labels, {"fact_num": num}, {"time": wanted}


def _sessions(tx: Transaction) -> Iterator[Correction]:
    held = select(occurrences.c.session_num).where(occurrences.c.fact_num == facts.c.num)
    first = held.order_by(occurrences.c.num).limit(1).scalar_subquery()
    wrong = select(facts.c.num, first).where(facts.c.session_num.is_distinct_from(first))
    for num, session_num in tx.rows(wrong):
        yield facts, {"num": num}, {"session_num": session_num}


def _facets(tx: Transaction) -> Iterator[Correction]:
    either = facts.c.capsule.is_not(None) | facts.c.facets.is_not(None)
    for num, capsule, facets in tx.rows(select(*facts.c["num", "capsule", "facets"]).where(either)):
        if facets != (wanted := as_columns({"capsule": capsule and json.loads(capsule)})["facets"]):
            yield facts, {"num": num}, {"facets": wanted}


def _tag_keys(tx: Transaction) -> Iterator[Correction]:
    for num, key, tag in tx.rows(select(*fact_tags.c["fact_num", "key", "tag"])):
        if key != tag.casefold():
            yield fact_tags, {"fact_num": num, "key": key}, {"key": tag.casefold()}
