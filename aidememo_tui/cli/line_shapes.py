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

from cyclopts import App

from aidememo_store.base.errors import InvalidInput
from aidememo_tui.cli.parsing import BoundCommand, bind

Words = tuple[str, ...]

# Cyclopts gives a meaning of its own to options, numbers, JSON, "none" and "null".
_TEXT = re.compile(r"(?!(?:none|null|[\d.]+)\s*$)[^-\[{\s].*", re.IGNORECASE | re.DOTALL)
# Any conversion, such as trimming, splitting or a change of case, spoils it.
_MARKER = "Text\0 {}, ~/= "
_SHAPES_KEPT = 256


class LineShapes:
    def __init__(self, app: App) -> None:
        self._app = app
        self._bound_shape = lru_cache(_SHAPES_KEPT)(self._bind_shape)

    def bind(self, path: Words, rest: Words) -> BoundCommand:
        # An option's value may be one of a few choices, which is part of the shape.
        for with_values in (True, False):
            shape, texts = list(rest), {}
            for place, (before, word) in enumerate(zip(("", *rest), rest, strict=False)):
                if _TEXT.fullmatch(word) and (with_values or not before.startswith("-")):
                    shape[place] = _MARKER.format(place)
                    texts[shape[place]] = word
            if known := self._bound_shape(path, tuple(shape), tuple(texts)):
                return known._replace(arguments=_filled(known.arguments, texts.get))
        return bind(self._app, path, rest)

    def _bind_shape(self, path: Words, shape: Words, markers: Words) -> BoundCommand | None:
        try:
            bound = bind(self._app, path, shape)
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
