"""Plans how to take back changes to sessions, progress, features, notes and behavior maps."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from sqlalchemy import Table, select

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.ids import id_at
from aidememo_store.db.statements import among, listed
from aidememo_store.db.transaction import Change, Transaction
from aidememo_store.memory.sessions.tables import sessions
from aidememo_store.repo.behavior.revisions import Layers
from aidememo_store.repo.behavior.tables import behaviors
from aidememo_store.repo.notes import rows as note_rows
from aidememo_store.repo.notes import snapshots
from aidememo_store.repo.notes.tables import NoteAction, notes
from aidememo_store.repo.notes.values import NoteAddress
from aidememo_store.review.undo.log import logged_actions
from aidememo_store.review.undo.values import Effect, UndoStep
from aidememo_store.review.undo.versions import alterations, rolled_back, value_rolled_back
from aidememo_store.work.sessions.closing import set_closed
from aidememo_store.work.sessions.loading import load_sessions
from aidememo_store.work.tracking.checkpoint_rows import (
    append_checkpoint,
    load_checkpoint,
    load_states,
)
from aidememo_store.work.tracking.checkpoint_rules import without_finished
from aidememo_store.work.tracking.tables import checkpoints, features
from aidememo_store.work.tracking.values import Checkpoint

Row = dict[str, Any]

_CHANGED_SINCE = "changed again since"
_PROGRESS_LISTS = "completed", "next", "blocked"
_PROGRESS = "status", "in_progress", "summary", "last_action", "total", *_PROGRESS_LISTS
_CLOSES: dict[str, bool] = {ChangeAction.CLOSE: True, ChangeAction.REOPEN: False}
_STAMP = "num", "id", "at", "actor_id"


def plan_sessions(tx: Transaction, caller: Caller, made: Sequence[Change]) -> Iterator[UndoStep]:
    chosen, logs = {one.seq for one in made}, logged_actions(tx, made)
    for session in load_sessions(tx, caller.view, list(logs)):
        effect = Effect("leave", "session", session.title, "it was started", session.id)
        if session.num in chosen:
            yield UndoStep(effect)
        versions = ((seq, _CLOSES[act]) for seq, act in logs[session.num] if act in _CLOSES)
        logged, closed, _ = value_rolled_back(False, versions, chosen)
        if closed not in (logged, session.closed):
            action = ChangeAction.CLOSE if closed else ChangeAction.REOPEN
            apply = partial(set_closed, tx, caller, session, closed)
            yield UndoStep(effect._replace(fate="restore", detail=action), apply)


def _histories(
    tx: Transaction, table: Table, made: Sequence[Change], *key: str
) -> Iterator[list[Row]]:
    """All the rows, oldest first, of each record to which these changes added one."""
    named = select(*table.c[key]).where(among(table.c.num, "nums")).distinct()
    for values in sorted(map(tuple, tx.rows(named, nums=listed(one.seq for one in made)))):
        found = select(table).filter_by(**dict(zip(key, values, strict=True))).order_by(table.c.id)
        yield tx.dicts(found)


def plan_progress(tx: Transaction, caller: Caller, made: Sequence[Change]) -> Iterator[UndoStep]:
    chosen = {one.seq for one in made}
    for *_, last in _histories(tx, checkpoints, made, "session_id"):
        now = load_checkpoint(tx, last["session_id"])
        versions = ((num, _progress(one)) for num, one in load_states(tx, now.session_id))
        history = alterations(_progress(Checkpoint(now.session_id)), versions)
        wanted, overwritten = rolled_back(history[-1].after, history, chosen, _PROGRESS_LISTS)
        title = tx.lookup(sessions.c.title, id=now.session_id)
        effect = Effect("restore", "progress of", title, id=now.session_id)
        if (new := without_finished(replace(now, **wanted))) != now:
            writer = caller.in_source(last["source_id"])
            apply = partial(append_checkpoint, tx, writer, ChangeAction.REVERT, now, new)
            yield UndoStep(effect, apply)
        if overwritten:
            yield effect.left(f"{_CHANGED_SINCE}: {', '.join(overwritten)}")


def _progress(checkpoint: Checkpoint) -> Row:
    return {name: getattr(checkpoint, name) for name in _PROGRESS}


def plan_features(tx: Transaction, caller: Caller, made: Sequence[Change]) -> Iterator[UndoStep]:
    """A feature goes back whole, since its status, its steps and its verifier must agree."""
    chosen = {one.seq for one in made}
    for rows in _histories(tx, features, made, "source_id", "feature_id"):
        first, *later = rows
        versions = ((row["num"], _unstamped(row)) for row in later)
        present, wanted, overwritten = value_rolled_back(_unstamped(first), versions, chosen)
        effect = Effect("restore", "feature", first["feature_id"])
        if wanted != present:
            yield UndoStep(effect, partial(_append_feature, tx, caller, wanted, rows[-1]["id"]))
        if overwritten:
            yield effect.left(_CHANGED_SINCE)
        elif first["num"] in chosen:
            yield effect.left("it was added, and cannot be removed")


def _unstamped(row: Row) -> Row:
    return {name: value for name, value in row.items() if name not in _STAMP}


def _append_feature(tx: Transaction, caller: Caller, row: Row, latest_id: str) -> None:
    num = tx.log(caller.in_source(row["source_id"]), ChangeKind.FEATURE, ChangeAction.REVERT)
    row_id = id_at(tx.now, after=latest_id)
    tx.insert(features, num=num, id=row_id, at=tx.now, actor_id=caller.who, **row)


def plan_notes(tx: Transaction, caller: Caller, made: Sequence[Change]) -> Iterator[UndoStep]:
    chosen = {one.seq for one in made}
    for rows in _histories(tx, notes, made, "source_id", "repo", "topic"):
        address = NoteAddress(rows[0]["source_id"] or None, rows[0]["repo"], rows[0]["topic"])
        effect = Effect("restore", "note", f"{address.repo}/{address.topic}")
        present, wanted, overwritten = value_rolled_back(None, _note_texts(rows), chosen)
        if wanted != present:
            saves = [r for r in rows if (r["action"], r["text"]) == (NoteAction.SAVE, wanted)]
            apply = partial(_append_note, tx, caller, address, saves[0] if saves else None)
            yield UndoStep(effect._replace(fate="restore" if saves else "bin"), apply)
        done = {row["action"] for row in rows if row["num"] in chosen}
        reasons = {
            _CHANGED_SINCE: overwritten,
            "a purge cannot be taken back": NoteAction.PURGE in done,
            "it stays linked to its session": NoteAction.LINK in done and wanted,
        }
        if detail := "; ".join(why for why, applies in reasons.items() if applies):
            yield effect.left(detail)


def _note_texts(rows: Sequence[Row]) -> list[tuple[int, str | None]]:
    """Its text after each change since its latest purge, or None while it was removed."""
    texts: list[tuple[int, str | None]] = []
    saved = None
    for row in rows:
        if row["action"] == NoteAction.PURGE:
            texts, saved = [], None
        elif row["action"] in (NoteAction.SAVE, NoteAction.REMOVE, NoteAction.RESTORE):
            saved = row["text"] if row["action"] == NoteAction.SAVE else saved
            texts.append((row["num"], None if row["action"] == NoteAction.REMOVE else saved))
    return texts


def _append_note(tx: Transaction, caller: Caller, address: NoteAddress, saved: Row | None) -> None:
    life = note_rows.history_at(tx, caller.in_source(address.source_id).view, address)
    if saved is None:
        note_rows.append(tx, caller, life, NoteAction.REMOVE)
    else:
        snapshot = snapshots.from_columns(*(saved[name] for name in snapshots.COLUMNS))
        note_rows.append(tx, caller, life, NoteAction.SAVE, saved["text"], snapshot)


def plan_behaviors(tx: Transaction, caller: Caller, made: Sequence[Change]) -> Iterator[UndoStep]:
    chosen, parts = {one.seq for one in made}, ("text", "fork", "merge", "start", "tip")
    for rows in _histories(tx, behaviors, made, "source_id", "repo", "layer", "entry_id"):
        versions = ((row["num"], {name: row[name] for name in parts}) for row in rows)
        present, wanted, overwritten = value_rolled_back(dict.fromkeys(parts), versions, chosen)
        last = rows[-1]
        on_branch = f" on {last['layer']}" if last["layer"] else ""
        effect = Effect("restore", "behavior", f"{last['repo']}/{last['entry_id']}{on_branch}")
        if any(wanted[name] != present[name] for name in parts[:3]):
            apply = partial(_append_behavior, tx, caller, last, wanted)
            yield UndoStep(effect._replace(fate="restore" if wanted["text"] else "bin"), apply)
        if overwritten:
            yield effect.left(_CHANGED_SINCE)


def _append_behavior(tx: Transaction, caller: Caller, last: Row, parts: Row) -> None:
    layers = Layers(tx, caller.in_source(last["source_id"]), last["repo"])
    overlay = {name: value for name, value in parts.items() if name != "text"}
    layers.append(
        tx, ChangeAction.REVERT, last["layer"], last["entry_id"], parts["text"], **overlay
    )
