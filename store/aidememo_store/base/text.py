"""Stored text is untrusted. Everything that shows it passes it through here first."""

import re
from collections.abc import Iterable, Sequence

from aidememo_store.base import limits
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.invisible import marked, without_invisible_end

# C0 and C1 controls except tab and newline, and the bidirectional overrides that reorder a line.
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_CONTROL_PICTURES = 0x2400


def _picture(control: re.Match[str]) -> str:
    code = ord(control[0])
    return chr(_CONTROL_PICTURES + code) if code < 0x20 else "\N{REPLACEMENT CHARACTER}"


def without_controls(text: str) -> str:
    """The text with each control code replaced by a visible symbol. Lines are kept."""
    return _CONTROLS.sub(_picture, text.replace("\r\n", "\n"))


def printable(text: str) -> str:
    """The text as it is shown, with its control codes and invisible characters made visible."""
    return marked(without_controls(text))


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else without_invisible_end(text[:length]) + "…"


def one_line(text: str, length: int | None = None) -> str:
    """Printable text on one line, cut after `length` characters."""
    line = " ".join(text.split())
    return printable(line if length is None else shorten(line, length))


def quoted(text: str) -> str:
    """A caller's value, fit to stand in an error message."""
    return f"'{one_line(text, 60)}'"


def plural(count: int, noun: str) -> str:
    if count != 1:
        noun = re.sub(r"(?<=[^aeiou])y$", "ie", noun) + "s"
    return f"{count:,} {noun}"


def first_few(names: Sequence[str], most: int, unlisted: int = 0) -> str:
    """`a, b and 3 more`, on one line."""
    more = max(len(names) - most, 0) + unlisted
    return ", ".join(map(one_line, names[:most])) + (f" and {more:,} more" if more else "")


def as_typed(text: str) -> str:
    """The text without the byte-order mark and carriage returns that an editor may have added."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def comma_separated(given: str | Iterable[str]) -> list[str]:
    """The trimmed parts of one text or of several, without the blank ones."""
    texts = [given] if isinstance(given, str) else given
    return [part.strip() for text in texts for part in text.split(",") if part.strip()]


def shell_quoted(text: str) -> str:
    """POSIX single quoting. Unlike `shlex.quote` it always quotes, as scripts expect."""
    return "'" + text.replace("'", "'\\''") + "'"


def clean_name(name: str | None, what: str) -> str | None:
    """A trimmed source, actor, claim or label; None when it is blank."""
    if name is None or not (name := name.strip()):
        return None
    limits.check_text(name, what, limits.NAME_BYTES)
    if "\n" in name or "\t" in name or _CONTROLS.search(name):
        raise InvalidInput(f"{what} {quoted(name)} holds a control character")
    return name


def in_lines(names: Iterable[str]) -> str | None:
    """Names as one text, in which SQL can look for `in_lines([name])`. None if there are none."""
    joined = "\n".join(sorted(set(names)))
    return f"\n{joined}\n" if joined else None


def lines_in(text: str | None) -> tuple[str, ...]:
    return tuple(filter(None, (text or "").split("\n")))
