"""`store.search`."""

import threading
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from sqlalchemy import select

from aidememo_store import limits
from aidememo_store.caller import Caller, View
from aidememo_store.db.database import Database
from aidememo_store.db.transaction import Transaction
from aidememo_store.facts.filters import resolve_filter
from aidememo_store.facts.reading import load_facts
from aidememo_store.facts.values import CURRENT, FactFilter
from aidememo_store.scopes.visibility import visible
from aidememo_store.search.analyzer import Token, stem, tokens
from aidememo_store.search.corpus import TYPES, Corpus, Scores
from aidememo_store.search.tables import words
from aidememo_store.search.values import Found, Hit, Selection

_VIEWS_KEPT = 32
_COMPLETIONS = 20
_SIMILAR_SCORE = 1.0
_TYPE_WEIGHTS = np.array([kind.weight**0.2 for kind in TYPES], np.float32)


class Search:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._corpora: OrderedDict[View, tuple[threading.Lock, Corpus]] = OrderedDict()
        self._lock = threading.Lock()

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
    ) -> Found:
        """The best matches. While `typing`, the last word may be unfinished."""
        limits.check_text(query, "query", limits.QUERY_BYTES)
        limits.check_counts(limit=limit, offset=offset)
        asked = tokens(query)
        terms = [term for token in asked for term in token.whole + token.parts]
        with self._open(caller.view) as (tx, corpus):
            if typing and asked and query[-1].isalnum():
                last = asked[-1].word
                starting = select(words.c.word).where(words.c.word.between(last, last + "\uffff"))
                starting = starting.where(visible(words, caller.view)).limit(_COMPLETIONS)
                terms += map(stem, tx.column(starting))
            terms = list(dict.fromkeys(terms))
            scores = _keyword_scores(tx, corpus, terms)
            scores *= corpus.mask(tx, resolve_filter(tx, caller.view, where))
            [matches] = scores.nonzero()
            weighted = scores[matches] * _TYPE_WEIGHTS[corpus["type"][matches]]
            best = np.lexsort((-matches, -weighted))[offset : offset + limit]
            found = load_facts(tx, corpus["num"][matches[best]].tolist())
        ranks = range(offset + 1, offset + limit + 1)
        return Found(list(map(Hit, found, weighted[best].tolist(), ranks)), len(matches), terms)

    def matched_words(self, found: Found) -> list[str]:
        """The words of the hits that answered the query, for highlighting."""
        terms = set(found.terms)
        words = {token for hit in found.hits for token in tokens(lead(hit.fact.content))}
        return [token.word for token in words if not terms.isdisjoint(token.whole + token.parts)]

    def warm_up(self, caller: Caller) -> None:
        """Load what the caller's first search would otherwise wait for."""
        self.find(caller, "")

    def similar(self, caller: Caller, content: str) -> Hit | None:
        """The current fact closest to a text that is about to be added, if any is close."""
        hits = self.find(caller, lead(content), limit=1, keywords_only=True).hits
        return hits[0] if hits and hits[0].score >= _SIMILAR_SCORE else None

    def select(
        self, caller: Caller, wanted: Sequence[Token], where: FactFilter, match_any: bool = False
    ) -> Selection:
        """Every fact that holds all of the tokens, or any; with no tokens, every fact."""
        with self._open(caller.view) as (tx, corpus):
            passing = corpus.mask(tx, resolve_filter(tx, caller.view, where))
            held = np.zeros(corpus.size, np.int32)
            for token in wanted:
                holders = [corpus.postings(tx, term).slots for term in token.whole]
                counts = np.bincount(np.concatenate(holders), minlength=corpus.size)
                held += counts == len(holders)
            chosen = passing & (held >= (1 if match_any and wanted else len(wanted)))
            scores = _keyword_scores(tx, corpus, [t for token in wanted for t in token.whole])
            partial = int(np.count_nonzero(passing & ~chosen & (held > 0)))
            return Selection(corpus["num"][chosen].tolist(), scores[chosen].tolist(), partial)

    @contextmanager
    def _open(self, view: View) -> Iterator[tuple[Transaction, Corpus]]:
        with self._lock:
            entry = self._corpora.pop(view, None) or (threading.Lock(), Corpus(view))
            lock, corpus = self._corpora[view] = entry
            if len(self._corpora) > _VIEWS_KEPT:
                self._corpora.popitem(last=False)
        # The lock comes before the snapshot, so that a corpus only ever moves forward.
        with lock, self._db.read() as tx:
            corpus.catch_up(tx)
            yield tx, corpus


def lead(text: str) -> str:
    """As much of a long text as it takes to tell what it is about."""
    return text[: limits.QUERY_BYTES // 16]


def _keyword_scores(tx: Transaction, corpus: Corpus, terms: Sequence[str]) -> Scores:
    scores = np.zeros(corpus.size, np.float32)
    for term in terms:
        slots, shares = corpus.postings(tx, term)
        scores[slots] += shares
    return scores
