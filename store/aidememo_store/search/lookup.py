"""One query against one snapshot. It is matched once, and can be paged under several filters."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import count, repeat
from typing import TYPE_CHECKING

import numpy as np

from aidememo_store.base.errors import StoreError
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.reading import FACT_IDS, load_facts
from aidememo_store.memory.facts.values import Fact, FactFilter
from aidememo_store.search.corpus import Corpus, Mask
from aidememo_store.search.discounts import Discount
from aidememo_store.search.matching import Matcher
from aidememo_store.search.meaning.model import Model, Vectors
from aidememo_store.search.meaning.space import VectorSpace
from aidememo_store.search.query import Query
from aidememo_store.search.ranking import SMALL_WORDS, Ranking, TermScores
from aidememo_store.search.values import Hit, Match, SearchResult

if TYPE_CHECKING:
    from aidememo_store.search.turns.ranking import TurnRanking

_UNREADABLE = (
    "Searched by keyword only: the model cannot read this script; search.model can name a "
    "multilingual one."
)


class Lookup:
    def __init__(
        self,
        tx: Transaction,
        corpus: Corpus,
        query: Query,
        correct: bool,
        turns: "TurnRanking | None" = None,
    ) -> None:
        self._tx, self._corpus, self._query, self.turns = tx, corpus, query, turns
        self._matcher = matcher = Matcher(tx, corpus, query)
        matcher.words(correct, turns.known if turns else ())
        matcher.entities()
        if query.period:
            matcher.period(query.period)
        self.notices = matcher.found.notices
        self._term_scores = TermScores(corpus, matcher.found)
        self._meaning: tuple[VectorSpace, Vectors] | None = None

    def use_meaning(self, space: VectorSpace, model: Model) -> None:
        if (vector := model.embed([self._matcher.found.gist])[0]).any():
            self._meaning = space, vector
        else:
            self.notices.append(_UNREADABLE)

    def favour(self, where: FactFilter) -> None:
        self._term_scores.favour(self._corpus.mask(self._tx, where))

    def discount(self, discounts: Sequence[Discount]) -> None:
        for nums, factor, may_lead in discounts:
            self._term_scores.discount(self._corpus.slots_of(nums), factor, may_lead)

    def passing(self, where: FactFilter, num: int) -> list[Fact]:
        """The fact with this number, if it passes the filter."""
        slots = self._corpus.slots_of(np.array([num]))
        return load_facts(self._tx, [num] * bool(self._corpus.mask(self._tx, where)[slots].any()))

    def page(self, where: FactFilter, offset: int, limit: int, explain: bool) -> SearchResult:
        tx, corpus, matches = self._tx, self._corpus, self._matcher.found
        passing = corpus.mask(tx, where)
        if identified := self._identified(passing):
            return SearchResult(identified[offset : offset + limit], 1)
        if self._query.phrases:
            passing = self._matcher.with_phrases(passing)
        ranking = Ranking(corpus, self._term_scores, passing)
        if self._query.small_words and len(tied := ranking.tied()):
            ranking.add(SMALL_WORDS, self._matcher.small_words(tied))
        if self._meaning:
            space, vector = self._meaning
            space.add_scores(tx, ranking, vector, passing)
            if self._query.asks_about_now:
                ranking.prefer_newer(partial(space.mutual_cosines, tx), self._matcher.texts)
        ranked = ranking.page(offset, limit, explain)
        facts = load_facts(tx, corpus["num"][ranked.slots].tolist())
        reasons = ranked.reasons or repeat(None)
        hits = list(map(Hit, facts, ranked.scores, count(offset + 1), ranked.kinds, reasons))
        notices = list(dict.fromkeys(self.notices))
        return SearchResult(
            hits, ranked.total, matches.terms, notices, matches.corrections, bool(self._meaning)
        )

    def _identified(self, passing: Mask) -> list[Hit]:
        """The fact whose id the query is."""
        if self._query.record_id:
            with suppress(StoreError):
                num = FACT_IDS.num(self._tx, self._corpus.view, self._query.record_id)
                if passing[self._corpus.slots_of(np.array([num]))].any():
                    return [Hit(load_facts(self._tx, [num])[0], 1.0, 1, Match.ID)]
        return []
