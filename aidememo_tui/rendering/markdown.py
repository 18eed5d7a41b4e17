"""Renders Markdown as lines of a given width."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import cast

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from rich.text import Text

from aidememo_store.base.text import printable
from aidememo_tui.rendering import mermaid
from aidememo_tui.rendering.code import highlight
from aidememo_tui.rendering.inline import render_inline
from aidememo_tui.rendering.lines import folded, indented, muted, wrapped
from aidememo_tui.rendering.mermaid import Diagram
from aidememo_tui.rendering.tables import Alignment, render_table

Drawer = Callable[[str, int], mermaid.Drawing | None]
"""Gives a diagram for its source and a width, or None if it is not drawn yet."""

_FRONT_MATTER = re.compile(r"\A---\n([\w-]+:.*?)\n---(?:\n|\Z)", re.DOTALL)
_TASK = re.compile(r"\[([ xX])\] +")
_CELL_EDGE = re.compile(r"(?<!\\)\|")
_BULLETS = "•◦"
_DEEPEST = 12
# Anything that could make a text look different when it is rendered.
_MARKUP = re.compile(r"[\n*_`\[\\&<~|]|\A(?:[-+#>= ]|\d+[.)])")


class _Parser(MarkdownIt):
    """Keeps addresses as they are written."""

    def normalizeLink(self, url: str) -> str:
        return url

    normalizeLinkText = normalizeLink  # type: ignore[assignment]


# Without `reference`, a link's definition stays in sight. `text_join` would lose backslashes.
_PARSER = (
    _Parser("commonmark", {"html": False, "maxNesting": 100})
    .enable(["table", "strikethrough"])
    .disable(["reference", "text_join"])
)


@dataclass
class Rendered:
    lines: list[Text] = field(default_factory=list)
    diagrams: list[Diagram] = field(default_factory=list)


def render(
    markdown: str,
    width: int,
    draw: Drawer = mermaid.draw,
    *,
    ours: bool = False,
    too_wide: str = "",
) -> Rendered:
    """Render any text. In a document of `ours`, each `text` fence is somebody's stored text.

    A diagram that is too wide is cut, over the hint `too_wide`. Without one, its source is shown.
    """
    layout = _Layout(draw, too_wide)
    return Rendered(layout.document(markdown, width, ours), layout.diagrams)


def as_source(markdown: str, width: int) -> Rendered:
    """The text as it is written."""
    lines = Text(printable(markdown).strip("\n").expandtabs(4)).split(allow_blank=True)
    return Rendered([part for line in lines for part in folded(line, width)])


@lru_cache(maxsize=64)
def _parse(markdown: str) -> list[SyntaxTreeNode]:
    return SyntaxTreeNode(_PARSER.parse(markdown)).children


class _Layout:
    def __init__(self, draw: Drawer, too_wide: str) -> None:
        self.diagrams: list[Diagram] = []
        self._draw, self._too_wide = draw, too_wide
        self._source: list[str] = []
        self._ours = False

    def document(self, markdown: str, width: int, ours: bool = False) -> list[Text]:
        markdown = printable(markdown.removeprefix("\ufeff").replace("\r\n", "\n")).strip("\n")
        if not _MARKUP.search(markdown := markdown.expandtabs(4)):
            return wrapped(Text(markdown), width)
        markdown = _FRONT_MATTER.sub(lambda found: f"~~~~yaml\n{found[1]}\n~~~~\n", markdown)
        around = self._source, self._ours
        self._source, self._ours = markdown.split("\n"), ours
        lines = self._blocks(_parse(markdown), width)
        self._source, self._ours = around
        return lines

    def _blocks(
        self, nodes: Sequence[SyntaxTreeNode], width: int, tight: bool = False
    ) -> list[Text]:
        lines: list[Text] = []
        for node in nodes:
            is_close = tight or (node.previous_sibling or node).type == "heading"
            lines += [Text()] if lines and (node.type == "heading" or not is_close) else []
            lines += self._block(node, width)
        return lines

    def _block(self, node: SyntaxTreeNode, width: int) -> list[Text]:
        if node.level > 2 * _DEEPEST:
            return self._as_written(node, width)
        match node.type:
            case "heading":
                text = self._inline(node)
                text.stylize_before("text.title" if node.tag == "h1" else "text.heading")
                return wrapped(text, width)
            case "bullet_list" | "ordered_list":
                return self._list(node, width)
            case "blockquote":
                inner = self._blocks(node.children, width - 2)
                return indented(inner, muted("▎ "), muted("▎ "))
            case "fence" | "code_block":
                return self._fence(node.content.rstrip("\n"), node.info.strip(), width)
            case "table":
                return self._table(node, width)
            case "hr":
                return [muted("┄" * min(width, 24))]
        return wrapped(self._inline(node), width)

    def _inline(self, node: SyntaxTreeNode) -> Text:
        token = node.children[0].token
        return render_inline((token and token.children) or (), ours=self._ours)

    def _list(self, node: SyntaxTreeNode, width: int) -> list[Text]:
        bullet = _BULLETS[node.level // 2 % len(_BULLETS)]
        marks = [item.info + item.markup if item.info else bullet for item in node.children]
        indent, lines = max(map(len, marks)) + 1, list[Text]()
        for mark, item in zip(marks, node.children, strict=True):
            inner = self._blocks(item.children, width - indent, tight=True) or [Text()]
            first = muted(f"{mark} ".rjust(indent))
            if task := _TASK.match(inner[0].plain):
                box = muted("☐ ") if task[1] == " " else Text.assemble(("☑ ", "text.done"))
                rest = inner[0][task.end() :]
                first, inner[0] = (first, box + rest) if item.info else (box, rest)
            lines += indented(inner, first)
        return lines

    def _fence(self, code: str, info: str, width: int) -> list[Text]:
        language = info.partition(" ")[0].lower()
        if self._ours and language == "text":
            return indented(self.document(code, width - 2), muted("│ "), muted("│ "))
        if language == "mermaid":
            return self._diagram(code, width)
        return _code(highlight(code, language), muted(printable(info)), width)

    def _diagram(self, source: str, width: int) -> list[Text]:
        diagram = Diagram(source, width, drawing := self._draw(source, width))
        self.diagrams.append(diagram)
        if drawing is None:
            return [muted("Drawing a diagram…")]
        size = f"{drawing.width:,} columns wide"
        if drawing.problem or (diagram.is_too_wide and not self._too_wide):
            reason = f"mermaid, not drawn: {drawing.problem or f'it is {size}'}"
            return _code(Text(source), Text.assemble((reason, "text.warning")), width)
        lines = [line.copy() for line in drawing.lines]
        if diagram.is_too_wide:
            for line in lines:
                line.truncate(width, overflow="ellipsis")
            lines += wrapped(Text.assemble((f"↔ {size}. {self._too_wide}", "text.warning")), width)
        return lines

    def _table(self, node: SyntaxTreeNode, width: int) -> list[Text]:
        rows = [row for part in node.children for row in part.children]
        if any(self._has_cells_beyond(row) for row in rows):
            return self._as_written(node, width)
        styles = (str(cell.attrs.get("style", ":left")) for cell in rows[0].children)
        aligned = [cast(Alignment, style.partition(":")[2]) for style in styles]
        cells = [[self._inline(cell) for cell in row.children] for row in rows]
        return render_table(cells, aligned, width)

    def _has_cells_beyond(self, row: SyntaxTreeNode) -> bool:
        """Markdown drops the cells that have no heading, as after a `|` in a command."""
        written = self._source[row.map[0]].strip("> ").removeprefix("|") if row.map else ""
        return any(map(str.strip, _CELL_EDGE.split(written)[len(row.children) :]))

    def _as_written(self, node: SyntaxTreeNode, width: int) -> list[Text]:
        return as_source("\n".join(self._source[slice(*node.map or (0,))]), width).lines


def _code(code: Text, label: Text, width: int) -> list[Text]:
    lines = indented(wrapped(label, width - 2), muted("╭ "), muted("│ ")) if label else []
    for line in code.split(allow_blank=True):
        lines += indented(folded(line, width - 2), muted("│ "), muted("↳ "))
    return lines
