"""Finds the paths and symbols that a fact names in its text, citation or references."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from aidememo_store.memory.facts.optional import Capsule

_MOST = 40
_ADDRESS = re.compile(r"\b[a-z][a-z+]{1,12}://\S+")
# Web frameworks name routes app/(shop)/[id].tsx.
_CHUNK = re.compile(
    r"(?:[\w.@+~$/\\-]++|\[{1,2}[\w.-]++\]{1,2}(?=/|\.\w)|(?<=/)\([\w-]++\)(?=/))++(?:::[\w:.]+)?"
)
_PATH = re.compile(
    r"[^/]*/.+|.{2,}/|(?:.*\w\w|\w(?=\.(?:[ch]$|\w\w)))?\.[a-zA-Z][\w-]*|[A-Z][a-z]+file"
)
# These two are far quicker to look for than the patterns that they stand before.
_WORD_WITH_MARK = re.compile(r"(?<!\S)(?=\S*?(?:[./\\]|file))\S++")
_SIGN_OF_A_SHAPE = re.compile(r"_|[a-z][A-Z]")
_QUOTED = re.compile(r"`([^`\n]{1,200})`")
_NAME = r"[A-Za-z_]\w*+"
_IN_CODE = re.compile(rf"(?:{_NAME}(?:\.|::|#))*+({_NAME})(?:\(.*\)| ?=.*)?")
_SHAPED = re.compile(rf"(?<![\w/-])(?=\w*(?:[a-zA-Z\d]_|[a-z][A-Z]))({_NAME})(?![/-])")
_KIND = "function|method|class|struct|trait|enum|constant|type|setting|variable|macro"
_CALLED = re.compile(rf"\b({_NAME})(?:\(| (?:{_KIND})\b)|\b(?:{_KIND}|fn|def) ({_NAME})")
_CAPITALS = re.compile(r"\b[A-Z][A-Z\d]{2,}\b")


class Mentions(NamedTuple):
    """What may be code. Only a repository can say which of it is."""

    paths: list[str]
    symbols: list[str]
    """Each counts if a named file defines it."""
    distinctive: set[str]
    """The symbols that no prose would spell so, which are worth looking for in other files too."""
    exact: set[str]
    """Those given as `path::symbol`, which may be any word of the file."""


def citing_text(content: str, source: str | None, capsule: Capsule | None) -> str:
    cited = filter(None, (source, *(capsule or {}).get("refs", ())))
    return "\n".join((content, *(f"`{one}`" for one in cited)))


def paths_in(text: str) -> list[str]:
    return list(dict.fromkeys(path for path, _ in _paths(_ADDRESS.sub(" ", text))))


def mentions_in(text: str) -> Mentions:
    text = _ADDRESS.sub(" ", text)
    named = list(dict.fromkeys(_paths(text)))[:_MOST]
    exact = {symbol for _, symbol in named if symbol}
    # A path's own words are no symbols, but `Pool.max_size` only looks like a path.
    prose = _WORD_WITH_MARK.sub(lambda word: _CHUNK.sub(_unless_a_file, word[0]), text)
    shaped = _SHAPED.findall(prose) if _SIGN_OF_A_SHAPE.search(prose) else []
    quoted = [found[1] for one in _QUOTED.findall(prose) if (found := _IN_CODE.fullmatch(one))]
    called = [first or second for first, second in _CALLED.findall(prose)]
    symbols = list(dict.fromkeys((*sorted(exact), *shaped, *quoted, *called)))
    distinctive = {*shaped, *(name for name in quoted if name[0].isupper())}
    symbols += [name for name in dict.fromkeys(_CAPITALS.findall(prose)) if name not in symbols]
    paths = list(dict.fromkeys(path for path, _ in named))
    return Mentions(paths, symbols[:_MOST], distinctive, exact)


def plain_path(path: str) -> str:
    return path.strip().replace("\\", "/").removeprefix("./")


def is_same_file(asked: str, named: str) -> bool:
    """Whether one path ends with the other, or the first is a folder that holds the second."""
    asked, named = (f"/{path.strip('/')}" for path in (asked, named))
    return asked.endswith(named) or f"{asked}/" in f"{named}/"


def _unless_a_file(chunk: re.Match[str]) -> str:
    is_a_file = "/" in chunk[0] or re.search(r"\.[a-z]{1,4}(?:\.*$|::)", chunk[0])
    return " " if is_a_file else chunk[0]


def _paths(text: str) -> Iterator[tuple[str, str]]:
    """Each path, with the symbol after its `::`, if any."""
    spaced = (one for one in _QUOTED.findall(text) if " " in one and re.search(r"/.*\.\w+$", one))
    for chunk in (*_CHUNK.findall(" ".join(_WORD_WITH_MARK.findall(text))), *spaced):
        if len(chunk) < 300 and ("." in chunk or "/" in chunk or "\\" in chunk or "file" in chunk):
            path, _, symbol = chunk.rstrip(".").partition("::")
            if _PATH.fullmatch(path := plain_path(path)):
                yield path, re.split(r"[:.]", symbol)[-1]
