"""Plans how to take back the adding and removing of relations."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from sqlalchemy import select

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.db.statements import among, listed
from aidememo_store.db.transaction import Change, Transaction
from aidememo_store.memory.graph.entities import present_num
from aidememo_store.memory.graph.journal import entries
from aidememo_store.memory.graph.lists import unpacked
from aidememo_store.memory.graph.merging import name_in
from aidememo_store.memory.graph.relating import add_relation, drop_relation
from aidememo_store.memory.graph.tables import relations
from aidememo_store.memory.graph.values import Relation
from aidememo_store.review.undo.entity_plans import shown_name
from aidememo_store.review.undo.values import Effect, UndoStep
from aidememo_store.review.undo.versions import Alteration, rolled_back

Row = dict[str, Any]


class _Key(NamedTuple):
    """A relation's identity. Its number will not do: one that is added again gets a new number."""

    source_id: str
    origin_num: int
    relation_type: str
    target_num: int


def plan_relations(tx: Transaction, caller: Caller, made: Sequence[Change]) -> Iterator[UndoStep]:
    chosen, nums = {one.seq for one in made}, {one.num for one in made}
    removals = entries(tx, ChangeKind.RELATION, ChangeAction.REMOVE)
    past = [row | {"num": change.num, "source_id": change.source_id} for change, row in removals]
    for _, deletion in entries(tx, ChangeKind.ENTITY, ChangeAction.DELETE):
        past += [
            row for taken in deletion.get("sources", {}).values() for row in taken["relations"]
        ]
    rows = tx.dicts(select(relations).where(among(relations.c.num, "nums")), nums=listed(nums))
    by_key = defaultdict[_Key | None, dict[int, Row]](dict)
    for row in (*past, *rows):
        by_key[_key(tx, row)][row["num"]] = row
    removed_by = {change.num: change.seq for change, _ in removals}
    for key, its_rows in by_key.items():
        if key is None or nums.isdisjoint(its_rows):
            continue
        held_after = dict.fromkeys(its_rows, True)
        held_after |= {removed_by[num]: False for num in its_rows if num in removed_by}
        history = [
            Alteration(seq, {"held": not held}, {"held": held})
            for seq, held in sorted(held_after.items())
        ]
        is_held = _num_of(tx, key) is not None
        is_wanted = rolled_back({"held": is_held}, history, chosen).state["held"]
        origin, target = (
            shown_name(tx, caller, key.source_id, end) for end in (key.origin_num, key.target_num)
        )
        effect = Effect("restore", "relation", f"{origin} {key.relation_type} {target}")
        latest = its_rows[max(its_rows)]
        if is_held and not is_wanted:
            yield UndoStep(effect._replace(fate="bin"), partial(_drop, tx, caller, latest))
        elif is_wanted and not is_held and all(removed_by.get(n) == n for n in its_rows):
            # Only its removal arrived, so the actor may also be the one who added it.
            yield effect.left("only another store ever had it")
        elif is_wanted and not is_held:
            yield UndoStep(effect, partial(_add, tx, caller, latest))
        elif is_held and any(
            one.action == ChangeAction.CITE and one.num in its_rows for one in made
        ):
            yield effect.left("the evidence that it added stays")


def _key(tx: Transaction, row: Row) -> _Key | None:
    """The relation by its ends as they are now, or None if one of them has been deleted."""
    source_id = row["source_id"]
    origin, target = (present_num(tx, source_id, row[end]) for end in ("origin_num", "target_num"))
    has_ends = origin and target and origin != target
    return _Key(source_id, origin or 0, row["relation_type"], target or 0) if has_ends else None


def _num_of(tx: Transaction, key: _Key) -> int | None:
    num: int | None = tx.lookup(relations.c.num, **key._asdict())
    return num


def _drop(tx: Transaction, caller: Caller, row: Row) -> None:
    """Remove a relation. Its ends are looked up anew: the revert may have renamed or deleted
    one."""
    if (key := _key(tx, row)) and (num := _num_of(tx, key)):
        drop_relation(tx, caller, num)


def _add(tx: Transaction, caller: Caller, row: Row) -> None:
    if key := _key(tx, row):
        origin = name_in(tx, key.source_id, key.origin_num)
        target = name_in(tx, key.source_id, key.target_num)
        writer = replace(caller, source_id=key.source_id, all_sources=False)
        relation = Relation(origin, key.relation_type, target)
        add_relation(tx, writer, relation, unpacked(row["evidence"]))
