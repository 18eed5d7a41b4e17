"""Ranks turns by their words, with the analyzer and the query that facts are ranked with."""

import math
from collections import Counter

import numpy as np

from aidememo_store.base.times import parse_time
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.values import CURRENT, FactFilter
from aidememo_store.memory.sessions.reading import names_a_session
from aidememo_store.memory.turns import reading
from aidememo_store.memory.turns.tables import conversations
from aidememo_store.memory.turns.values import Turn
from aidememo_store.memory.turns.wording import as_fact
from aidememo_store.search.corpus import Mask
from aidememo_store.search.query import Query, wording
from aidememo_store.search.ranking import highest
from aidememo_store.search.turns.corpus import TurnCorpus
from aidememo_store.search.turns.excerpts import excerpt_of, weight_in
from aidememo_store.search.values import Hit, Match

# A turn is long. That it repeats a word says more, and that it holds a rare one says less.
_K1, _B, _RARITY_POWER = 4.0, 0.75, 0.5
_FOR_THE_BEST_LINE = 0.5
_SHARE_OF_THE_BEST = 0.25
_PER_CONVERSATION, _READ_BESIDE_THE_PAGE, _MOST_COUNTED = 2, 5, 1000
_SHORTEST_PREFIX = 3
_APPLY_TO_TURNS = "session", "since", "until", "as_of", "actors", "files", "turns"
_MEAN_NOTHING_FOR_TURNS = "current_only", "include_archived"


def admits_turns(where: FactFilter) -> bool:
    """Whether a turn can pass the filter, which it cannot if that asks for a type, say."""
    free = {name: getattr(CURRENT, name) for name in (*_APPLY_TO_TURNS, *_MEAN_NOTHING_FOR_TURNS)}
    if where.entity and names_a_session(where.entity):
        free["entity"] = None
    return where.turns is not False and where._replace(**free) == CURRENT


class TurnRanking:
    def __init__(self, tx: Transaction, corpus: TurnCorpus, query: Query) -> None:
        self._tx, self._corpus, self._query = tx, corpus, query
        self.rarity: dict[str, float] = {}
        """Of each of the query's terms."""
        self.known: set[str] = set()
        """The query's words that some turn holds."""
        self._scores = np.zeros(corpus.size)
        self._mean_length = max(float(corpus.lengths.mean()), 1) if corpus.size else 1
        for token in query.words:
            is_held = [self._add(term) for term in (*token.whole, *token.parts)]
            is_unfinished = token == query.unfinished and len(token.word) >= _SHORTEST_PREFIX
            if all(is_held[: len(token.whole)]) or (is_unfinished and self._add(token.word, True)):
                self.known.add(token.word)

    def _add(self, term: str, as_prefix: bool = False) -> bool:
        tx, corpus = self._tx, self._corpus
        slots, counts = corpus.read(tx, term, True) if as_prefix else corpus.holders(tx, term)
        if as_prefix or term not in self.rarity:
            self.rarity[term] = math.log1p((corpus.size - len(slots) + 0.5) / (len(slots) + 0.5))
            damping = _K1 * (1 - _B + _B * corpus.lengths[slots] / self._mean_length)
            weight = self.rarity[term] ** _RARITY_POWER * (_K1 + 1)
            self._scores[slots] += weight * counts / (counts + damping)
        return bool(len(slots))

    def share_in(self, text: str) -> float:
        """How much of the query a text holds, from 0 to 1, by which facts and turns compare."""
        return weight_in(text, self.rarity) / (sum(self.rarity.values()) or 1)

    def hits(self, where: FactFilter, limit: int, explain: bool) -> tuple[list[Hit], int]:
        """The best turns, and how many there are. Each hit holds an excerpt."""
        named = self._query.record_id
        if named and (turn := reading.find_turn(self._tx, self._corpus.view, named)):
            return [self._hit(turn, 1.0, explain)._replace(match=Match.ID)], 1
        scores = self._scores * self._passing(where)
        [slots] = (scores > scores.max(initial=0) * _SHARE_OF_THE_BEST).nonzero()
        slots = slots[highest(scores[slots], max(_MOST_COUNTED, 4 * limit))]
        slots = slots[np.lexsort((self._corpus.times[slots], scores[slots]))[::-1]].tolist()
        if not (where.session or where.entity):
            slots = self._few_of_each(slots)
        read = slots if self._query.phrases else slots[: limit and limit + _READ_BESIDE_THE_PAGE]
        loaded = reading.load_turns(self._tx, self._corpus.nums[read].tolist())
        found = [one for one in zip(loaded, read, strict=True) if self._has_phrases(one[0])]
        hits = [self._hit(turn, scores[slot], explain) for turn, slot in found[: limit + 20]]
        hits.sort(key=lambda hit: -hit.score)
        return hits[:limit], len(found if self._query.phrases else slots)

    def _hit(self, turn: Turn, by_words: float, explain: bool) -> Hit:
        text, best = excerpt_of(turn, self.rarity)
        reasons = {"its words": float(by_words), "its best line": best * _FOR_THE_BEST_LINE}
        match = Match.EXACT if self.share_in(text) > 0.999 else Match.PARTIAL
        return Hit(
            as_fact(turn, text), sum(reasons.values()), 0, match, reasons if explain else None
        )

    def _has_phrases(self, turn: Turn) -> bool:
        if not self._query.phrases:
            return True
        whole = wording(" ".join([turn.prompt, *(f"{s.text} {s.error}" for s in turn.steps)]))
        return all(wording(phrase) in whole for phrase in self._query.phrases)

    def _few_of_each(self, slots: list[int]) -> list[int]:
        """Only the first two of each conversation, its subagents included."""
        holders = self._corpus.conversations[slots].tolist()
        citations = dict(self._tx.select_among(conversations.c.num, {*holders}, "num", "citation"))
        seen, kept = Counter[str](), []
        for slot, citation in zip(slots, map(citations.__getitem__, holders), strict=True):
            seen[citation] += 1
            kept += [slot] * (seen[citation] <= _PER_CONVERSATION)
        return kept

    def _passing(self, where: FactFilter) -> Mask:
        tx, corpus, view = self._tx, self._corpus, self._corpus.view
        passing = np.ones(corpus.size, np.bool_)
        if where.since is not None:
            passing &= corpus.times >= parse_time(where.since, "since", tx.now, tx.zone)
        for end in (one for one in (where.until, where.as_of) if one is not None):
            passing &= corpus.times <= parse_time(end, "until", tx.now, tx.zone, end=True)
        if where.files:
            passing &= np.isin(corpus.nums, list(reading.touching(tx, view, where.files)))
        if where.actors:
            theirs = tx.select_among(conversations.c.client, where.actors, "num")
            passing &= np.isin(corpus.conversations, [num for (num,) in theirs])
        for session in filter(None, (where.session, where.entity)):
            found = reading.find_conversation(tx, view, session)
            passing &= corpus.conversations == (found.num if found else 0)
        return passing
