"""The manual's pages: their links, their headings, and the commands in them."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from markdown_it import MarkdownIt

CHECKOUT = Path(__file__).parents[2]
GUIDES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("docs/guides/*.md"))]
PAGES = [
    *GUIDES,
    *sorted(CHECKOUT.glob("docs/*.md")),
    *sorted(CHECKOUT.glob("mcp_bridge/aidememo_mcp/plugin/skills/*/*.md")),
]
_MARKDOWN = MarkdownIt().enable("table")


@dataclass
class Step:
    language: str
    source: str
    shown: str | None = None
    """Its output, if the page shows that."""


def name_of(page):
    return page.relative_to(CHECKOUT).as_posix()


class Page:
    def __init__(self, path):
        self._blocks = _MARKDOWN.parse(path.read_text(encoding="utf-8"))
        self._inline = [child for block in self._blocks for child in block.children or ()]

    def links(self):
        targets = (token.attrs.get("href") or token.attrs.get("src") for token in self._inline)
        return [target for target in targets if target and "://" not in target]

    def anchors(self):
        """As GitHub makes them."""
        starts = (n for n, block in enumerate(self._blocks) if block.type == "heading_open")
        titles = (self._blocks[n + 1].content.lower() for n in starts)
        return {re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles}

    def code_spans(self):
        return [token.content for token in self._inline if token.type == "code_inline"]

    def steps(self):
        for block in self._blocks:
            if block.info == "python":
                yield Step("python", block.content)
            elif block.info == "sh":
                yield from _script(block.content)
            elif block.info == "console":
                yield from _transcript(block.content)


def _script(text):
    source = ""
    for line in text.splitlines(keepends=True):
        if _is_whole(source := source + line):
            if shlex.split(source, comments=True):
                yield Step("sh", source.strip())
            source = ""
    assert not source, f"unfinished: {source}"


def _is_whole(source):
    try:
        shlex.split(source, comments=True)
    except ValueError:
        return False
    return source.endswith("\nEOF\n") if "<<EOF" in source else not source.endswith("\\\n")


def _transcript(text):
    """`$` starts a command, `>` continues it, and the rest is its output."""
    for source, shown in re.findall(r"^\$ (.*\n(?:> .*\n)*)((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
        yield Step("sh", source.replace("\n> ", "\n").strip(), shown or None)
