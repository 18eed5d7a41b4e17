"""Adds arriving relations, and brings known ones up to date."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from sqlalchemy import ClauseElement, bindparam, select

from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.db.statements import prepared
from aidememo_store.memory.graph.details import last_deletion
from aidememo_store.memory.graph.entities import present_num
from aidememo_store.memory.graph.linking import ensure_use
from aidememo_store.memory.graph.lists import packed, unpacked
from aidememo_store.memory.graph.tables import entities, graph_revisions, relations
from aidememo_store.transfer.import_writer import ImportWriter, nums_by_id
from aidememo_store.transfer.loading import RelationKey, removed_relations
from aidememo_store.transfer.merging.sessions import SessionParents, sessions_by_entity_id
from aidememo_store.transfer.records import RelationRecord
from aidememo_store.transfer.staging import Located

CONTINUES = "continued_from"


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
    """Merges batches of relations. Of an addition and a removal, the later one holds."""

    def __init__(self, import_writer: ImportWriter) -> None:
        self._import_writer = import_writer
        self._families = SessionParents(import_writer.tx)

    @cached_property
    def _removed(self) -> dict[RelationKey, int]:
        """When each relation was removed. Read only after the entities, whose merge may change
        ends."""
        removals = removed_relations(self._import_writer.tx, of_any=True)
        return {key: removal.last_change.at for key, removal in removals.items()}

    def __call__(self, located: Sequence[Located[RelationRecord]]) -> None:
        import_writer, tx = self._import_writer, self._import_writer.tx
        ids = {end for _, record in located for end in (record.source_id, record.target_id)}
        nums = nums_by_id(tx, entities, ids)
        session_nums = sessions_by_entity_id(tx, ids - nums.keys())
        for where, record in located:
            ends, source_id = (record.source_id, record.target_id), record.scope_source_id or ""
            origin, target = (self._end(source_id, end, nums) for end in ends)
            if origin and origin == target and ends[0] != ends[1]:
                # Its two entities were merged here.
                import_writer.tally("relation", changed=False)
            elif origin and target:
                key = RelationKey(source_id, origin, record.relation_type.lower(), target)
                self._merge(key, record)
            elif record.relation_type == CONTINUES and all(end in session_nums for end in ends):
                self._families.link(session_nums[ends[0]], session_nums[ends[1]])
            elif not import_writer.purged_entities.isdisjoint(ends):
                import_writer.tally("relation", changed=False)
            elif missing := [end for end in ends if end not in nums and end not in session_nums]:
                import_writer.report.refuse(where, f"no entity has the id {missing[0]}")
            else:
                import_writer.report.refuse(where, f"a session's only relation is {CONTINUES}")

    def _end(self, source_id: str, entity_id: str, by_id: dict[str, int]) -> int | None:
        """The entity that an id of the other store stands for in one source here."""
        num = self._import_writer.entity_nums.get((entity_id, source_id)) or by_id.get(entity_id)
        return num and (present_num(self._import_writer.tx, source_id, num) or num)

    def _merge(self, key: RelationKey, record: RelationRecord) -> None:
        import_writer, tx, stamp = self._import_writer, self._import_writer.tx, record.last_change
        row, source_id, ends = key._asdict(), key.source_id, (key.origin_num, key.target_num)
        num, created_at, cited = tx.first(_relation(), **row) or (None, 0, None)
        if stamp.at <= max(self._removed.get(key, -1), last_deletion(tx, source_id, ends)):
            import_writer.tally("relation", changed=False)
        elif stamp.action == ChangeAction.REMOVE:
            if is_news := created_at <= stamp.at:
                self._removed[key] = stamp.at
                seq = import_writer.log(stamp, source_id, ChangeKind.RELATION, num)
                was = row | {"weight": record.weight, "evidence": packed(record.evidence)}
                del was["source_id"]
                before = json.dumps(was | {"created_at": record.created_at})
                tx.insert(graph_revisions, num=seq, before=before)
                tx.delete(relations, num=num)
            import_writer.tally("relation", is_news)
        elif num is None:
            stamp, evidence = replace(stamp, at=record.created_at), packed(record.evidence)
            num = import_writer.log(stamp, source_id, ChangeKind.RELATION)
            given = {"weight": record.weight, "evidence": evidence, "created_at": stamp.at}
            tx.insert(relations, num=num, **row, **given)
            for end in ends:
                ensure_use(tx, source_id, end)
            import_writer.report.added["relation"] += 1
        else:
            evidence = packed([*unpacked(cited), *record.evidence])
            if evidence != cited or stamp.at > created_at:
                import_writer.log_own(source_id, ChangeKind.RELATION, ChangeAction.CITE, num)
                tx.update(relations, num, evidence=evidence, created_at=max(created_at, stamp.at))
            import_writer.tally("relation", evidence != cited, num)
