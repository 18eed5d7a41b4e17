"""Lays out a canvas as blocks that the cursor can rest on."""

from datetime import tzinfo
from functools import lru_cache
from typing import NamedTuple

from textual.content import Content

from aidememo_store.base.ids import short_id
from aidememo_store.base.text import plural, printable
from aidememo_store.memory.sessions.values import TICKET_PREFIX, Canvas, Entry, Thread
from aidememo_store.work.sessions.story import who
from aidememo_tui import look
from aidememo_tui.widgets import diagram

EARLIER = "earlier"
_LINES_PER_FACT = 8
_FACTS_REMEMBERED = 5000


class Block(NamedTuple):
    key: str
    lines: list[Content]
    fact_ids: list[str]
    cut: tuple[str, ...] = ()
    """In full, the lines that were too long for a box."""


def lay_out(
    canvas: Canvas, thread: Thread, width: int, label_width: int, zone: tzinfo
) -> list[Block]:
    mermaid = canvas.markdown.partition("\n```mermaid\n")[2].partition("\n```")[0]
    blocks = [
        Block(name, lines, canvas.node_facts[name], _cut(lines, canvas.node_lines[name]))
        for name, lines in diagram.draw(mermaid, label_width).items()
    ]
    evidence = [_evidence(entry, width, zone) for entry in thread.entries]
    count = plural(len(evidence) + thread.omitted, "fact")
    title = [Content(), Content.styled("Evidence ", "bold") + look.muted(count)]
    if thread.omitted:
        more = look.keyed("▲ $count · <enter> shows more", count=f"{thread.omitted:,} earlier")
        blocks.append(Block(EARLIER, [*title, more], []))
    elif evidence:
        evidence[0] = evidence[0]._replace(lines=title + evidence[0].lines)
    return blocks + evidence


def source_lines(markdown: str, width: int) -> list[Block]:
    """The Markdown itself, a block for each line."""
    blocks = []
    for number, line in enumerate(printable(markdown).expandtabs(4).splitlines()):
        text = Content.styled(line, "bold $text-primary" if line.startswith("#") else "")
        lines = [text] if text.cell_length <= width else text.wrap(width)
        blocks.append(Block(f"line {number}", lines, []))
    return blocks


def _cut(box: list[Content], whole: list[str]) -> tuple[str, ...]:
    pairs = zip(box[1:-1], whole, strict=False)
    return tuple(line for drawn, line in pairs if drawn.plain.rstrip(" │").endswith("…"))


def _evidence(entry: Entry, width: int, zone: tzinfo) -> Block:
    fact, occurrence = entry
    about = (
        look.moment(occurrence.observed_at or occurrence.at, zone),
        occurrence.actor_id and who(occurrence.actor_id, occurrence.person),
        fact.edited_by,
        ", ".join(fact.entities),
    )
    text = fact.text.removeprefix(TICKET_PREFIX)[: 4 * width * _LINES_PER_FACT]
    kind = str(fact.fact_type)
    badges = look.badges(fact)
    lines = _lines(fact.id, kind, fact.pinned, badges, fact.superseded_by, about, text, width)
    return Block(fact.id, lines, [fact.id])


@lru_cache(maxsize=_FACTS_REMEMBERED)
def _lines(
    fact_id: str,
    fact_type: str,
    pinned: bool,
    badges: Content,
    successor: str | None,
    about: tuple[str | None, ...],
    text: str,
    width: int,
) -> list[Content]:
    top = Content.assemble(
        look.type_label(fact_type, current=not successor).stylize("bold"),
        (f" by …{short_id(successor)}", look.MUTED) if successor else "",
        (" ★", "$text-warning") if pinned else "",
        "  ",
        badges,
        look.muted(*about),
    )
    body = look.passage(text, f"strike {look.MUTED}" if successor else "")
    return [
        Content(),
        look.spread(top, look.muted(f"…{short_id(fact_id)}"), width),
        *look.clipped(body, width, _LINES_PER_FACT),
    ]
