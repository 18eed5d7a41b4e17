"""Logs a change to the graph or a source, with what it overwrote or removed."""

import json
from collections import defaultdict
from collections.abc import Sequence
from math import inf
from typing import Any

from sqlalchemy import or_, select

from aidememo_store.base.caller import Caller, View
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.db.statements import among, listed_if_given
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Change, Transaction
from aidememo_store.memory.graph.tables import graph_revisions
from aidememo_store.memory.graph.values import EntityRevision

_OVERWRITING = ChangeAction.RENAME, ChangeAction.DESCRIBE, ChangeAction.MERGE
_DESCRIBED = "name", "entity_type", "summary", "aliases", "tags", "source_page"


def record(
    tx: Transaction,
    caller: Caller,
    kind: ChangeKind,
    action: ChangeAction,
    num: int | None,
    /,
    **before: Any,
) -> None:
    seq = tx.log(caller, kind, action, num)
    tx.insert(graph_revisions, num=seq, before=json.dumps(before, ensure_ascii=False))


def entries(
    tx: Transaction, kind: str, *actions: str, nums: Sequence[int] | None = None
) -> list[tuple[Change, dict[str, Any]]]:
    """The journal's entries for these actions, oldest first."""
    change = changes.c
    found = (
        select(graph_revisions.c.before, *change[Change._fields])
        .join_from(graph_revisions, changes, graph_revisions.c.num == change.seq)
        .where(change.kind == kind, or_(*(change.action == action for action in actions)))
        .order_by(graph_revisions.c.num)
    )
    if nums is not None:
        found = found.where(among(change.num, "nums"))
    rows = tx.rows(found, nums=listed_if_given(nums))
    return [(Change._make(change), json.loads(before)) for before, *change in rows]


def entity_histories(
    tx: Transaction, view: View, nums: Sequence[int]
) -> defaultdict[int, list[tuple[Change, dict[str, Any]]]]:
    """For each entity, what the view's sources have overwritten, oldest first. It goes on through
    the entities that were renamed or merged into it."""
    found: defaultdict[int, list[tuple[Change, dict[str, Any]]]] = defaultdict(list)
    # For each entity to read: whose history it is part of, in which source, and up to which change.
    heirs: dict[int, list[tuple[int, str | None, float]]] = {n: [(n, None, inf)] for n in nums}
    while heirs:
        read, heirs = heirs, defaultdict(list)
        for change, before in entries(tx, ChangeKind.ENTITY, *_OVERWRITING, nums=list(read)):
            if view.source_id is not None and change.source_id not in ("", view.source_id):
                continue
            for heir, source_id, until in read[change.num]:
                if source_id in (None, change.source_id) and change.seq < until:
                    kept = {key: value for key, value in before.items() if key in _DESCRIBED}
                    found[heir].append((change, kept))
                    if (earlier := before.get("num", change.num)) != change.num:
                        heirs[earlier].append((heir, change.source_id, change.seq))
    for history in found.values():
        history[:] = sorted(dict(history).items())
    return found


def entity_revisions(tx: Transaction, view: View, num: int) -> list[EntityRevision]:
    return [
        EntityRevision(change.at, change.actor_id, change.action, before)
        for change, before in entity_histories(tx, view, [num])[num]
    ]
