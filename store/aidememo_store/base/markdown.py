"""Puts stored text into Markdown and Mermaid so that it cannot add structure, links or HTML."""

import re

from aidememo_store.base.text import one_line, printable

# Escapes only what would become markup, so that agents read ordinary prose and code unchanged.
_INLINE_MARKUP = re.compile(
    r"(?P<code_span>(?<!`)`[^`]+`(?!`))"
    r"|[`*]|\\(?![\w ])|\\(?=_)|(?<![^\W_])_|_(?![^\W_])|<(?=\S)|&(?=#?\w{1,32};)|\](?=[(:])|~(?=~)"
)
_BLOCK_MARKER = re.compile(r"\A(\d*)((?<=\d)[.)](?= |$)|(?<!\d)[-+#>=|\[])")
_MERMAID_MARKUP = re.compile(r'["#&<>`\\|;]|%(?=%)')


def inline(text: str, length: int | None = None) -> str:
    """The text on one line, for use inside a bullet or a heading."""
    return _INLINE_MARKUP.sub(
        lambda found: found["code_span"] or "\\" + found[0], one_line(text, length)
    )


def paragraph(text: str) -> str:
    """The text on one line, for use at the start of a line, a bullet or a quotation."""
    return _BLOCK_MARKER.sub(r"\1\\\2", inline(text))


def block(text: str) -> str:
    """The whole text as a block of its own: a paragraph, or a fence if it has several lines."""
    if len(lines := printable(text).strip().splitlines()) <= 1:
        return paragraph(text)
    fence = _backticks(text, at_least=3)
    # The indent keeps a stored "## heading" from fooling readers that go line by line. It is
    # one space, because two would make the block part of a list before it.
    return "\n".join(f" {line}".rstrip() for line in (fence + "text", *lines, fence))


def code(text: str) -> str:
    """The text as a code span."""
    ticks = _backticks(text, at_least=1)
    padding = " " if "`" in text else ""
    return f"{ticks}{padding}{printable(text)}{padding}{ticks}"


def mermaid_label(lines: list[str]) -> str:
    """Printable lines as one quoted node label."""
    escaped = (_MERMAID_MARKUP.sub(lambda found: f"#{ord(found[0])};", line) for line in lines)
    return '"' + "<br/>".join(escaped) + '"'


def document(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"


def section(heading: str, lines: list[str]) -> str:
    """A heading over its lines, or nothing when there are none."""
    return heading + "\n\n" + "\n".join(lines) if lines else ""


def _backticks(text: str, at_least: int) -> str:
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", text))])
