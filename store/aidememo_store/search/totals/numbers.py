"""Numbers as people write them, in a text that does not say its locale."""

import re
from decimal import Decimal

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_WORDS = {word: value for value, word in (*enumerate(_SMALL), *enumerate(_TENS, 2))}
_WORDS |= {word: _WORDS[word] * 10 for word in _TENS}
SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9}

_DIGIT_WORDS = "|".join(_SMALL[1:10])
_BELOW_100 = rf"(?:(?:{'|'.join(_TENS)})(?:[ -](?:{_DIGIT_WORDS}))?|{'|'.join(_SMALL[::-1])})\b"
_BELOW_1000 = rf"(?:(?:a|{_BELOW_100}) hundred(?:(?: and)? {_BELOW_100})?|{_BELOW_100})"
_SCALE = "|".join(SCALES)
SPELLED = (
    rf"(?:(?:a|{_BELOW_1000}) (?:{_SCALE})(?:(?: and)? {_BELOW_1000}(?: (?:{_SCALE}))?){{0,3}}"
    rf"|{_BELOW_1000})"
)
"""A pattern for a number in English words."""

MORE_DIGITS = r"[0-9]*+(?:(?:[.,'’]|[\u00a0\u202f](?=[0-9]{3}))[0-9]++)*+"
"""A pattern for the rest of a number, after its first digit."""
FIRST_DIGIT = r"[0-9](?<![0-9].)(?<![0-9][.,'’\u00a0\u202f].)"
"""Begins with a character set, which lets the regex engine skip ahead to the next digit. It never
matches inside a number, so a long run of digits is read once."""

# With these, every product and sum stays within the digits that `Decimal` keeps.
_MOST_DIGITS = 18
_PLAIN = re.compile(r"(?:[0-9]*+\.)?[0-9]++")
_DOT_OR_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")
_GROUPED = re.compile(
    r"(?P<whole>[1-9][0-9]{0,2}(?P<mark>[.,'’\u00a0\u202f])(?:[0-9]{3}(?P=mark))*[0-9]{3}"
    r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3})(?:(?!(?P=mark))[.,](?P<fraction>[0-9]+))?"
)
_DECIMAL_COMMA = re.compile(r"[0-9]+,[0-9]{1,2}|0,[0-9]+")
_NOT_A_DIGIT = re.compile(r"[^0-9]")


def from_digits(text: str, *, precise: bool = False) -> Decimal | None:
    """Read a number, or give None if it has two readings or none. `1.200` has two, unless it
    measures something that is usually `precise` to three places."""
    if len(text) > _MOST_DIGITS and len(_NOT_A_DIGIT.sub("", text)) > _MOST_DIGITS:
        return None
    if text.isdigit():
        return Decimal(text)
    if _PLAIN.fullmatch(text):
        return Decimal(text) if precise or not _DOT_OR_THOUSANDS.fullmatch(text) else None
    if grouped := _GROUPED.fullmatch(text):
        whole, mark, fraction = grouped.groups()
        return Decimal(f"{whole.replace(mark or ',', '')}.{fraction or ''}")
    return Decimal(text.replace(",", ".")) if _DECIMAL_COMMA.fullmatch(text) else None


def from_words(text: str) -> Decimal:
    """The value of what `SPELLED` matched."""
    total = group = 0
    for word in text.casefold().replace("-", " ").split():
        if word in SCALES:
            total, group = total + (group or 1) * SCALES[word], 0
        elif word == "hundred":
            group = (group or 1) * 100
        else:
            group += _WORDS.get(word, 0)
    return Decimal(total + group)
