"""The one way that a stored fact changes: what it was is kept first."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from aidememo_store.caller import Caller
from aidememo_store.db.transaction import Transaction
from aidememo_store.facts.drafts import digest_of
from aidememo_store.facts.labels import replace_labels
from aidememo_store.facts.reading import load_facts
from aidememo_store.facts.tables import facts, revisions
from aidememo_store.facts.values import Fact
from aidememo_store.graph.entities import EntityLinker
from aidememo_store.search import index


def revise(
    tx: Transaction,
    caller: Caller,
    fact: Fact,
    action: str,
    *,
    content: str | None = None,
    entities: Sequence[str] | None = None,
    tags: Sequence[str] | None = None,
    **columns: Any,
) -> Fact:
    """Change a fact to already checked values, and return it as it then is."""
    writer = replace(caller, source_id=fact.source_id)
    if (content, entities, tags) != (None, None, None):
        content = fact.content if content is None else content
        entities = list(fact.entities) if entities is None else entities
        tags = fact.tags if tags is None else tags
        linked = EntityLinker(tx, writer, entities).refs(entities)
        replace_labels(tx, (fact.num, linked, tags))
        index.remove(tx, fact.num)
        [term_count] = index.add(tx, fact.source_id, [(fact.num, content, linked, tags)])
        digest = digest_of(fact.source_id, content)
        columns.update(content=content, digest=digest, term_count=term_count)
    seq = tx.log(writer, "fact", action, fact.num)
    before = json.dumps(asdict(fact), ensure_ascii=False)
    tx.insert(revisions, num=seq, fact_num=fact.num, before=before)
    tx.update(facts, fact.num, revision=fact.revision + 1, updated_at=tx.now, **columns)
    return load_facts(tx, [fact.num])[0]
