"""Adds and removes relations."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ClauseElement, bindparam, select

from aidememo_store.base.caller import Caller, View
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.limits import check_batch
from aidememo_store.base.redaction import Redactor
from aidememo_store.base.text import quoted
from aidememo_store.db.statements import prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.graph.details import last_deletion
from aidememo_store.memory.graph.journal import record
from aidememo_store.memory.graph.linking import ensure_use
from aidememo_store.memory.graph.lists import packed, unpacked
from aidememo_store.memory.graph.names import num_for, required_name
from aidememo_store.memory.graph.tables import relations
from aidememo_store.memory.graph.values import Relation


@prepared
def _stored() -> ClauseElement:
    named = relations.c["source_id", "origin_num", "relation_type"]
    same = (column == bindparam(column.name) for column in named)
    # Adding 0 keeps the planner off the target's index, since a hub is most often the target.
    ends_there = relations.c.target_num + 0 == bindparam("target_num")
    return select(*relations.c["num", "evidence"]).where(*same, ends_there)


def _ends(tx: Transaction, caller: Caller, relation: Relation) -> dict[str, Any]:
    return {
        "origin_num": num_for(tx, caller, relation.origin),
        "relation_type": required_name(relation.relation_type, "relation type").lower(),
        "target_num": num_for(tx, caller, relation.target),
    }


def add_relation(
    tx: Transaction, caller: Caller, relation: Relation, evidence: Sequence[str]
) -> bool:
    check_batch(len(evidence))
    row: dict[str, Any] = _ends(tx, caller, relation) | {"source_id": caller.source_id or ""}
    if row["origin_num"] == row["target_num"]:
        raise InvalidInput("an entity cannot be related to itself")
    cited = [text for given in evidence if (text := Redactor().brief(given, "evidence"))]
    stored = tx.first(_stored(), **row)
    if stored is None:
        num = tx.log(caller, ChangeKind.RELATION, ChangeAction.ADD)
        ends = row["origin_num"], row["target_num"]
        for end in ends if caller.view.source_id is None else ():
            ensure_use(tx, row["source_id"], end)
        # In a merge of stores, a deletion takes the relations that are not later than it.
        at = max(tx.now, last_deletion(tx, row["source_id"], ends) + 1)
        tx.insert(relations, num=num, weight=1.0, evidence=packed(cited), created_at=at, **row)
        return True
    num, known = stored[0], unpacked(stored[1])
    if not set(known).issuperset(cited):
        tx.log(caller, ChangeKind.RELATION, ChangeAction.CITE, num)
        tx.update(relations, num, evidence=packed([*known, *cited]))
    return False


def remove_relation(tx: Transaction, caller: Caller, relation: Relation) -> None:
    found = select(relations.c.num).filter_by(**_ends(tx, caller, relation))
    if not (nums := tx.column(found.where(visible(relations, View(caller.source_id))))):
        raise NotFound(f"no relation {quoted(' '.join(relation))}")
    for num in nums:
        drop_relation(tx, caller, num)


def drop_relation(tx: Transaction, caller: Caller, num: int) -> None:
    [was] = tx.dicts(select(relations).filter_by(num=num))
    writer = caller.in_source(was.pop("source_id"))
    record(tx, writer, ChangeKind.RELATION, ChangeAction.REMOVE, was.pop("num"), **was)
    tx.delete(relations, num=num)
