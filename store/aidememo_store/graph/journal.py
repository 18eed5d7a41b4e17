"""Logs a change to the graph or a source, with what it overwrote or removed."""

import json
from typing import Any

from sqlalchemy import select

from aidememo_store.caller import Caller, View
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.graph.tables import graph_revisions
from aidememo_store.graph.values import Revision
from aidememo_store.scopes.visibility import visible


def record(
    tx: Transaction, caller: Caller, kind: str, action: str, num: int | None, **before: Any
) -> None:
    seq = tx.log(caller, kind, action, num)
    tx.insert(graph_revisions, num=seq, before=json.dumps(before, ensure_ascii=False))


def revisions_of(tx: Transaction, view: View, kind: str, num: int | None = None) -> list[Revision]:
    change = changes.c
    statement = (
        select(change.at, change.actor_id, change.action, graph_revisions.c.before)
        .join_from(graph_revisions, changes, graph_revisions.c.num == change.seq)
        .where(change.kind == kind, visible(changes, view, by_key=True))
        .order_by(graph_revisions.c.num)
    )
    rows = tx.rows(statement if num is None else statement.where(change.num == num))
    return [Revision(at, actor, action, json.loads(before)) for at, actor, action, before in rows]
