"""A place in the change log."""

from typing import NamedTuple


class LogPosition(NamedTuple):
    """A change's number, and its time, since a restored store gives the number out again."""

    seq: int = 0
    at: int = 0
