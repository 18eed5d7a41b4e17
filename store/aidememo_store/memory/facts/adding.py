"""Adds facts. A text that is already a current fact of the source gains an occurrence instead."""

from collections.abc import Sequence
from itertools import count, groupby
from operator import attrgetter
from typing import Any

from sqlalchemy import select

from aidememo_store.base import limits
from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.errors import StoreError
from aidememo_store.base.ids import new_ids, short_id
from aidememo_store.base.text import quoted
from aidememo_store.db.tables import actors
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.columns import as_columns, note_confidants, searched
from aidememo_store.memory.facts.counts import CountedBy, count_in, joining
from aidememo_store.memory.facts.drafts import CheckedDraft, TextChecker
from aidememo_store.memory.facts.duplicates import Twin, TwinKey, find_twins, twin_key
from aidememo_store.memory.facts.filling import fill_in
from aidememo_store.memory.facts.labels import insert_labels
from aidememo_store.memory.facts.optional import DETAILS, OPTIONAL, fields_of
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.revising import State
from aidememo_store.memory.facts.tables import facts, occurrences
from aidememo_store.memory.facts.values import (
    DEFAULT_CONFIDENCE,
    DEFAULT_RELEVANCE,
    Added,
    Draft,
    Receipt,
)
from aidememo_store.memory.graph.linking import EntityLinker
from aidememo_store.memory.keywords import index

_RARE = "readers", *OPTIONAL
_GIVEN = "kind", "source", "confidence", *DETAILS, "capsule"
_MOST_NOTICES = 5


def add_facts(
    tx: Transaction,
    caller: Caller,
    drafts: Sequence[Draft],
    *,
    batch: bool,
    dedupe: bool = True,
    first: int = 0,
) -> Added:
    """Check and store drafts. An error in a `batch` names its item, counting from `first`."""
    limits.check_batch(len(drafts))
    checker = TextChecker(tx, caller)
    checked: list[CheckedDraft] = []
    try:
        for draft in drafts:
            checked.append(checker.draft(draft))
    except StoreError as error:
        if batch:
            raise type(error)(f"items[{first + len(checked)}]: {error}") from None
        raise
    twins = find_twins(tx, [item.digest for item in checked]) if dedupe else {}
    added = Added([item.receipt for item in checked], notices=checker.notices)
    for (writer, readers), run in groupby(checked, attrgetter("writer", "readers")):
        items = list(run)
        names = [name for item in items for name in item.entities]
        linker = EntityLinker(tx, writer, names, readers)
        if readers:
            note_confidants(tx, readers)
            others = [reader for reader in readers if reader != writer.actor_id]
            added.notices += strangers_among(tx, writer.source_id, others)
        added.new_entities += linker.new_names
        _write(tx, writer, items, linker, twins)
    added.notices = list(dict.fromkeys(added.notices)) + _not_applied(added.receipts)
    return added


def strangers_among(tx: Transaction, source_id: str | None, readers: Sequence[str]) -> list[str]:
    """Warn of readers who have never written here: a misspelt one would never see the fact."""
    known = select(actors.c.actor_id).filter_by(source_id=source_id or "")
    if not (unknown := readers and sorted(set(readers).difference(tx.column(known)))):
        return []
    return [f"Nobody has written here as {', '.join(map(quoted, unknown))}; check the spelling."]


def _write(
    tx: Transaction,
    writer: Caller,
    items: list[CheckedDraft],
    linker: EntityLinker,
    twins: dict[TwinKey, Twin],
) -> None:
    source_id = writer.source_id
    fresh: list[CheckedDraft] = []
    repeats: list[CheckedDraft] = []
    # The log gives the items these same numbers, and a new fact takes the number of its change.
    for seq, item, new_id in zip(count(tx.last_seq() + 1), items, new_ids(len(items))):
        receipt, own_type = item.receipt, item.receipt.fact_type
        twin = twins.setdefault(twin_key(source_id, item), (seq, new_id, receipt.fact_type))
        item.num, receipt.id, stored_type = twin
        receipt.repeated = item.num != seq
        if stored_type is not own_type and receipt.type_source != "explicit":
            receipt.fact_type, receipt.type_source = stored_type, "stored"
        (repeats if receipt.repeated else fresh).append(item)
    nums = [item.num for item in items]
    actions = [ChangeAction.REPEAT if item.receipt.repeated else ChangeAction.ADD for item in items]
    seqs = tx.log_many(writer, ChangeKind.FACT, actions, nums)
    if fresh:
        _insert(tx, writer, fresh, linker)
    sessions = list({item.session_num for item in items if item.session_num})
    with joining(tx, sessions, [item.num for item in fresh], [item.num for item in repeats]):
        tx.insert_many(
            occurrences,
            num=seqs,
            fact_num=nums,
            session_num=[item.session_num for item in items],
            observed_at=[item.observed_at for item in items],
        )
    _apply_repeats(tx, writer, repeats, linker)


def _insert(
    tx: Transaction, writer: Caller, items: list[CheckedDraft], linker: EntityLinker
) -> None:
    documents = [
        (item.num, searched(item), linker.refs(item.entities) if item.entities else (), item.tags)
        for item in items
    ]
    times = [tx.now if item.observed_at is None else item.observed_at for item in items]
    term_counts = index.add(tx, writer.source_id, documents)
    tx.insert_many(
        facts,
        num=[item.num for item in items],
        id=[item.receipt.id for item in items],
        short_id=[short_id(item.receipt.id) for item in items],
        source_id=writer.source_id or "",
        session_num=[item.session_num for item in items],
        fact_type=[item.receipt.fact_type.value for item in items],
        confidence=[DEFAULT_CONFIDENCE if i.confidence is None else i.confidence for i in items],
        relevance=DEFAULT_RELEVANCE,
        term_count=term_counts,
        time=times,
        created_at=tx.now,
        updated_at=tx.now,
        observed_at=[item.observed_at for item in items],
        pinned=False,
        revision=1,
        actor_id=writer.actor_id,
        source=[item.source for item in items],
        digest=[item.digest for item in items],
        content=[item.content for item in items],
        **_rare_columns(items),
    )
    insert_labels(tx, [(num, linked, tags) for num, _, linked, tags in documents if linked or tags])
    count_in(tx, [item.num for item in items], [CountedBy.SOURCE])
    count_in(tx, [item.num for item in items if item.entities], [CountedBy.ENTITY])


def _rare_columns(items: list[CheckedDraft]) -> dict[str, list[Any]]:
    parts = list(map(attrgetter(*_RARE), items))
    if not any(map(any, parts)):
        return {}
    rows = [as_columns(dict(zip(_RARE, values, strict=True))) for values in parts]
    return {name: [row[name] for row in rows] for name in rows[0]}


def _apply_repeats(
    tx: Transaction, writer: Caller, repeats: list[CheckedDraft], linker: EntityLinker
) -> None:
    """Give stored facts what their repeats add. A receipt names what could not be given."""
    offers = [(item, parts) for item in repeats if (parts := _given_parts(item, linker))]
    stored = {fact.num: fact for fact in load_facts(tx, [item.num for item, _ in offers])}
    for item, parts in offers:
        stored[item.num], kept = fill_in(tx, writer, stored[item.num], parts)
        item.receipt.not_applied = tuple(kept)
    for item in repeats:
        if item.num in stored and item.receipt.fact_type is not stored[item.num].fact_type:
            item.receipt.fact_type, item.receipt.type_source = stored[item.num].fact_type, "stored"


def _given_parts(item: CheckedDraft, linker: EntityLinker) -> State:
    receipt = item.receipt
    parts = {
        "fact_type": receipt.fact_type.value if receipt.type_source == "explicit" else None,
        "entities": [ref.name for ref in linker.refs(item.entities)] if item.entities else None,
        "tags": item.tags or None,
        **fields_of(item, _GIVEN),
    }
    return {name: value for name, value in parts.items() if value is not None}


def _not_applied(receipts: Sequence[Receipt]) -> list[str]:
    differing = dict.fromkeys((one.id, one.not_applied) for one in receipts if one.not_applied)
    notices = [
        f"Fact {fact_id} has this text already, and keeps its own {', '.join(parts)}. "
        "To change that, edit the fact or supersede it."
        for fact_id, parts in differing
    ]
    if more := notices[_MOST_NOTICES:]:
        notices[_MOST_NOTICES:] = [f"Other repeats that were not applied in full: {len(more):,}."]
    return notices
