"""Tells the steps of a handoff that stand from those that were undone."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from aidememo_store.base.change_names import ChangeAction

T = TypeVar("T")


def without_undone(steps: Iterable[T], action_of: Callable[[T], str]) -> list[T]:
    """One handoff's steps, oldest first, less each undo and the step that it took back."""
    standing: list[T] = []
    for step in steps:
        if action_of(step) != ChangeAction.UNDO:
            standing.append(step)
        elif standing:
            standing.pop()
    return standing
