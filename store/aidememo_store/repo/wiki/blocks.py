"""Finds the blocks of a Markdown text: paragraphs, lists, their items, code and so on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from aidememo_store.repo.wiki.values import BadPage

_MARKDOWN = MarkdownIt("commonmark").enable("table")
_MOST_LINES = _MOST_PARTS = 250_000
_MARK_AND_NBSP = re.compile(r"^( *(?:#+|[-+*]|\d+[.)]))\xa0", re.MULTILINE)
LISTS = "bullet_list", "ordered_list"


@dataclass(slots=True)
class Block:
    kind: str
    """As markdown-it names it, such as `paragraph` or `fence`."""
    start: int
    end: int
    """Its lines, counted from 0."""
    tag: str = ""
    text: str = ""
    """Of a paragraph, a heading, code or HTML."""
    inside: list["Block"] = field(default_factory=list)


class _Tokens(list[Token]):
    """A token list with a limit: a byte of a table or a list can take a thousand in memory."""

    def append(self, token: Token) -> None:
        if len(self) >= _MOST_PARTS:
            raise BadPage(None, f"it is over the limit of {_MOST_PARTS:,} Markdown elements")
        super().append(token)


def tokens_of(text: str, env: dict[str, Any] | None = None) -> list[Token]:
    """Parse only the blocks: their insides would take as long again. `env` gets the definitions
    of links."""
    if text.count("\n") > _MOST_LINES:
        raise BadPage(None, f"it is over the limit of {_MOST_LINES:,} lines")
    # Option-space on a Mac, typed after a heading's or an item's mark, looks like a space.
    text = _MARK_AND_NBSP.sub(r"\1 ", text) if "\xa0" in text else text
    _MARKDOWN.block.parse(text, _MARKDOWN, {} if env is None else env, tokens := _Tokens())
    return tokens


def blocks_in(tokens: Sequence[Token]) -> list[Block]:
    """The outermost blocks, each with those inside it."""
    around = [Block("page", 0, 0)]
    for token in tokens:
        if token.type == "inline":
            around[-1].text = token.content
        elif token.nesting < 0:
            around.pop()
        else:
            start, end = token.map or (0, 0)
            block = Block(token.type.removesuffix("_open"), start, end, token.tag, token.content)
            around[-1].inside.append(block)
            if token.nesting:
                around.append(block)
    return around[0].inside


def joined(lines: Sequence[str]) -> str:
    return "\n".join(line.rstrip() for line in lines).strip("\n")
