"""Quotes stored Markdown in a document, where it keeps its own form but cannot leave its frame."""

import re

from markdown_it import MarkdownIt

from aidememo_store.base.text import printable

_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table").disable("reference")
# Skips code spans and escapes. Then: HTML, an image, a link's definition, a dunder, and a glob.
_UNSAFE = re.compile(
    r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)|\\.|<br>"
    r"|(?P<unsafe><|!(?=\[)|\](?=:)|(?<!\w)__(?=\w+__)|\*+(?=[./][\w*])|(?<=/)\*+|(?<=\w)\*+(?=\w))"
)
_HEADING = re.compile(r"^([ >]*)#{1,6}(?= )")


def quotation(text: str) -> str:
    """Make a block quote of it, with no HTML, nothing to fetch, and no heading above ours."""
    lines = printable(text.replace("\r\n", "\n")).strip("\n").expandtabs(4).split("\n")
    for token in _PARSER.parse("\n".join(lines)):
        if not token.map or token.type not in ("paragraph_open", "heading_open", "tr_open"):
            continue
        first, end = token.map
        for place in range(first, end):
            lines[place] = _UNSAFE.sub(_escaped, lines[place]).rstrip()
            # Otherwise the lines of a log would run together.
            lines[place] += "  " * (token.type == "paragraph_open" and place < end - 1)
        if token.type == "heading_open" and end - first == 1:
            lines[first] = _HEADING.sub(r"\1####", lines[first])
        elif token.type == "heading_open":
            lines[end - 1] = re.sub("[-=]", r"\\\g<0>", lines[end - 1], count=1)
    return "\n".join(f"> {line}" if line else ">" for line in lines)


def _escaped(found: re.Match[str]) -> str:
    return "".join(f"\\{char}" for char in found[0]) if found["unsafe"] else found[0]
