"""The one way that a stored fact changes: what it was is kept first."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from sqlalchemy import delete, select

from aidememo_store.caller import Caller
from aidememo_store.db.transaction import Transaction
from aidememo_store.facts.drafts import digest_of
from aidememo_store.facts.labels import replace_labels
from aidememo_store.facts.reading import load_facts
from aidememo_store.facts.tables import facts, occurrences, revisions
from aidememo_store.facts.values import Fact
from aidememo_store.graph.entities import EntityLinker
from aidememo_store.search import index

Writing = list[Any]
"""An occurrence as it is stored: its number, its session's number and `observed_at`."""

_INDEXED = {"content", "entities", "tags", "source_id", "deleted_at"}


def revise(tx: Transaction, caller: Caller, fact: Fact, action: str, **wanted: Any) -> Fact:
    """Change a fact to already checked values, and return it as it then is.

    `wanted` holds columns, `entities`, `tags` or `writings`. The revision lists which, so that an
    undo puts back those and nothing else.
    """
    before: dict[str, Any] = asdict(fact) | {"changed": list(wanted)}
    source_id = wanted.get("source_id", fact.source_id)
    writer = replace(caller, source_id=source_id)
    columns = {name: value for name, value in wanted.items() if name in facts.c}
    if _INDEXED.intersection(wanted):
        content, tags = wanted.get("content", fact.content), wanted.get("tags", fact.tags)
        entities = list(wanted.get("entities", fact.entities))
        linked = EntityLinker(tx, writer, entities).refs(entities)
        replace_labels(tx, (fact.num, linked, tags))
        index.remove(tx, fact.num)
        term_count = 0
        # The bin is not indexed, or correcting a typo would give its words away.
        if wanted.get("deleted_at", fact.deleted_at) is None:
            [term_count] = index.add(tx, source_id, [(fact.num, content, linked, tags)])
        digest = digest_of(source_id, content)
        columns.update(source_id=source_id or "", digest=digest, term_count=term_count)
    if "writings" in wanted:
        before["writings"] = writings_of(tx, fact.num)
        _replace_writings(tx, caller, fact, before["writings"], wanted["writings"])
        columns["session_num"] = wanted["writings"][0][1]
    seq = tx.log(writer, "fact", action, fact.num)
    tx.insert(revisions, num=seq, fact_num=fact.num, before=json.dumps(before, ensure_ascii=False))
    tx.update(facts, fact.num, revision=fact.revision + 1, updated_at=tx.now, **columns)
    return load_facts(tx, [fact.num])[0]


def writings_of(tx: Transaction, fact_num: int) -> list[Writing]:
    held = select(*occurrences.c["num", "session_num", "observed_at"])
    rows = tx.rows(held.where(occurrences.c.fact_num == fact_num).order_by(occurrences.c.num))
    return list(map(list, rows))


def _replace_writings(
    tx: Transaction, caller: Caller, fact: Fact, old: Sequence[Writing], new: Sequence[Writing]
) -> None:
    nums, session_nums, observed = zip(*new, strict=True)
    tx.run(delete(occurrences).where(occurrences.c.fact_num == fact.num))
    tx.insert_many(
        occurrences, fact_num=fact.num, num=nums, session_num=session_nums, observed_at=observed
    )
    # Whoever follows these sessions can no longer learn of this change through the fact.
    for left in sorted({writing[1] for writing in old}.difference(session_nums, [None])):
        tx.log(replace(caller, source_id=fact.source_id), "session", "unlink", left)
