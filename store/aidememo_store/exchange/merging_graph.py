"""Adds arriving entities and relations, and brings known ones up to date."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import ClauseElement, bindparam, delete, select

from aidememo_store.caller import all_of
from aidememo_store.db.statements import prepared
from aidememo_store.exchange.arrival import Arrival, matched, nums_by_id
from aidememo_store.exchange.loading import (
    RELATION_KEY,
    RelationKey,
    entity_records,
    removed_relations,
)
from aidememo_store.exchange.merging_work import Families, sessions_by_entity_id
from aidememo_store.exchange.records import EntityRecord, RelationRecord
from aidememo_store.exchange.staging import Located
from aidememo_store.graph.entities import find_entities
from aidememo_store.graph.journal import record as journal
from aidememo_store.graph.lists import packed, unpacked
from aidememo_store.graph.merging import rename_entity
from aidememo_store.graph.tables import (
    entities,
    entity_names,
    entity_uses,
    graph_revisions,
    relations,
)
from aidememo_store.graph.values import UNKNOWN_TYPE

CONTINUES = "continued_from"
_EVERYONE = all_of(None)


def merge_entities(arrival: Arrival, located: Sequence[Located[EntityRecord]]) -> None:
    tx = arrival.tx
    by_id = nums_by_id(tx, entities, (record.id for _, record in located))
    by_name = find_entities(tx, _EVERYONE, [record.name for _, record in located])
    known = {*by_id.values(), *(entity.num for entity in by_name.values())}
    mine = entity_records(tx, _EVERYONE, list(known))
    deleted_from = {(change.num, change.source_id) for change, _ in arrival.deletions}
    for _, theirs in located:
        if theirs.id in arrival.deleted_entities:
            arrival.tally("entity", changed=False)
            continue
        names = {name.casefold(): name for name in (*theirs.aliases, theirs.name)}
        taken = find_entities(tx, _EVERYONE, list(names))
        namesake = taken.get(theirs.name.casefold())
        if not (num := by_id.get(theirs.id) or (namesake and namesake.num)):
            num, old = _insert(arrival, theirs), replace(theirs, sources=[], history=[])
            arrival.report.added["entity"] += 1
        else:
            arrival.flush()
            old = (mine if num in mine else entity_records(tx, _EVERYONE, [num])).pop(num)
        arrival.alias({theirs.id, *theirs.other_ids} - {old.id, *by_id.keys() & {theirs.id}}, num)
        free = {key: name for key, name in names.items() if key not in taken}
        tx.insert_many(entity_names, key=list(free), name=list(free.values()), entity_num=num)
        unused = list({source or "" for source in theirs.sources if source not in old.sources})
        unused = [source_id for source_id in unused if (num, source_id) not in deleted_from]
        for source_id in unused:
            name, key = theirs.own_names.get(source_id, (None, None))
            # Nobody reads it until its facts arrive.
            readers = "" if (source_id or None) in theirs.private_in else None
            named = {"own_name": name, "own_key": key, "readers": readers}
            tx.insert(entity_uses, source_id=source_id, entity_num=num, **named)
        if theirs.id in arrival.merged_entities:
            # The entity that it was merged into keeps its own description.
            theirs = replace(old, history=[], added=theirs.added)
        for seq, change in zip(matched(old.history, theirs.history), theirs.history, strict=True):
            if seq is None:
                seq = arrival.log(change, theirs.sources[0], "entity", num)
                tx.insert(graph_revisions, num=seq, before=json.dumps(change.before))
        if old.added is not theirs.added:
            may_rename = old.id == theirs.id and (namesake is None or namesake.num == num)
            changed = _describe(arrival, num, old, theirs, may_rename)
            if (free or unused) and not changed:
                tx.log(arrival.caller, "entity", "use", num)
            arrival.tally("entity", changed or bool(free or unused))


def _insert(arrival: Arrival, entity: EntityRecord) -> int:
    num = arrival.log(entity.added, entity.sources[0], "entity")
    row = {name: getattr(entity, name, None) for name in entities.c.keys()}  # noqa: SIM118
    row["updated_at"] = entity.updated_at or entity.created_at
    arrival.tx.insert(entities, **row | {"num": num, "tags": packed(entity.tags)})
    return num


def _describe(
    arrival: Arrival, num: int, mine: EntityRecord, theirs: EntityRecord, may_rename: bool
) -> bool:
    """The later description wins, but one that a mere mention made never does."""

    def description(entity: EntityRecord) -> tuple[Any, ...]:
        is_typed = entity.entity_type != UNKNOWN_TYPE
        return (
            is_typed,
            entity.updated_at,
            entity.entity_type,
            entity.name,
            entity.source_page or "",
        )

    loser, winner = sorted((mine, theirs), key=description)
    summarised = max((mine, theirs), key=lambda e: (e.summary_updated_at or 0, e.summary or ""))
    wanted: dict[str, Any] = {
        "entity_type": winner.entity_type,
        "source_page": winner.source_page or loser.source_page,
        "tags": list(dict.fromkeys([*mine.tags, *theirs.tags])),
        "summary": summarised.summary,
    }
    before = {name: getattr(mine, name) for name in wanted}
    is_renamed = may_rename and winner.name != mine.name
    if is_renamed:
        rename_entity(arrival.tx, arrival.caller, num, mine.name, winner.name)
    # Our own records bring the history that says what they overwrote.
    if wanted != before and not theirs.history:
        journal(arrival.tx, arrival.caller, "entity", "describe", num, **before)
    elif wanted != before:
        arrival.tx.log(arrival.caller, "entity", "import", num)
    times = {
        "updated_at": winner.updated_at or mine.updated_at,
        "summary_updated_at": summarised.summary_updated_at,
    }
    if is_renamed or wanted != before:
        arrival.tx.update(entities, num, **wanted | times | {"tags": packed(wanted["tags"])})
    return is_renamed or wanted != before


@prepared
def _relation() -> ClauseElement:
    # Adding to the others keeps the planner on one end's index.
    origin, target = relations.c["origin_num", "target_num"]
    return select(*relations.c["num", "created_at", "evidence"]).where(
        origin == bindparam("origin_num"),
        target + 0 == bindparam("target_num"),
        *(relations.c[name] == bindparam(name) for name in ("source_id", "relation_type")),
    )


class RelationMerger:
    """Of an addition and a removal, the later one holds."""

    def __init__(self, arrival: Arrival) -> None:
        self._arrival = arrival
        self._families = Families(arrival.tx)
        self._removed: dict[RelationKey, int] = {
            (change.source_id, row["origin_num"], row["relation_type"], row["target_num"]): max(
                change.at, row["created_at"]
            )
            for change, was in arrival.deletions
            for row in was["relations"]
        }
        for key, removal in removed_relations(arrival.tx).items():
            self._removed[key] = max(removal.last_change.at, self._removed.get(key, 0))

    def __call__(self, located: Sequence[Located[RelationRecord]]) -> None:
        arrival, tx = self._arrival, self._arrival.tx
        ids = {end for _, record in located for end in (record.source_id, record.target_id)}
        nums = nums_by_id(tx, entities, ids)
        session_nums = sessions_by_entity_id(tx, ids - nums.keys())
        for where, record in located:
            ends = record.source_id, record.target_id
            if ends[0] != ends[1] and nums.get(ends[0], 0) == nums.get(ends[1]):
                # Its two entities were merged here.
                arrival.tally("relation", changed=False)
            elif all(end in nums for end in ends):
                kind = record.relation_type.lower()
                self._merge(
                    (record.scope_source_id or "", nums[ends[0]], kind, nums[ends[1]]), record
                )
            elif record.relation_type == CONTINUES and all(end in session_nums for end in ends):
                self._families.link(session_nums[ends[0]], session_nums[ends[1]])
            elif not arrival.deleted_entities.isdisjoint(ends):
                arrival.tally("relation", changed=False)
            elif missing := [end for end in ends if end not in nums and end not in session_nums]:
                arrival.report.refuse(where, f"no entity has the id {missing[0]}")
            else:
                arrival.report.refuse(where, f"a session's only relation is {CONTINUES}")

    def _merge(self, key: RelationKey, record: RelationRecord) -> None:
        arrival, tx, stamp = self._arrival, self._arrival.tx, record.last_change
        row = dict(zip(RELATION_KEY, key, strict=True))
        num, created_at, cited = tx.first(_relation(), **row) or (None, 0, None)
        source_id = record.scope_source_id
        if key in self._removed and stamp.at <= self._removed[key]:
            arrival.tally("relation", changed=False)
        elif stamp.action == "remove":
            if is_news := created_at <= stamp.at:
                self._removed[key], seq = stamp.at, arrival.log(stamp, source_id, "relation", num)
                was = row | {"weight": record.weight, "evidence": packed(record.evidence)}
                del was["source_id"]
                before = json.dumps(was | {"created_at": record.created_at})
                tx.insert(graph_revisions, num=seq, before=before)
                tx.run(delete(relations).where(relations.c.num == (num or 0)))
            arrival.tally("relation", is_news)
        elif num is None:
            stamp, evidence = replace(stamp, at=record.created_at), packed(record.evidence)
            num = arrival.log(stamp, source_id, "relation")
            given = {"weight": record.weight, "evidence": evidence, "created_at": stamp.at}
            tx.insert(relations, num=num, **row, **given)
            arrival.report.added["relation"] += 1
        else:
            evidence = packed([*unpacked(cited), *record.evidence])
            if evidence != cited or stamp.at > created_at:
                tx.log(replace(arrival.caller, source_id=source_id), "relation", "cite", num)
                tx.update(relations, num, evidence=evidence, created_at=max(created_at, stamp.at))
            arrival.tally("relation", evidence != cited)
