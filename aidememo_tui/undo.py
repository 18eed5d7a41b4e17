"""The person's own changes in this run of the workbench, to take back and make again."""

from textual.dom import DOMNode


class UndoStack:
    def undo(self, node: DOMNode) -> None:
        raise NotImplementedError

    def redo(self, node: DOMNode) -> None:
        raise NotImplementedError
