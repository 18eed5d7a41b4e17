"""Draws the blocks of a canvas."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, tzinfo

from textual.content import Content

from aidememo_store.base.ids import short_id
from aidememo_store.base.text import plural
from aidememo_store.memory.sessions.values import TICKET_PREFIX
from aidememo_store.work.sessions.story import StoryNode, counted
from aidememo_store.work.sessions.timeline import Chapter
from aidememo_tui import look
from aidememo_tui.panes.canvas_blocks import (
    LONG_FACT,
    Block,
    ChapterBlock,
    EarlierBlock,
    FactBlock,
    StoryBlock,
)
from aidememo_tui.rendering.mermaid import Diagram
from aidememo_tui.widgets.prose import MATCH, framed, prose_lines

_WIDEST_BOX = 100
_ROLE_STYLES = {
    "ticket": "$text-secondary",
    "work": "$text-muted 70%",
    "handoff": "$text-warning",
    "succeeded": "$text-success",
    "failed": "$text-error",
    "folded": "$border-blurred",
}


@dataclass
class CanvasPainter:
    zone: tzinfo = UTC
    as_source: bool = False
    highlight: re.Pattern[str] | None = None
    diagrams: dict[str, list[Diagram]] = field(default_factory=dict)
    """Those of each fact that has been drawn."""

    def draw(self, block: Block, width: int) -> list[Content]:
        match block:
            case StoryBlock(key, node):
                return _box(node, min(width, _WIDEST_BOX), is_first=key == "N0")
            case EarlierBlock(_, count):
                return [Content(), look.keyed("▲ $count · <list.open> shows them", count=count)]
            case ChapterBlock():
                return self._chapter(block, width)
        return self._fact(block, width)

    def diagrams_in(self, blocks: Iterable[Block]) -> list[Diagram]:
        return [diagram for block in blocks for diagram in self.diagrams.get(block.key, ())]

    def _chapter(self, block: ChapterBlock, width: int) -> list[Content]:
        chapter = block.chapter
        arrow = "─ " if not chapter.entries else "▸ " if block.is_folded else "▾ "
        left = Content.assemble((arrow, look.MUTED), chapter_heading(chapter), " ")
        right = look.muted(chapter_size(chapter), look.moment(chapter.at, self.zone))
        rule = Content.styled("─" * width, "$border-blurred")
        room = max(width - right.cell_length - 1, 0)
        left = left.truncate(room, ellipsis=True)
        remarks = (line for text in chapter.remarks for line in look.line(text).wrap(width - 2))
        title = Content.assemble(left, rule[: room - left.cell_length], " ", right)
        return [Content(), title, *framed(remarks, _ROLE_STYLES[chapter.role])]

    def _fact(self, block: FactBlock, width: int) -> list[Content]:
        fact, written = block.entry
        text = fact.content.removeprefix(TICKET_PREFIX)
        self.diagrams.pop(fact.id, None)
        if block.is_folded:
            words = look.line(fact.title or text)
            return [look.fact_line(fact, self._marked(words)).pad_left(2)]
        kind = look.type_label(fact.label, fact.current).stylize("bold")
        about = look.moment(written.observed_at or written.at, self.zone).rpartition(" ")[2]
        if written.observed_at:
            about = look.moment(written.observed_at, self.zone)
        top = Content.assemble(
            Content.styled("ticket", "bold $text-secondary") if block.entry.is_ticket else kind,
            (f" by …{short_id(fact.superseded_by)}", look.MUTED) if fact.superseded_by else "",
            (" ★", "$text-warning") if fact.pinned else "",
            "  ",
            look.badges(fact),
            self._marked(look.muted(about, fact.edited_by, ", ".join(fact.entities))),
        )
        shown = _start_of(text) if block.is_cut else text
        body, self.diagrams[fact.id] = prose_lines(
            shown, width - 2, source=self.as_source, highlight=self.highlight
        )
        if fact.title:
            body = [*self._marked(look.line(fact.title, "bold")).wrap(width - 2), *body]
        if not fact.current:
            body = [line.stylize(f"strike {look.MUTED}") for line in body]
        style = look.TYPE_STYLES.get(fact.fact_type, look.MUTED) if fact.current else look.MUTED
        lines = [look.spread(top, look.muted(f"…{short_id(fact.id)}"), width), *framed(body, style)]
        if block.is_cut:
            rest = plural(len(text[len(shown) :].split()), "more word")
            lines.append(look.keyed("▸ $rest · <canvas.fold> shows them", rest=rest))
        return lines

    def _marked(self, text: Content) -> Content:
        return text.highlight_regex(self.highlight, style=MATCH) if self.highlight else text


def estimated_height(block: Block) -> int:
    if isinstance(block, FactBlock):
        return 1 if block.is_folded else 2 + min(len(block.entry.fact.content), LONG_FACT) // 60
    return len(block.node.lines) + 2 if isinstance(block, StoryBlock) else 2


def chapter_heading(chapter: Chapter) -> Content:
    return _heading(chapter.heading, chapter.role)


def chapter_size(chapter: Chapter) -> str:
    return counted([entry.fact for entry in chapter.entries]) if chapter.role == "work" else ""


def _start_of(text: str) -> str:
    """Up to a break between paragraphs, and never into a fence, which may hold a diagram."""
    start = text[:LONG_FACT]
    if start.count("```") % 2 and (end := text.find("```", LONG_FACT, 2 * LONG_FACT)) > 0:
        return text[: end + 3]
    return start[: start.rfind("\n\n", LONG_FACT // 2)]


def _heading(text: str, role: str) -> Content:
    first, dot, rest = look.line(text).plain.partition(" · ")
    style = "bold" if role == "work" else f"bold {_ROLE_STYLES[role]}"
    return Content.assemble((first, style), (dot + rest, look.MUTED))


def _box(node: StoryNode, width: int, is_first: bool) -> list[Content]:
    """A node of the story's Mermaid chain. Its arrow is in its border, which saves a row."""
    border, inside = _ROLE_STYLES[node.role], max(width - 4, 4)
    heading, *texts = node.lines
    labels = [look.muted(heading) if node.role == "folded" else _heading(heading, node.role)]
    for text in texts:
        kind, _, statement = text.partition(": ")
        if node.role == "work":
            labels.append(look.type_column(kind) + look.line(statement.lstrip("# ")))
        else:
            labels += look.clipped(look.line(text), inside, 3)
    corners = "┌┐└┘" if node.role in ("ticket", "work") else "╭╮╰╯"
    edge, middle = "─" * (inside + 2), (inside + 2) // 2
    top = edge if is_first else f"{edge[:middle]}▼{edge[middle + 1 :]}"
    padded = (label.truncate(inside, ellipsis=True, pad=True) for label in labels)
    return [
        Content.styled(top.join(corners[:2]), border),
        *(Content.assemble(("│ ", border), label, (" │", border)) for label in padded),
        Content.styled(edge.join(corners[2:]), border),
    ]
