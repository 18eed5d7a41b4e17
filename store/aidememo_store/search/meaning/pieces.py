"""A long fact's pieces: how its text is cut, and their vectors in memory.

One vector blurs a text that says several things, and the model reads only its start.
"""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from aidememo_store.search.corpus import Arrays, Mask, Slots
from aidememo_store.search.meaning.model import Vectors
from aidememo_store.search.meaning.signs import Signs, differences, signs_of

# In characters, which SQL can count too, and which every script has.
LONGEST_UNCUT = 150
_WIDTH, _WIDEST = 100, 900
_OVERLAP = 1 / 3
MOST_PIECES = 64
_WORD_END = re.compile(r"\S{0,20}")
# With more pieces than this, a fact's whole vector says little of any one of them.
_SPOKEN_FOR = 12


def cut(text: str) -> list[str]:
    """Cut a text into overlapping pieces. Those of a very long one widen, and then leave gaps."""
    needed = len(text) / (1 + (MOST_PIECES - 1) * (1 - _OVERLAP))
    width = min(max(int(needed) + 1, _WIDTH), _WIDEST)
    last = max(len(text) - width, 0)
    count = min(int(np.ceil(last / (width * (1 - _OVERLAP)))) + 1, MOST_PIECES)

    def after_word(place: int) -> int:
        return word.end() if place and (word := _WORD_END.match(text, place)) else place

    starts = np.linspace(0, last, count).astype(int).tolist()
    return [text[after_word(start) : after_word(start + width)] for start in starts]


class Pieces:
    """The pieces of one view's facts, by slot."""

    def __init__(self) -> None:
        self._values: dict[int, NDArray[np.int8]] = {}
        self._signs: dict[int, Signs] = {}
        """Only for facts that their whole vector would not get shortlisted."""
        self._joined: tuple[Slots, Signs] | None = None

    def __bool__(self) -> bool:
        return bool(self._values or self._signs)

    def keep(self, slots: Slots, blobs: Sequence[bytes], dimensions: int) -> None:
        """Replace these facts' pieces. A short fact's blob is empty."""
        if not self and not any(blobs):
            return
        for slot, blob in zip(slots.tolist(), blobs, strict=True):
            count, signs = len(blob) // dimensions, None
            if count:
                values = np.frombuffer(blob, np.int8, count * dimensions).reshape(count, -1)
                self._values[slot] = values
                signs = signs_of(values) if count > _SPOKEN_FOR else None
            else:
                self._values.pop(slot, None)
            if signs is None:
                if self._signs.pop(slot, None) is not None:
                    self._joined = None
            elif slot not in self._signs or not np.array_equal(signs, self._signs[slot]):
                self._signs[slot], self._joined = signs, None

    def shortlist(self, query: Vectors, candidates: Mask, count: int) -> Slots:
        """The candidates that have the pieces whose signs are most like the query's."""
        owners, signs = self._all_signs()
        [places] = candidates[owners].nonzero()
        if len(places) > count:
            places = places[differences(signs, query)[places].argpartition(count)[:count]]
        return owners[places]

    def best_cosines(self, slots: Slots, query: Vectors) -> Vectors:
        """For each fact, the cosine of its closest piece, or 0 if it has none."""
        best, held = np.zeros(len(slots), np.float32), list(map(self._values.get, slots.tolist()))
        if some := [values for values in held if values is not None]:
            joined = np.concatenate(some).astype(np.float32)
            cosines = joined @ query / np.maximum(np.sqrt(np.vecdot(joined, joined)), 1)
            starts = np.cumsum([0, *map(len, some[:-1])])
            best[[values is not None for values in held]] = np.maximum.reduceat(cosines, starts)
        return best

    def saved(self) -> Arrays:
        owners, signs = self._all_signs()
        return {"piece_owners": owners, "piece_bits": signs}

    def restore(self, saved: Arrays) -> None:
        owners, signs = self._joined = saved["piece_owners"], saved["piece_bits"]
        slots, starts = np.unique(owners, return_index=True)
        self._signs = dict(zip(slots.tolist(), np.split(signs, starts, axis=1)[1:], strict=True))

    def _all_signs(self) -> tuple[Slots, Signs]:
        """Each piece's slot, ascending, and its signs."""
        if self._joined is None:
            slots = sorted(self._signs)
            signs = [self._signs[slot] for slot in slots]
            owners = np.array(slots, np.intp).repeat([one.shape[1] for one in signs])
            self._joined = owners, np.hstack(signs or [np.zeros((0, 0), np.uint64)])
        return self._joined
