"""Erases every version of a note for good. The rows stay, so that no import brings one back."""

from collections.abc import Sequence
from hashlib import sha256

from sqlalchemy import select

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.copies import ELSEWHERE, NOT_SCRUBBED, PURGED_TITLE
from aidememo_store.base.text import quoted
from aidememo_store.db.database import Database
from aidememo_store.db.transaction import Row, Transaction
from aidememo_store.repo.notes import snapshots
from aidememo_store.repo.notes.rows import append, history_at
from aidememo_store.repo.notes.tables import NoteAction, notes
from aidememo_store.repo.notes.values import NoteAddress
from aidememo_store.work.handoffs.tables import handoffs


def digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()


def rows_at(tx: Transaction, address: NoteAddress, *columns: str) -> Sequence[Row]:
    source_id, repo, topic = address
    return tx.select(notes, *columns, source_id=source_id or "", repo=repo, topic=topic)


def purge(db: Database, caller: Caller, address: NoteAddress) -> list[str]:
    """Erase a note and scrub the store's files. Returns the places that it cannot reach."""
    with db.write() as tx:
        append(tx, caller, history_at(tx, caller.view, address), NoteAction.PURGE)
        texts = erase(tx, caller, address)
    left = [] if db.scrub() else [NOT_SCRUBBED]
    left += [f"the same text in the table {quoted(table)}" for table in db.tables_holding(texts)]
    return [*left, *db.out_of_reach, ELSEWHERE]


def erase(tx: Transaction, caller: Caller, address: NoteAddress) -> set[str]:
    """Blank the versions from before the note's latest purge, and return their texts."""
    steps = sorted(map(tuple, rows_at(tx, address, "id", "num", "action", "text")))
    last = max(id_ for id_, _, action, _ in steps if action == NoteAction.PURGE)
    saved = {
        num: text for id_, num, action, text in steps if action == NoteAction.SAVE and id_ < last
    }
    for num, text in saved.items():
        blank = snapshots.to_columns(None)
        tx.update(notes, num, action=NoteAction.ERASED.value, text=digest(text), **blank)
    _erase_enclosed(tx, caller, address, texts := set(filter(None, saved.values())))
    return texts


def erase_purged(tx: Transaction, caller: Caller) -> int:
    """Apply every purge again after an import. Returns how many notes lost a text."""
    purged = tx.select(notes, *NoteAddress._fields, action=NoteAction.PURGE.value)
    addresses = dict.fromkeys(NoteAddress(source_id or None, *rest) for source_id, *rest in purged)
    return sum(bool(erase(tx, caller, address)) for address in addresses)


def _erase_enclosed(tx: Transaction, caller: Caller, address: NoteAddress, texts: set[str]) -> None:
    enclosing = select(*handoffs.c["num", "source_id", "revision", "note"])
    for num, source_id, revision, copy in tx.rows(enclosing.where(handoffs.c.note.is_not(None))):
        heading, _, text = copy.partition("\n\n")
        if heading.startswith(f"{address.name},") and text in texts:
            tx.log(caller.in_source(source_id), ChangeKind.HANDOFF, ChangeAction.PURGE, num)
            tx.update(handoffs, num, note=PURGED_TITLE, revision=revision + 1)
