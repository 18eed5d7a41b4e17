"""Finds the status and the date that a page writes in its text, in any of the usual layouts."""

import re
from collections.abc import Callable, Iterator, Sequence

from aidememo_store.base.argument_names import plain
from aidememo_store.repo.wiki.blocks import Block, blocks_in, joined, tokens_of
from aidememo_store.repo.wiki.outline import Part

Take = Callable[[str, str, int], bool]
"""Is given a label, its value and its line. Returns whether the value held nothing more."""

_NAMES = r"status|(?:decision )?date|decided(?: on)?|(?:super[sc]eded|replaced)[ -]by|super[sc]edes"
_LABEL = re.compile(rf"(?:^[-+>\s]*|\s[|·•]\s+|[,;.]\s+)({_NAMES})\s*[:：]", re.IGNORECASE)
_NAME = re.compile(_NAMES, re.IGNORECASE)
_ANY_NAME = re.compile("status|date|decided|super[sc]ede|replaced", re.IGNORECASE)
_BARE_LINK = re.compile(r"[-+>\s]*((?:super[sc]eded|replaced) by|super[sc]edes)\s(.*)", re.I)
_BADGE = re.compile(r"!\[[^\]]{0,99}\]\([^()]{0,99}/badge/status-([a-z]+)[^()]{0,99}\)", re.I)
_EMPHASIS = re.compile(r"\*+|`|(?<!\w)_+|(?<=[\w:])_+(?!\w)|<br ?/?>")
_ABOUT_THE_PAGE = re.compile(r"meta-?data|header|status (?:and|&) date|links|related.*", re.I)


def without_labels(parts: Sequence[Part], take: Take) -> Iterator[Part]:
    """The parts, less the lines that only give a label's value."""
    first = next((part for part in parts if part.level), None)
    for part in parts:
        name, colon, value = (
            one.strip() for one in part.heading.lstrip("0123456789. ").partition(":")
        )
        if part is not first or part.level > 1:
            if _NAME.fullmatch(name) and colon and value and take(_key(name), value, part.line):
                part = part._replace(trail=(*part.trail[:-1], name))
            if _NAME.fullmatch(name):
                yield _taken(part, take, _key(name))
                continue
        is_top = part is first or not part.level or _ABOUT_THE_PAGE.fullmatch(part.heading)
        yield _taken(part, take) if is_top and _ANY_NAME.search(part.text) else part


def _taken(part: Part, take: Take, key: str | None = None) -> Part:
    """`key` is the label of lines that have none, as under a "Status" heading."""
    lines, gone = part.text.split("\n"), set[int]()
    # A label that stands alone, as a bold line may, has its value on the next line.
    alone: int | None = None
    for block in blocks_in(tokens_of(part.text)):
        if block.kind == "table":
            taken = [take(_key(name), value, part.line) for name, value in _cells(block)]
            if taken and all(taken):
                gone.update(range(block.start, block.end))
        elif block.kind not in ("fence", "code_block", "html_block"):
            for number in range(block.start, block.end):
                if not (line := _unstyled(_BADGE.sub(r"Status: \1", lines[number]))):
                    continue
                if _NAME.fullmatch(line.rstrip(":")):
                    alone = number
                    continue
                above = key if alone is None else _key(_unstyled(lines[alone]).rstrip(":"))
                # Each is taken, whatever the others hold.
                taken = [take(name, value, part.line) for name, value in _labels(line, above)]
                if all(taken):
                    gone.update({number, number if alone is None else alone})
                alone = None
    kept = [line for number, line in enumerate(lines) if number not in gone]
    return part._replace(text=joined(kept))


def _labels(line: str, key: str | None) -> Iterator[tuple[str, str]]:
    before, *rest = _LABEL.split(line)
    if link := _BARE_LINK.fullmatch(before):
        yield _key(link[1]), link[2]
    elif before.strip():
        yield key or "", before.lstrip("-+> ")
    yield from zip(map(_key, rest[::2]), map(str.strip, rest[1::2]), strict=True)


def _cells(table: Block) -> list[tuple[str, str]]:
    """The labels and values of a table that has a row, or else a column, for each label."""
    rows = [
        [_unstyled(cell.text).strip(": ") for cell in row.inside]
        for half in table.inside
        for row in half.inside
    ]
    names = [cell for cell in rows[0] if _NAME.fullmatch(cell)]
    is_by_row = (
        len(rows[0]) == 2 and len(names) < 2 and any(_NAME.fullmatch(r[0]) for r in rows[1:])
    )
    if len(rows) == 2 and names and not is_by_row:
        return list(zip(*rows, strict=True))
    if len(rows[0]) != 2 or len(names) == 2:
        return []
    return [(name, value) for name, value in rows[0 if _NAME.fullmatch(rows[0][0]) else 1 :]]


def _unstyled(text: str) -> str:
    return " ".join(_EMPHASIS.sub("", text).split())


def _key(name: str) -> str:
    if not _NAME.fullmatch(name):
        return ""
    key = (
        plain(name.lower().replace(" ", ""))
        .replace("perced", "persed")
        .replace("replaced", "superseded")
    )
    return "date" if key.startswith("deci") else key
