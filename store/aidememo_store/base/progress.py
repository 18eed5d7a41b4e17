"""How long work reports where it is."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Takes the stage, how much of it is done, and how much there is, if that is known."""


def unwatched(stage: str, done: int, total: int | None) -> None:
    pass
