"""Finds amounts of money, and tells them from shell arguments and prices per unit."""

import re
from functools import lru_cache
from typing import NamedTuple

from aidememo_store.search.totals import currencies, phrases, purposes
from aidememo_store.search.totals.dates import MONTH_NAME
from aidememo_store.search.totals.numbers import (
    FIRST_DIGIT,
    MORE_DIGITS,
    SCALES,
    SPELLED,
    from_digits,
    from_words,
)
from aidememo_store.search.totals.phrases import ZERO, ParsedValue

_SCALES = {**SCALES, "k": 10**3, "m": 10**6, "mm": 10**6, "b": 10**9, "bn": 10**9}
_SCALES |= {"lakh": 10**5, "crore": 10**7, "trillion": 10**12}
_SIGN = f"[{''.join(sign for sign in currencies.SIGNS if len(sign) == 1)}]"
_NAME = "|".join(sorted((*currencies.NAMES, *currencies.UNCLEAR_NAMES), key=len, reverse=True))
_SPACE = r"[ \u00a0\u202f]"
# Led by the number, since only a pattern with one kind of first character is quick to scan for.
_IN_DIGITS = (
    rf"(?P<digits>{FIRST_DIGIT}(?:(?P<marked>(?<={_SIGN}.)|(?<={_SIGN}[ \u00a0.−-].)"
    rf"|(?<=\b[A-Z]{{3}}.)|(?<=\b[A-Z]{{3}}{_SPACE}.)|(?<=\b[A-Z]{{3}} [−-].))"
    rf"|(?<!\w.)(?<![0-9]:.)(?<!\w\..)){MORE_DIGITS})"
    r"(?P<scale>(?ai:bn|mm|[kmb]| (?:thousand|[mb]illion|trillion|lakh|crore|bn|k))\b)?+"
    rf"(?:{_SPACE}?(?P<suffix>(?:{_SIGN}|[A-Z]{{3}}\b)(?![\w{{(])|(?ai:(?:{_NAME})s?\b))"
    r"|(?(marked)(?!\w)|(?!)))"
)
_IN_WORDS = rf"(?ai:\b(?P<words>{SPELLED}) (?P<name>(?:{_NAME})s?)\b)"
_DIGITS_ONLY = re.compile(_IN_DIGITS)
# Slow to compile and seldom needed, so it is left to the cache of `re`.
_DIGITS_OR_WORDS = f"{_IN_DIGITS}|{_IN_WORDS}"
_NAME_AFTER_WORD = re.compile(rf" (?<=[a-zA-Z].)(?ai:(?=[a-gpqrsuy])(?:{_NAME})s?\b)")
_PREFIX = re.compile(
    rf"(?:(?P<code>\b[A-Z]{{3}}) ?\$?|(?P<sign>(?:\b[A-Z]{{1,2}})?{_SIGN}))"
    rf"{_SPACE}?(?P<tail>[.−-])?\Z"
)
_PREFIX_LENGTH = 7
_NEXT_AMOUNT = re.compile(
    rf"{_SPACE}[0-9]{MORE_DIGITS}(?![-/:]| (?:times|minutes?|hours?|days?|weeks?|months?)\b)"
)
_LABEL_END = re.compile(r"(?:[0-9][-/]|#)[0-9]+\Z|\b20[0-9]{2}\Z")
"""The end of a date or of a ticket's number."""
_HIGH_END = re.compile(
    rf"(?:[-–—]| (?:[-–]|to|or|(?P<and>and)) )(?P<high>[0-9]{MORE_DIGITS})[kKM]?(?!\w)"
)
_GROUP_BEFORE = re.compile(r"(?<![\w.,:-])[0-9]{1,3} \Z")
_GROUP_AFTER = re.compile(r" [0-9]{3}(?![0-9])")
_SIGN_OF_GROUPS = re.compile(r"[0-9] [0-9]{3}")
_SPACED = re.compile(
    r"(?<![\w.,:/#-])(?<![0-9] )[1-9][0-9]{0,2}(?: [0-9]{3}){1,5}(?P<cents>[.,][0-9]{1,2})?"
    r"(?![0-9]|[.,][0-9])"
)
_COUNTED_THING = re.compile(r" [a-z]+s\b(?<! was)(?<! is)")
_BEFORE_AN_AMOUNT = phrases.word_set("of is was were for to at us totalled totaled lost invoiced")
_LABEL = rf"(?i)invoice|order|ticket|item|line|row|no\.?|number|id|seats?|qty|{MONTH_NAME}"
_FORMATTED = re.compile(r"[0-9]+,[0-9]{3}")

_PAID = frozenset(
    """cost costs paid pay pays spent spend charged billed refunded saved owe owes fee price costing
    tipped cost: price: paid: total:""".split()  # noqa: SIM905
)
_CODE = re.compile(
    r"\b(?:awk|sed|echo|printf|bash|shift|regex|SELECT|WHERE|VALUES|LIMIT|SET)\b|[{}]|\bs/"
    r"|[\"'/=\\]\$[0-9]|= \$[0-9]|\$[0-9](?:\"|::)"
)
_CODE_WINDOW = 60
_EQUALS = re.compile(
    r"(?: ?[(=≈/]|,? i\.e\.|, or) ?(?:[~≈] ?|(?:about|approx\.?|around|roughly) )?"
)


class _Prefix(NamedTuple):
    unit: str | None
    mark: str
    tail: str | None
    """A minus or a decimal point between the mark and the digits."""
    length: int


_NO_PREFIX = _Prefix(None, "", None, 0)


def read_money(text: str) -> list[ParsedValue]:
    if _SIGN_OF_GROUPS.search(text):
        text = _SPACED.sub(_bind_groups, text)
    pattern = re.compile(_DIGITS_OR_WORDS) if _NAME_AFTER_WORD.search(text) else _DIGITS_ONLY
    readings: list[ParsedValue] = []
    for match in pattern.finditer(text):
        reading = _in_digits(match, text) if match["digits"] else _in_words(match)
        if reading is None:
            continue
        taken = readings[-1].end if readings else 0
        if reading.start < taken:
            continue  # The number after "40 USD", or the high end of a range.
        _apply_minus(text, reading, taken)
        before = phrases.words_before(text, reading.start)
        if (doubt := _judge(text, reading, before)) is not None:
            reading.doubt = reading.doubt or doubt
            if readings and not reading.doubt and _converts(text, readings[-1], reading):
                reading.doubt = "the same amount in another currency"
            # A minus already says which way the money went.
            if not (reading.doubt or reading.value.is_signed()):
                reading.doubt = purposes.of_money(text, reading.end, before)
            phrases.append(readings, reading, text, before)
    return readings


def _bind_groups(number: re.Match[str]) -> str:
    """Give "2 450,75" the no-break spaces of one number, unless it may be two: "order 12 450 €"."""
    text = number.string
    last = phrases.words_before(text, number.start())[-1]
    if _prefix(text[max(number.start() - _PREFIX_LENGTH, 0) : number.start()]).unit:
        is_one = number["cents"] or not _COUNTED_THING.match(text, number.end())
    else:
        is_one = last in _PAID or last in _BEFORE_AN_AMOUNT or last.endswith(":")
        is_one = is_one or (number["cents"] and not re.fullmatch(_LABEL, last))
    return number[0].replace(" ", "\u00a0") if is_one else number[0]


def _converts(text: str, first: ParsedValue, second: ParsedValue) -> bool:
    return first.unit != second.unit and bool(_EQUALS.fullmatch(text, first.end, second.start))


def _currency(mark: str) -> str | None:
    """The code of a sign, a code or a name. Empty when it is money of no certain currency."""
    if code := currencies.SIGNS.get(mark):
        return code
    if mark in currencies.codes():
        return mark
    name = mark.lower()
    name = name if name in currencies.NAMES else name.removesuffix("s")
    is_unclear = name in currencies.UNCLEAR_NAMES or mark[-1] in currencies.SIGNS
    return currencies.NAMES.get(name, "" if is_unclear else None)


def _in_words(match: re.Match[str]) -> ParsedValue:
    unit = _currency(match["name"]) or ""
    doubt = "" if unit else "no certain currency"
    return ParsedValue(*match.span(), from_words(match["words"]), unit, doubt)


@lru_cache(maxsize=4096)
def _prefix(lead: str) -> _Prefix:
    """What the characters before a number say. The same few recur, such as "cost $"."""
    if not (found := _PREFIX.search(lead)):
        return _NO_PREFIX
    mark = found["sign"] or found["code"]
    if (unit := _currency(mark)) is not None:
        return _Prefix(unit, mark, found["tail"], len(found[0]))
    if "$" in found[0]:  # "AWS $40"
        return _prefix(lead[lead.rindex("$") :])
    return _NO_PREFIX


def _in_digits(match: re.Match[str], text: str) -> ParsedValue | None:
    digits, marked, scale, suffix = match.groups()[:4]
    start, end = match.span()
    lead = text[start - _PREFIX_LENGTH if start > _PREFIX_LENGTH else 0 : start]
    unit, mark, tail, length = _NO_PREFIX if marked is None else _prefix(lead)
    start -= length
    if suffix:
        named = _currency(suffix)
        # In "$40 CAD" the code says which dollar.
        fits = unit is None or (mark == "$" and named and suffix not in currencies.ALSO_WORDS)
        is_mark = suffix.isupper() or suffix in currencies.SIGNS
        between = is_mark and _NEXT_AMOUNT.match(text, end)
        if named is not None and fits and not between:
            unit, mark = named, suffix
        elif named and unit is None and between and not _LABEL_END.search(lead + digits[:8]):
            return ParsedValue(
                start, between.end(), ZERO, named, "the currency is between two numbers"
            )
        else:
            end = match.end("scale" if scale else "digits")
    if unit is None or text[end : end + 1] == "$":  # A password hash: $2b$12$…
        return None
    if lead.endswith("."):
        digits = f".{digits}"
    value = from_digits(digits, precise=bool(scale))
    if value is None or _may_continue(text, match, start, end):
        return ParsedValue(start, end, ZERO, unit, phrases.UNCLEAR_NUMBER)
    if scale:
        value *= _SCALES[scale.strip().lower()]
    reading = ParsedValue(start, end, -value if tail in ("-", "−") else value, unit)
    if not unit:
        reading.doubt = "no certain currency"
    elif mark in currencies.ALSO_WORDS and not _FORMATTED.match(digits):
        reading.doubt = f"{mark} may not mean a currency"
    return reading


def _may_continue(text: str, match: re.Match[str], start: int, end: int) -> bool:
    """Whether the number may go on past a plain space, as in "1 200 €"."""
    digits = match["digits"]
    if start == match.start() and len(digits.partition(",")[0].partition(".")[0]) == 3:
        return bool(_GROUP_BEFORE.search(text, max(start - 4, 0), start))
    return len(digits) <= 3 and end == match.end("digits") and bool(_GROUP_AFTER.match(text, end))


def _apply_minus(text: str, reading: ParsedValue, taken: int) -> None:
    """Make an amount negative if a minus precedes it. A hyphen must start a word to be one."""
    sign = reading.start - 1
    if sign >= taken and text[sign] in "-−" and text[sign - 1 : sign] in " \n\t(:=":
        reading.start, reading.value = sign, -reading.value


def _judge(text: str, reading: ParsedValue, before: list[str]) -> str | None:
    """Judge an amount: empty if it is clear, a doubt if it may not be one, None for no money."""
    start, end = reading.start, reading.end
    if end - start <= 3 and text[start] == "$" and before[-1] not in _PAID:
        if text[start + 1 : end].isdigit() and _in_code(text, start, end):
            return None
        if text[start:end] in ("$0", "$1", "$2") and _PAID.isdisjoint(before):
            return "money or a script's argument"
    if (high := _HIGH_END.match(text, end)) and (not high["and"] or before[-1] == "between"):
        # "$10 to 3 vendors" is no range: a range goes up.
        top = from_digits(high["high"])
        if top is None or top > reading.value or high[0][0] != " ":
            reading.end = high.end()
            return phrases.RANGE
    return phrases.qualifier(text, end, before)


def _in_code(text: str, start: int, end: int) -> bool:
    low = max(start - _CODE_WINDOW, 0)
    if end - start > 2:
        # Only SQL gets as far as a tenth argument.
        return text.endswith(("$9, ", "= "), low, start) or (
            text.endswith(", ", low, start) and "VALUES" in text[low:start]
        )
    in_backticks = text.count("`", low, start) % 2 == 1 and "`" in text[end : end + _CODE_WINDOW]
    return in_backticks or bool(_CODE.search(text, low, end + 2))
