"""Reads what a query asks for, before any store is consulted."""

import re
from typing import NamedTuple

from aidememo_store.base.ids import SHORT_LENGTH
from aidememo_store.memory.keywords.analyzer import Token, tokens
from aidememo_store.search.periods import Period, find_period

_LONGEST_NAME = 4
_NAMES_WITHIN = 40
_AROUND_A_NAME = "\"'“”‘’()[]{}<>,.;:!?`*"
_POSSESSIVE = re.compile(r"['’]s$")
_PHRASE = re.compile(r'["“]([^"“”]+)["”]')
_MOST_BESIDE_A_PHRASE = 3
# Every trace has these words, so they say nothing about this one.
_TRACE_BOILERPLATE = re.compile(
    r'Traceback \(most recent call last\):|\bFile (?=")|, line \d+, in\b|\bCaused by:'
    r"|During handling of the above exception, another exception occurred:"
    r"|\bException in thread\b|\.\.\. \d+ more\b|:\d+(?::\d+)?(?=\)|$)",
    re.MULTILINE,
)
_ASKS_WHEN = re.compile(r"\s*(?:when|since when|how long)\b", re.IGNORECASE)
_OPEN_QUESTION = re.compile(
    r"\s*(?:(?:at|by|for|from|in|on|to|until) )?(?:what|which|where|who|when|how)['’\s]",
    re.IGNORECASE,
)
_PAST_TENSE = frozenset(("did", "was", "were", "had"))
_AUXILIARIES = _PAST_TENSE | {"is", "are", "do", "does", "has", "have", "can", "should", "will"}


class Query(NamedTuple):
    text: str
    words: list[Token]
    """Each once, without stop words."""
    small_words: set[str]
    """The stop words, unless it is an open question."""
    unfinished: Token | None
    """The last word, while it is being typed."""
    phrases: list[str]
    names: dict[str, range]
    """Runs of words that might name an entity, and their places among `text.split()`."""
    period: Period | None
    asks_when: bool
    asks_about_now: bool
    """It is an open question in the present tense, and names no date."""

    @property
    def record_id(self) -> str | None:
        """The query, if it may be an id. A lower-case word that happens to be one is a word."""
        text = self.text.strip().lstrip("….")
        is_id = text.isalnum() and (text.isupper() or not text.isalpha())
        return text if len(text) >= SHORT_LENGTH and is_id else None


def read_query(text: str, typing: bool) -> Query:
    if "\n" in text:
        text = _TRACE_BOILERPLATE.sub(" ", text)
    chunks = text.split()
    every = tokens(text)
    words = list({token.whole: token for token in every if token.whole}.values())
    small_words = {token.word for token in every if not token.whole}
    # "when opening a file" asks nothing.
    asks = "?" in text or not small_words.isdisjoint(_AUXILIARIES)
    is_open = asks and _OPEN_QUESTION.match(text) is not None
    is_about_now = is_open and small_words.isdisjoint(_PAST_TENSE)
    if is_open and words:
        # They are the question's grammar, which its answer need not share.
        small_words = set()
    if not words:
        # Perhaps "who" is the WHO.
        words = [token._replace(whole=(token.word,)) for token in every]
    unfinished = every[-1] if typing and every and text[-1].isalnum() else None
    # In a pasted trace or a sentence, quotation marks only quote.
    phrases = _PHRASE.findall(text) if "\n" not in text else []
    if phrases and len(_PHRASE.sub(" ", text).split()) > _MOST_BESIDE_A_PHRASE:
        phrases = []
    asks_when = _ASKS_WHEN.match(text) is not None
    period = named.period if (named := find_period(text)) else None
    return Query(
        text=text,
        words=words,
        small_words=small_words,
        unfinished=unfinished,
        phrases=phrases,
        names=_names(chunks),
        period=period,
        asks_when=asks_when,
        asks_about_now=is_about_now and not period,
    )


def wording(text: str) -> str:
    """The words of a text in order, in the form in which phrases are compared."""
    return f" {' '.join(re.sub(r'[-_./:@]+', ' ', token.word) for token in tokens(text))} "


def _names(chunks: list[str]) -> dict[str, range]:
    bare = [_POSSESSIVE.sub("", chunk.strip(_AROUND_A_NAME)) for chunk in chunks[:_NAMES_WITHIN]]
    return {
        " ".join(bare[start:stop]).casefold(): range(start, stop)
        for start in range(len(bare))
        for stop in range(start + 1, min(start + _LONGEST_NAME, len(bare)) + 1)
    }
