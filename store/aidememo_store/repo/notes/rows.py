"""Reads a note's life from its rows, and adds to it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sqlalchemy import ClauseElement, bindparam, select
from ulid import ULID

from aidememo_store.base.caller import Caller, View
from aidememo_store.base.change_names import ChangeKind
from aidememo_store.base.ids import id_at
from aidememo_store.db.statements import among, listed, prepared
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


class NoteVersion(NamedTuple):
    life: NoteHistory
    number: int


@prepared
def _steps(view: View, of_topic: bool) -> ClauseElement:
    found = select(*notes.c["id", "source_id", "repo", "topic", "action", "session_id"])
    found = found.where(visible(notes, view))
    return found.where(notes.c.topic == bindparam("topic")) if of_topic else found


@prepared
def _contents() -> ClauseElement:
    columns = notes.c[("id", "text", "actor_id", *snapshots.COLUMNS)]
    return select(*columns).where(among(notes.c.id, "ids"))


def lives(tx: Transaction, view: View, topic: str | None = None) -> dict[NoteAddress, NoteHistory]:
    found: dict[NoteAddress, NoteHistory] = {}
    rows = tx.rows(_steps(view, topic is not None), topic=topic)
    for id_, source_id, repo, its_topic, action, session_id in sorted(rows, key=lambda r: r[0]):
        address = NoteAddress(source_id or None, repo, its_topic)
        if action == NoteAction.PURGE or address not in found:
            found[address] = NoteHistory(address)
        life = found[address]
        life.last_id, life.session_id = id_, session_id or life.session_id
        if action == NoteAction.SAVE:
            life.versions.append(id_)
        if action != NoteAction.LINK:
            life.removed = action == NoteAction.REMOVE
    return found


def life_at(tx: Transaction, caller: Caller, address: NoteAddress) -> NoteHistory:
    return lives(tx, caller.view, address.topic).get(address) or NoteHistory(address)


def load(tx: Transaction, wanted: Sequence[NoteVersion]) -> list[Note]:
    ids = [life.versions[number - 1] for life, number in wanted]
    contents = {id_: columns for id_, *columns in tx.rows(_contents(), ids=listed(ids))}
    return [
        Note(
            id=id_,
            address=life.address,
            text=contents[id_][0],
            actor_id=contents[id_][1],
            saved_at=ULID.from_str(id_).milliseconds,
            snapshot=snapshots.from_columns(*contents[id_][2:]),
            version=number,
            versions=len(life.versions),
            session_id=life.session_id,
            removed=life.removed,
        )
        for id_, (life, number) in zip(ids, wanted, strict=True)
    ]


def latest(tx: Transaction, life: NoteHistory) -> Note:
    return load(tx, [NoteVersion(life, len(life.versions))])[0]


def append(
    tx: Transaction,
    caller: Caller,
    life: NoteHistory,
    action: NoteAction,
    text: str = "",
    snapshot: Snapshot | None = None,
    session_id: str | None = None,
    id_: str | None = None,
) -> None:
    source_id, repo, topic = life.address
    tx.insert(
        notes,
        num=tx.log(replace(caller, source_id=source_id), ChangeKind.NOTE, action),
        id=id_ or id_at(tx.now, after=life.last_id),
        source_id=source_id or "",
        repo=repo,
        topic=topic,
        action=action.value,
        actor_id=caller.who,
        session_id=session_id,
        text=text,
        **snapshots.to_columns(snapshot),
    )
