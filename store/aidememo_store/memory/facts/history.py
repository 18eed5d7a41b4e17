"""Every version of a fact, and of the facts that it replaced or was replaced by."""

from operator import itemgetter

from sqlalchemy import or_, select

from aidememo_store.base.caller import View
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.filters import condition, resolve_filter
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.revising import revisions_of, state_of, writings_of
from aidememo_store.memory.facts.tables import facts, successions
from aidememo_store.memory.facts.types import FactType
from aidememo_store.memory.facts.values import RETIRED_TOO, Fact, Version


def history_of(tx: Transaction, view: View, fact: Fact) -> list[Version]:
    """The versions of a fact and of its predecessors and successors, oldest first."""
    versions: list[tuple[int, Version]] = []
    for link in _lineage(tx, view, fact):
        own = versions_of(tx, link)
        versions += zip(sorted(version.seq for version in own), own, strict=True)
    return [version for _, version in sorted(versions, key=itemgetter(0))]


def versions_of(tx: Transaction, fact: Fact) -> list[Version]:
    """One fact's versions, oldest first."""
    revisions = revisions_of(tx, [fact.num])[fact.num]
    results = {seq: before | after for seq, _, before, after in revisions}
    writings = writings_of(tx, fact.num)
    # A repeat that was taken back has still happened.
    writings += [writing for one in revisions for writing in one.before.get("writings", ())]
    seqs = [*results, *(seq for seq, _, _ in writings)]
    events = tx.select_among(changes.c.seq, seqs, "seq", "action", "at", "actor_id", "person")
    state, versions = revisions[0].before if revisions else state_of(fact), []
    # A merged revision was logged when it arrived, and belongs where its id puts it.
    by_seq, in_order = {event[0]: event for event in events}, iter(results)
    for logged in sorted(by_seq):
        seq, action, at, actor_id, person = by_seq[next(in_order) if logged in results else logged]
        state = results.get(seq, state)
        text = state["content"], FactType(state["fact_type"]), state["entities"], state["tags"]
        versions.append(Version(seq, fact.id, action, at, actor_id, person, *text))
    return versions


def _lineage(tx: Transaction, view: View, fact: Fact) -> list[Fact]:
    """A fact with its predecessors and successors, as far as one that is binned or out of view."""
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
