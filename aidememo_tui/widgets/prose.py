"""Renders the store's Markdown as lines. Textual's own widget makes one widget per paragraph,
which takes seconds for a long session."""

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from textual.content import Content

from aidememo_tui import look

_INLINE_STYLES = {"strong": "bold", "em": "italic", "code_inline": "$text-accent"}


def parse(markdown: str) -> list[SyntaxTreeNode]:
    return SyntaxTreeNode(MarkdownIt("commonmark", {"html": False}).parse(markdown)).children


def inline(node: SyntaxTreeNode) -> Content:
    """The text of any node. A link stays text, so a click cannot open it."""
    if node.type in ("softbreak", "hardbreak"):
        return Content("\n")
    style = _INLINE_STYLES.get(node.type, "")
    if node.children:
        return Content().join(map(inline, node.children)).stylize_before(style)
    return Content.styled(node.content.removesuffix("\n").expandtabs(4), style)


def block(node: SyntaxTreeNode) -> Content:
    if node.type == "heading":
        return inline(node).stylize("bold $text-primary")
    if node.type == "bullet_list":
        return look.stack(Content.styled("• ", look.MUTED) + inline(item) for item in node.children)
    if node.type == "ordered_list":
        numbered = enumerate(node.children, 1)
        return look.stack(
            Content.styled(f"{n}. ", look.MUTED) + inline(item) for n, item in numbered
        )
    return inline(node).stylize_before(look.MUTED if node.type == "blockquote" else "")


def render(markdown: str) -> Content:
    """A whole document without its title, which the frame around it shows."""
    parts = []
    for node in parse(markdown):
        if node.tag != "h1":
            parts += [block(node), Content("\n" if node.type == "heading" else "\n\n")]
    return Content().join(parts[:-1])
