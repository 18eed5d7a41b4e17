"""Reads calls and the change log, newest first."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby, islice
from operator import itemgetter
from typing import Any

from sqlalchemy import ClauseElement, ColumnElement, Table, and_, bindparam, func, null, select

from aidememo_store.activity.calls.saving import CALL_COLUMNS, as_call
from aidememo_store.activity.calls.values import Entry, FeedPosition, RecordedCall, RecordedWrite
from aidememo_store.base.caller import View
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.times import MINUTE
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Change, Row, Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.tables import facts
from aidememo_store.memory.graph.entities import entity_visible
from aidememo_store.memory.graph.tables import entities
from aidememo_store.memory.reads.tables import calls
from aidememo_store.memory.sessions.tables import sessions
from aidememo_store.repo.behavior.tables import behaviors
from aidememo_store.repo.notes.tables import notes
from aidememo_store.work.handoffs.tables import handoffs
from aidememo_store.work.learning.tables import runs
from aidememo_store.work.tracking.subjects import tracking_subjects

_CHANGES_PER_WRITE = 10
# Each process saves its calls in batches, so their numbers are this far out of order at most.
_LATEST_FLUSH = MINUTE
_SUBJECT_LENGTH = 400
_SUBJECTS: dict[str, tuple[Table, ColumnElement[str]]] = {
    ChangeKind.FACT: (facts, facts.c.content),
    ChangeKind.SESSION: (sessions, sessions.c.title),
    ChangeKind.HANDOFF: (handoffs, func.coalesce(handoffs.c.focus, handoffs.c.to_actor)),
    ChangeKind.ENTITY: (entities, entities.c.name),
    ChangeKind.RUN: (runs, runs.c.run_id),
    ChangeKind.VOTE: (facts, facts.c.content),
    ChangeKind.PUBLISH: (facts, facts.c.content),
    ChangeKind.NOTE: (notes, notes.c.repo + "/" + notes.c.topic),
    ChangeKind.BEHAVIOR: (behaviors, behaviors.c.entry_id),
}
_TRACKED = {ChangeKind.PROGRESS, ChangeKind.FEATURE}
# Housekeeping, a person's own bookmarks, and what merely comes with a fact.
_QUIET_KINDS = (
    ChangeKind.CHECKOUT,
    ChangeKind.REPO,
    ChangeKind.SAVED_SEARCH,
    ChangeKind.FEEDBACK,
    ChangeKind.RETRIEVAL,
    ChangeKind.EVENT,
    ChangeKind.CONVERSATION,
)
_QUIET = (
    (ChangeKind.ENTITY, ChangeAction.ADD),
    (ChangeKind.ENTITY, ChangeAction.USE),
    (ChangeKind.RELATION, ChangeAction.REDATE),
    (ChangeKind.FACT, ChangeAction.REINDEX),
    (ChangeKind.SESSION, ChangeAction.REINDEX),
)


def _between(table: Table, view: View, by_actor: bool) -> list[ColumnElement[bool]]:
    key, actor = next(iter(table.primary_key)), bindparam("actor", type_=calls.c.actor_id.type)
    where = [key > bindparam("after"), key <= bindparam("until"), visible(table, view)]
    is_theirs = table.c.actor_id == actor
    if table is changes:
        is_theirs |= changes.c.person == actor
        where += [changes.c.kind != kind for kind in _QUIET_KINDS]
        where += [~and_(changes.c.kind == k, changes.c.action == a) for k, a in _QUIET]
        # A handoff's own steps say as much.
        attempt = select(runs.c.num).where(runs.c.num == changes.c.num, runs.c.handoff_id != "")
        where.append(~attempt.exists())
    return [*where, is_theirs] if by_actor else where


@prepared
def _calls(view: View, by_actor: bool) -> ClauseElement:
    found = select(*CALL_COLUMNS).where(*_between(calls, view, by_actor))
    return found.order_by(calls.c.num.desc()).limit(bindparam("limit"))


@prepared
def _changes(view: View, by_actor: bool) -> ClauseElement:
    found = select(*changes.c[Change._fields]).where(*_between(changes, view, by_actor))
    return found.order_by(changes.c.seq.desc()).limit(bindparam("limit"))


@prepared
def _subjects(kind: str, view: View) -> ClauseElement:
    if kind in _TRACKED:
        return tracking_subjects(kind, view, _SUBJECT_LENGTH)
    table, subject = _SUBJECTS[kind]
    subject_id = table.c.id if table in (facts, sessions, handoffs) else null()
    found = select(table.c.num, subject_id, func.substr(subject, 1, _SUBJECT_LENGTH))
    found = found.where(among(table.c.num, "nums"))
    if table is facts:
        found = found.where(facts.c.deleted_at.is_(None))
    if table is entities:
        return found.where(entity_visible(table.c.num, view._replace(source_id=None)))
    return found.where(visible(table, view, by_key=True))


def entries_between(
    tx: Transaction, view: View, actor: str, after: FeedPosition, until: FeedPosition, limit: int
) -> list[Entry]:
    """The newest writes and calls between two positions, oldest first. No `actor` means all."""
    read = partial(tx.rows, actor=actor or None)
    called = read(_calls(view, bool(actor)), after=after.call, until=until.call, limit=limit)
    most = limit * _CHANGES_PER_WRITE
    changed = read(_changes(view, bool(actor)), after=after.change, until=until.change, limit=most)
    grouped = islice(_grouped(changed, is_cut=len(changed) == most), limit)
    writes = [_naming_self_approval(tx, write) for write in grouped]
    return _in_order(_with_subjects(tx, view, writes), list(map(as_call, called)))[-limit:]


def _grouped(changed: Sequence[Row], is_cut: bool) -> Iterator[RecordedWrite]:
    """Make one write of consecutive changes that differ only in their records."""
    for _, together in groupby(changed, lambda row: row[1:-1]):
        group = list(together)
        nums = tuple(dict.fromkeys(num for *_, num in reversed(group)))
        is_partial = is_cut and group[-1] is changed[-1]
        yield RecordedWrite._make((*group[0][:-1], nums, is_partial, None, ""))


def _in_order(*newest_first: Sequence[Entry]) -> list[Entry]:
    """Oldest first. What came before the clock was set back stays before what came after."""
    placed = []
    for entries in newest_first:
        at = None
        for entry in entries:
            at = entry.at if at is None or entry.at <= at + _LATEST_FLUSH else at - 1
            placed.append(((at, isinstance(entry, RecordedCall), entry.num), entry))
    return [entry for _, entry in sorted(placed, key=itemgetter(0))]


def _naming_self_approval(tx: Transaction, write: RecordedWrite) -> RecordedWrite:
    if (write.kind, write.action) == (ChangeKind.HANDOFF, ChangeAction.APPROVED):
        found = tx.select(handoffs, "to_actor", "held_by", num=write.nums[0])
        if any((write.person or write.actor_id) in receivers for receivers in found):
            return write._replace(action="self-approved")
    return write


def _with_subjects(
    tx: Transaction, view: View, writes: Sequence[RecordedWrite]
) -> list[RecordedWrite]:
    subjects: dict[tuple[str, int], dict[str, Any]] = {
        (kind, num): {"subject_id": subject_id, "subject": subject}
        for kind in (_SUBJECTS.keys() | _TRACKED) & {write.kind for write in writes}
        for num, subject_id, subject in tx.rows(
            _subjects(kind, view), nums=listed(w.nums[0] for w in writes if w.kind == kind)
        )
    }
    return [write._replace(**subjects.get((write.kind, write.nums[0]), {})) for write in writes]
