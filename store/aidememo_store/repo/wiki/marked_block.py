"""The block of an instruction file that `profile export --into` keeps, and `ingest` skips."""

import re

from aidememo_store.repo.wiki.blocks import tokens_of
from aidememo_store.repo.wiki.values import BadPage

BEGIN, END = "<!-- aidememo:begin -->", "<!-- aidememo:end -->"
_MARKER = re.compile(r"\s*<!--\s*aidememo:(begin|end)\s*-->\s*")


def block_lines(text: str) -> range | None:
    """The block's lines with its markers, counted from 0. A marker in code is only an example."""
    if "aidememo:" not in text:
        return None
    lines = text.split("\n")
    html = (token.map for token in tokens_of(text) if token.type == "html_block")
    numbers = (number for span in html if span for number in range(*span))
    markers = [(n, found[1]) for n in numbers if (found := _MARKER.fullmatch(lines[n]))]
    for place, (number, kind) in enumerate(markers):
        if place > 1 or kind != ("begin", "end")[place]:
            raise BadPage(
                number + 1, f"this marker is out of place; keep one {BEGIN}, then one {END}"
            )
    if len(markers) == 1:
        raise BadPage(markers[0][0] + 1, f"this marker has no {END} after it")
    return range(markers[0][0], markers[1][0] + 1) if markers else None


def without_block(text: str) -> str:
    """The text with the block's lines left empty."""
    if not (block := block_lines(text)):
        return text
    return "\n".join("" if n in block else line for n, line in enumerate(text.split("\n")))
