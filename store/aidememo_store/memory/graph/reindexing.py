"""Brings facts up to date after the name of their source or of an entity has changed."""

from collections import defaultdict
from collections.abc import Sequence

from aidememo_store.base.bulk import slices
from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.columns import digest_of, searched
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.tables import facts
from aidememo_store.memory.facts.values import Fact
from aidememo_store.memory.graph.entities import EntityRef
from aidememo_store.memory.keywords import index

_AT_A_TIME = 5000


def reindex(tx: Transaction, caller: Caller, nums: Sequence[int]) -> None:
    """Index facts again. They get no revision, only a log entry for the caches."""
    for page in slices(nums, _AT_A_TIME):
        some = load_facts(tx, page)
        index.remove(tx, page)
        # The bin is not indexed, and a tombstone keeps the digest of what it was.
        counted = index_by_source(tx, [fact for fact in some if fact.deleted_at is None])
        for fact in some:
            if fact.content:
                term_count = counted[fact.source_id].get(fact.num, 0)
                digest = digest_of(fact.source_id, fact.content, fact.title)
                tx.update(facts, fact.num, term_count=term_count, digest=digest)
        for source_id, group in counted.items():
            if group:
                actions = [ChangeAction.REINDEX] * len(group)
                tx.log_many(caller.in_source(source_id), ChangeKind.FACT, actions, group)


def index_by_source(
    tx: Transaction, unindexed: Sequence[Fact]
) -> defaultdict[str | None, dict[int, int]]:
    """Index facts, and return how many terms each has, by source and number."""
    documents: defaultdict[str | None, list[index.Document]] = defaultdict(list)
    for fact in unindexed:
        linked = [EntityRef(0, name) for name in fact.entities]
        documents[fact.source_id].append((fact.num, searched(fact), linked, fact.tags))
    counted: defaultdict[str | None, dict[int, int]] = defaultdict(dict)
    for source_id, group in documents.items():
        counts = index.add(tx, source_id, group)
        counted[source_id] = {one[0]: count for one, count in zip(group, counts, strict=True)}
    return counted
