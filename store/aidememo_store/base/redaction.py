"""Removes recognisable credentials from text before it is stored."""

import json
from typing import Any

from aidememo_store.base import limits
from aidememo_store.base.credentials.hints import may_hold_credentials
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.text import clean_name

MARK = "[REDACTED]"


class Redactor:
    """Checks and redacts the texts of one write, and remembers which kinds it removed."""

    __slots__ = ("kinds",)

    def __init__(self) -> None:
        self.kinds: tuple[str, ...] = ()

    def text(self, text: str, what: str, limit: int) -> str:
        limits.check_text(text, what, limit)
        return self.unchecked(text)

    def brief(self, text: str | None, what: str) -> str | None:
        """A trimmed title, citation or focus; None when it is blank."""
        return (text and self.text(text, what, limits.BRIEF_BYTES).strip()) or None

    def name(self, name: str | None, what: str) -> str | None:
        name = clean_name(name, what)
        return name and self.unchecked(name)

    def json(self, value: object, what: str, limit: int = limits.JSON_BYTES) -> Any:
        """Check any JSON value, and return a redacted copy."""
        try:
            text = json.dumps(value, ensure_ascii=False, allow_nan=False)
        except (TypeError, ValueError, RecursionError):
            raise InvalidInput(f"{what} cannot be written as JSON") from None
        limits.check_text(text, what, limit)

        def walk(part: Any, key: str, depth: int) -> Any:
            if depth > limits.JSON_DEPTH:
                raise InvalidInput(f"{what} is nested more than {limits.JSON_DEPTH} deep")
            if isinstance(part, dict):
                # In {"name": "API_KEY", "value": …}, the name is the value's key.
                named = {"value": str(part.get("name") or part.get("key") or "")}
                return {
                    self.unchecked(k): walk(one, named.get(k, str(k)), depth + 1)
                    for k, one in part.items()
                }
            if isinstance(part, list):
                return [walk(one, key, depth + 1) for one in part]
            return self._value(key, part) if isinstance(part, str) else part

        return walk(json.loads(text), "", 0)

    def _value(self, key: str, value: str) -> str:
        """Redact a JSON text, whose key may be all that marks it as a secret."""
        value = self.unchecked(value)
        if may_hold_credentials(key):
            from aidememo_store.base.credentials.verdict import is_secret_under

            if is_secret_under(key, value):
                self._note("password or key assignment")
                return MARK
        return value

    def unchecked(self, text: str) -> str:
        """Redact a text of any size."""
        if not may_hold_credentials(text):
            return text
        from aidememo_store.base.credentials.finding import find_credentials

        kept, position = [], 0
        for start, end, kind in find_credentials(text):
            kept.append(text[position:start])
            position = end
            self._note(kind)
        return MARK.join([*kept, text[position:]])

    def _note(self, kind: str) -> None:
        if kind not in self.kinds:
            self.kinds += (kind,)


def safe_to_hash(value: object) -> object:
    """The value, or its description without the credentials that a hash would give away."""
    redacted = Redactor().unchecked(described := repr(value))
    return value if redacted == described else redacted


def is_redacted(*texts: str | None) -> bool:
    """Whether a credential was removed from any of these texts.

    Two such texts may be equal and yet have said different things. Nothing is kept that could tell:
    from a hash, a weak password could be guessed.
    """
    return any(text and MARK in text for text in texts)


def redaction_notices(kinds: tuple[str, ...]) -> list[str]:
    """What a reply says when credentials were removed."""
    return [f"Redacted before storing: {', '.join(kinds)}."] if kinds else []
