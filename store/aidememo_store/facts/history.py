"""Every version of a fact, and of the facts that it replaced or was replaced by."""

import json
from dataclasses import asdict

from sqlalchemy import select

from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.facts.reading import load_facts
from aidememo_store.facts.tables import facts, occurrences, revisions, successions
from aidememo_store.facts.types import FactType
from aidememo_store.facts.values import Fact, Version


def history_of(tx: Transaction, fact: Fact) -> list[Version]:
    """Oldest first."""
    numbered = [entry for link in _lineage(tx, fact) for entry in _versions(tx, link)]
    return [version for _, version in sorted(numbered, key=lambda entry: entry[0])]


def _lineage(tx: Transaction, fact: Fact) -> list[Fact]:
    """Supersession never crosses sources, so whoever sees one of these sees them all."""
    found, unvisited = {fact.num: fact}, [fact]
    while unvisited:
        link = unvisited.pop()
        nums = tx.column(select(facts.c.num).where(facts.c.superseded_by == link.id, successions))
        nums += tx.column(select(facts.c.num).where(facts.c.id == (link.superseded_by or "")))
        for other in load_facts(tx, [num for num in nums if num not in found]):
            found[other.num] = other
            unvisited.append(other)
    return list(found.values())


def _versions(tx: Transaction, fact: Fact) -> list[tuple[int, Version]]:
    seqs = select(revisions.c.num).where(revisions.c.fact_num == fact.num)
    events = tx.rows(
        select(*changes.c["seq", "action", "at", "actor_id", "person"], revisions.c.before)
        .outerjoin_from(changes, revisions, revisions.c.num == changes.c.seq)
        .where(
            changes.c.seq.in_(
                seqs.union(select(occurrences.c.num).where(occurrences.c.fact_num == fact.num))
            )
        )
        .order_by(changes.c.seq.desc())
    )
    state, versions = asdict(fact), []
    for seq, action, at, actor_id, person, before in events:
        text = (
            state["content"],
            FactType(state["fact_type"]),
            list(state["entities"]),
            state["tags"],
        )
        versions.append((seq, Version(fact.id, action, at, actor_id, person, *text)))
        if before is not None:
            state = json.loads(before)
    return versions
