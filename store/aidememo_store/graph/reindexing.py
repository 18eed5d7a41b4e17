"""Brings facts up to date after the name of their source or of an entity has changed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import delete

from aidememo_store.caller import Caller
from aidememo_store.db.statements import among, listed
from aidememo_store.db.transaction import Transaction
from aidememo_store.facts.drafts import digest_of
from aidememo_store.facts.reading import load_facts
from aidememo_store.facts.tables import facts
from aidememo_store.facts.values import Fact
from aidememo_store.graph.entities import EntityRef
from aidememo_store.search import index
from aidememo_store.search.tables import terms

_AT_A_TIME = 5000


def reindex(tx: Transaction, caller: Caller, nums: Sequence[int]) -> None:
    """Nothing that a fact says has changed, so it gets no revision. The log entry is for caches."""
    for start in range(0, len(nums), _AT_A_TIME):
        some = nums[start : start + _AT_A_TIME]
        by_source: defaultdict[str | None, list[Fact]] = defaultdict(list)
        for fact in load_facts(tx, some):
            if fact.deleted_at is None:
                by_source[fact.source_id].append(fact)
            elif fact.content:
                # The bin is not indexed, and a tombstone keeps the digest of what it was.
                tx.update(facts, fact.num, digest=digest_of(fact.source_id, fact.content))
        tx.run(delete(terms).where(among(terms.c.rowid, "nums")), nums=listed(some))
        for source_id, group in by_source.items():
            documents = [
                (fact.num, fact.content, [EntityRef(0, name) for name in fact.entities], fact.tags)
                for fact in group
            ]
            for fact, term_count in zip(group, index.add(tx, source_id, documents), strict=True):
                digest = digest_of(source_id, fact.content)
                tx.update(facts, fact.num, term_count=term_count, digest=digest)
            writer = replace(caller, source_id=source_id)
            tx.log_many(writer, "fact", ["reindex"] * len(group), [fact.num for fact in group])
