"""Splits instructions into their rules."""

import re
from collections.abc import Iterator, Sequence
from textwrap import dedent
from typing import NamedTuple

from aidememo_store.repo.wiki.blocks import LISTS, Block, blocks_in, joined, tokens_of
from aidememo_store.repo.wiki.pieces import pieces_of, spans

_LONGEST_LEAD, _LONGEST_RULE = 120, 400
_MARKER = re.compile(r"\A\s*(?:[-+*]|\d+[.)])(?: +\[[ xX]\])?(?:[ \t\xa0]+|$)", re.MULTILINE)
_STEPS = re.compile(r"\b(?:steps?|(?:work)?flow|process|procedure|in order|how to)\b", re.I)
_COMMANDING = re.compile(
    r"\b(?:always|never|must|should|do not|don['’]t|avoid|prefer)\b"
    r"|(?:^|[.:*] +)(?:use|run|keep|write|follow|make sure|ensure|add|put|ask|no|only)\b",
    re.IGNORECASE,
)


class Piece(NamedTuple):
    text: str
    is_rule: bool


def rules_in(text: str, heading: str) -> Iterator[Piece]:
    """Each item of a list is a rule, and so is a paragraph that commands."""
    waiting = ""
    for block, own in spans(blocks_in(tokens_of(text)), lines := text.split("\n")):
        if block.kind in LISTS and _holds_rules(block, f"{heading} {waiting}"):
            lead = _as_lead(waiting)
            yield from () if lead else _prose(waiting)
            yield from _items(block, lines, lead)
            # What follows a list and is no block, such as the definition of a link.
            waiting = joined(own[block.end - block.start :])
        elif block.kind == "paragraph" and not _as_lead(waiting):
            yield from _prose(waiting)
            waiting = joined(own)
        else:
            waiting = f"{waiting}\n\n{joined(own)}".lstrip("\n")
    yield from _prose(waiting)


def _prose(text: str) -> Iterator[Piece]:
    for piece in pieces_of(text) if text else ():
        yield Piece(piece, bool(_COMMANDING.search(piece)))


def _items(listing: Block, lines: Sequence[str], lead: str) -> Iterator[Piece]:
    """A label such as "Never:" goes in front of each rule under it, which would mislead alone. A
    sentence keeps its sub-items, as its details, unless together they are long."""
    for item in listing.inside:
        whole = _unindented(lines[item.start : item.end])
        inner = item.inside[-1] if len(item.inside) > 1 else None
        if inner and inner.kind in LISTS:
            own = _unindented(lines[item.start : inner.start])
            label = _as_lead(own)
            if (label or len(whole) > _LONGEST_RULE) and _holds_rules(inner, own):
                yield from () if label else [Piece(lead + own, True)]
                yield from _items(inner, lines, lead + label)
                continue
        yield Piece(lead + whole, True)


def _holds_rules(listing: Block, above: str) -> bool:
    """False for the steps of one procedure, and for a list of single words."""
    if listing.kind == "ordered_list" and _STEPS.search(above):
        return False
    return any(
        len(one.inside) > 1 or len(one.inside[0].text.split()) > 1
        for one in listing.inside
        if one.inside
    )


def _as_lead(text: str) -> str:
    """The text as the start of each rule below it, or nothing if it says something by itself."""
    words = text.strip("*_ ")
    is_label = words.endswith(":") or (len(words.split()) <= 4 and words[-1:] not in ".!?")
    if not is_label or "\n" in text or len(text) > _LONGEST_LEAD or text.startswith("<"):
        return ""
    return f"{text} " if words.endswith(":") else f"{text}: "


def _unindented(lines: Sequence[str]) -> str:
    rest = dedent("\n".join(lines[1:]))
    return joined([_MARKER.sub("", lines[0]), *rest.split("\n")])
