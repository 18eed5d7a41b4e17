"""Turns text into index terms, the way engineers write: identifiers whole and in parts."""

import re
import threading
import unicodedata
from functools import lru_cache
from typing import NamedTuple

import Stemmer

# Negations are absent on purpose: "never rebase" is not "rebase".
STOP_WORDS = frozenset(
    """a about after also am an and any are as at be been before being but by can could did do does
    doing for from had has have having he her here hers him his how i if in into is it its just me
    might my of on or our ours she should so some such than that the their theirs them then there
    these they this those to too very was we were what when where which while who whom whose why
    will with would you your yours""".split()  # noqa: SIM905
)

_LONGEST_TERM = 100
_LONGEST_REMEMBERED = 200
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af"
    "\U00020000-\U0003134f"
)
# \w leaves out the vowel signs of Indic scripts.
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])"
_TOKEN = re.compile(
    rf"(?P<unspaced>[{_UNSPACED}]+)|{_LETTER}++(?:[-_./:@]{{1,3}}{_LETTER}++)*+(?:\+\+|#(?!\w))?"
)
_MARKS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u0652\u00ad\u200c\u200d]")
_LETTERS_WITHOUT_PARTS = str.maketrans("øØłŁđĐı’", "oOlLdDi'")
_CLITIC = re.compile(r"(?<=\w)'(?:(?:s|m|d|ll|re|ve)\b|(?=t\b))", re.IGNORECASE)
_PATH_STEP = re.compile(r"[/:@]+")
_JOINT = re.compile(r"[-_./:@]+")
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z][a-zA-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")


class Token(NamedTuple):
    """A word, an identifier or a run of unspaced script."""

    word: str
    """Case-folded and without accents."""
    whole: tuple[str, ...]
    """The terms that a text holding this very token has. None for a stop word."""
    parts: tuple[str, ...]
    """Further terms, by which it is also found."""
    spellings: tuple[str, ...]
    """Its words before stemming, for completion and typo correction."""


class _Stemmers(threading.local):
    def __init__(self) -> None:
        self.english = Stemmer.Stemmer("english", 0)


_stemmers = _Stemmers()


def stem(word: str) -> str:
    return str(_stemmers.english.stemWord(word)) if word.isalpha() else word[:_LONGEST_TERM]


def tokens(text: str) -> list[Token]:
    return [token for chunk in text.split() for token in chunk_tokens(chunk)]


def chunk_tokens(chunk: str) -> tuple[Token, ...]:
    """The tokens of some text between spaces. Most chunks recur, so short ones are remembered."""
    return _remembered(chunk) if len(chunk) <= _LONGEST_REMEMBERED else _analyze(chunk)


def _analyze(chunk: str) -> tuple[Token, ...]:
    if not chunk.isascii():
        bare = _MARKS.sub("", unicodedata.normalize("NFKD", chunk))
        chunk = unicodedata.normalize("NFC", bare).translate(_LETTERS_WITHOUT_PARTS)
    if "'" in chunk:
        chunk = _CLITIC.sub("", chunk)
    return tuple(
        _unspaced(found[0]) if found["unspaced"] else _spaced(found[0])
        for found in _TOKEN.finditer(chunk)
    )


_remembered = lru_cache(maxsize=50_000)(_analyze)


def _unspaced(run: str) -> Token:
    """Without spaces to go by, every pair of characters stands for a word."""
    pairs = tuple(run[place : place + 2] for place in range(len(run) - 1))
    return Token(run, pairs, tuple(run), ()) if pairs else Token(run, (run,), (), ())


def _spaced(text: str) -> Token:
    word = text.casefold()[:_LONGEST_TERM]
    if word in STOP_WORDS:
        # In capitals it is more likely a name, such as IT or WHO.
        return Token(word, (word,) if len(text) > 1 and text.isupper() else (), (), ())
    if text.isalpha() and (text.islower() or text.istitle()):
        return Token(word, (stem(word),), (), (word,))
    pieces = _JOINT.split(text)
    humps = [hump for piece in pieces for hump in _HUMP.split(piece)]
    smaller = dict.fromkeys(
        part.casefold()[:_LONGEST_TERM] for part in (*_PATH_STEP.split(text), *pieces, *humps)
    )
    parts = [part for part in smaller if part != word and part not in STOP_WORDS]
    spellings = tuple(part for part in (word, *parts) if part.isalnum() and not part.isdigit())
    return Token(word, (stem(word),), tuple(map(stem, parts)), spellings)
