"""Puts the fact with a newer value ahead of the one that it differs from."""

from collections.abc import Callable, Iterator, Sequence

from aidememo_store.memory.facts.values import Fact
from aidememo_store.search.values import Hit, Match


def newer_first(hits: list[Hit], fetch: Callable[[int], Sequence[Fact]]) -> list[Hit]:
    """Reorder marked hits. `fetch` gives a fact that is not among them, if it passes the filter."""
    if not any(hit.fact.newer for hit in hits):
        return hits
    by_num, placed = {hit.fact.num: hit for hit in hits}, set[int]()

    def from_newest(hit: Hit, score: float) -> Iterator[Hit]:
        if hit.fact.num in placed:
            return
        placed.add(hit.fact.num)
        if (newer := hit.fact.newer) and newer.num in by_num:
            yield from from_newest(by_num[newer.num], score)
        elif newer:
            for fact in fetch(newer.num):
                yield from from_newest(Hit(fact, 0, 0, Match.NEWER), score)
        lift = {"newer than the next": round(score - hit.score, 2)} if score > hit.score else {}
        yield hit._replace(score=score, reasons=explained and (hit.reasons or {}) | lift)

    explained = hits[0].reasons
    ordered = (one for hit in hits for one in from_newest(hit, hit.score))
    return [hit._replace(rank=rank) for rank, hit in enumerate(ordered, 1)]
