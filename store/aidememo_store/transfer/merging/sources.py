"""Renames and merges of sources, on their way from one store to another."""

from collections.abc import Iterator

from sqlalchemy import select
from ulid import ULID

from aidememo_store.base.caller import GLOBAL, Caller, View
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.imported import ImportReport
from aidememo_store.base.text import clean_name, quoted
from aidememo_store.db.statements import among, listed
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.tables import facts
from aidememo_store.memory.sessions.tables import sessions
from aidememo_store.memory.sources.renames import SourceMove, known_moves, names_after
from aidememo_store.memory.sources.tables import source_moves
from aidememo_store.transfer.records import FactRecord, RowRecord
from aidememo_store.transfer.staging import MOVES, Staged
from aidememo_store.upkeep.sources.moving import is_in_use, move_source


def move_records(tx: Transaction, view: View) -> Iterator[RowRecord]:
    """The moves that led to the sources in view. Every page has them, since its records already
    bear the new names."""
    names = names_after(moves := known_moves(tx))
    for move in moves:
        if view.source_id in (None, names.get(move.new, move.new)):
            yield RowRecord(table=MOVES, values=move._asdict())


def merge_moves(
    tx: Transaction, staged: Staged, report: ImportReport, shares_sources: bool
) -> None:
    """Makes the staged moves here, and then gives the staged records their sources' names here.

    Unless the other store `shares_sources` with this one, its `personal` need not be ours. A move
    is then made only if both have records of that source in common, or this store has none at all.
    """
    known, arriving = known_moves(tx), set[SourceMove]()
    for where, record in staged.moves:
        try:
            arriving.add(_checked(record))
        except InvalidInput as error:
            report.refuse(where, str(error))
    is_related = shares_sources or not (tx.last_num(facts) or tx.last_num(sessions))
    for move in sorted(arriving):
        old, new = move.ends(names_after(known))
        if move.id in {one.id for one in known}:
            continue
        if is_related or _holds_a_moved_record(tx, staged, old, move):
            known.append(move)
            tx.insert(source_moves, **move._asdict())
            tx.log(Caller(new), ChangeKind.SOURCE, ChangeAction.FOLLOW)
            report.added["row"] += 1
            _move(tx, report, old, new)
    names = names_after(known)
    # Two stores may each have renamed one source, and then the later name holds.
    for old, new in names.items():
        _move(tx, report, old, new)
    staged.follow(names)


def _move(tx: Transaction, report: ImportReport, old: str, new: str) -> None:
    if old != new and is_in_use(tx, old):
        is_merge = is_in_use(tx, new)
        move_source(tx, Caller(new), ChangeAction.MERGE if is_merge else ChangeAction.RENAME, old)
        done = "merged into" if is_merge else "renamed to"
        report.notices.append(f"The source {quoted(old)} was {done} {quoted(new)}, here too.")


def _holds_a_moved_record(tx: Transaction, staged: Staged, name: str, move: SourceMove) -> bool:
    """Whether our source has a session or fact that arrives under another name than its old one."""
    batches = ([record for _, record in batch] for batch in staged.batches(FactRecord))
    for table, groups in ((sessions, [staged.sessions]), (facts, batches)):
        held = select(table.c.num).filter_by(source_id=name).where(among(table.c.id, "ids"))
        for records in groups:
            ids = (one.id for one in records if one.source_id != move.old)
            if tx.first(held.limit(1), ids=listed(ids)):
                return True
    return False


def _checked(record: RowRecord) -> SourceMove:
    move = SourceMove(*(str(record.values.get(name) or "") for name in SourceMove._fields))
    try:
        ULID.from_str(move.id)
    except ValueError:
        raise InvalidInput(f"id {quoted(move.id)} cannot be read") from None
    if move.action not in (ChangeAction.RENAME, ChangeAction.MERGE):
        raise InvalidInput(f"a source is renamed or merged, not {quoted(move.action)}")
    for name in (move.old, move.new):
        if name == GLOBAL or clean_name(name, "source") != name:
            raise InvalidInput(f"no source is renamed from or to {quoted(name)}")
    return move
