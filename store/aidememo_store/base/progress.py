"""How long work reports where it is."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")

STEP = 2000

Progress = Callable[[str, int, int | None], None]
"""Takes the stage, how much of it is done, and how much there is, if that is known."""


def unwatched(stage: str, done: int, total: int | None) -> None:
    pass


def reporting(items: Sequence[T], stage: str, progress: Progress) -> Iterator[T]:
    """Give the items, and report before each `STEP` of them."""
    for done in range(0, len(items), STEP):
        progress(stage, done, len(items))
        yield from items[done : done + STEP]
