"""The person's own changes in this run of the workbench, to take back and make again."""

import threading
from collections.abc import Callable
from typing import NamedTuple

from textual.dom import DOMNode

from aidememo_store.base.errors import Conflict, InvalidInput, StoreError
from aidememo_tui import keys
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
    beyond_facts: bool = False
    """Its changes are votes or edits of the graph."""


class UndoStack:
    """Used from the threads in which writes run."""

    def __init__(self) -> None:
        self._done: list[_Step] = []
        self._undone: list[_Step] = []
        self._turn = threading.RLock()

    def clear(self) -> None:
        self._done.clear()
        self._undone.clear()

    def can(self, verb: str) -> bool:
        """Whether there is a change to `undo`, or to `redo`."""
        return bool(self._done if verb == "undo" else self._undone)

    def record(self, seat: Seat, label: str, work: Work, beyond_facts: bool) -> list[str]:
        with self._turn:
            depth = len(self._done)
            try:
                with seat.store.review.undo.recording() as step:
                    sentences = work(seat)
            except StoreError:
                del self._done[depth:]
                raise
            # A step of a handoff puts itself on the stack.
            if step.seqs and len(self._done) == depth:
                self._done.append(_Step(label, step.seqs, None, beyond_facts))
                self._undone.clear()
        return sentences

    def remember(self, label: str, take_back: Callable[[], object]) -> None:
        with self._turn:
            self._done.append(_Step(label, [], take_back))
            self._undone.clear()

    def undo(self, node: DOMNode) -> None:
        again = keys.named(" <app.redo> makes it again.")
        self._revert(node, "undo", self._done, self._undone, again)

    def redo(self, node: DOMNode) -> None:
        self._revert(node, "redo", self._undone, self._done, "")

    def _revert(
        self, node: DOMNode, verb: str, take: list[_Step], put: list[_Step], advice: str
    ) -> None:
        def revert(seat: Seat) -> list[str]:
            with self._turn:
                if not take:
                    return [f"There is no change to {verb}."]
                label, seqs, take_back, beyond_facts = take[-1]
                undo = seat.store.review.undo
                try:
                    if take_back:
                        take_back()
                        take.pop()
                        return [f"Undone: {label}."]
                    reverted = (undo.revert_all if beyond_facts else undo.revert)(seat.caller, seqs)
                except (Conflict, InvalidInput) as error:
                    # It would never succeed, and would bar the way to the steps before it.
                    take.pop()
                    raise type(error)(f"Cannot {verb} “{label}”: {error}.") from None
                take.pop()
                if not reverted.seqs:
                    return [f"“{label}” cannot be {verb}ne, so it stays as it is."]
                put.append(_Step(label, reverted.seqs, None, beyond_facts))
            has_command = len(seqs) <= _NUMBERS_SHOWN and not beyond_facts
            same = [command("undo", *map(str, seqs))] * has_command
            return [f"{verb.title()}ne: {label}.{advice}", *same]

        act(node, revert, lambda sentences: tell(node, *sentences))


def recorded(node: DOMNode, label: str, work: Work, beyond_facts: bool = False) -> Work:
    """The same write, made all or nothing and put on the stack. For a `Form.write` to return."""
    stack = workbench(node).undo_stack
    return lambda seat: stack.record(seat, label, work, beyond_facts)


def undoable(
    node: DOMNode,
    label: str,
    work: Work,
    done: Callable[[], object] | None = None,
    *,
    beyond_facts: bool = False,
) -> None:
    """Run a write that undo can take back, and tell its sentences."""

    def finish(sentences: list[str]) -> None:
        tell(node, *sentences)
        if done:
            done()

    act(node, recorded(node, label, work, beyond_facts), finish)


def with_undo_hint(label: str) -> str:
    return f"{label}. {keys.label('app.undo')} takes it back."
