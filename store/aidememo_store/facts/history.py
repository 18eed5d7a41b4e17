"""Every version of a fact, and of the facts that it replaced or was replaced by."""

import json
from dataclasses import asdict
from operator import attrgetter
from typing import Any

from sqlalchemy import or_, select

from aidememo_store.caller import View
from aidememo_store.db.statements import among, listed
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.facts.filters import condition, resolve_filter
from aidememo_store.facts.reading import load_facts
from aidememo_store.facts.revising import writings_of
from aidememo_store.facts.tables import facts, revisions, successions
from aidememo_store.facts.types import FactType
from aidememo_store.facts.values import RETIRED_TOO, Fact, Version


def history_of(tx: Transaction, view: View, fact: Fact) -> list[Version]:
    """Oldest first."""
    versions = [version for link in _lineage(tx, view, fact) for version in versions_of(tx, link)]
    return sorted(versions, key=attrgetter("seq"))


def earlier_states(tx: Transaction, fact_num: int) -> dict[int, dict[str, Any]]:
    """By change number, the fact as `revise` found it."""
    kept = select(*revisions.c["num", "before"]).where(revisions.c.fact_num == fact_num)
    return {seq: json.loads(before) for seq, before in tx.rows(kept)}


def versions_of(tx: Transaction, fact: Fact) -> list[Version]:
    """Newest first."""
    earlier = earlier_states(tx, fact.num)
    writings = writings_of(tx, fact.num)
    # A repeat that was taken back has still happened.
    writings += [writing for state in earlier.values() for writing in state.get("writings", ())]
    events = tx.rows(
        select(*changes.c["seq", "action", "at", "actor_id", "person"])
        .where(among(changes.c.seq, "seqs"))
        .order_by(changes.c.seq.desc()),
        seqs=listed([*earlier, *(writing[0] for writing in writings)]),
    )
    state, versions = asdict(fact), []
    for seq, action, at, actor_id, person in events:
        text = state["content"], FactType(state["fact_type"]), list(state["entities"])
        versions.append(Version(seq, fact.id, action, at, actor_id, person, *text, state["tags"]))
        state = earlier.get(seq, state)
    return versions


def _lineage(tx: Transaction, view: View, fact: Fact) -> list[Fact]:
    """It ends at a link that was binned, or moved out of the view."""
    readable = condition(resolve_filter(tx, view, RETIRED_TOO), by_key=True)
    found, unvisited = {fact.num: fact}, [fact]
    while unvisited:
        link = unvisited.pop()
        replaced = (facts.c.superseded_by == link.id) & successions
        next_to_it = or_(replaced, facts.c.id == (link.superseded_by or ""))
        nums = tx.column(select(facts.c.num).where(next_to_it, readable))
        for other in load_facts(tx, [num for num in nums if num not in found]):
            found[other.num] = other
            unvisited.append(other)
    return list(found.values())
