"""Finds the facts behind each thing that a query asks for."""

import re
from collections.abc import Container
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
from sqlalchemy import ClauseElement, select

from aidememo_store.base.text import quoted
from aidememo_store.base.times import HOUR, start_of_day, to_datetime
from aidememo_store.db.statements import among, listed, planned
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.columns import TITLED
from aidememo_store.memory.facts.tables import facts
from aidememo_store.memory.graph.entities import find_entities
from aidememo_store.memory.keywords.analyzer import Token, stem, tokens
from aidememo_store.search.corpus import NO_POSTINGS, Corpus, Mask, Postings, Slots
from aidememo_store.search.periods import Period
from aidememo_store.search.query import Query, wording

_SHORTEST_PREFIX = 2
_SHORTEST_CORRECTED = 4
# A longer query is pasted, not typed, and its unknown words are no typos.
_CORRECTED_WITHIN = 12
_SMALL_WORD_SHARE = 10
_DATE_WEIGHT = 2.5
# What happened in a period is often written down in the days after it.
_LATE_DAYS, _LATE_SHARE = 7, 0.6
_TIME_WORDS = """yesterday today tomorrow tonight ago last next recently since weekend week month
    year monday tuesday wednesday thursday friday saturday sunday january february march april
    june july august september october november december"""
_TIME_TERMS = tuple(map(stem, _TIME_WORDS.split()))


class QueryTerm(NamedTuple):
    """One thing that a fact can have in common with the query."""

    label: str
    postings: Postings
    needed: bool
    """An exact hit has every needed clue."""


@dataclass(slots=True)
class Matches:
    clues: list[QueryTerm] = field(default_factory=list)
    terms: list[str] = field(default_factory=list)
    entities: dict[str, Slots] = field(default_factory=dict)
    """The facts linked to each entity that the query names."""
    dated: Slots | None = None
    """If the query asks when: the facts that speak of time."""
    gist: str = ""
    """The query without those entities. They are matched exactly, and the rest by meaning."""
    notices: list[str] = field(default_factory=list)
    corrections: dict[str, str] = field(default_factory=dict)
    asked_as: dict[str, str] = field(default_factory=dict)
    """For each clue that is an index term, the word that a reader would know it by."""


@planned
def _contents() -> ClauseElement:
    return select(TITLED).where(among(facts.c.num, "nums")).order_by(facts.c.num)


def holders(tx: Transaction, corpus: Corpus, token: Token) -> Slots:
    """The facts that hold a token whole or, if none does, all of its parts."""
    slots = common([corpus.postings(tx, term).slots for term in token.whole])
    if len(slots) or not token.parts or not token.spellings:
        return slots
    return common([corpus.postings(tx, term).slots for term in token.parts])


def common(lists: list[Slots]) -> Slots:
    """What all of these ascending lists hold."""
    found, *others = sorted(lists, key=len)
    for other in others:
        if len(found):
            found = found[other.take(other.searchsorted(found), mode="clip") == found]
    return found


class Matcher:
    def __init__(self, tx: Transaction, corpus: Corpus, query: Query) -> None:
        self._tx, self._corpus, self._query = tx, corpus, query
        self.found = Matches()

    def words(self, correct: bool, elsewhere: Container[str] = ()) -> None:
        """Add the words' clues. One that is known `elsewhere`, as in a turn, is no typo."""
        query, unknown = self._query, []
        last = query.unfinished
        completed = last is not None and self._complete(last)
        for token in query.words:
            needed = not (completed and last and token.word == last.word)
            if not self._word(token, needed) and needed:
                unknown.append(token)
        if is_typed := correct and len(query.words) <= _CORRECTED_WITHIN:
            unknown = [one for one in unknown if one.word in elsewhere or not self._correct(one)]
        # No fact can be an exact hit now.
        self.found.clues += [QueryTerm(token.word, NO_POSTINGS, True) for token in unknown]
        unknown = [token for token in unknown if token.word not in elsewhere]
        if is_typed and unknown and self.found.terms:
            absent = " or ".join(quoted(token.word) for token in unknown)
            self.found.notices.append(f"No fact has the word {absent}.")
        are_small = query.small_words.issuperset(token.word for token in unknown)
        if correct and unknown and are_small and not self.found.terms:
            self.found.notices.append("These words are too common to search for; add another.")
        if corrections := self.found.corrections:
            read = (f"{quoted(typo)} as {quoted(word)}" for typo, word in corrections.items())
            self.found.notices.append(f"Read {', '.join(read)}.")
        if query.asks_when:
            self.found.dated = self._corpus.postings(self._tx, *_TIME_TERMS).slots

    def entities(self) -> None:
        query, found = self._query, self.found
        rest = dict(enumerate(query.text.split()))
        for key, entity in find_entities(self._tx, self._corpus.view, list(query.names)).items():
            linked = found.entities[entity.name] = self._corpus.linked_to(self._tx, entity.num)
            if key != entity.name.casefold():
                self._alias(key, linked)
            for place in query.names.get(key, ()):
                rest.pop(place, None)
        gist = " ".join(rest.values())
        found.gist = gist if found.entities and any(t.whole for t in tokens(gist)) else query.text
        for typo, word in found.corrections.items():
            found.gist = re.sub(rf"\b{typo}\b", word, found.gist, flags=re.IGNORECASE)

    def period(self, period: Period) -> None:
        zone = self._tx.zone()

        def hour(day: date, later: int = 0) -> int:
            return start_of_day(day + timedelta(later), zone) // HOUR

        hours, shares = self._corpus["hour"], np.zeros(self._corpus.size, np.float32)
        for first, last in period.spans(to_datetime(self._tx.now).astimezone(zone).date()):
            shares[(hours >= hour(first, -1)) & (hours < hour(last, 1 + _LATE_DAYS))] = _LATE_SHARE
            shares[(hours >= hour(first)) & (hours < hour(last, 1))] = 1
        [slots] = shares.nonzero()
        weight = np.float32(_DATE_WEIGHT * self._corpus.rarity(len(slots)))
        dated = Postings(slots, shares[slots] * weight)
        self.found.clues.append(QueryTerm("the date", dated, needed=False))

    def small_words(self, slots: Slots) -> Postings:
        """Score these facts by their stop words, which are not indexed but can break a tie."""
        wanted, slots = self._query.small_words, np.sort(slots)
        held = [len(wanted.intersection(text.lower().split())) for text in self.texts(slots)]
        return Postings(slots, np.array(held, np.float32) * _SMALL_WORD_SHARE)

    def with_phrases(self, passing: Mask) -> Mask:
        """Only the facts that hold the quoted phrases, if there are any such facts."""
        tx, corpus, phrases = self._tx, self._corpus, self._query.phrases
        terms = [
            term
            for token in tokens(" ".join(phrases))
            for term in (token.parts if token.spellings[1:] else token.whole)
        ]
        if not terms:
            return passing
        slots = common([corpus.postings(tx, term).slots for term in terms])
        slots = slots[passing[slots]]
        wanted = list(map(wording, phrases))
        # Unspaced scripts have no word boundaries to respect.
        wanted = [phrase if phrase.isascii() else phrase.strip() for phrase in wanted]
        texts = map(wording, self.texts(slots))
        holding = slots[[all(phrase in text for phrase in wanted) for text in texts]]
        if not len(holding):
            self.found.notices.append(
                "No fact has the quoted phrase; these have some of its words."
            )
            return passing
        narrowed = np.zeros_like(passing)
        narrowed[holding] = True
        return narrowed

    def texts(self, slots: Slots) -> list[str]:
        """The texts of these facts, in the order of their slots."""
        return self._tx.column(_contents(), nums=listed(self._corpus["num"][slots].tolist()))

    def _add(self, term: str, needed: bool) -> bool:
        postings = self._corpus.postings(self._tx, term)
        if len(postings.slots) and term not in self.found.terms:
            self.found.clues.append(QueryTerm(term, postings, needed))
            self.found.terms.append(term)
        return bool(len(postings.slots))

    def _word(self, token: Token, needed: bool) -> bool:
        """Add a word's clues, and say whether the store knows it whole or in all its parts."""
        self.found.asked_as |= dict.fromkeys((*token.parts, *token.whole), token.word)
        whole = [self._add(term, needed) for term in token.whole]
        if not token.spellings:
            return all(whole)
        parts = [self._add(term, needed and not all(whole)) for term in token.parts]
        return all(whole) or (bool(parts) and all(parts))

    def _complete(self, token: Token) -> bool:
        start = token.spellings[-1] if token.spellings else token.word
        if len(start) < _SHORTEST_PREFIX:
            return False
        words = self._corpus.vocabulary.completions(self._tx, start)
        terms = tuple(dict.fromkeys(map(stem, [start, *words])))
        postings = self._corpus.postings(self._tx, *terms)
        if not words or not len(postings.slots):
            return False
        self.found.clues.append(QueryTerm(f"{start}…", postings, True))
        self.found.asked_as[f"{start}…"] = token.word
        self.found.terms += [term for term in terms if term not in token.whole]
        return True

    def _correct(self, token: Token) -> bool:
        """Read an unknown word as a typo, if the correction fits the rest of the query."""
        if len(token.word) < _SHORTEST_CORRECTED or not token.word.isalpha() or not token.spellings:
            return False
        tx, corpus = self._tx, self._corpus
        company = np.zeros(corpus.size, np.uint8)
        for clue in self.found.clues:
            company[clue.postings.slots] += 1
        needed_company = int(len(self._query.words) > (1 if self.found.clues else 2))
        options = [
            (-edits, int(company[slots].max()), len(slots), word)
            for edits, word in corpus.vocabulary.resembling(tx, token.word)
            if len(slots := corpus.postings(tx, stem(word)).slots)
        ]
        if not (options := [option for option in options if option[1] >= needed_company]):
            return False
        word = self.found.corrections[token.word] = max(options)[-1]
        self.found.asked_as[stem(word)] = word
        return self._add(stem(word), True)

    def _alias(self, alias: str, linked: Slots) -> None:
        """Count an entity's facts as holding the words of its alias."""
        share = np.float32(self._corpus.rarity(len(linked)))
        labels = {label for token in tokens(alias) for label in (token.word, *token.whole)}
        clues = self.found.clues
        for place, (label, (slots, scores), needed) in enumerate(clues):
            if label in labels:
                either = np.union1d(slots, linked)
                merged = np.full(len(either), share)
                merged[either.searchsorted(slots)] = scores
                clues[place] = QueryTerm(label, Postings(either, merged), needed)
