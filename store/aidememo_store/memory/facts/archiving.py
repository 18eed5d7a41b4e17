"""Chooses the facts that an archive takes."""

from collections.abc import Sequence
from dataclasses import replace

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.limits import LARGEST_COUNT, check_batch
from aidememo_store.base.times import parse_duration
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.listing import scope_for, select_newest
from aidememo_store.memory.facts.reading import FACT_IDS, load_facts
from aidememo_store.memory.facts.types import parse_type
from aidememo_store.memory.facts.values import Archivable, FactFilter


def archivable(
    tx: Transaction,
    caller: Caller,
    fact_ids: Sequence[str],
    older_than: str | None,
    fact_type: str | None,
) -> Archivable:
    check_batch(len(fact_ids))
    until = tx.now - parse_duration(older_than, "the age") if older_than else None
    kind = parse_type(fact_type) if fact_type else None
    nums, unknown = [], []
    for fact_id in fact_ids:
        try:
            nums.append(FACT_IDS.num(tx, caller.view, fact_id))
        except NotFound:
            # In a source it is more likely another source's fact than one that is gone.
            if caller.source_id:
                raise
            unknown.append(fact_id)
    if older_than and not fact_ids:
        where = FactFilter((kind,) if kind else (), until=older_than, current_only=False)
        old = select_newest(scope_for(tx, replace(caller, no_global=True), where))
        nums = tx.column(old, limit=LARGEST_COUNT, offset=0, up_to=tx.last_seq())
    elif kind and not fact_ids:
        raise InvalidInput("a type alone archives nothing; give ids or an age too")
    ids = [
        fact.id
        for fact in load_facts(tx, list(dict.fromkeys(nums)))
        if fact.archived_at is None
        and kind in (None, fact.fact_type)
        and (until is None or (fact.time <= until and not fact.pinned))
    ]
    return Archivable(ids, [f"There is no fact {fact_id}; skipped." for fact_id in unknown])
