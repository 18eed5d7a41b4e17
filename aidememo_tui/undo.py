"""The person's own changes in this run of the workbench, to take back and make again."""

import threading
from collections.abc import Callable
from typing import NamedTuple

from textual.dom import DOMNode

from aidememo_store.base.errors import Conflict, InvalidInput
from aidememo_tui.background import act, command, tell, workbench
from aidememo_tui.seat import Seat

Work = Callable[[Seat], list[str]]
"""A write, which returns what to tell the person."""

_NUMBERS_SHOWN = 6


class _Step(NamedTuple):
    label: str
    seqs: list[int]
    take_back: Callable[[], object] | None = None
    """For work that the store undoes in a way of its own. It cannot be made again."""


class UndoStack:
    """Used from the threads in which writes run."""

    def __init__(self) -> None:
        self._done: list[_Step] = []
        self._undone: list[_Step] = []
        self._turn = threading.Lock()

    def record(self, seat: Seat, label: str, work: Work) -> list[str]:
        with self._turn:
            with seat.store.review.undo.recording() as step:
                sentences = work(seat)
            if step.seqs:
                self._done.append(_Step(label, step.seqs))
                self._undone.clear()
        return sentences

    def remember(self, label: str, take_back: Callable[[], object]) -> None:
        with self._turn:
            self._done.append(_Step(label, [], take_back))
            self._undone.clear()

    def undo(self, node: DOMNode) -> None:
        self._revert(node, "undo", self._done, self._undone, "Undone: {}. U makes it again.")

    def redo(self, node: DOMNode) -> None:
        self._revert(node, "redo", self._undone, self._done, "Redone: {}.")

    def _revert(
        self, node: DOMNode, verb: str, take: list[_Step], put: list[_Step], report: str
    ) -> None:
        def revert(seat: Seat) -> list[str]:
            with self._turn:
                if not take:
                    return [f"There is no change to {verb}."]
                label, seqs, take_back = take[-1]
                try:
                    if take_back:
                        take_back()
                        take.pop()
                        return [f"Undone: {label}."]
                    reverted = seat.store.review.undo.revert(seat.caller, seqs)
                except (Conflict, InvalidInput) as error:
                    # It would never succeed, and would bar the way to the steps before it.
                    take.pop()
                    raise type(error)(f"Cannot {verb} “{label}”: {error}.") from None
                take.pop()
                if not reverted.seqs:
                    return [f"“{label}” cannot be undone, so it stays as it is."]
                put.append(_Step(label, reverted.seqs))
            same = [command("undo", *map(str, seqs))] if len(seqs) <= _NUMBERS_SHOWN else []
            return [report.format(label), *same]

        act(node, revert, lambda sentences: tell(node, *sentences))


def recorded(node: DOMNode, label: str, work: Work) -> Work:
    """The same write, made all or nothing and put on the stack. For a `Form.write` to return."""
    stack = workbench(node).undo_stack
    return lambda seat: stack.record(seat, label, work)


def undoable(
    node: DOMNode, label: str, work: Work, done: Callable[[], object] | None = None
) -> None:
    """Run a write that `u` can take back, and tell its sentences."""

    def finish(sentences: list[str]) -> None:
        tell(node, *sentences)
        if done:
            done()

    act(node, recorded(node, label, work), finish)
