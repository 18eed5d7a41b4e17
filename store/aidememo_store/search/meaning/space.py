"""One view's vectors in memory, and what they say about a query.

Comparing sign bits first narrows any number of facts to a few thousand, whose cosines are then
computed in full. That takes a quarter of the memory of floats, and a tenth of the time.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from aidememo_store.db.transaction import Row, Transaction
from aidememo_store.search.corpus import Arrays, Corpus, Mask, Postings, Slots
from aidememo_store.search.meaning import vectors
from aidememo_store.search.meaning.model import Model, Vectors
from aidememo_store.search.meaning.pieces import Pieces
from aidememo_store.search.meaning.signs import differences, signs_of
from aidememo_store.search.ranking import MEANING, POOL, Ranking, highest

_COMPARED_IN_FULL = 1500
# So many of the best facts by words, by whole vector and by signs have their pieces compared.
_COMPARED_IN_PIECES = 20
# Unrelated sentences have a cosine of about this.
_UNRELATED, _USUAL_SPREAD = 0.1, 0.1
_SMALLEST_SAMPLE, _SAMPLE = 50, 256
# One spread above the usual counts for this share of a word that only one fact holds. Unless a fact
# holds every word, each further one counts for more: ever fewer facts come so close by chance.
_WORTH, _GROWTH = 0.28, 1.5
_CLOSE_HITS = 20
# The more facts there are, the closer the closest unrelated one comes.
_FLOOR, _FLOOR_PER_DECADE = 0.22, 0.045
# A piece must come closer, since a fact has many and a short text is more often close by chance.
_PIECE_MARGIN = 0.08
_FEW_MISSING = 0.05
_EMBEDDED_ON_THE_SPOT = 16
_READ_AT_A_TIME = 2000


def _union(*lists: Slots) -> Slots:
    """As `np.union1d`, whose hashing takes several times as long."""
    slots = np.sort(np.concatenate(lists))
    return np.concatenate([slots[:1], slots[1:][slots[1:] != slots[:-1]]])


class VectorSpace:
    def __init__(self, corpus: Corpus, model_name: str) -> None:
        self._corpus, self._model_name = corpus, model_name
        self.rows_read = 0
        self._clear()

    def _clear(self) -> None:
        self._loads = self._corpus.loads
        self._changes_seen = len(self._corpus.changed)
        self._last_num = 0
        self._values = np.zeros((1, 0), np.int8)
        self._bits = np.zeros((0, 0), np.uint64)
        self._scales = np.zeros(0, np.float32)
        """One over each vector's length; zero for a fact without one."""
        self._rows, self._rows_used = np.zeros(0, np.int32), 0
        """Each slot's place in the values, or 0. Restored ones get theirs once it is needed."""
        self._pieces = Pieces()
        self._unstored: list[int] = []
        """The facts whose vectors were made on the spot."""

    def saved(self, tx: Transaction) -> Arrays:
        if not self._last_num or self._loads != self._corpus.loads:
            return {}
        self._follow(tx)
        self._read_again(tx, self._corpus.slots_of(np.array(self._unstored, np.int64)))
        self._unstored.clear()
        size, latest = self._corpus.size, vectors.made_for(tx, self._last_num)
        about = np.array([self._values.shape[1], self._last_num, *latest])
        bits, scales = self._bits[:, :size], self._scales[:size]
        return {"about": about, "bits": bits, "scales": scales, **self._pieces.saved()}

    def restore(self, tx: Transaction, saved: Arrays) -> None:
        """Load saved vectors, after the corpus's own `restore`. Vectors are not in the log, so the
        last one tells whether they are still the same ones."""
        dimensions, last_num, *latest = saved["about"].tolist()
        if latest and vectors.made_for(tx, last_num) == latest:
            self._clear()
            self._make_room(dimensions)
            size = self._corpus.size
            self._bits[:, :size], self._scales[:size] = saved["bits"], saved["scales"]
            self._pieces.restore(saved)
            self._last_num = last_num

    def read_more(self, tx: Transaction) -> bool:
        """Read ahead some vectors that searches would need. False once there are none left."""
        self._follow(tx)
        [slots] = ((self._rows == 0) & (self._scales > 0)).nonzero()
        self._read_again(tx, slots[:_READ_AT_A_TIME])
        return bool(len(slots))

    def catch_up(self, tx: Transaction, embedder: Model | None) -> str:
        """Follow the corpus. Returns a notice if a good part of it has no vector yet.

        A few missing vectors are made on the spot, so that an agent finds what it has just written.
        """
        corpus = self._corpus
        self._follow(tx)
        # Only current facts are waited for: those in the bin never get a vector.
        lacks = corpus.is_current & (self._scales[: corpus.size] == 0)
        missing = np.count_nonzero(lacks)
        if embedder and 0 < missing <= _EMBEDDED_ON_THE_SPOT:
            lacking = corpus["num"][lacks].tolist()
            nums, _, texts = zip(*vectors.texts(tx, lacking), strict=True)
            self._keep(nums, vectors.as_bytes(embedder.embed(texts)), [b""] * len(nums))
            self._unstored += nums
            return ""
        if missing <= corpus.size * _FEW_MISSING:
            return ""
        return (
            f"{missing:,} of {corpus.size:,} facts are not embedded yet and match by keyword only."
        )

    def _follow(self, tx: Transaction) -> None:
        corpus, model = self._corpus, self._model_name
        if self._loads != corpus.loads:
            self._clear()
        self._make_room(self._values.shape[1])
        if changed := corpus.changed[self._changes_seen :]:
            self._read_again(tx, corpus.slots_of(np.array(changed)))
            self._changes_seen = len(corpus.changed)
        if (newest := vectors.newest(tx)) > self._last_num:
            while page := vectors.page_after(tx, corpus.view, model, self._last_num):
                self._take(page)
                self._last_num = page[-1][0]
                self.rows_read += len(page)
            self._last_num = newest

    def _read_again(self, tx: Transaction, slots: Slots) -> None:
        self._scales[slots] = 0
        nums = self._corpus["num"][slots].tolist()
        self._take(vectors.blobs_of(tx, self._corpus.view, self._model_name, nums))

    def add_scores(self, tx: Transaction, ranking: Ranking, query: Vectors, passing: Mask) -> None:
        """Add each candidate's closeness to the query to a ranking, and make the closest hits."""
        corpus = self._corpus
        embedded = self._scales[: corpus.size] > 0
        by_keyword, keyword_scores = ranking.strongest(2 * POOL)
        candidates = passing & embedded
        by_piece = self._pieces.shortlist(query, candidates, _COMPARED_IN_PIECES)
        slots = _union(self._shortlist(query, candidates), by_keyword, by_piece)
        if not embedded[slots].any():
            return
        cosines = nearest = self._cosines(tx, slots, query)
        if self._pieces:
            by_words = by_keyword[highest(keyword_scores, _COMPARED_IN_PIECES)]
            some = _union(by_words, by_piece, slots[highest(cosines, _COMPARED_IN_PIECES)])
            # An edited fact keeps its old pieces until it is embedded again.
            some = some[embedded[some]]
            nearest, places = cosines.copy(), slots.searchsorted(some)
            nearest[places] = np.maximum(self._pieces.best_cosines(some, query), cosines[places])
            # One piece may fit by chance, so the whole text keeps half of the say.
            cosines, nearest = (cosines + nearest) / 2, np.maximum(cosines, nearest - _PIECE_MARGIN)
        floor = _FLOOR + _FLOOR_PER_DECADE * math.log10(corpus.size)
        closest = highest(nearest, _CLOSE_HITS)
        enough = slots[closest[nearest[closest] >= floor]]
        if not (known := embedded[by_keyword]).all():
            # A fact that is too new to have a vector is taken to mean what its words suggest.
            places = slots.searchsorted(by_keyword)
            guess = keyword_scores / keyword_scores.max() * cosines[places].max()
            cosines[places[~known]] = guess[~known]
        usual, spread = self._usual(tx, query, embedded)
        spreads = np.maximum(cosines - usual, 0) / spread
        growth = 1 if ranking.has_full_match() else _GROWTH
        shares = spreads**growth * np.float32(_WORTH * corpus.rarity(1))
        ranking.add(MEANING, Postings(slots, shares))
        ranking.admit(enough)

    def mutual_cosines(self, tx: Transaction, slots: Slots) -> Vectors:
        """How close each of these facts is to each other one; 0 for a fact without a vector."""
        units = self._values_of(tx, slots) * self._scales[slots, None]
        return units @ units.T

    def _cosines(self, tx: Transaction, slots: Slots, query: Vectors) -> Vectors:
        cosines: Vectors = (self._values_of(tx, slots) @ query) * self._scales[slots]
        return cosines

    def _values_of(self, tx: Transaction, slots: Slots) -> Vectors:
        if len(unread := slots[(self._rows[slots] == 0) & (self._scales[slots] > 0)]):
            self._read_again(tx, unread)
        return self._values[self._rows[slots]].astype(np.float32)

    def _usual(self, tx: Transaction, query: Vectors, embedded: Mask) -> tuple[float, float]:
        """The mean and spread of this query's cosines. Some queries are close to everything."""
        [slots] = embedded.nonzero()
        if len(slots) < _SMALLEST_SAMPLE:
            return _UNRELATED, _USUAL_SPREAD
        sample = self._cosines(tx, slots[:: max(len(slots) // _SAMPLE, 1)], query)
        # Facts that the model cannot read say nothing of what is usual.
        if len(sample := sample[sample != 0]) < _SMALLEST_SAMPLE // 2:
            return _UNRELATED, _USUAL_SPREAD
        return float(sample.mean()), max(float(sample.std()), _USUAL_SPREAD / 2)

    def _shortlist(self, query: Vectors, candidates: Mask) -> Slots:
        [slots] = candidates.nonzero()
        if len(slots) <= _COMPARED_IN_FULL:
            return slots
        differing = differences(self._bits[:, : len(candidates)], query)
        return slots[differing[slots].argpartition(_COMPARED_IN_FULL)[:_COMPARED_IN_FULL]]

    def _make_room(self, dimensions: int) -> None:
        size, held, known_dimensions = self._corpus.size, len(self._rows), self._values.shape[1]
        if size <= held and dimensions == known_dimensions:
            return
        capacity = max(size + size // 4 + 256, held)
        values = np.zeros((capacity + 1, dimensions), np.int8)
        bits = np.zeros((-(-dimensions // 64), capacity), np.uint64)
        if dimensions == known_dimensions:
            used = self._rows_used + 1
            values[:used], bits[:, :held] = self._values[:used], self._bits
        self._values, self._bits = values, bits
        self._scales = np.pad(self._scales, (0, capacity - held))
        self._rows = np.pad(self._rows, (0, capacity - held))

    def _take(self, rows: Sequence[Row]) -> None:
        if not rows:
            return
        _, fact_nums, blobs = zip(*rows, strict=True)
        wholes, pieces = zip(*map(vectors.split, blobs), strict=True)
        values = np.frombuffer(b"".join(wholes), np.int8).reshape(len(rows), -1)
        self._keep(fact_nums, values, pieces)

    def _keep(self, nums: Sequence[int], values: NDArray[np.int8], pieces: Sequence[bytes]) -> None:
        self._make_room(values.shape[1])
        slots = self._corpus.slots_of(np.array(nums))
        self._pieces.keep(slots, pieces, values.shape[1])
        new, first = slots[self._rows[slots] == 0], self._rows_used + 1
        self._rows_used += len(new)
        self._rows[new] = np.arange(first, first + len(new))
        self._values[self._rows[slots]] = values
        self._bits[:, slots] = signs_of(values)
        self._scales[slots] = 1 / np.maximum(np.linalg.norm(values.astype(np.float32), axis=1), 1)
