"""Lays out a canvas's Markdown as blocks that the cursor can rest on."""

from datetime import tzinfo
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode
from textual.content import Content

from aidememo_store.ids import short_id
from aidememo_store.sessions.values import TICKET_PREFIX, Canvas
from aidememo_store.text import plural
from aidememo_store.times import parse_time
from aidememo_tui import look
from aidememo_tui.widgets import diagram, prose

_LINES_PER_FACT = 8


class Block(NamedTuple):
    key: str
    lines: list[Content]
    fact_ids: list[str]


def lay_out(canvas: Canvas, width: int, label_width: int, zone: tzinfo) -> list[Block]:
    nodes = prose.parse(canvas.markdown)
    mermaid = next(node.content for node in nodes if node.type == "fence")
    blocks = [
        Block(name, lines, canvas.node_facts[name])
        for name, lines in diagram.draw(mermaid, label_width).items()
    ]
    starts = [place for place, node in enumerate(nodes) if node.tag == "h3"]
    evidence = [_evidence(nodes[start : start + 3], width, zone) for start in starts]
    if evidence:
        title = Content.styled("Evidence ", "bold") + look.muted(
            plural(len(evidence), "fact"),
            f"{canvas.omitted:,} earlier not shown" if canvas.omitted else None,
        )
        evidence[0].lines[:0] = [Content(), title]
    return blocks + evidence


def _evidence(nodes: list[SyntaxTreeNode], width: int, zone: tzinfo) -> Block:
    heading, bullets, body = nodes
    _, fact_type, fact_id = prose.inline(heading).plain.split()
    details = dict(prose.inline(item).plain.split(": ", 1) for item in bullets.children)
    current = "superseded by" not in details
    when = look.moment(parse_time(details["time"], "time", now=0), zone)
    about = look.muted(when, details.get("actor"), details.get("entities"))
    top = Content.assemble(look.type_label(fact_type, current).stylize("bold"), "  ", about)
    text = prose.block(body)
    if text.plain.startswith(TICKET_PREFIX):
        text = text[len(TICKET_PREFIX) :]
    lines = [
        Content(),
        look.spread(top, look.muted(f"…{short_id(fact_id)}"), width),
        *look.clipped(text if current else text.stylize(look.MUTED), width, _LINES_PER_FACT),
    ]
    return Block(fact_id, lines, [fact_id])
