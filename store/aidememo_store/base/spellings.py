"""Reads one of a few names, such as an outcome or a status, in any of its spellings."""

from collections.abc import Collection
from typing import TypeVar

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.text import quoted

Name = TypeVar("Name", bound=str)

_SAME = (
    {"succeeded", "success"},
    {"failed", "failure", "fail"},
    {"completed", "complete"},
    {"passed", "pass"},
    {"aborted", "abort"},
)


def one_of(names: Collection[Name], given: str, what: str) -> Name:
    """The name that `given` spells. Letter case is ignored, and a space or dash is a `_`."""
    word = "_".join(given.lower().replace("-", " ").split())
    spellings = next((same for same in _SAME if word in same), {word})
    for name in names:
        if name in spellings:
            return name
    raise InvalidInput(f"{what} must be one of {', '.join(names)}, not {quoted(given)}")
