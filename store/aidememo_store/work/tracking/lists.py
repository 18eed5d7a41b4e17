"""Items on their way in, and how a list of them is kept in one column."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import TypeVar

from aidememo_store.base import limits
from aidememo_store.base.redaction import Redactor

S = TypeVar("S", bound=StrEnum)


def clean_item(redactor: Redactor, text: str, what: str) -> str:
    """Redact an item and put it on one line, so that spacing never makes two items of one."""
    return " ".join(redactor.text(text, what, limits.NAME_BYTES).split())


def clean_items(redactor: Redactor, texts: Sequence[str], what: str) -> tuple[str, ...]:
    """Clean each item, and drop blanks and repeats."""
    limits.check_batch(len(texts))
    return tuple(filter(None, dict.fromkeys(clean_item(redactor, text, what) for text in texts)))


def stored_member(stored: str, otherwise: S) -> S:
    """The member that a row names, or `otherwise`, since an imported row can hold any text."""
    try:
        return type(otherwise)(stored)
    except ValueError:
        return otherwise


def packed(rows: Iterable[Iterable[str | None]]) -> str:
    return "\n".join("\t".join(part or "" for part in row) for row in rows)


def lines(text: str | None) -> list[str]:
    return text.split("\n") if text else []


def unpacked(text: str | None, width: int) -> list[list[str]]:
    return [(line.split("\t") + [""] * width)[:width] for line in lines(text)]
