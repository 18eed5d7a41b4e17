"""Recognises a leaked text however it is spelled: in any letter case, escaped or cut short."""

import json
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from aidememo_store.base.redaction import MARK
from aidememo_store.upkeep.purge.values import SHORTEST

CUT = "…"
NAME_PREFIX = "redacted-"
"""What takes the text's place in a name begins with this."""
BREAKS = "\u200b", "\xad", r"\u200b", r"\u00ad"
"""What a page or a chat puts, unseen, into a long word so that it can wrap; also as JSON has it."""
_BREAK = f"(?:{'|'.join(map(re.escape, BREAKS))})?"
_SPACE = r"(?:\s|\\[nt]|%20|\+)+"


def is_erasable(text: str) -> bool:
    text = text.strip()
    return len(text) >= SHORTEST and text.isprintable() and text.upper() not in MARK


class LeakedText:
    def __init__(self, text: str) -> None:
        self.text = unicodedata.normalize("NFC", text.strip())
        words = (_BREAK.join(map(_any_form, word)) for word in self.text.split())
        self.pattern = re.compile(_SPACE.join(words), re.IGNORECASE)
        self.core = max(re.findall("[a-zA-Z0-9]*", self.text), key=len).lower()
        """What every unbroken spelling holds in lower case. It lets a scan skip the rest."""

    def is_in(self, value: str) -> bool:
        return self.replaced(value) != value

    def replaced(self, value: str, mark: str = MARK) -> str:
        """Put the mark in the text's place. A value that is JSON stays JSON."""
        if (document := as_document(value)) is None:
            return self._in_plain_text(value, mark)
        clean = self._in_document(document, mark)
        return value if clean == document else json.dumps(clean, ensure_ascii=False)

    def _in_document(self, value: Any, mark: str) -> Any:
        if isinstance(value, dict):
            # A key of small letters alone may be one of ours.
            return {
                key if re.fullmatch("[a-z_]+", key) else self._in_plain_text(key, mark): (
                    self._in_document(one, mark)
                )
                for key, one in value.items()
            }
        if isinstance(value, list):
            return [self._in_document(one, mark) for one in value]
        return self.replaced(value, mark) if isinstance(value, str) else value

    def _in_plain_text(self, value: str, mark: str) -> str:
        value = self.pattern.sub(mark, value)
        if value.endswith(CUT):
            for length in range(min(len(value), len(self.text)) - 1, SHORTEST - 1, -1):
                if value[-length - 1 : -1].lower() == self.text[:length].lower():
                    return value[: -length - 1] + mark
        return value


def as_document(value: str) -> Any:
    """The list or object that a value holds as JSON, or else None."""
    if value.startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return None


def _any_form(character: str) -> str:
    if character.isascii() and character.isalnum():
        return character
    forms = sorted(set(_forms(character)), key=lambda form: (-len(form), form))
    return f"(?:{'|'.join(map(re.escape, forms))})"


def _forms(character: str) -> Iterator[str]:
    cases = character, character.lower(), character.upper(), character.casefold()
    for plain in (*cases, unicodedata.normalize("NFD", character)):
        yield from (plain, quote(plain, safe=""), plain.replace("/", "\\/"))
        for only_ascii in (True, False):
            # JSON is often quoted inside JSON.
            yield (once := json.dumps(plain, ensure_ascii=only_ascii)[1:-1])
            yield json.dumps(once, ensure_ascii=only_ascii)[1:-1]
