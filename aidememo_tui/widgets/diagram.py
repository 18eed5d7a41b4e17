"""Draws the canvas's Mermaid chain with termaid, one block of lines per node."""

import re
from functools import lru_cache

import termaid
from textual.content import Content

from aidememo_tui import look

BOX_MARGIN = 4

_ROLE_STYLES = {
    "ticket": "$text-secondary",
    "work": "$text-muted 70%",
    "handoff": "$text-warning",
    "succeeded": "$text-success",
    "failed": "$text-error",
    "folded": "$border-blurred",
}
_NODE = re.compile(r'^ *(?P<name>\w+)[\[(](?P<quote>").*:::(?P<role>\w+)$', re.MULTILINE)
# termaid fits each box to its text and centres it. A line of these, removed again afterwards,
# gives all boxes one width.
_FILLER = "\ue000"


@lru_cache(maxsize=32)
def draw(mermaid: str, label_width: int) -> dict[str, list[Content]]:
    """Each node's box, by the node's name."""
    roles = {found["name"]: found["role"] for found in _NODE.finditer(mermaid)}
    filler = _FILLER * label_width
    widened = _NODE.sub(lambda found: found[0].replace('"', f'"{filler}<br/>', 1), mermaid)
    # A styled node has its cells tagged with its name.
    tagged = widened + "".join(f"\n  style {name} stroke:#888" for name in roles)
    drawing = termaid.render_styled(tagged, gap=1, padding_x=2, max_label_width=2 * label_width)
    blocks: dict[str, list[Content]] = {name: [] for name in roles}
    name, arrow = next(iter(roles)), -1
    for chunks in drawing["lines"]:
        text = "".join(chunk["text"] for chunk in chunks)
        tags = [c["style"].split(":")[1] for c in chunks if c["style"].startswith("nodestyle:")]
        name = tags[0] if tags else name
        border = _ROLE_STYLES.get(roles[name], look.MUTED)
        if not tags:
            # The arrowhead moves into the next box's border, which saves a row for each step.
            arrow = text.find("▼")
        elif not text.startswith("│"):
            if arrow > 0:
                text, arrow = f"{text[:arrow]}▼{text[arrow + 1 :]}", -1
            blocks[name].append(Content.styled(text, border))
        elif filler not in text:
            label = _label(text[1:-1].strip(), roles[name], heading=len(blocks[name]) == 1)
            inside = label.truncate(label_width, ellipsis=True, pad=True)
            blocks[name].append(Content.assemble(("│ ", border), inside, (" │", border)))
    return blocks


def _label(text: str, role: str, heading: bool) -> Content:
    if role == "folded":
        return look.line(text, look.MUTED)
    if heading:
        first, dot, rest = text.partition(" · ")
        style = "bold" if role == "work" else f"bold {_ROLE_STYLES.get(role, '')}"
        return Content.assemble((first, style), (dot + rest, look.MUTED))
    if role == "work":
        kind, _, statement = text.partition(": ")
        return Content.assemble(look.type_column(kind), statement)
    return Content(text)
