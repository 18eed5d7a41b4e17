"""Reads a capsule's parts and filters as people and programs give them."""

from collections.abc import Sequence
from os.path import abspath, expanduser
from pathlib import Path

from aidememo_store.base.text import comma_separated
from aidememo_store.memory.facts.values import FactFilter

DEFAULT_KIND = "fact"

Labels = str | Sequence[str]
"""Each text may hold several, with commas."""


def workspace_name(given: str | Path | None) -> str | None:
    """Spell out a path, so that `.` and `~/shop/` are one workspace. A bare name stays."""
    if isinstance(given, Path) or (given and given.startswith((".", "~", "/"))):
        return abspath(expanduser(given))  # noqa: PTH100, PTH111
    return given or None


def capsule_filter(kind: str | None, scope: str | None, domain: str | None) -> FactFilter:
    return FactFilter(kinds=tuple(comma_separated(kind or ())), scope=scope, domain=domain)
