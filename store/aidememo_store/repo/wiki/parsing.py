"""Turns one Markdown file into a checked `Page`."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import PurePosixPath
from unicodedata import normalize

from markdown_it import MarkdownIt
from markdown_it.token import Token

from aidememo_store.base.redaction import Redactor
from aidememo_store.base.text import shorten
from aidememo_store.memory.facts.columns import digest_of
from aidememo_store.memory.facts.drafts import TextChecker
from aidememo_store.memory.facts.types import FactType
from aidememo_store.memory.graph.names import required_name
from aidememo_store.memory.graph.values import Relation
from aidememo_store.memory.sessions.reading import names_a_session
from aidememo_store.repo.wiki.front_matter import at_line, split_front_matter
from aidememo_store.repo.wiki.values import BadPage, Page, Section
from aidememo_store.repo.wiki.wikilinks import relations_in

_MARKDOWN = MarkdownIt("commonmark").enable("table")
_ANCHOR_LENGTH = 200
_MOST_LINES = _MOST_PARTS = 250_000
_BLANK = re.compile(r"[\s\u200b-\u200d\u2060\ufeff]*")
_HEADING_TYPES = [
    (kind, re.compile(words, re.IGNORECASE))
    for kind, words in (
        (FactType.DECISION, r"\b(?:decisions?|strateg(?:y|ies))\b"),
        (FactType.CONVENTION, r"\bconventions?\b"),
        (FactType.PATTERN, r"\bpatterns?\b"),
        (FactType.NOTE, r"\bnotes?\b"),
        (FactType.QUESTION, r"\bquestions?\b|[?？]"),
        (FactType.CLAIM, r"\bclaims?\b"),
    )
]


class _Tokens(list[Token]):
    """A token list with a limit: a byte of a table or a list can take a thousand in memory."""

    def append(self, token: Token) -> None:
        if len(self) >= _MOST_PARTS:
            raise BadPage(None, f"it is over the limit of {_MOST_PARTS:,} Markdown elements")
        super().append(token)


def parse_page(path: str, digest: str, data: bytes, checker: TextChecker) -> Page:
    """Parse a file. Raises `BadPage` for anything that the store would refuse."""
    with at_line(None):
        # macOS may spell a file's name in another way than the links to it.
        entity = required_name(normalize("NFC", PurePosixPath(path).stem), "the file's name")
    front, body = split_front_matter(_decoded(data), checker)
    if body.count("\n") > _MOST_LINES:
        raise BadPage(None, f"it is over the limit of {_MOST_LINES:,} lines")
    # Blocks are all that we need, and parsing their insides would take as long again.
    _MARKDOWN.block.parse(body, _MARKDOWN, {}, tokens := _Tokens())
    sections = list(_sections(tokens, body.split("\n"), checker))
    return Page(path, digest, entity, front, sections, list(dict.fromkeys(_links(tokens, entity))))


def _decoded(data: bytes) -> str:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadPage(line, "it is not UTF-8 text; save it as UTF-8") from None
    if "\0" in text:
        raise BadPage(text.count("\n", 0, text.index("\0")) + 1, "it holds a NUL; save it as UTF-8")
    return re.sub(r"\r+\n?", lambda found: "\n" * (found[0].count("\n") or len(found[0])), text)


def _sections(tokens: Sequence[Token], lines: list[str], checker: TextChecker) -> Iterator[Section]:
    """Split a page at its headings. One inside a quotation or a list is part of the text."""
    headings = [
        (token.tag, words.content, token.map[0], token.map[1])
        for token, words in pairwise(tokens)
        if token.type == "heading_open" and token.level == 0 and token.map
    ]
    for (tag, heading, at, start), (_, _, end, _) in pairwise([*headings, ("", "", len(lines), 0)]):
        text = "\n".join(line.rstrip() for line in lines[start:end]).strip("\n")
        if tag == "h1" or _BLANK.fullmatch(text):
            continue
        with at_line(at + 1):
            content = checker.content(text)
            heading = Redactor().brief(heading, "the heading") or ""
        anchor = shorten("-".join(heading.lower().split()), _ANCHOR_LENGTH)
        kind = next((k for k, words in _HEADING_TYPES if words.search(heading)), FactType.NOTE)
        yield Section(anchor, content, digest_of(None, content), kind)


def _links(tokens: Sequence[Token], entity: str) -> Iterator[Relation]:
    for token in tokens:
        if token.type == "inline" and "[[" in token.content:
            with at_line(token.map[0] + 1 if token.map else None):
                for origin, kind, target in relations_in(normalize("NFC", token.content), entity):
                    if not (names_a_session(origin) or names_a_session(target)):
                        ends = required_name(origin, "a link"), required_name(target, "a link")
                        yield Relation(ends[0], kind, ends[1])
