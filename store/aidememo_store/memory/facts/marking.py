"""What facts and search ask of the layers above them, which know code and compare values."""

from collections.abc import Sequence
from typing import Protocol

from aidememo_store.base.caller import Caller
from aidememo_store.memory.facts.optional import CodeRecord
from aidememo_store.memory.facts.outdated import Stale
from aidememo_store.memory.facts.values import Fact, FactFilter


class Marker(Protocol):
    def code_records(self, writer: Caller, texts: Sequence[str]) -> Sequence[CodeRecord | None]:
        """Look at the writer's checkout for new facts with these citing texts."""

    def code_record_now(self, caller: Caller, fact: Fact) -> CodeRecord | None:
        """Look at a checkout again for a stored fact."""

    def code_marks(self, caller: Caller) -> Sequence[dict[int, tuple[Stale, ...]]]:
        """For each checkout in view, the marks of facts by their numbers."""

    def mark(self, caller: Caller, facts: Sequence[Fact], closest: Sequence[Fact] = ()) -> None:
        """Set each fact's `stale` and `newer`. The `closest` of them are compared afresh."""

    def following_moves(self, caller: Caller, where: FactFilter) -> FactFilter:
        """Widen a filter's files with their earlier paths."""
