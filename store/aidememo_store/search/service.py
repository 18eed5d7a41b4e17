"""`store.search`."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import count, repeat
from typing import TYPE_CHECKING

import numpy as np

from aidememo_store.base import limits
from aidememo_store.base.caller import Caller, View
from aidememo_store.base.settings import Settings
from aidememo_store.db.database import Database
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import plainest
from aidememo_store.memory.facts.filters import guard_the_bin
from aidememo_store.memory.facts.marking import Marker
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.values import CURRENT, Fact, FactFilter
from aidememo_store.memory.keywords.analyzer import Token, tokens
from aidememo_store.memory.turns.presence import may_see_turns
from aidememo_store.search.completion import complete
from aidememo_store.search.corpus_cache import CorpusCache
from aidememo_store.search.discounts import Discounts
from aidememo_store.search.lookup import Lookup
from aidememo_store.search.matching import common, holders
from aidememo_store.search.meaning.service import Meaning
from aidememo_store.search.newer_first import newer_first
from aidememo_store.search.query import read_query
from aidememo_store.search.ranking import highest
from aidememo_store.search.sharing import caches_for
from aidememo_store.search.values import Hit, Match, MatchingFacts, SearchResult, Similar

if TYPE_CHECKING:
    from aidememo_store.search.saved.service import SavedSearches
    from aidememo_store.search.totals.service import Totals

_SIMILAR_SCORE = 1.0
_SIMILAR_FACTS = 6
_COMPARED_AFRESH = 5
_LEAD = 4096


class Search:
    def __init__(self, db: Database, settings: Settings, marker: Callable[[], Marker]) -> None:
        self._marker, self._discounts = marker, Discounts()
        self._min_trust = settings.min_trust()
        self._db = db
        self.meaning = Meaning(db, settings.model())
        self._caches = caches_for(db.location, self.meaning.model_name)

    @cached_property
    def totals(self) -> "Totals":
        from aidememo_store.search.totals.service import Totals

        return Totals(self._db, self)

    @cached_property
    def saved(self) -> "SavedSearches":
        from aidememo_store.search.saved.service import SavedSearches

        return SavedSearches(self._db)

    def find(
        self,
        caller: Caller,
        query: str,
        where: FactFilter = CURRENT,
        *,
        limit: int = 10,
        offset: int = 0,
        keywords_only: bool = False,
        typing: bool = False,
        explain: bool = False,
        workspace: str | None = None,
        most_turns: int = limits.LARGEST_COUNT,
    ) -> SearchResult:
        """The best facts and captured turns. While `typing`, the last word may be unfinished and
        nothing is waited for. The capsules of a `workspace` get a bonus."""
        limits.check_counts(limit=limit, offset=offset)
        where = self._checked(caller, where)
        with self._lookup(
            caller, query, keywords_only, typing=typing, correct=True, turns_if=where
        ) as lookup:
            if workspace:
                lookup.favour(FactFilter(workspace=workspace))
            end = offset + limit
            turns, total = list[Hit](), 0
            if lookup.turns:
                turns, total = lookup.turns.hits(where, min(end, most_turns), explain)
            if not (lookup.turns and total) and not where.turns:
                return self._page(caller, lookup, where, offset, limit, explain)
            from aidememo_store.search.turns.merging import FACTS_COMPARED, merged

            found = SearchResult()
            if not where.turns:
                found = self._page(caller, lookup, where, 0, max(end, FACTS_COMPARED), explain)
            if lookup.turns:
                found.hits = merged(found.hits, turns, lookup.turns.share_in)[offset:end]
                found.terms = list(dict.fromkeys([*found.terms, *lookup.turns.rarity]))
            found.total += total
            return found

    def related(
        self,
        caller: Caller,
        text: str,
        limits_by_filter: Mapping[FactFilter, int],
        keywords_only: bool,
    ) -> list[SearchResult]:
        """Find what bears on a new text, for each filter. Unknown words are not read as typos."""
        with self._lookup(caller, lead(text), keywords_only, typing=False, correct=False) as lookup:
            return [
                self._page(caller, lookup, where, 0, limit, False)
                for where, limit in limits_by_filter.items()
            ]

    def _checked(self, caller: Caller, where: FactFilter) -> FactFilter:
        guard_the_bin(caller, where)
        return self._marker().following_moves(caller, where)

    def _page(
        self,
        caller: Caller,
        lookup: Lookup,
        where: FactFilter,
        offset: int,
        limit: int,
        explain: bool,
    ) -> SearchResult:
        """One page of marked hits. It is ordered from the top, so that pages agree."""
        where, end = self._trusted(where), offset + limit

        def marked(facts: list[Fact]) -> list[Fact]:
            self._marker().mark(caller, facts, facts[:_COMPARED_AFRESH])
            return facts

        found = lookup.page(where, 0, limit and max(end, _COMPARED_AFRESH), explain)
        marked([hit.fact for hit in found.hits])
        # Whoever asks for one fact by its id, or for the past, wants no other ahead of it.
        if found.hits and found.hits[0].match is not Match.ID and not where.as_of:
            found.hits = newer_first(found.hits, lambda num: marked(lookup.passing(where, num)))
        found.total, found.hits = max(found.total, len(found.hits)), found.hits[offset:end]
        return found

    def _trusted(self, where: FactFilter) -> FactFilter:
        """The filter with the configured least confidence, unless it names its own."""
        is_set = self._min_trust and where.min_confidence is None
        return where._replace(min_confidence=self._min_trust) if is_set else where

    def complete(self, caller: Caller, line: str) -> str | None:
        """A query line with its last filter finished."""
        with self._db.read() as tx:
            return complete(tx, caller.view, line)

    def matched_words(self, found: SearchResult) -> list[str]:
        """The words of the hits that answered the query, for highlighting."""
        terms = set(found.terms)
        words = {token for hit in found.hits for token in tokens(lead(hit.fact.content))}
        spaced = [t.word for t in words if t.spellings and not terms.isdisjoint(t.whole + t.parts)]
        return spaced + [term for term in terms if not term.isascii() or term.isdigit()]

    def warm_up(self, caller: Caller) -> None:
        """Load what the caller's first search would otherwise wait for."""
        self.related(caller, "memory", {CURRENT: 1}, keywords_only=False)
        more = self.meaning.readiness == "ready"
        while more:
            # Locks are not fair, so a search could not come between without this.
            time.sleep(0.001)
            with self._open(caller.view) as (tx, cache):
                more = cache.space.read_more(tx)

    def similar(self, caller: Caller, content: str) -> Similar:
        """The current facts that are closest in their words to a text that is being added."""
        limits.check_text(text := lead(content), "query", limits.QUERY_BYTES)
        terms = {term for token in tokens(text) for term in (*token.whole, *token.parts)}
        with self._open(caller.view) as (tx, cache):
            # Every write asks, so this is plain BM25 without the rest of the ranking.
            corpus, scores = cache.corpus, np.zeros(cache.corpus.size, np.float32)
            for slots, shares in (corpus.postings(tx, term) for term in terms):
                scores[slots] += shares
            [held] = (scores * corpus.mask(tx, self._trusted(CURRENT))).nonzero()
            best = held[highest(scores[held], _SIMILAR_FACTS)]
            best = best[np.lexsort((best, scores[best]))[::-1]]
            found = load_facts(tx, corpus["num"][best].tolist())
        hits = list(map(Hit, found, scores[best].tolist(), count(1), repeat(Match.PARTIAL)))
        return Similar(hits, next((hit for hit in hits if hit.score >= _SIMILAR_SCORE), None))

    def measure(self, caller: Caller, words: str, where: FactFilter) -> tuple[int, int]:
        """How many facts hold every word, and how many terms they have, without loading any."""
        where = self._checked(caller, where)
        with self._open(caller.view) as (tx, cache):
            passing = cache.corpus.mask(tx, where)
            held = [holders(tx, cache.corpus, token) for token in tokens(words) if token.whole]
            slots = common(held) if held else slice(None)
            lengths = cache.corpus["length"][slots][passing[slots]]
            return len(lengths), int(lengths.sum())

    def select(
        self, caller: Caller, wanted: Sequence[Token], where: FactFilter, match_any: bool = False
    ) -> MatchingFacts:
        """Every fact that holds all of the tokens, or any; with no tokens, every fact."""
        where = self._checked(caller, where)
        with self._open(caller.view) as (tx, cache):
            corpus = cache.corpus
            passing = corpus.mask(tx, where)
            held, scores = np.zeros(corpus.size, np.int32), np.zeros(corpus.size, np.float32)
            for token in wanted:
                held[holders(tx, corpus, token)] += 1
                for slots, shares in (corpus.postings(tx, term) for term in token.whole):
                    scores[slots] += shares
            chosen = passing & (held >= (1 if match_any and wanted else len(wanted)))
            partial = int(np.count_nonzero(passing & ~chosen & (held > 0)))
            return MatchingFacts(corpus["num"][chosen].tolist(), scores[chosen].tolist(), partial)

    @contextmanager
    def _lookup(
        self,
        caller: Caller,
        text: str,
        keywords_only: bool,
        *,
        typing: bool,
        correct: bool,
        turns_if: FactFilter | None = None,
    ) -> Iterator[Lookup]:
        """Match a query. Turns are ranked too, if there are any and they can pass `turns_if`."""
        limits.check_text(text, "query", limits.QUERY_BYTES)
        query = read_query(text, typing)
        if not correct:
            # In a new text, quotation marks quote; they ask for no phrase.
            query = query._replace(phrases=[])
        model, why_not = (None, "") if keywords_only else self.meaning.for_search(wait=not typing)
        discounts = self._discounts.of(self._marker().code_marks(caller))
        with self._open(caller.view) as (tx, cache):
            turns = None
            if turns_if and may_see_turns(tx, caller.view):
                from aidememo_store.search.turns.ranking import TurnRanking, admits_turns

                turns = TurnRanking(tx, cache.turns(tx), query) if admits_turns(turns_if) else None
            lookup = Lookup(tx, cache.corpus, query, correct, turns)
            lookup.discount(discounts)
            if model and query.words:
                why_not = cache.space.catch_up(tx, None if typing else model)
                lookup.use_meaning(cache.space, model)
            lookup.notices += filter(None, [why_not])
            yield lookup

    @contextmanager
    def _open(self, view: View) -> Iterator[tuple[Transaction, CorpusCache]]:
        """Give a snapshot, and the locked cache that serves this view, caught up to it."""
        while True:
            shared, checked_at = self._caches.shared_views.get(view) or (view.own.public, None)
            cache = self._caches.of(shared)
            corpus = cache.corpus
            # The lock comes before the snapshot, so that a corpus only ever moves forward.
            with cache.lock, self._db.read() as tx:
                if checked_at:
                    cache.catch_up(tx)
                if not checked_at or checked_at != corpus.place:
                    if (shared_now := plainest(tx, view)) != shared:
                        self._caches.shared_views[view] = shared_now, None
                        continue
                    if not checked_at:
                        cache.catch_up(tx)
                    self._caches.shared_views[view] = shared, corpus.place
                yield tx, cache
                cache.save_if_worthwhile(tx)
                return


def lead(text: str) -> str:
    """As much of a long text as it takes to tell what it is about."""
    return text[:_LEAD]
