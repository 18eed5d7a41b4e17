"""Reads documents that come from outside, and refuses one that would exhaust time or memory."""

import json
import re
import tomllib
from itertools import accumulate
from pathlib import Path
from typing import Any, BinaryIO

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.limits import (
    DOCUMENT_DEPTH,
    DOCUMENT_VALUES,
    LINE_VALUES,
    REQUEST_BYTES,
    in_units,
)
from aidememo_store.base.store_files import open_binary

_STRING = re.compile(rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"?', re.DOTALL)
_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[{]}"))
_LONG_KEY = re.compile(rf"^[ \t\[]*+(?:[^.=#\n\]]++\.){{{DOCUMENT_DEPTH}}}", re.MULTILINE)


def too_deep(what: object) -> InvalidInput:
    return InvalidInput(f"{what} is nested deeper than the limit of {DOCUMENT_DEPTH}")


def _too_many(what: object, most: int) -> InvalidInput:
    return InvalidInput(f"{what} is over the limit of {most:,} values")


def check_size(size: int, what: object, limit: int = REQUEST_BYTES) -> None:
    if size > limit:
        raise InvalidInput(f"{what} is over the limit of {in_units(limit)}")


def read_stream(file: BinaryIO, what: object, limit: int = REQUEST_BYTES) -> bytes:
    check_size(len(data := file.read(limit + 1)), what, limit)
    return data


def read_file(path: Path, limit: int = REQUEST_BYTES) -> bytes:
    with open_binary(path) as file:
        return read_stream(file, path, limit)


def check_json(data: bytes, what: object, most_values: int = DOCUMENT_VALUES) -> None:
    """Refuse oversized JSON before it is parsed: two bytes of it take a hundred in memory."""
    if len(data) <= most_values and data.count(b"[") + data.count(b"{") <= DOCUMENT_DEPTH:
        return
    structure = _STRING.sub(b"", data)
    steps = structure.translate(_STEPS, _NOT_BRACKETS)
    if max(accumulate(memoryview(steps[: 2 * most_values]).cast("b")), default=0) > DOCUMENT_DEPTH:
        raise too_deep(what)
    if structure.count(b",") + steps.count(1) > most_values:
        raise _too_many(what, most_values)


def load_json(data: bytes | str, what: object, most_values: int = DOCUMENT_VALUES) -> Any:
    """Parse JSON within the limits. Raises ValueError for what is not JSON."""
    given = data if isinstance(data, bytes) else data.encode(errors="replace")
    check_json(given, what, most_values)
    return json.loads(data)


def load_toml(text: str, what: object) -> dict[str, Any]:
    """Parse TOML within the limits. Raises ValueError for what is not TOML."""
    # A dotted key takes the square of its length to parse.
    if _LONG_KEY.search(text):
        raise too_deep(what)
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise too_deep(what) from None


def check_expanded(document: object, what: object) -> None:
    """Refuse parsed YAML that is too large: aliases let a few lines stand for endless values."""
    level, count = [document], 0
    for _ in range(DOCUMENT_DEPTH):
        holders = [one for one in level if isinstance(one, dict | list)]
        if (count := count + sum(map(len, holders))) > DOCUMENT_VALUES:
            raise _too_many(what, DOCUMENT_VALUES)
        level = [v for one in holders for v in (one.values() if isinstance(one, dict) else one)]
    if level:
        raise too_deep(what)


def parse_json(text: bytes | str) -> dict[str, Any]:
    """Parse one line of JSON that must hold an object."""
    try:
        value = load_json(text, "it", LINE_VALUES)
    except UnicodeError:
        raise InvalidInput("not UTF-8 text") from None
    except json.JSONDecodeError as error:
        raise InvalidInput(
            f"not JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
        ) from None
    except (RecursionError, ValueError):
        raise InvalidInput("not JSON that can be read: it is too deep or too long") from None
    if not isinstance(value, dict):
        raise InvalidInput("not a JSON object")
    return value
