"""Finds each vector's closest few among many, in bounded time and memory."""

import math
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from aidememo_store.search.meaning.model import Vectors

Bytes = NDArray[np.int8]
Places = NDArray[np.intp]
_Found = tuple[Places, Places, Vectors]

# Keeping only so many stops a thousand facts from one template from making half a million pairs.
KEPT = 3
_COMPARED_IN_FULL = 200_000_000
_CELLS_SEARCHED = 12
_BLOCK = 2048


def unit(values: Bytes) -> Vectors:
    floats = values.astype(np.float32)
    floats /= np.maximum(np.linalg.norm(floats, axis=1, keepdims=True), 1)
    return floats


def closest(
    values: Bytes, asking: Places, pool: Places, at_least: float, advance: Callable[[float], object]
) -> Iterator[tuple[int, int]]:
    """Pair each row of `asking` with its closest of `pool`. `advance` hears of rows answered.

    When there are too many to compare all with all, the pool is split into cells, and each
    vector is compared with the cells nearest to it. That can miss a pair.
    """
    if not (len(asking) and len(pool)):
        return
    is_small = len(asking) * len(pool) <= _COMPARED_IN_FULL
    cells = [(asking, pool)] if is_small else _cells(values, asking, pool)
    work, found = sum(len(some) * len(cell) for some, cell in cells), list[_Found]()
    for some, cell in cells:
        for columns in _blocks(cell):
            held = unit(values[columns]).T
            for rows in _blocks(some):
                found += _best(unit(values[rows]) @ held, rows, columns, at_least)
                advance(len(asking) * len(rows) * len(columns) / work)
    ones, others, cosines = map(np.concatenate, zip(*found, strict=True))
    order = np.lexsort((-cosines, ones))
    ranks = np.arange(len(order)) - ones[order].searchsorted(ones[order])
    kept = order[ranks < KEPT]
    yield from zip(ones[kept].tolist(), others[kept].tolist(), strict=True)


def _blocks(places: Places) -> Iterator[Places]:
    return (places[start : start + _BLOCK] for start in range(0, len(places), _BLOCK))


def _best(cosines: Vectors, rows: Places, columns: Places, at_least: float) -> Iterator[_Found]:
    _, at_row, at_column = np.intersect1d(rows, columns, assume_unique=True, return_indices=True)
    cosines[at_row, at_column] = -1
    for _ in range(KEPT):
        best = cosines.argmax(axis=1)
        highest = cosines[np.arange(len(rows)), best]
        close = highest >= at_least
        cosines, rows, best = cosines[close], rows[close], best[close]
        yield rows, columns[best], highest[close]
        cosines[np.arange(len(rows)), best] = -1


def _cells(values: Bytes, asking: Places, pool: Places) -> list[tuple[Places, Places]]:
    """For each cell of a k-means clustering: who asks there, and who lives there."""
    count = math.isqrt(len(pool))
    sample = unit(values[pool[:: max(len(pool) // (40 * count), 1)]])
    centres = sample[:: len(sample) // count][:count].copy()
    for _ in range(4):
        np.add.at(centres, (sample @ centres.T).argmax(axis=1), sample)
        centres /= np.linalg.norm(centres, axis=1, keepdims=True)

    def nearest(places: Places, how_many: int) -> Places:
        distances = (-unit(values[block]) @ centres.T for block in _blocks(places))
        return np.concatenate(
            [d.argpartition(how_many - 1)[:, :how_many].copy() for d in distances]
        )

    homes, visits = nearest(pool, 1)[:, 0], nearest(asking, min(_CELLS_SEARCHED, count))
    return [(asking[(visits == n).nonzero()[0]], pool[homes == n]) for n in range(count)]
