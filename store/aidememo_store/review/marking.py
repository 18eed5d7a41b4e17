"""Marks the facts that are read with what has changed since: their code, or a value."""

from collections.abc import Sequence

from aidememo_store.base.caller import Caller
from aidememo_store.memory.facts.optional import CodeRecord
from aidememo_store.memory.facts.outdated import NewerValue, Stale
from aidememo_store.memory.facts.values import FLAGGED, Fact, FactFilter
from aidememo_store.repo.code.service import CitedCode
from aidememo_store.review.changed_values.service import ChangedValues


class Marking:
    """The store's `Marker`."""

    def __init__(self, code: CitedCode, values: ChangedValues) -> None:
        self._code, self._values = code, values

    def code_records(self, writer: Caller, texts: Sequence[str]) -> Sequence[CodeRecord | None]:
        return self._code.records(writer, texts)

    def code_record_now(self, caller: Caller, fact: Fact) -> CodeRecord | None:
        return self._code.record_now(caller, fact)

    def code_marks(self, caller: Caller) -> Sequence[dict[int, tuple[Stale, ...]]]:
        return self._code.marks(caller)

    def mark(self, caller: Caller, facts: Sequence[Fact], closest: Sequence[Fact] = ()) -> None:
        changes = self._values.around(facts, closest)
        self._code.mark(caller, [*facts, *(one.newer for one in changes)])
        for older, newer, _ in sorted(changes, key=lambda one: (one.newer.time, one.newer.num)):
            # A value that has misled, or that never reached this code, outdates nothing.
            if newer.effectiveness >= FLAGGED and not newer.is_of_absent_code:
                older.newer = NewerValue(newer.num, newer.id, newer.content, newer.time)

    def following_moves(self, caller: Caller, where: FactFilter) -> FactFilter:
        earlier = (path for file in where.files for path in self._code.earlier_paths(caller, file))
        return where._replace(files=(*where.files, *earlier)) if where.files else where
