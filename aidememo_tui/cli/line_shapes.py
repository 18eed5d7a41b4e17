"""Parses each shape of command line once. In the daemon, Cyclopts takes longer than most commands.

A line's shape has a marker in place of each text. It serves only if every marker arrives unchanged
in the arguments, where the next line's texts are then put.
"""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import fields, is_dataclass, replace
from functools import lru_cache
from typing import Any

from aidememo_store.base.errors import InvalidInput
from aidememo_tui.cli.parsing import BoundCommand, bind

# Cyclopts gives a meaning of its own to options, numbers, JSON, "none" and "null".
_TEXT = re.compile(r"(?!(?:none|null|[\d.]+)\s*$)[^-\[{\s].*", re.IGNORECASE | re.DOTALL)
# Any conversion, such as trimming, splitting or a change of case, spoils it.
_MARKER = "Text\0 {}, ~/= "


def bind_by_shape(path: tuple[str, ...], rest: tuple[str, ...]) -> BoundCommand:
    """As `bind`."""
    # An option's value may be one of a few choices, which is part of the shape.
    for with_values in (True, False):
        shape, texts = list(rest), {}
        for place, (before, word) in enumerate(zip(("", *rest), rest, strict=False)):
            if _TEXT.fullmatch(word) and (with_values or not before.startswith("-")):
                shape[place] = _MARKER.format(place)
                texts[shape[place]] = word
        if known := _bound_shape(path, tuple(shape), tuple(texts)):
            return known._replace(arguments=_filled(known.arguments, texts.get))
    return bind(path, rest)


@lru_cache(maxsize=256)
def _bound_shape(
    path: tuple[str, ...], shape: tuple[str, ...], markers: tuple[str, ...]
) -> BoundCommand | None:
    try:
        bound = bind(path, shape)
    except InvalidInput:
        return None
    found: Counter[str] = Counter()
    _filled(bound.arguments, lambda text: found.update([text]))
    return bound if all(found[marker] == 1 for marker in markers) else None


def _filled(value: Any, text_for: Callable[[str], str | None]) -> Any:
    """Copy arguments, with each text replaced if there is another for it."""
    if type(value) is str:
        return text_for(value) or value
    if type(value) in (list, tuple):
        return type(value)(_filled(one, text_for) for one in value)
    if type(value) is dict:
        return {name: _filled(one, text_for) for name, one in value.items()}
    if is_dataclass(value) and not isinstance(value, type):
        parts = {field.name: getattr(value, field.name) for field in fields(value)}
        return replace(value, **_filled(parts, text_for))
    return value
