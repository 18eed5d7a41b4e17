"""Logs a change to the graph or a source, with what it overwrote or removed."""

import json
from typing import Any

from sqlalchemy import case, select

from aidememo_store.caller import Caller, View
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.graph.tables import graph_revisions
from aidememo_store.graph.values import Revision
from aidememo_store.scopes.visibility import visible


def record(
    tx: Transaction, caller: Caller, kind: str, action: str, num: int | None, /, **before: Any
) -> None:
    seq = tx.log(caller, kind, action, num)
    tx.insert(graph_revisions, num=seq, before=json.dumps(before, ensure_ascii=False))


def entity_revisions(tx: Transaction, view: View, num: int) -> list[Revision]:
    """All sources share an entity, so they share its past too, but not each other's actors."""
    change = changes.c
    rows = tx.rows(
        select(
            change.at,
            case((visible(changes, view), change.actor_id)),
            change.action,
            graph_revisions.c.before,
        )
        .join_from(graph_revisions, changes, graph_revisions.c.num == change.seq)
        .where(change.kind == "entity", change.num == num)
        .order_by(graph_revisions.c.num)
    )
    return [Revision(at, actor, action, _described(before)) for at, actor, action, before in rows]


def _described(before: str) -> dict[str, Any]:
    """Without a merge's links, which are of every source."""
    shared = "name", "entity_type", "summary", "aliases"
    return {key: value for key, value in json.loads(before).items() if key in shared}
