"""Keeps each chain of successors ending in a current fact, when stores are merged.

Two stores can close a cycle between them, or one can remove the fact that the other has just made
a successor. One supersede is then overruled: it stays in the fact's history, but the fact is
current and in conflict. That is derived from the histories, so every store overrules the same one,
and it holds again once its chain has an end.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from sqlalchemy import select

from aidememo_store.base.caller import Caller, View, all_of
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.ids import id_at
from aidememo_store.db.statements import among, listed
from aidememo_store.db.tables import aliases
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.conflicts import note_conflict, recorded_supersede
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.revising import (
    NOT_SUPERSEDED,
    Revision,
    keep_revision,
    revisions_of,
    rewrite,
    state_of,
)
from aidememo_store.memory.facts.tables import conflicts, facts, successions
from aidememo_store.memory.facts.values import Fact


class Succession(NamedTuple):
    """When a fact was superseded, and by which."""

    at: int
    successor_id: str


def predecessors(tx: Transaction, view: View, ids: Iterable[str]) -> dict[str, set[str]]:
    """For each of these facts, the ids of all that it has replaced, directly or not."""
    replaced = select(*facts.c["id", "superseded_by"]).where(
        among(facts.c.superseded_by, "ids"), successions, visible(facts, view, by_key=True)
    )
    starts, before = list(ids), defaultdict[str, list[str]](list)
    seen = level = set(starts)
    while level:
        rows = tx.rows(replaced, ids=listed(level))
        for fact_id, successor_id in rows:
            before[successor_id].append(fact_id)
        level = {fact_id for fact_id, _ in rows} - seen
        seen = seen | level

    def reached(start: str) -> set[str]:
        found, waiting = set[str](), [start]
        while waiting:
            waiting += (new := set(before.get(waiting.pop(), ())) - found)
            found |= new
        return found

    return {start: reached(start) for start in starts}


def retired_knowingly(tx: Transaction) -> dict[str, set[str]]:
    """For each binned or purged fact, those that stay retired behind it in this store."""
    return predecessors(tx, all_of(None), _removed(tx))


def mend_chains(
    tx: Transaction, knowingly: Mapping[str, Collection[str] | None]
) -> dict[int, bool]:
    """Overrules the supersedes that lead nowhere, and applies those that no longer do. Returns
    whether each fact that it changed is in conflict.

    `knowingly` has, for a removed fact, those that it was known to replace where it was removed.
    They stay retired. None stands for all of them.
    """
    linked = select(*facts.c["id", "superseded_at", "superseded_by"])
    # A tombstone has no history to agree on, so it is always the end of its chain.
    rows = tx.rows(linked.where(successions, facts.c.purged_at.is_(None)))
    applied = {fact_id: Succession(at or 0, successor_id) for fact_id, at, successor_id in rows}
    overruled, removed = _overruled(tx), _removed(tx)
    links = applied | overruled
    dropped = {_survivor(cycle, links, removed) for cycle in _cycles(links)}
    standing = {fact_id: link for fact_id, link in links.items() if fact_id not in dropped}
    dropped.update(_stranded(standing, removed, knowingly))
    changing = select(facts.c.num).where(among(facts.c.id, "ids")).order_by(facts.c.num)
    nums = tx.column(changing, ids=listed(dropped.symmetric_difference(overruled)))
    return {fact.num: _set_link(tx, fact, overruled.get(fact.id)) for fact in load_facts(tx, nums)}


def reconsider_overruled(tx: Transaction) -> None:
    """Apply overruled supersedes again, if a local change has given their chains an end."""
    if _overruled(tx):
        mend_chains(tx, retired_knowingly(tx))


def _removed(tx: Transaction) -> set[str]:
    return set(tx.column(select(facts.c.id).where(facts.c.deleted_at.is_not(None))))


def _overruled(tx: Transaction) -> dict[str, Succession]:
    current = select(*facts.c["num", "id"]).join_from(conflicts, facts)
    ids = tx.mapping(current.where(facts.c.superseded_at.is_(None)))
    found = {}
    for num, history in revisions_of(tx, list(ids)).items() if ids else ():
        if (recorded := recorded_supersede(history)) and recorded["superseded_by"]:
            named = recorded["superseded_by"]
            ours = select(facts.c.id).where(aliases.c.id == named, aliases.c.num == facts.c.num)
            found[ids[num]] = Succession(recorded["superseded_at"], tx.value(ours) or named)
    return found


def _cycles(links: Mapping[str, Succession]) -> Iterator[list[str]]:
    walked_from: dict[str, str] = {}
    for start in links:
        path, fact_id = [], start
        while fact_id in links and fact_id not in walked_from:
            walked_from[fact_id] = start
            path.append(fact_id)
            fact_id = links[fact_id].successor_id
        if path and walked_from.get(fact_id) == start:
            yield path[path.index(fact_id) :]


def _survivor(cycle: list[str], links: Mapping[str, Succession], removed: set[str]) -> str:
    """Choose which fact of a cycle stays current: the latest successor that is not in the bin."""
    latest = max((links[one].successor_id not in removed, links[one]) for one in cycle)
    return latest[1].successor_id


def _stranded(
    links: Mapping[str, Succession],
    removed: set[str],
    knowingly: Mapping[str, Collection[str] | None],
) -> Iterator[str]:
    """The facts nearest to a removed end of their chain that its remover did not know of."""
    before = defaultdict(list)
    for fact_id, link in links.items():
        before[link.successor_id].append(fact_id)
    for end in removed.intersection(before).difference(links):
        if (known := knowingly.get(end, ())) is None:
            continue
        waiting = [*before[end]]
        while waiting:
            if (fact_id := waiting.pop()) in removed or fact_id in known:
                waiting += before.get(fact_id, ())
            else:
                yield fact_id


def _set_link(tx: Transaction, fact: Fact, link: Succession | None) -> bool:
    writer, history = Caller(fact.source_id, operator=True), revisions_of(tx, [fact.num])[fact.num]
    if link is None and not recorded_supersede(history):
        history.append(_record_supersede(tx, fact, history))
    at, successor_id = link or (None, None)
    rewrite(tx, writer, fact, {"superseded_at": at, "superseded_by": successor_id})
    tx.log(writer, ChangeKind.FACT, ChangeAction.REINDEX, fact.num)
    return note_conflict(tx, fact.num, history)


def _record_supersede(tx: Transaction, fact: Fact, history: list[Revision]) -> Revision:
    """Write a revision for a supersede that was imported without one, so that Review has it."""
    at = fact.superseded_at or fact.updated_at
    seq = tx.log_unattributed(
        fact.source_id or "", ChangeKind.FACT, ChangeAction.IMPORT, fact.num, at
    )
    after = {"superseded_at": at, "superseded_by": fact.superseded_by}
    revision_id = id_at(at, after=history[-1].id if history else None, of=(fact.id, after))
    before = state_of(fact) | NOT_SUPERSEDED | {"updated_at": fact.updated_at}
    keep_revision(tx, fact.num, revision := Revision(seq, revision_id, before, after))
    tx.update(facts, fact.num, revision=fact.revision + 1)
    return revision
