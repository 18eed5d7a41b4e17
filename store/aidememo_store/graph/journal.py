"""Logs a change to the graph or a source, with what it overwrote or removed."""

import json
from collections.abc import Sequence
from typing import Any

from sqlalchemy import case, or_, select

from aidememo_store.caller import Caller, View
from aidememo_store.db.statements import among, listed
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Change, Transaction
from aidememo_store.graph.tables import graph_revisions
from aidememo_store.graph.values import Revision
from aidememo_store.scopes.visibility import visible


def record(
    tx: Transaction, caller: Caller, kind: str, action: str, num: int | None, /, **before: Any
) -> None:
    seq = tx.log(caller, kind, action, num)
    tx.insert(graph_revisions, num=seq, before=json.dumps(before, ensure_ascii=False))


def entries(
    tx: Transaction, kind: str, *actions: str, nums: Sequence[int] | None = None
) -> list[tuple[Change, dict[str, Any]]]:
    """Oldest first."""
    change = changes.c
    found = (
        select(graph_revisions.c.before, *change[Change._fields])
        .join_from(graph_revisions, changes, graph_revisions.c.num == change.seq)
        .where(change.kind == kind, or_(*(change.action == action for action in actions)))
        .order_by(graph_revisions.c.num)
    )
    if nums is not None:
        found = found.where(among(change.num, "nums"))
    rows = tx.rows(found, nums=listed(nums or ()))
    return [(Change(*row[1:]), json.loads(row[0])) for row in rows]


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
    return [
        Revision(at, actor, action, described(json.loads(before)))
        for at, actor, action, before in rows
    ]


def described(before: dict[str, Any]) -> dict[str, Any]:
    """Without a merge's links, which are of every source."""
    shared = "name", "entity_type", "summary", "aliases", "tags", "source_page"
    return {key: value for key, value in before.items() if key in shared}
