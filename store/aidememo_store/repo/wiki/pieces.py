"""Splits a long text into pieces that can each be read alone."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from aidememo_store.repo.wiki.blocks import LISTS, Block, blocks_in, joined, tokens_of

LONGEST_UNSPLIT = 1500
_SHORTEST = 200
_SENTENCE_END = re.compile(r"(?<=[.!?])(?=\s+[^\sa-z])|(?<=[。！？])|(?<=[.!?])(?=\n)")


def pieces_of(text: str) -> list[str]:
    """A piece is a paragraph with the code, list or table after it. Where a piece ends depends
    only on the text nearby, so that an edit changes few of them."""
    if len(text) <= LONGEST_UNSPLIT:
        return [text]
    pieces = [""]
    for kind, unit in _units(blocks_in(tokens_of(text)), text.split("\n")):
        last = pieces[-1].rstrip()
        is_new_thought = kind == "paragraph" and not last.endswith(":")
        if len(last) >= _SHORTEST and (is_new_thought or len(last + unit) > LONGEST_UNSPLIT):
            pieces.append("")
        pieces[-1] += unit
    if len(pieces) > 1 and len(pieces[-1]) < _SHORTEST // 4:
        pieces[-2:] = ["".join(pieces[-2:])]
    return [piece.strip("\n").rstrip() for piece in pieces]


def spans(blocks: Sequence[Block], lines: Sequence[str]) -> Iterator[tuple[Block, Sequence[str]]]:
    """Each block with its lines, and those up to the next one, such as definitions of links."""
    edges = 0, *(block.start for block in blocks[1:]), len(lines)
    return zip(blocks, (lines[start:end] for start, end in pairwise(edges)), strict=False)


def _units(blocks: Sequence[Block], lines: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The parts that are never split, each with its kind. Code is one, however long."""
    for block, own in spans(blocks, lines):
        text = "\n".join(own) + "\n"
        if len(text) <= LONGEST_UNSPLIT:
            yield block.kind, text
        elif block.kind in LISTS:
            edges = [item.start - block.start for item in block.inside[1:]]
            for start, end in pairwise([0, *edges, len(own)]):
                yield "item", "\n".join(own[start:end]) + "\n"
        elif block.kind == "table":
            header = joined(own[:2]) + "\n"
            for rows in _filled([f"{row}\n" for row in own[2:]]):
                yield "paragraph", header + rows
        elif block.kind == "paragraph":
            sentences = _SENTENCE_END.split(text)
            is_prose = max(map(len, sentences)) <= LONGEST_UNSPLIT
            for some in _filled(sentences if is_prose else text.splitlines(keepends=True)):
                yield "paragraph", some.lstrip(" ")
        else:
            yield block.kind, text


def _filled(parts: Sequence[str]) -> Iterator[str]:
    """The parts in runs of about half the longest piece."""
    run = ""
    for part in parts:
        if len(run) >= LONGEST_UNSPLIT // 2 and part.strip():
            yield run
            run = ""
        run += part
    yield run
