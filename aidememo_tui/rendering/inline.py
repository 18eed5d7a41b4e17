"""Renders the text inside a paragraph, a heading or a cell.

Agents write identifiers, globs and patterns without backticks, so a mark that is part of one
keeps its characters.
"""

import re
from collections.abc import Sequence

from markdown_it.token import Token
from rich.text import Text

from aidememo_store.base.text import printable

_LINE_BREAK = re.compile(r"<br\s*/?>", re.IGNORECASE)
_ENDS_IN_WORD = re.compile(r"(?:[A-Za-z0-9_]|\w[./])\Z")
_GOES_ON = re.compile(r"[A-Za-z0-9_]|[./]\w")
_PART_OF_PATH = re.compile(r"\A[./,]|[/,]\Z")
# Any other backslash is more likely part of a path or a regular expression.
_ESCAPED = frozenset("*_`[]|#<>~")
_WRAPPED_FROM = 60


def render_inline(tokens: Sequence[Token], *, ours: bool = False) -> Text:
    """Join the tokens of one `inline` token. In `ours`, every backslash is an escape."""
    text = Text()
    opened: list[tuple[Token, Text]] = []
    for place, token in enumerate(tokens):
        after = tokens[place + 1].content if place + 1 < len(tokens) else ""
        if token.nesting > 0:
            opened.append((token, text))
            text = Text()
        elif token.nesting < 0:
            inner, (opening, text) = text, opened.pop()
            if opening.type == "link_open":
                text.append(_link(inner, opening))
            elif not ours and _is_literal(opening.markup, text.plain[-2:], inner.plain, after):
                text.append(opening.markup).append(inner).append(opening.markup)
            else:
                inner.stylize_before(f"text.{opening.tag}")
                text.append(inner)
        elif token.type == "softbreak":
            # A line that was only wrapped joins the next. Those of a log or a list stay apart.
            is_long = len(text) - text.plain.rfind("\n", -_WRAPPED_FROM) > _WRAPPED_FROM
            text.append(" " if is_long and after[:1].islower() else "\n")
        else:
            text.append(_leaf(token, ours))
    return text


def _leaf(token: Token, ours: bool) -> Text:
    match token.type:
        case "hardbreak":
            return Text("\n")
        case "code_inline":
            return Text.assemble((token.content, "text.code"))
        case "image":
            return Text.assemble(("image: ", "text.muted"), _link(Text(token.content), token))
        case "text_special" if token.info == "escape" and not ours:
            return Text(token.content if token.content in _ESCAPED else token.markup)
        case "text_special":
            # An entity can spell an invisible character.
            return Text(printable(token.content))
    return Text(_LINE_BREAK.sub("\n", token.content))


def _link(label: Text, token: Token) -> Text:
    """Show a link's address beside its text, so that the text cannot pass for another address."""
    address = printable(str(token.attrs.get("href", token.attrs.get("src", ""))))
    label.stylize_before("text.link")
    if token.markup == "autolink" or address == label.plain:
        return label
    title = printable(str(token.attrs.get("title", "")))
    return label.append(f" ({address} {title}".rstrip() + ")", "text.muted")


def _is_literal(mark: str, before: str, inner: str, after: str) -> bool:
    """Whether what Markdown takes for emphasis is part of `__init__`, `src/*/*.py` or `2*3*4`."""
    is_dunder = mark == "__" and " " not in inner
    is_inside_word = _ENDS_IN_WORD.search(before) or _GOES_ON.match(after)
    return bool(is_dunder or is_inside_word or _PART_OF_PATH.search(inner))
