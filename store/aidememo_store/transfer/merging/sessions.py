"""Adds arriving sessions, and brings known ones up to date."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import select

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.copies import PURGED_TITLE
from aidememo_store.base.ids import SESSION_PREFIX, short_id
from aidememo_store.db.statements import among, listed
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.tables import occurrences
from aidememo_store.memory.sessions.tables import sessions
from aidememo_store.memory.sessions.titles import purge_title
from aidememo_store.transfer.import_writer import ImportWriter, nums_by_id
from aidememo_store.transfer.loading import session_records
from aidememo_store.transfer.records import FactRecord, SessionRecord, Stamp
from aidememo_store.transfer.staging import learn_from
from aidememo_store.work.sessions.loading import closed_among


def merge_sessions(import_writer: ImportWriter, records: Sequence[SessionRecord]) -> None:
    tx = import_writer.tx
    nums = nums_by_id(tx, sessions, (key for one in records for key in (one.id, one.parent_id)))
    mine = session_records(tx, list(nums.values()))
    for theirs in records:
        if is_new := theirs.id not in nums:
            nums[theirs.id] = insert_session(import_writer, theirs)
            as_started = replace(theirs, closed=None, closings=0, is_open=True, other_ids=[])
            mine[nums[theirs.id]] = as_started
        num, own_id = nums[theirs.id], theirs.id.removeprefix(SESSION_PREFIX)
        old = mine[num]
        import_writer.alias(set(theirs.other_ids) - {own_id, *old.other_ids}, num)
        is_changed = _merge_closing(import_writer, num, old, theirs)
        if is_purged := theirs.title == PURGED_TITLE != old.title:
            purge_title(tx, import_writer.caller, num)
        if not is_new:
            import_writer.tally("session", is_changed or is_purged)
    families = SessionParents(tx)
    for theirs in records:
        if theirs.parent_id in nums:
            families.link(nums[theirs.id], nums[theirs.parent_id or ""])


def _merge_closing(
    import_writer: ImportWriter, num: int, mine: SessionRecord, theirs: SessionRecord
) -> bool:
    """Merge whether a session is closed. The store that has closed it more often has the later
    word. After the same closing, a reopening on either side holds. Returns whether that changes it
    here, and updates `mine`."""
    closings = max(theirs.closings, int(bool(theirs.closed)))
    if not closings or closings < mine.closings:
        return False
    if is_later := closings > mine.closings:
        seq = theirs.closed and import_writer.log(
            theirs.closed, mine.source_id, ChangeKind.SESSION, num
        )
        import_writer.tx.update(sessions, num, closings=closings, closed_num=seq)
        mine.closings, mine.closed, mine.is_open = closings, theirs.closed, False
        if not seq and num < import_writer.first_num:
            reopening = Stamp(import_writer.tx.now, ChangeAction.REOPEN)
            import_writer.log(reopening, mine.source_id, ChangeKind.SESSION, num)
    is_reopened = bool(theirs.is_open and not mine.is_open)
    mine.is_open = mine.is_open or is_reopened
    if theirs.is_open is not None:
        import_writer.closings[num] = None if mine.is_open else mine.closed
    return is_later or is_reopened


def settle_closings(import_writer: ImportWriter) -> None:
    """Close or reopen sessions once their facts are stored, which may be older than a closing."""
    tx, closed = import_writer.tx, closed_among(import_writer.tx, [*import_writer.closings])
    for num, closing in import_writer.closings.items():
        if (num in closed) != bool(closing):
            stamp = replace(closing, seq=None) if closing else Stamp(tx.now, ChangeAction.REOPEN)
            source_id = tx.lookup(sessions.c.source_id, num=num)
            seq = import_writer.log(stamp, source_id, ChangeKind.SESSION, num)
            tx.update(sessions, num, closed_num=seq if closing else None)


class SessionParents:
    """Gives sessions their parents, unless one would become its own ancestor."""

    def __init__(self, tx: Transaction) -> None:
        self._tx = tx
        linked = select(*sessions.c["num", "parent_num"]).where(sessions.c.parent_num.is_not(None))
        self._parents: dict[int, int] = tx.mapping(linked)
        self._with_children = set(self._parents.values())

    def link(self, num: int, parent_num: int) -> None:
        ancestor = parent_num
        while num in self._with_children and ancestor != num and ancestor in self._parents:
            ancestor = self._parents[ancestor]
        if ancestor != num and num not in self._parents:
            self._parents[num] = parent_num
            self._with_children.add(parent_num)
            self._tx.update(sessions, num, parent_num=parent_num)


def sessions_by_entity_id(tx: Transaction, ids: Iterable[str]) -> dict[str, int]:
    """Find sessions by the ids that they have in AideMemo, where they are entities."""
    spellings = (prefix + key for key in ids for prefix in ("", SESSION_PREFIX))
    found = nums_by_id(tx, sessions, spellings)
    return {key.removeprefix(SESSION_PREFIX): num for key, num in found.items()}


def describe_if_empty(tx: Transaction, first: Mapping[int, FactRecord]) -> None:
    """Fill in, from its first fact, each session that came in an earlier file than its facts."""
    held = select(occurrences.c.num).where(occurrences.c.session_num == sessions.c.num)
    empty = select(sessions.c.num).where(among(sessions.c.num, "nums"), ~held.exists())
    for num, session in session_records(tx, tx.column(empty, nums=listed(first))).items():
        learn_from(first[num], session, is_first=True)
        described = {"title": session.title, "source": session.source}
        whose = {"source_id": session.source_id or "", "actor_id": session.started.actor_id}
        tx.log(Caller(session.source_id), ChangeKind.SESSION, ChangeAction.REINDEX, num)
        tx.update(sessions, num, **described, **whose)


def insert_session(import_writer: ImportWriter, session: SessionRecord) -> int:
    num = import_writer.log(session.started, session.source_id, ChangeKind.SESSION)
    import_writer.tx.insert(sessions, num=num, **session_row(session))
    import_writer.report.added["session"] += 1
    return num


def session_row(session: SessionRecord) -> dict[str, Any]:
    return {
        "id": session.id,
        "short_id": short_id(session.id),
        "source_id": session.source_id or "",
        "actor_id": session.started.actor_id,
        "title": session.title,
        "source": session.source,
        "created_at": session.started.at,
    }
