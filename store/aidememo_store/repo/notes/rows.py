"""Reads a note's history from its rows, and adds to it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlalchemy import ClauseElement, bindparam, select
from ulid import ULID

from aidememo_store.base.caller import Caller, View
from aidememo_store.base.change_names import ChangeKind
from aidememo_store.base.ids import id_at
from aidememo_store.db.statements import prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.repo.notes import snapshots
from aidememo_store.repo.notes.tables import NoteAction, notes
from aidememo_store.repo.notes.values import Note, NoteAddress, Snapshot


@dataclass
class NoteHistory:
    address: NoteAddress
    versions: list[str] = field(default_factory=list)
    """Their ids, oldest first. A purged note has none."""
    last_id: str | None = None
    session_id: str | None = None
    removed: bool = False


@prepared
def _steps(view: View, of_topic: bool) -> ClauseElement:
    found = select(*notes.c["id", "source_id", "repo", "topic", "action", "session_id"])
    found = found.where(visible(notes, view))
    return found.where(notes.c.topic == bindparam("topic")) if of_topic else found


def find_histories(tx: Transaction, view: View, topic: str | None = None) -> list[NoteHistory]:
    found: dict[NoteAddress, NoteHistory] = {}
    rows = tx.rows(_steps(view, topic is not None), topic=topic)
    for id_, source_id, repo, its_topic, action, session_id in sorted(rows, key=lambda r: r[0]):
        address = NoteAddress(source_id or None, repo, its_topic)
        if action == NoteAction.PURGE or address not in found:
            found[address] = NoteHistory(address)
        history = found[address]
        history.last_id, history.session_id = id_, session_id or history.session_id
        if action == NoteAction.SAVE:
            history.versions.append(id_)
        if action != NoteAction.LINK:
            history.removed = action == NoteAction.REMOVE
    return list(found.values())


def history_at(tx: Transaction, view: View, address: NoteAddress) -> NoteHistory:
    """One note's history, which is empty if there is no such note."""
    found = find_histories(tx, view, address.topic)
    return next((one for one in found if one.address == address), NoteHistory(address))


def load(tx: Transaction, wanted: Sequence[tuple[NoteHistory, int]]) -> list[Note]:
    """Load versions of notes, each given by its number, counting from 1."""
    ids = [history.versions[number - 1] for history, number in wanted]
    rows = tx.select_among(notes.c.id, ids, "id", "text", "actor_id", *snapshots.COLUMNS)
    contents = {id_: columns for id_, *columns in rows}
    return [
        Note(
            id=id_,
            address=history.address,
            text=text,
            actor_id=actor_id,
            saved_at=ULID.from_str(id_).milliseconds,
            snapshot=snapshots.from_columns(*snapshot),
            version=number,
            versions=len(history.versions),
            session_id=history.session_id,
            removed=history.removed,
        )
        for id_, (history, number) in zip(ids, wanted, strict=True)
        for text, actor_id, *snapshot in [contents[id_]]
    ]


def latest(tx: Transaction, history: NoteHistory) -> Note:
    return load(tx, [(history, len(history.versions))])[0]


def append(
    tx: Transaction,
    caller: Caller,
    history: NoteHistory,
    action: NoteAction,
    text: str = "",
    snapshot: Snapshot | None = None,
    session_id: str | None = None,
    id_: str | None = None,
) -> None:
    source_id, repo, topic = history.address
    tx.insert(
        notes,
        num=tx.log(caller.in_source(source_id), ChangeKind.NOTE, action),
        id=id_ or id_at(tx.now, after=history.last_id),
        source_id=source_id or "",
        repo=repo,
        topic=topic,
        action=action.value,
        actor_id=caller.who,
        session_id=session_id,
        text=text,
        **snapshots.to_columns(snapshot),
    )
