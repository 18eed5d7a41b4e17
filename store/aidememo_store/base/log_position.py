"""A place in the change log."""

from typing import NamedTuple


class LogPosition(NamedTuple):
    """A change. Its time tells it from one that has its number after a backup is restored."""

    seq: int = 0
    at: int = 0
