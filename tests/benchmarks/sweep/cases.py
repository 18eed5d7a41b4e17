"""One thing to time, and the rule that every registered name has one."""

from collections.abc import Callable
from typing import NamedTuple


class Case(NamedTuple):
    name: str
    prepare: Callable[[], Callable[[], object]]
    """Gets ready, and returns what is timed."""
    bulk: bool = False
    """Its job is the whole source or store, so it may grow with it."""


def listed(registered, given, default):
    """Name and arguments of each registered thing, and of the further ways to call it that are
    named `thing: way`. A thing that is not given gets the default, and fails if it needs more."""
    if stale := {name.partition(":")[0] for name in given}.difference(registered):
        raise SystemExit(f"not registered any more: {sorted(stale)}")
    return [*{**dict.fromkeys(registered, default), **given}.items()]
