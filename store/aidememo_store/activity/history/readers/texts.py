"""What several readers do with a record's texts."""

import hashlib


def text_of(content: object) -> str:
    """Return a message's text, which is a string or lies in the text blocks of a list."""
    if isinstance(content, list):
        return "\n\n".join(one["text"] for one in content if one.get("type") in ("text", "Text"))
    return content if isinstance(content, str) else ""


def turn_key(place: object, prompt: str) -> str:
    """Make a key for a turn whose copies share no id, from what they do share."""
    return hashlib.sha256(f"{place} {prompt}".encode(errors="replace")).hexdigest()[:32]


def exit_status(value: object) -> int | None:
    return value if isinstance(value, int) else None
