"""Highlights code and diffs."""

from functools import lru_cache
from typing import Any

from rich.text import Text

# Some lexers take quadratic time.
_LONGEST_HIGHLIGHTED = 20_000
_STYLES = {
    "Keyword": "code.keyword",
    "Operator.Word": "code.keyword",
    "Name.Function": "code.name",
    "Name.Class": "code.name",
    "Name.Builtin": "code.name",
    "Name.Tag": "code.name",
    "Name.Decorator": "code.name",
    "Name.Exception": "code.name",
    "Literal.String": "code.string",
    "Literal.Number": "code.number",
    "Comment": "code.comment",
    "Generic.Inserted": "code.added",
    "Generic.Deleted": "code.removed",
    "Generic.Error": "code.removed",
    "Generic.Subheading": "code.name",
    "Generic.Heading": "text.strong",
    "Generic.Prompt": "text.muted",
}


def highlight(code: str, language: str) -> Text:
    """Colour the code if its language is known. Its characters stay as they are."""
    text = Text(code)
    if len(code) > _LONGEST_HIGHLIGHTED or not (lexer := language and _lexer(language)):
        return text
    start = 0
    for kind, part in lexer.get_tokens(code):
        if style := _style_of(".".join(kind)):
            text.stylize(style, start, start + len(part))
        start += len(part)
    return text


@lru_cache(maxsize=256)
def _style_of(kind: str) -> str:
    return next((style for prefix, style in _STYLES.items() if kind.startswith(prefix)), "")


@lru_cache(maxsize=64)
def _lexer(language: str) -> Any:
    from pygments.lexers import get_lexer_by_name
    from pygments.util import ClassNotFound

    try:
        return get_lexer_by_name(language, stripnl=False)
    except ClassNotFound:
        return None
