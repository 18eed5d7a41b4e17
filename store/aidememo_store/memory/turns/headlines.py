"""Finds the line of a prompt or a message that says what it is about."""

import re

from aidememo_store.base.text import shorten

UNTITLED = "Untitled conversation"
_LINES_READ, _FEWEST_WORDS, _LONGEST = 12, 3, 120
_LEAD = re.compile(r"^(?:[#>*\-\s]+|[a-z]+_\w+: )+|\*\*")
_LEAD_IN = re.compile(r"(?<=[.?!]) [^.?!]*:$")
_SENTENCE = re.compile(r".{40,}?[.?!。](?=\s|$)")


def is_telling(line: str) -> bool:
    """Whether it is more than a greeting, a label or the lead-in to what follows."""
    words = len(line.split()) if line.isascii() else len(line) // 3
    return words >= _FEWEST_WORDS and not line.endswith(":")


def headline(text: str) -> str:
    starts = filter(None, (_LEAD.sub("", line).strip() for line in text[:4000].splitlines()))
    lines = [line for line in starts if not line.startswith("```")][:_LINES_READ]
    lines = [_LEAD_IN.sub("", line) for line in lines]
    line = " ".join(next(filter(is_telling, lines), lines[0] if lines else "").split())
    sentence = _SENTENCE.match(line) if len(line) > _LONGEST else None
    return shorten(sentence[0] if sentence else line, _LONGEST)
