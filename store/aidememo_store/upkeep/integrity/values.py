from typing import NamedTuple

FILE = "database"


class Damage(NamedTuple):
    part: str
    """`FILE`, or the name of something derived."""
    detail: str


class Repaired(NamedTuple):
    mended: list[Damage]
    left: list[Damage]
    """The records themselves are damaged, so it takes a backup."""
