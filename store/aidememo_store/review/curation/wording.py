"""What two texts' words say about them. An embedding barely notices a number or a "not"."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property, lru_cache

from aidememo_store.memory.keywords.analyzer import STOP_WORDS, stem
from aidememo_store.review.curation import lexicon
from aidememo_store.review.curation.values import Difference

OPENING = 50
_REMEMBERED = 30_000

# Quoted text stays whole, and so does indentation, which is syntax in some languages.
_CHUNK = re.compile(r"""```[\s\S]*?```|`[^`\n]+`\S*|"[^"\n]*"\S*|(?<=\n)[ \t]+|\n|\S+""")
_PREAMBLE = re.compile(r"(?:[-*] |(?:note|remember)(?::| that) |fyi[:,]? |please )", re.IGNORECASE)
_ENDS_A_CLAUSE = re.compile(r"[\w`\")%][.,]$")
_CODE = re.compile(r"`([^`\n]+)`")
_QUANTITY = re.compile(r"([$€£¥#]?)(-?\d+(?:[.,:-]\d+)*)([a-zA-Z%]{0,3})")
_NUMBER = re.compile(r"-?\d[\d.,:-]*")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_PLAIN = re.compile(r"[^\W\d_]+(?:['-][^\W\d_]+)*")
_OPPOSED = {frozenset(map(stem, pair)) for pair in lexicon.OPPOSITES}
_POLAR = frozenset().union(*_OPPOSED)
_WEIGHTLESS = STOP_WORDS | {"always", "longer", "must"}


@lru_cache(maxsize=_REMEMBERED)
def _spelled(chunk: str, starts_sentence: bool) -> tuple[str, ...]:
    # A comma stays: "the logs, which are old" are not "the logs which are old".
    if _ENDS_A_CLAUSE.search(chunk):
        return *_spelled(chunk[:-1], starts_sentence), chunk[-1]
    if chunk.startswith("`"):
        return (chunk.strip("`") or chunk,)
    word = chunk.replace("’", "'")
    if starts_sentence and (word == "A" or (_PLAIN.fullmatch(word) and word[1:].islower())):
        word = word.lower()
    if word in lexicon.SPELLED_OUT:
        return tuple(lexicon.SPELLED_OUT[word].split())
    if word.endswith("n't") and word[:-3].isalpha():
        return word[:-3], "not"
    if quantity := _QUANTITY.fullmatch(word):
        # Anything else, such as 3d or 1a, may be a name.
        sign, number, unit = quantity.groups()
        if not unit or unit.lower() in lexicon.UNITS or unit in lexicon.UNIT_SPELLINGS:
            return tuple(filter(None, (sign, number, unit)))
    return (lexicon.NUMBER_WORDS.get(word, word),)


def _is_number(word: str) -> bool:
    return word[-1].isdigit() and _NUMBER.fullmatch(word) is not None


def _is_quantity(word: str) -> bool:
    return _is_number(word) or word.lower() in lexicon.UNITS


@lru_cache(maxsize=_REMEMBERED)
def _root(word: str) -> str:
    """A word's stem, or nothing for a word that carries no weight."""
    lower = word.lower().replace(",", "")
    return "" if lower in _WEIGHTLESS and lower not in _POLAR else stem(lower)


class Wording:
    def __init__(self, text: str) -> None:
        text = unicodedata.normalize("NFC", text).strip()
        self.opening = text[:OPENING].lower()
        if preamble := _PREAMBLE.match(text):
            text = text[preamble.end() :]
        self._text = text
        words: list[str] = []
        starts_sentence = True
        for chunk in _CHUNK.findall(text):
            for word in _spelled(chunk, starts_sentence):
                is_unit = word in lexicon.UNIT_SPELLINGS and words and _is_number(words[-1])
                words.append(lexicon.UNIT_SPELLINGS[word] if is_unit else word)
            starts_sentence = chunk[-1] in ".!?"
        if words[-1:] == ["."] and _ENDS_A_CLAUSE.search(text[-2:]):
            words.pop()
        self.words = words
        """In order, and changed only in ways that are known to be harmless."""

    @cached_property
    def bare(self) -> list[str]:
        """Without the punctuation around and between them."""
        stripped = (word.strip(":;,()").removesuffix("'s") for word in self.words)
        return [word for word in stripped if word.strip() not in ("", ".")]

    @cached_property
    def roots(self) -> list[str]:
        return [root for word in self.bare if (root := _root(word))]

    @cached_property
    def numbers(self) -> list[str]:
        return [word.replace(",", "") for word in self.bare if _is_number(word)]

    @cached_property
    def units(self) -> set[str]:
        return {word for word in self.bare if word.lower() in lexicon.UNITS}

    @cached_property
    def negations(self) -> int:
        return sum(word.lower() in lexicon.NEGATIONS for word in self.bare)

    @cached_property
    def names(self) -> set[str]:
        """Identifiers as they are, and capitalised words in lower case."""
        return set(_CODE.findall(self._text)) | {
            word.lower() if word[1:].islower() and word.isalpha() else word
            for word in self.bare
            if not (_is_quantity(word) or (word.islower() and _PLAIN.fullmatch(word)))
        }

    @cached_property
    def template(self) -> list[str]:
        """Equal for texts that differ only in their quantities."""
        return [word.lower() for word in self.bare if not _is_quantity(word)]

    @cached_property
    def subject(self) -> list[str]:
        """Equal for texts that differ only in their order, or in which side they take."""
        return sorted(r for r in self.roots if r not in _POLAR and r not in lexicon.NEGATIONS)


def difference(one: Wording, other: Wording) -> Difference:
    """The most telling way in which two texts differ."""
    if one.words == other.words:
        return Difference.NONE
    if one.names - _known_to(other) or other.names - _known_to(one):
        return Difference.NAME
    if sorted(one.numbers) != sorted(other.numbers):
        return Difference.NUMBER if _restates_a_number(one, other) else Difference.NAME
    if one.units and other.units and one.units != other.units and one.template == other.template:
        return Difference.UNIT
    if one.negations != other.negations:
        return Difference.NEGATION
    ours, theirs = set(one.roots) - set(other.roots), set(other.roots) - set(one.roots)
    if len(ours) + len(theirs) < 12 and any(are_opposed(a, b) for a in ours for b in theirs):
        return Difference.OPPOSITE
    if _is_swap(one, other):
        return Difference.ORDER
    is_replaced = len(one.words) == len(other.words) and len(ours) == len(theirs) == 1
    if is_replaced and sum(map(str.__ne__, one.words, other.words)) == 1:
        return Difference.NAME
    return Difference.WORDING


def overlap(one: Iterable[str], other: Iterable[str]) -> float:
    """The Jaccard index of two sets of words."""
    ours, theirs = ({word.casefold() for word in words} for words in (one, other))
    return len(ours & theirs) / max(len(ours | theirs), 1)


def _known_to(text: Wording) -> set[str]:
    return text.names.union(text.bare)


def _restates_a_number(one: Wording, other: Wording) -> bool:
    """Whether one amount has changed. Several, a date or a label more likely mean another event."""
    if len(one.numbers) != len(other.numbers):
        return False
    changed = [
        ours for ours, theirs in zip(one.numbers, other.numbers, strict=True) if ours != theirs
    ]
    if len(changed) > 1 or _DATE.match(changed[0]):
        return False
    place = [word.replace(",", "") for word in one.bare].index(changed[0])
    return place == 0 or one.bare[place - 1].lower() not in lexicon.LABELS


def are_opposed(one: str, other: str) -> bool:
    """Whether two stems are opposites."""
    short, long = sorted((one, other), key=len)
    is_prefixed = len(short) > 3 and any(
        long.startswith(prefix) and stem(long.removeprefix(prefix)) == short
        for prefix in lexicon.NEGATING_PREFIXES
    )
    return is_prefixed or frozenset((one, other)) in _OPPOSED


def _is_swap(one: Wording, other: Wording) -> bool:
    """Whether two parts have changed places around a middle that stays, as in "A calls B"."""
    ours, theirs = ([_root(word) or word.lower() for word in text.words] for text in (one, other))
    if ours == theirs or len(ours) > 100 or sorted(ours) != sorted(theirs):
        return False
    moved = [place for place, word in enumerate(ours) if word != theirs[place]]
    ours, theirs = ours[moved[0] : moved[-1] + 1], theirs[moved[0] : moved[-1] + 1]
    is_list = len(ours) == 3 and ours[1] in ("and", "or")
    # A phrase that moves from one end to the other leaves the sense as it was.
    is_rotation = any(ours[cut:] + ours[:cut] == theirs for cut in range(1, len(ours)))
    return not (is_list or is_rotation)
