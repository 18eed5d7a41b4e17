"""Turns text into index terms, the way engineers write: identifiers whole and in parts."""

import re
import sys
import threading
import unicodedata
from collections.abc import Callable
from typing import NamedTuple, TypeVar
from zlib import crc32

if sys.version_info < (3, 15):
    import Stemmer

    def _english() -> Callable[[str], str]:
        stem_word: Callable[[str], str] = Stemmer.Stemmer("english", 0).stemWord
        return stem_word

else:
    # PyStemmer has no wheel here. This is the same algorithm in Python.
    from snowballstemmer.english_stemmer import EnglishStemmer

    def _english() -> Callable[[str], str]:
        return EnglishStemmer().stemWord


T = TypeVar("T")

# Negations are absent on purpose: "never rebase" is not "rebase".
STOP_WORDS = frozenset(
    """a about after also am an and any are as at be been before being but by can could did do does
    doing for from had has have having he her here hers him his how i if in into is it its just me
    might my of on or our ours she should so some such than that the their theirs them then there
    these they this those to too very was we were what when where which while who whom whose why
    will with would you your yours""".split()  # noqa: SIM905
)
# A stemmer only removes endings, so it never sees that "broke" is "break".
_IRREGULAR = {
    form: forms.split()[0]
    for forms in """begin began begun, break broke broken, bring brought, build built, buy bought,
    catch caught, child children, choose chose chosen, come came, draw drew drawn,
    drive drove driven, eat ate eaten, fall fell fallen, feel felt, find found, fly flew flown,
    forget forgot forgotten, freeze froze frozen, get got gotten, give gave given,
    go goes went gone, grow grew grown, hang hung, hear heard, hide hid hidden, hold held,
    index indices, keep kept, know knew known, lose lost, make made, mean meant, meet met,
    override overrode overridden, overwrite overwrote overwritten, pay paid, person people,
    rebuild rebuilt, rerun reran, rewrite rewrote rewritten, run ran, say said, see saw seen,
    sell sold, send sent, show shown, speak spoke spoken, spend spent, take took taken,
    teach taught, tell told, think thought, throw threw thrown, understand understood, win won,
    write wrote written""".split(",")  # noqa: SIM905
    for form in forms.split()[1:]
}
_LONGEST_TERM = 100
_REMEMBERED = 150_000
_LONGEST_REMEMBERED = 100
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af"
    "\U00020000-\U0003134f"
)
# \w leaves out the vowel signs of Indic scripts.
_LETTERS = rf"(?:[a-zA-Z0-9]++|[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])++"
_TOKEN = re.compile(
    rf"([{_UNSPACED}]+)|({_LETTERS}(?:[-_./:@]{{1,3}}{_LETTERS})*+(?:\+\+|#(?!\w))?)"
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


_Fields = tuple[str, tuple[str, ...], tuple[str, ...], tuple[str, ...]]
"""A `Token` as a plain tuple, which is quicker to make and which the garbage collector ignores."""


class _Stemmers(threading.local):
    def __init__(self) -> None:
        self.stem = _english()


_stemmers = _Stemmers()


def tokens(text: str) -> list[Token]:
    return [token for chunk in text.split() for token in _chunk_tokens(chunk)]


def _remembering(analyze: Callable[[str], T]) -> Callable[[str], T]:
    """Cache a function of chunks of text. Long ones seldom recur, so they are left out."""

    class Memory(dict[str, T]):
        def __missing__(self, chunk: str) -> T:
            result = analyze(chunk)
            if len(chunk) <= _LONGEST_REMEMBERED:
                if len(self) >= _REMEMBERED:
                    self.clear()
                self[chunk] = result
            return result

    return Memory().__getitem__


@_remembering
def stem(word: str) -> str:
    if len(word) > _LONGEST_TERM:
        # Long paths differ at their ends, so cutting them would make them equal.
        return f"{word[:_LONGEST_TERM]}{crc32(word.encode()):x}"
    return _stemmers.stem(_IRREGULAR.get(word, word)) if word.isalpha() else word


@_remembering
def _chunk_tokens(chunk: str) -> tuple[Token, ...]:
    return tuple(map(Token._make, _analyze(chunk)))


@_remembering
def for_index(chunk: str) -> tuple[str, str]:
    """A chunk's terms and its spellings. Each is followed by a space."""
    terms = spellings = ""
    for _, whole, parts, spelled in _analyze(chunk):
        terms += " ".join((*whole, *parts, ""))
        spellings += " ".join((*spelled, ""))
    return terms, spellings


def indexed_terms(text: str) -> str:
    """A text's terms, each followed by a space."""
    return "".join(map(_chunk_terms, text.split()))


@_remembering
def _chunk_terms(chunk: str) -> str:
    return "".join([" ".join((*whole, *parts, "")) for _, whole, parts, _ in _analyze(chunk)])


def _analyze(chunk: str) -> list[_Fields]:
    if not chunk.isascii():
        bare = _MARKS.sub("", unicodedata.normalize("NFKD", chunk))
        chunk = unicodedata.normalize("NFC", bare).translate(_LETTERS_WITHOUT_PARTS)
    if "'" in chunk:
        chunk = _CLITIC.sub("", chunk)
    return [_unspaced(run) if run else _spaced(text) for run, text in _TOKEN.findall(chunk)]


def _unspaced(run: str) -> _Fields:
    """Analyze a script that has no spaces, where every pair of characters stands for a word."""
    pairs = tuple(run[place : place + 2] for place in range(len(run) - 1))
    return (run, pairs, tuple(run), ()) if pairs else (run, (run,), (), ())


def _spaced(text: str) -> _Fields:
    word = text.casefold()
    if word in STOP_WORDS:
        # In capitals it is more likely a name, such as IT or WHO.
        return word, (word,) if len(text) > 1 and text.isupper() else (), (), ()
    humps = text if word[1:] == text[1:] else _HUMP.sub("_", text)
    if humps == text and word.isalpha():
        return word, (stem(word),), (), (word,) if len(word) < _LONGEST_TERM else ()
    smaller = _PATH_STEP.split(word) + _JOINT.split(word)
    if humps != text:
        smaller += _JOINT.split(humps.casefold())
    parts = [part for part in dict.fromkeys(smaller) if part != word and part not in STOP_WORDS]
    spellings = [
        part
        for part in (word, *parts)
        if part.isalnum() and not part.isdigit() and len(part) < _LONGEST_TERM
    ]
    return word, (stem(word),), tuple(map(stem, parts)), tuple(spellings)
