"""Reads the value that starts at some place in a text, in whatever language that is."""

import re
from typing import NamedTuple

from aidememo_store.base.credentials.values import JUDGED

_OPENING = re.compile(
    r"""(?:\*\*)?(?:(?:[bruN@]|\[\]byte\(|\[)?(?P<quote>\\{0,7}(?:"{3}|["'`“‘]|&quot;)))?"""
)
_CLOSING = {"“": "”", "‘": "’"}
_BARE = re.compile(
    r"""[a-z]{4}(?:[ ][a-z]{4}){3}(?=\n|$)  # an app password, as Google shows it
      | (?: (?! [,;&][\w.-]{1,32}= | %26\w{1,32}%3D | </ | \]\]> | \\["'] )  # up to the next name
            [^\s"'`\u3000-\u9fff，；] )*+""",
    re.VERBOSE,
)
_CODE = re.compile(
    r"""[$@&*!]{0,2}[A-Za-z_][\w.:>?-]*+(?:!?[(\[{]|<(?=[A-Za-z']))
        (?: [\w.,=*$&(\[{-]*+$ | (?!\d{4}[)\]}]|\d\d[)\]}][!#$*]).*[)\]}>][?!]?[,;:]?$
          | .*[)\]][.(\[] )
      | [a-z]++(?:[._]?[A-Za-z][a-z]++\d?)*+[(\[]
      | [(\[{] (?: [\w.,:$*(\[{-]*+$ | .*[)\]}][,;]?$ )""",
    re.VERBOSE,
)
_OPENERS = {")": "(", "]": "[", "}": "{", ">": "<"}


class ValueLiteral(NamedTuple):
    start: int
    end: int
    text: str
    quote: str = ""

    def whole_end(self, text: str) -> int:
        """Its end, also if it is longer than what was judged."""
        if len(self.text) < JUDGED:
            return self.end
        return self.start + len(_trimmed(_bare(text, self.start, len(text))))


def literal_at(text: str, position: int) -> ValueLiteral | None:
    """Read the value at a position. None if there is nothing there, or an expression."""
    opening = _OPENING.match(text, position)
    assert opening
    start, quote = opening.end(), opening["quote"]
    if quote:
        line = text[start : start + JUDGED].partition("\n")[0]
        closing = _CLOSING.get(quote, quote)
        end = (line if quote[0] == "\\" else line.replace("\\" + closing, "__")).find(closing)
        if end >= 0:
            return ValueLiteral(start, start + end, line[:end], quote[-1]) if end else None
    value = _bare(text, start, start + JUDGED)
    if not quote and _CODE.match(value):
        return None
    if len(value) < JUDGED:
        value = _trimmed(value)
    return ValueLiteral(start, start + len(value), value) if value else None


def _bare(text: str, start: int, end: int) -> str:
    found = _BARE.match(text, start, end)
    return found[0] if found else ""


def _trimmed(value: str) -> str:
    """The value without the punctuation of the sentence or the code around it."""
    value = value.rstrip(".,;:?|\\")
    for _ in range(4):
        if (opener := _OPENERS.get(value[-1:])) and value.count(value[-1]) > value.count(opener):
            value = value[:-1].rstrip(".,;/")
    return value.removesuffix("**") if "***" not in value else value
