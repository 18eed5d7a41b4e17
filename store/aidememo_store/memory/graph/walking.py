"""Follows relations, breadth first, with one statement for each ring."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from sqlalchemy import ClauseElement, Select, or_, select

from aidememo_store.base.caller import Caller, View
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.graph.entities import entity_visible
from aidememo_store.memory.graph.lists import unpacked
from aidememo_store.memory.graph.reading import load_entities
from aidememo_store.memory.graph.tables import entities, relations
from aidememo_store.memory.graph.values import Direction, Edge, Subgraph

_ENDS = relations.c["origin_num", "target_num"]
_LEAVING = {"forward": [_ENDS[0]], "reverse": [_ENDS[1]], "both": list(_ENDS)}


class _Link(NamedTuple):
    origin_num: int
    relation_type: str
    target_num: int
    source_id: str
    weight: float
    evidence: str | None
    created_at: int


def relations_in(view: View) -> Select[*tuple[Any, ...]]:
    """Select the view's relations whose ends are both visible."""
    return select(*relations.c[_Link._fields]).where(
        visible(relations, view), *(entity_visible(end, view) for end in _ENDS)
    )


@prepared
def _leaving(view: View, direction: Direction) -> ClauseElement:
    starts = (among(end, "nums") for end in _LEAVING[direction])
    return relations_in(view).where(or_(*starts)).order_by(relations.c.num)


def _rings(tx: Transaction, view: View, start: int, direction: Direction) -> Iterator[list[_Link]]:
    """The relations that leave the start, then those that leave what they reached, and so on."""
    frontier, reached = {start}, {start}
    while frontier:
        ring = list(map(_Link._make, tx.rows(_leaving(view, direction), nums=listed(frontier))))
        yield ring
        frontier = set(_ends_of(ring)) - reached
        reached |= frontier


def around(
    tx: Transaction, caller: Caller, start: int, depth: int, direction: Direction, limit: int | None
) -> Subgraph:
    rings = islice(_rings(tx, caller.view, start, direction), depth)
    links = list(dict.fromkeys(link for ring in rings for link in ring))
    return _subgraph(tx, caller, [start, *_ends_of(links)], links, limit)


def shortest_path(tx: Transaction, caller: Caller, start: int, goal: int) -> list[Edge] | None:
    came_by: dict[int, _Link | None] = {start: None}
    for ring in _rings(tx, caller.view, start, "forward"):
        for link in ring:
            came_by.setdefault(link.target_num, link)
        if goal in came_by:
            steps = []
            while step := came_by[goal]:
                steps.append(step)
                goal = step.origin_num
            return _subgraph(tx, caller, _ends_of(steps), steps[::-1]).edges
    return None


def best_connected(tx: Transaction, caller: Caller, limit: int) -> Subgraph:
    rows = tx.rows(relations_in(caller.view).order_by(relations.c.num))
    links = list(map(_Link._make, rows))
    related = [num for num, _ in Counter(_ends_of(links)).most_common()]
    every = select(entities.c.num).where(entity_visible(entities.c.num, caller.view))
    others = tx.column(every.order_by(entities.c.num))
    return _subgraph(tx, caller, [*related, *others], links, limit)


def _ends_of(links: Iterable[_Link]) -> list[int]:
    return [end for link in links for end in (link.origin_num, link.target_num)]


def _subgraph(
    tx: Transaction,
    caller: Caller,
    nums: Sequence[int],
    links: Sequence[_Link],
    limit: int | None = None,
) -> Subgraph:
    distinct = list(dict.fromkeys(nums))
    kept = distinct[:limit]
    found = dict(zip(kept, load_entities(tx, caller, kept), strict=True))
    edges = [
        Edge(found[origin], kind, found[target], source_id or None, weight, unpacked(evidence), at)
        for origin, kind, target, source_id, weight, evidence, at in links
        if origin in found and target in found
    ]
    return Subgraph(list(found.values()), edges, len(distinct) - len(kept))
