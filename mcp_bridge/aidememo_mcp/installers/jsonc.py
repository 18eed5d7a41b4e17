"""Changes one member of a JSON, JSONC or JSON5 text, and leaves every other character alone."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import json5

_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?(?:\*/|\Z)
    |(?P<code>"[^"\\]*(?:\\.[^"\\]*)*"|'[^'\\]*(?:\\.[^'\\]*)*'|[][{}:,]|[^][{}:,\s/]+)""",
    re.VERBOSE | re.DOTALL,
)
_INDENT = re.compile(r"^[ \t]+(?=[\"'\w])", re.MULTILINE)


class _Member(NamedTuple):
    name: str
    start: int
    value: int
    end: int
    comma: int | None


def put(text: str, keys: Sequence[str], value: object) -> str:
    """The text, which must be valid, with this value under the keys. None removes the member."""
    step = found[0] if (found := _INDENT.search(text)) else "  "
    opening = next(_tokens(text, 0)).start()
    for depth, key in enumerate(keys, 1):
        members, closing = _members(text, opening)
        member = next((one for one in reversed(members) if one.name == key), None)
        if member is None or depth == len(keys) or text[member.value] != "{":
            break
        opening = member.value
    if value is None:
        return _without(text, members, member) if member else text
    for inner in reversed(keys[depth:]):
        value = {inner: value}
    margin = "\n" + step * depth
    written = _encoded(value, step).replace("\n", margin)
    if member:
        return text[: member.value] + written + text[member.end :]
    added = f"{margin}{_encoded(key, step)}: {written}"
    # It goes after the comments, and as the last member keeps the file's way with commas.
    head = text[:closing].rstrip()
    space = text[len(head) : closing]
    if members and members[-1].comma is None:
        head = f"{head[: members[-1].end]},{head[members[-1].end :]}"
    elif members:
        added += ","
    return head + added + (space if "\n" in space else margin.removesuffix(step)) + text[closing:]


def _encoded(value: Any, step: str) -> str:
    return json.dumps(value, indent=step, ensure_ascii=False)


def _tokens(text: str, start: int) -> Iterator[re.Match[str]]:
    return (token for token in _TOKEN.finditer(text, start) if token["code"])


def _members(text: str, opening: int) -> tuple[list[_Member], int]:
    """The members of the object that opens there, and where it closes."""
    members: list[_Member] = []
    tokens = _tokens(text, opening + 1)
    while (token := next(tokens))[0] != "}":
        if token[0] == ",":
            members[-1] = members[-1]._replace(comma=token.start())
            continue
        _colon, first = next(tokens), next(tokens)
        last, depth = first, int(first[0] in ("{", "["))
        while depth:
            last = next(tokens)
            depth += (last[0] in ("{", "[")) - (last[0] in ("}", "]"))
        members.append(_Member(_name(token[0]), token.start(), first.start(), last.end(), None))
    return members, token.start()


def _name(key: str) -> str:
    if key[0] not in "\"'":
        return key
    return str(json5.loads(key)) if "\\" in key else key[1:-1]


def _without(text: str, members: list[_Member], member: _Member) -> str:
    head, tail = text[: member.start], text[member.end :]
    if member.comma is not None:
        tail = text[member.end : member.comma] + text[member.comma + 1 :]
    elif len(members) > 1 and (comma := members[-2].comma) is not None:
        head = head[:comma] + head[comma + 1 :]
    if tail.lstrip(" \t").startswith("\n"):
        head = head.rstrip(" \t").removesuffix("\n")
    return head + tail
