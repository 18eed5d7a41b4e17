"""Holds an import's records on disk until all are read, and puts their changes in one order."""

import pickle
import tempfile
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import IO, Any, TypeVar

from aidememo_store.base.caller import GLOBAL
from aidememo_store.base.change_names import ChangeAction
from aidememo_store.memory.sessions.values import TICKET_PREFIX, TICKET_TAGS
from aidememo_store.transfer.records import (
    EntityRecord,
    FactRecord,
    HandoffRecord,
    Record,
    RelationRecord,
    RowRecord,
    SessionRecord,
)

R = TypeVar("R", bound=Record)
Located = tuple[str, R]
"""Where a record was read, and the record."""

MOVES = "source_moves"
_BATCH_RECORDS = 2000
_BATCH_CHARACTERS = 8_000_000


class Staged:
    """The records of one import. Those without a source are given `source_id`."""

    def __init__(self, source_id: str | None) -> None:
        self.counts = Counter[type]()
        self.sources: set[str | None] = set()
        self.sessions: list[SessionRecord] = []
        self.moves: list[Located[RowRecord]] = []
        self.renamed: Mapping[str, str] = {}
        """Records of these sources are given the names that the sources have here."""
        self.followed: set[str] = set()
        self._source_id = source_id
        self._sessions_by_other_id: dict[str, SessionRecord] = {}
        self._sessions_with_facts: set[str] = set()
        self._order = array("q")
        self._files: dict[type, IO[bytes]] = {}
        self._batches: defaultdict[type, dict[object, Located[Any]]] = defaultdict(dict)
        self._characters = 0

    def add(self, where: str, record: Record) -> None:
        if isinstance(record, RowRecord) and record.table == MOVES:
            self.moves.append((where, record))
            return
        self._give_source(record)
        if isinstance(record, FactRecord) and not record.revision:
            self._join_sessions(record)
        for stamp in record.stamps:
            # Our own log's order holds whatever its clock did.
            self._order.append(stamp.at if stamp.seq is None else stamp.seq)
            stamp.seq = len(self._order) - 1
        kind = type(record)
        self.counts[kind] += 1
        if isinstance(record, SessionRecord):
            # Kept at hand, since AideMemo's say whose they are only through their facts.
            self.sessions.append(record)
            self._sessions_by_other_id.update(dict.fromkeys(record.other_ids, record))
            return
        # No batch holds an id twice, so that the second record finds the first in the store.
        key = getattr(record, "id", None) or len(self._order) + self.counts.total()
        if key in self._batches[kind]:
            self._spill(kind)
        self._batches[kind][key] = where, record
        if isinstance(record, FactRecord):
            self._characters += len(record.content) * (1 + 2 * len(record.history))
        if len(self._batches[kind]) >= _BATCH_RECORDS or self._characters > _BATCH_CHARACTERS:
            self._spill(kind)

    def ranks(self) -> "array[int]":
        """For each staged stamp, how many came before it."""
        ranks = array("q", self._order)
        for rank, place in enumerate(sorted(range(len(ranks)), key=self._order.__getitem__)):
            ranks[place] = rank
        return ranks

    def follow(self, renamed: Mapping[str, str]) -> None:
        """From now on, records of these sources come out under their new names."""
        self.renamed = renamed
        self.sources = {renamed.get(name or "", name) for name in self.sources}
        for session in self.sessions if renamed else ():
            self._give_source(session)

    def batches(self, kind: type[R]) -> Iterator[list[Located[R]]]:
        for batch in self._as_staged(kind):
            if self.renamed:
                for _, record in batch:
                    self._give_source(record)
            yield batch

    def _as_staged(self, kind: type[R]) -> Iterator[list[Located[R]]]:
        if file := self._files.get(kind):
            size = file.seek(0, 2)
            file.seek(0)
            while file.tell() < size:
                yield pickle.load(file)
        if self._batches[kind]:
            yield list(self._batches[kind].values())

    def close(self) -> None:
        for file in self._files.values():
            file.close()

    def _spill(self, kind: type) -> None:
        if kind not in self._files:
            self._files[kind] = tempfile.TemporaryFile()  # noqa: SIM115
        pickle.dump(list(self._batches.pop(kind).values()), self._files[kind], protocol=5)
        self._characters = 0

    def _give_source(self, record: Record) -> None:
        if isinstance(record, EntityRecord):
            is_foreign = record.details is None
            record.sources = list(map(self._home, record.sources or [None] * is_foreign))
            for part in record.details or ():
                part.source_id = self._home(part.source_id)
            for entry in record.history:
                entry.source_id = self._home(entry.source_id)
            record.private_in = list(map(self._home, record.private_in))
            own = record.own_names.items()
            record.own_names = {self.renamed.get(source, source): name for source, name in own}
        elif isinstance(record, RelationRecord):
            record.scope_source_id = self._home(record.scope_source_id)
        else:
            record.source_id = self._home(record.source_id)
        if isinstance(record, FactRecord | HandoffRecord):
            self.sources.add(record.source_id)
        if isinstance(record, FactRecord):
            for vote in record.votes if record.source_id != GLOBAL else ():
                vote.source_id = self._home(vote.source_id)
            for state in (s for change in record.history for s in (change.before, change.after)):
                if "source_id" in state:
                    state["source_id"] = self._home(state["source_id"])

    def _home(self, source_id: str | None) -> str | None:
        if source_id and source_id in self.renamed:
            self.followed.add(source_id)
            return self.renamed[source_id]
        return source_id or self._source_id

    def _join_sessions(self, fact: FactRecord) -> None:
        """Give a fact a writing for each of its sessions. AideMemo lists a fact's sessions among
        its entities."""
        joined = [
            self._sessions_by_other_id[key]
            for key in fact.entity_ids
            if key in self._sessions_by_other_id
        ]
        if not joined:
            return
        fact.entity_ids = [key for key in fact.entity_ids if key not in self._sessions_by_other_id]
        [first] = fact.writings
        fact.writings = [
            replace(
                first,
                session_id=one.id,
                action=ChangeAction.REPEAT,
                at=max(first.at, one.started.at),
            )
            for one in joined
        ]
        fact.writings[0] = replace(first, session_id=joined[0].id)
        for session in joined:
            learn_from(fact, session, is_first=session.id not in self._sessions_with_facts)
            self._sessions_with_facts.add(session.id)


def learn_from(fact: FactRecord, session: SessionRecord, is_first: bool) -> None:
    """Fill in a session of AideMemo's, which has only a topic, from its ticket or first fact."""
    is_ticket = TICKET_TAGS[0] in fact.tags and fact.content.startswith(TICKET_PREFIX)
    if is_ticket or is_first:
        session.source_id = fact.source_id
    if is_ticket:
        title = fact.content.removeprefix(TICKET_PREFIX).partition("\n\n")[0]
        if session.title not in (title, session.id):
            session.source = session.title
        session.title, session.started.actor_id = title, fact.actor_id
