"""Divides a page at its headings."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from aidememo_store.base.text import one_line, shorten
from aidememo_store.repo.wiki.blocks import Block, joined

LONGEST_HEADING = 160
LONGEST_TRAIL = 250
"""In characters, so that it is within the limit of a name."""
_ANCHOR_LENGTH = 200
_MARKUP = re.compile(
    r"(?P<code>`[^`]*`)|!?\[{1,2}(?P<label>[^\[\]]*)\](?:\([^()]*\)|\])"
    r"|\*\*|\{#[\w-]+\}|</?(?:a|b|br|img|span|su[bp])\b[^<>]*>|\\(?=\W)"
)


class Part(NamedTuple):
    """The text from one heading to the next."""

    trail: tuple[str, ...]
    """Its heading, after those above it."""
    anchor: str
    level: int
    """0 before the first heading."""
    line: int
    text: str
    has_subheadings: bool = False

    @property
    def heading(self) -> str:
        return self.trail[-1] if self.trail else ""


def parts_of(blocks: Sequence[Block], lines: Sequence[str]) -> Iterator[Part]:
    """A heading inside a quotation or a list is part of the text."""
    top, end = Block("heading", 0, 0, "h0"), Block("heading", len(lines), 0, "h0")
    headings = [top, *(block for block in blocks if block.kind == "heading"), end]
    above: dict[int, str] = {}
    for this, following in pairwise(headings):
        level = int(this.tag[1])
        above = {depth: words for depth, words in above.items() if depth < level}
        if words := plain_words(this.text):
            above[level] = words
        anchor = "-".join(this.text.lower().split()) if level else "top"
        text = joined(lines[this.end : following.start])
        is_parent = int(following.tag[1]) > level
        yield Part(tuple(above.values()), anchor, level, this.start + 1, text, is_parent)


def plain_words(heading: str) -> str:
    return one_line(_MARKUP.sub(lambda found: found["code"] or found["label"] or "", heading))


def short_anchor(anchor: str) -> str:
    return shorten(anchor, _ANCHOR_LENGTH)


def trail_text(title: str, headings: Sequence[str]) -> str:
    """The title and the headings on one line. If that is long, the middle gives way."""
    names = [title, *(shorten(one, LONGEST_HEADING) for one in headings)]
    while len(text := " › ".join(names)) > LONGEST_TRAIL and len(names) > 2:
        del names[1]
    return shorten(text, LONGEST_TRAIL)
