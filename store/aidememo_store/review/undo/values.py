from collections.abc import Callable
from typing import Literal, NamedTuple

from aidememo_store.memory.facts.values import Fact

Fate = Literal["bin", "restore", "leave"]


class Effect(NamedTuple):
    """What a revert does to one record, or why it leaves it. One line of a preview."""

    fate: Fate
    kind: str
    name: str
    detail: str = ""
    id: str | None = None
    restored: str = ""
    """For a fact whose text goes back, the text that it gets."""

    @property
    def text(self) -> str:
        named = self.name if self.kind == "fact" else f"{self.kind} {self.name}".strip()
        named += f" → {self.restored}" if self.restored else ""
        return f"({self.detail}) {named}" if self.detail else named

    def left(self, why: str) -> "UndoStep":
        """The step that leaves this record as it is."""
        return UndoStep(self._replace(fate="leave", detail=why))


class UndoStep(NamedTuple):
    effect: Effect
    apply: Callable[[], object] | None = None
    """Makes the change. None for what is left as it is."""
    result: Fact | None = None
    """For a change to a fact, the fact as it will be."""
