"""The one ranking.

A fact scores the sum of its clues (words, a date, meaning). For a clue that it lacks, it borrows
a share from its neighbours in its session, because a short answer seldom repeats the question
before it. Weights then scale the sum. Exact hits, which hold every word, come before all others,
unless votes have discredited them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from aidememo_store.search.corpus import NO_POSTINGS, Corpus, Mask, Postings, Scores, Slots
from aidememo_store.search.matching import Matches, common
from aidememo_store.search.recency import COMPARED, lifts_for_newer
from aidememo_store.search.signals import (
    DISCREDITED_STANDING,
    shortness,
    weigh_standing,
    weigh_trust,
)
from aidememo_store.search.values import Match

# How many of the best matches are looked at closely, and how many in their sessions.
POOL, _SEEN_IN_SESSIONS = 100, 50
_FROM_BEFORE, _FROM_AFTER = (0.8, 0.5), (0.5, 0.4)
# In terms. A longer fact stands alone, and few of its words are what its neighbours are about.
_BORROWS_IN_FULL, _LENDS_IN_FULL = 16, 24
MEANING, SMALL_WORDS = "meaning", "small words"
# Words and dates are lent in full. Neighbours are alike in meaning anyway, so less of that is.
_LENT = {MEANING: 0.5, SMALL_WORDS: 0.0}
_FROM_SESSION = 0.2
_NAMED_ENTITY = 1.7
_SPEAKS_OF_TIME = 1.3
_FAVOURED = 1.1


@dataclass(slots=True)
class Ranked:
    slots: list[int]
    scores: list[float]
    kinds: list[Match]
    total: int
    reasons: list[dict[str, float]] | None


def _values_at(postings: Postings, slots: Slots) -> Scores:
    if not len(postings.slots):
        return np.zeros(len(slots), np.float32)
    places = postings.slots.searchsorted(slots)
    found: Scores = postings.scores.take(places, mode="clip")
    found *= postings.slots.take(places, mode="clip") == slots
    return found


def highest(scores: NDArray[np.floating], count: int) -> Slots:
    """The places of the highest scores, in no order."""
    if len(scores) <= count or not count:
        return np.arange(min(len(scores), count))
    return scores.argpartition(len(scores) - count)[len(scores) - count :]


def _kind_of_match(has_every_word: bool, has_some: bool, is_close_in_meaning: bool) -> Match:
    if has_every_word or has_some:
        return Match.EXACT if has_every_word else Match.PARTIAL
    return Match.MEANING if is_close_in_meaning else Match.NEAR


class TermScores:
    """Each fact's own clues, added up."""

    def __init__(self, corpus: Corpus, matches: Matches) -> None:
        self.clues = {clue.label: clue.postings for clue in matches.clues}
        self.asked_as = matches.asked_as
        self.scores = np.zeros(corpus.size, np.float32)
        for _, (slots, shares), _ in matches.clues:
            self.scores[slots] += shares
        self.matching = self.scores > 0
        self.exact = np.zeros(corpus.size, np.bool_)
        needed = [clue.postings.slots for clue in matches.clues if clue.needed]
        known = [slots for slots in needed if len(slots)]
        self.fullest = whole = common(known) if known else NO_POSTINGS.slots
        """The facts that hold every word that any fact holds."""
        if len(known) == len(needed):
            self.exact[whole[corpus["standing"][whole] > DISCREDITED_STANDING]] = True
        self.weights = corpus.weights
        if matches.entities or matches.dated is not None:
            self.weights = self.weights.copy()
        if matches.entities:
            # A fact that is listed twice is still scaled once.
            self.weights[np.concatenate(list(matches.entities.values()))] *= _NAMED_ENTITY
        if matches.dated is not None:
            self.weights[matches.dated] *= _SPEAKS_OF_TIME

    def discount(self, slots: Slots, factor: float, may_lead: bool) -> None:
        self.weights = self.weights.copy()
        self.weights[slots] *= factor
        self.exact[slots] &= may_lead

    def favour(self, chosen: Mask) -> None:
        self.weights = np.where(chosen, self.weights * _FAVOURED, self.weights)


class Ranking:
    def __init__(self, corpus: Corpus, terms: TermScores, passing: Mask) -> None:
        self._corpus, self._terms, self._passing = corpus, terms, passing
        self._comparing: tuple[Callable[[Slots], Scores], Callable[[Slots], list[str]]] | None = (
            None
        )
        self._lendable, self._own, self._eligible = terms.clues, terms.scores, terms.matching

    def strongest(self, count: int) -> tuple[Slots, Scores]:
        """The best matches by their clues so far."""
        [slots] = (self._eligible & self._passing).nonzero()
        slots = slots[highest(self._own[slots], count)]
        return slots, self._own[slots]

    def has_full_match(self) -> bool:
        """Whether some hit holds every word of the query that any fact holds."""
        return bool(self._passing[self._terms.fullest].any())

    def tied(self) -> Slots:
        """The best exact hits, if there are several."""
        [slots] = (self._terms.exact & self._passing).nonzero()
        return slots[highest(self._own[slots], POOL if len(slots) > 1 else 0)]

    def add(self, label: str, postings: Postings) -> None:
        """Add a clue that depends on the filter. It makes no fact a hit."""
        self._lendable = {**self._lendable, label: postings}
        self._own = self._own.copy()
        self._own[postings.slots] += postings.scores

    def admit(self, slots: Slots) -> None:
        """Make these facts hits, although they have no word in common with the query."""
        self._eligible = self._eligible.copy()
        self._eligible[slots] = True

    def prefer_newer(
        self, cosines: Callable[[Slots], Scores], texts: Callable[[Slots], list[str]]
    ) -> None:
        """Put the newer of two close hits first. These give facts' mutual cosines and texts."""
        self._comparing = cosines, texts

    def page(self, offset: int, limit: int, explain: bool) -> Ranked:
        corpus, terms = self._corpus, self._terms
        [slots] = (self._eligible & self._passing).nonzero()
        if not len(slots):
            return Ranked([], [], [], 0, None)
        scores = (self._own[slots] * terms.weights[slots]).astype(np.float64)
        exact = terms.exact[slots]
        if corpus.has_sessions:
            pool = slots[highest(scores + exact * scores.max(), _SEEN_IN_SESSIONS)]
            slots, scores, exact = self._with_context(slots, scores, exact, pool)
        lead = 0.0
        if 0 < np.count_nonzero(exact) < len(exact):
            lead = max(float(scores[~exact].max() - scores[exact].min()) + 0.01, 0.0)
            scores[exact] += lead
        if (lifts := self._lifts(slots, scores)) is not None:
            scores += lifts
        # Among equals, the newest comes first.
        keys = scores + slots * (1e-7 / corpus.size)
        best = highest(keys, offset + limit)
        best = best[keys[best].argsort()[::-1]][offset:]
        chosen = slots[best]
        flags = terms.exact, terms.matching, self._eligible
        kinds = list(map(_kind_of_match, *(flag[chosen].tolist() for flag in flags)))
        reasons = None
        if explain:
            extras = {"holds every word": exact[best] * lead}
            if lifts is not None:
                extras["newer than a fact like it"] = lifts[best]
            reasons = self._reasons(chosen, scores[best], extras)
        return Ranked(chosen.tolist(), scores[best].tolist(), kinds, len(slots), reasons)

    def _lifts(self, slots: Slots, scores: NDArray[np.float64]) -> NDArray[np.float64] | None:
        """What each hit gains for being newer than one like it."""
        if not self._comparing:
            return None
        corpus, (cosines, texts), top = self._corpus, self._comparing, highest(scores, COMPARED)
        top = top[np.lexsort((slots[top], corpus["hour"][slots[top]]))]
        best, lifts = slots[top], np.zeros(len(slots))
        trust = weigh_trust(corpus["traits"][best], corpus["standing"][best])
        # Whatever this search has taken off a fact's weight is doubt too.
        trust *= np.minimum(self._terms.weights[best] / corpus.weights[best], 1)
        exact = self._terms.exact[best]
        lifts[top] = lifts_for_newer(best, scores[top], exact, trust, cosines(best), texts)
        return lifts

    def _with_context(
        self, slots: Slots, scores: NDArray[np.float64], exact: Mask, pool: Slots
    ) -> tuple[Slots, NDArray[np.float64], Mask]:
        """Rescore the pool and its neighbours. Those that match nothing themselves become hits
        only when no hit is exact."""
        around = self._corpus.around(pool, len(_FROM_BEFORE))
        around = around[self._passing[around]]
        if not len(around):
            return slots, scores, exact
        totals = self._borrowing(around) * self._terms.weights[around]
        matched = self._eligible[around]
        places = slots.searchsorted(around[matched])
        scores[places] = np.where(exact[places], scores[places], totals[matched])
        near = ~matched & (totals > 0)
        if exact.any() or not near.any():
            return slots, scores, exact
        slots = np.concatenate([slots, around[near]])
        return slots, np.concatenate([scores, totals[near]]), np.zeros(len(slots), np.bool_)

    def _borrowing(self, around: Slots) -> Scores:
        """Score facts with what they borrow. In session order, neighbours are side by side."""
        lent = {label: share for label in self._lendable if (share := _LENT.get(label, 1))}
        own = np.stack([_values_at(self._lendable[label], around) for label in lent])
        sessions, lengths = self._corpus["session"][around], self._corpus["length"][around]
        starts = np.ones(len(around), np.bool_)
        np.not_equal(sessions[1:], sessions[:-1], out=starts[1:])
        best = np.maximum.reduceat(own, starts.nonzero()[0], axis=1)
        having = np.maximum(own, (best * _FROM_SESSION)[:, starts.cumsum() - 1])
        offered = own * shortness(lengths, _LENDS_IN_FULL)
        follows = adjacent = self._corpus.before[around[1:]] == around[:-1]
        for step, (before, after) in enumerate(zip(_FROM_BEFORE, _FROM_AFTER, strict=True), 1):
            later, earlier = having[:, step:], having[:, :-step]
            np.maximum(later, offered[:, :-step] * (follows * np.float32(before)), out=later)
            np.maximum(earlier, offered[:, step:] * (follows * np.float32(after)), out=earlier)
            follows = follows[:-1] & adjacent[step:]
        shares = np.array(list(lent.values()), np.float32)
        totals: Scores = (shares @ (having - own)).astype(np.float32, copy=False)
        totals *= shortness(lengths, _BORROWS_IN_FULL)
        totals += self._own[around]
        return totals

    def _reasons(
        self, slots: Slots, scores: NDArray[np.float64], extras: dict[str, NDArray[np.floating]]
    ) -> list[dict[str, float]]:
        """For each hit, the parts that add up to its score. No weight scales `extras`."""
        own, plain, weights = self._own[slots], self._corpus.weights[slots], self._terms.weights
        unweighted = (scores - sum(extras.values())) / weights[slots]
        parts: dict[str, Any] = {}
        for label, postings in self._lendable.items():
            word = self._terms.asked_as.get(label, label)
            parts[word] = parts.get(word, 0) + _values_at(postings, slots)
        unvoted = plain / weigh_standing(self._corpus["standing"][slots])
        parts |= {
            "from its session": unweighted - own,
            "type, confidence, age and feedback": unweighted * (unvoted - 1),
            "votes and decay": unweighted * (plain - unvoted),
            "named entity, time, workspace or changed code": unweighted * (weights[slots] - plain),
            **extras,
        }
        return [
            {
                label: round(float(part[n]), 2)
                for label, part in parts.items()
                if abs(part[n]) >= 0.005
            }
            for n in range(len(slots))
        ]
