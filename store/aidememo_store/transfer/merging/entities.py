"""Adds arriving entities, and brings known ones up to date, one source at a time.

Within a source an entity is known by its names. So when a record says that another name means it,
as after a rename or a merge, the entity that has that name here is merged into it. Of two details
for the same slot the later holds, so stores agree whichever of them merged first.
"""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from operator import attrgetter
from typing import NamedTuple

from sqlalchemy import ClauseElement, bindparam, delete, select, update

from aidememo_store.base.caller import all_of
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.ids import new_id
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.graph.deleting import is_described
from aidememo_store.memory.graph.details import (
    OTHER_NAMES,
    as_slots,
    description_in,
    last_deletion,
    load_details,
    mark,
    own_details,
    put_details,
    time_updated,
)
from aidememo_store.memory.graph.entities import find_in_source, is_used
from aidememo_store.memory.graph.journal import record as journal
from aidememo_store.memory.graph.linking import entity_with_name, name_key
from aidememo_store.memory.graph.merging import give_name, move_entity, name_in, touches
from aidememo_store.memory.graph.tables import (
    entities,
    entity_details,
    entity_names,
    entity_uses,
    graph_revisions,
    relations,
)
from aidememo_store.memory.graph.values import Description, DetailField, EntityDetail
from aidememo_store.transfer.import_writer import ImportWriter, matched, nums_by_id
from aidememo_store.transfer.loading import entity_changes
from aidememo_store.transfer.records import DetailRecord, EntityRecord
from aidememo_store.transfer.staging import Located

_KEYED = DetailField.TAG, *OTHER_NAMES


class _Candidate(NamedTuple):
    """One of the entities that turn out to be the same."""

    name: str
    details: list[EntityDetail]
    num: int | None = None


def merge_entities(import_writer: ImportWriter, located: Sequence[Located[EntityRecord]]) -> None:
    by_id = nums_by_id(import_writer.tx, entities, (record.id for _, record in located))
    for _, record in located:
        if record.id in import_writer.purged_entities:
            import_writer.tally("entity", changed=False)
        else:
            _EntityMerger(import_writer, record, by_id.get(record.id)).merge()


class _EntityMerger:
    """Merges one arriving entity."""

    def __init__(
        self, import_writer: ImportWriter, record: EntityRecord, same_id: int | None
    ) -> None:
        self._import_writer, self._tx, self._record = import_writer, import_writer.tx, record
        self._same_id = same_id
        """The entity here that has the record's id."""
        self._inserted: int | None = None
        self._changed = False

    def merge(self) -> None:
        record, import_writer = self._record, self._import_writer
        by_source: dict[str, list[EntityDetail]] = {source or "": [] for source in record.sources}
        for detail in self._foreign_details() if record.details is None else record.details:
            by_source.setdefault(detail.source_id or "", []).append(_as_detail(detail))
        nums = {source: self._merge_in(source, details) for source, details in by_source.items()}
        import_writer.entity_nums.update(((record.id, source), num) for source, num in nums.items())
        if nums:
            other_ids = {record.id, *record.other_ids}
            known = nums_by_id(self._tx, entities, other_ids)
            import_writer.alias(other_ids - known.keys(), next(iter(nums.values())))
            self._keep_history(nums)
        if self._inserted and not self._same_id:
            import_writer.report.added["entity"] += 1
        # An input may name an entity any number of times, as the end of each of its relations.
        elif not (nums and import_writer.counted_entities.issuperset(nums.values())):
            import_writer.tally("entity", self._changed, min(nums.values(), default=0))
        import_writer.counted_entities.update(nums.values())

    def _merge_in(self, source_id: str, theirs: list[EntityDetail]) -> int:
        """Merge what one source says of the entity. Returns its number in that source."""
        tx, record = self._tx, self._record
        name = record.own_names.get(source_id, (None,))[0] or record.name
        is_live = (source_id or None) in record.sources
        num, since = self._holder(source_id, name, is_live)
        mine = own_details(tx, source_id, num)
        # What was said under a name before it came to mean this entity was of another one.
        news = _newer([one for one in theirs if one.at > since], mine)
        self._apply(source_id, num, news)
        if since >= 0 and not is_live:
            # The name's own entity keeps the deletion too, for when the name is used again.
            named = self._namesake(source_id)
            self._apply(source_id, named, _newer(theirs, own_details(tx, source_id, named)))
        # A name that a deletion here had voided counts again once their record knows of that.
        deleted_at = max((d.at for d in theirs if d.field is DetailField.DELETED), default=-1)
        claims = theirs if any(one.field is DetailField.DELETED for one in news) else news
        others = self._claimed(source_id, num, claims, deleted_at) if is_live else []
        was_deleted = last_deletion(tx, source_id, [num]) >= 0
        is_wanted = is_live and (not was_deleted or is_described(tx, source_id, num))
        candidates = [_Candidate(name, theirs), *others]
        if is_used(tx, source_id, num):
            candidates.append(_Candidate(name_in(tx, source_id, num), mine, num))
            if is_wanted and (source_id or None) not in record.private_in:
                self._disclose(source_id, num)
        elif is_wanted:
            self._use(source_id, num, name)
        may_differ = others or since >= 0 or _named_at(news) >= 0
        if is_live and may_differ and is_used(tx, source_id, num):
            return self._join(source_id, num, candidates)
        return num

    def _holder(self, source_id: str, name: str, is_live: bool) -> tuple[int, int]:
        """The entity that the name means here, and since when if it is an alias there, else -1."""
        tx, key = self._tx, name.casefold()
        if found := find_in_source(tx, source_id, name):
            if name_in(tx, source_id, found.num).casefold() == key:
                return found.num, -1
            details = load_details(tx, all_of(source_id), [found.num])[found.num]
            meaning = [one for one in details if one.key == key and one.field in OTHER_NAMES][-1]
            if is_live or meaning.field is DetailField.FORMER_NAME:
                return found.num, meaning.at
        if self._same_id and is_live and self._was_renamed_there(source_id, self._same_id):
            return self._same_id, -1
        return self._namesake(source_id), -1

    def _namesake(self, source_id: str) -> int:
        """The entity of the record's name that the source does not have yet, made if need be."""
        namesake = entity_with_name(self._tx, self._record.name)
        if namesake and not is_used(self._tx, source_id, namesake.num):
            return namesake.num
        return self._insert(is_name_taken=namesake is not None)

    def _was_renamed_there(self, source_id: str, num: int) -> bool:
        """Follows a rename that kept the id, if the record is the later, and keeps the id too."""
        tx, record = self._tx, self._record
        if not is_used(tx, source_id, num):
            return False
        name, mine = name_in(tx, source_id, num), own_details(tx, source_id, num)
        if record.details is None:
            # AideMemo keeps no former name, only the time of the latest change.
            created_at = tx.lookup(entities.c.created_at, num=num)
            if record.updated_at <= time_updated(created_at, mine):
                return True
            former = EntityDetail(
                source_id, DetailField.FORMER_NAME, name.casefold(), name, 0, record.updated_at
            )
            put_details(tx, num, [former])
        else:
            theirs = [_as_detail(d) for d in record.details if (d.source_id or "") == source_id]
            was_so_named = any(
                one.key == name.casefold() and one.value and one.field is DetailField.FORMER_NAME
                for one in theirs
            )
            # After a deletion the name may be in use again, for something else.
            latest_here = max(_named_at(mine), last_deletion(tx, source_id, [num]))
            if not was_so_named or _named_at(theirs) <= latest_here:
                return False
        details = own_details(tx, source_id, num)
        self._same_id = give_name(tx, self._import_writer.caller, [source_id], num, record.name)
        # While another source knows it by the old name, it moves to a new row without them.
        put_details(tx, self._same_id, details)
        self._log(source_id, ChangeAction.RENAME, self._same_id)
        return True

    def _insert(self, is_name_taken: bool) -> int:
        record, import_writer = self._record, self._import_writer
        # A second one, for another source, is no change of the other store's.
        is_first = not (self._inserted or self._same_id)
        added = record.added if is_first else replace(record.added, seq=None)
        source_id = next(iter(record.sources), None)
        self._inserted = num = import_writer.log(added, source_id, ChangeKind.ENTITY)
        entity_id = record.id if is_first else new_id()
        self._tx.insert(
            entities, num=num, id=entity_id, name=record.name, created_at=record.created_at
        )
        key = name_key(record.name, num, [record.name.casefold()] * is_name_taken)
        self._tx.insert(entity_names, key=key, name=record.name, entity_num=num)
        return num

    def _use(self, source_id: str, num: int, name: str) -> None:
        own = name if source_id in self._record.own_names else None
        # Nobody reads it until its facts arrive.
        readers = "" if (source_id or None) in self._record.private_in else None
        named = {"own_name": own, "own_key": own and own.casefold(), "readers": readers}
        self._tx.insert(entity_uses, source_id=source_id, entity_num=num, **named)
        self._log(source_id, ChangeAction.USE, num)

    def _disclose(self, source_id: str, num: int) -> None:
        """Make an entity known to its whole source, as it is in the other store."""
        use = {"source_id": source_id, "entity_num": num}
        if self._tx.lookup(entity_uses.c.readers, **use) is not None:
            self._tx.run(update(entity_uses).filter_by(**use).values(readers=None))
            self._log(source_id, ChangeAction.USE, num)

    def _apply(self, source_id: str, num: int, news: list[EntityDetail]) -> None:
        if not news:
            return
        tx, writer = self._tx, self._import_writer.caller.in_source(source_id)
        # Our own records bring the history that says what they overwrote.
        is_unrecorded = num != self._inserted and not self._record.history
        if is_unrecorded and (old := description_in(tx, source_id, num)) != Description():
            journal(tx, writer, ChangeKind.ENTITY, ChangeAction.DESCRIBE, num, **asdict(old))
        put_details(tx, num, news)
        self._log(source_id, ChangeAction.IMPORT, num)
        if any(one.field is DetailField.DELETED for one in news):
            _drop_deleted_relations(tx, source_id, num)

    def _claimed(
        self, source_id: str, num: int, news: list[EntityDetail], deleted_at: int
    ) -> list[_Candidate]:
        """The other entities here that these details say are this one, unless one was deleted
        after both the claim and `deleted_at`, the last deletion that the record knows of."""
        claims = [one for one in news if one.value and one.field in OTHER_NAMES]
        if not claims or self._record.details is None:
            return []
        tx, formers = self._tx, [c.key for c in claims if c.field is DetailField.FORMER_NAME]
        nums = set(tx.column(_formerly_named(), keys=listed(formers), source=source_id))
        for claim in claims:
            found = find_in_source(tx, source_id, claim.key)
            is_so_named = found and name_in(tx, source_id, found.num).casefold() == claim.key
            known_until = max(claim.at - 1, deleted_at)
            if found and is_so_named and known_until >= last_deletion(tx, source_id, [found.num]):
                nums.add(found.num)
        return [
            _Candidate(name_in(tx, source_id, other), own_details(tx, source_id, other), other)
            for other in sorted(nums - {num})
            if is_used(tx, source_id, other)
        ]

    def _join(self, source_id: str, num: int, candidates: list[_Candidate]) -> int:
        """Make one entity of the candidates. The name that was chosen last remains, unless it was
        made an alias after that."""
        tx, writer = self._tx, self._import_writer.caller.in_source(source_id)
        said = [detail for candidate in candidates for detail in candidate.details]
        claims = (one for one in said if one.value and one.field in OTHER_NAMES)
        aliased_at = {one.key: one.at for one in sorted(claims, key=attrgetter("at"))}

        def standing(candidate: _Candidate) -> tuple[bool, int, str]:
            named_at = _named_at(candidate.details)
            return (
                named_at >= aliased_at.get(candidate.name.casefold(), -1),
                named_at,
                candidate.name,
            )

        name, before = max(candidates, key=standing).name, name_in(tx, source_id, num)
        for other_name, other_details, other in candidates:
            if other not in (None, num):
                gone = {"name": other_name, "num": other}
                gone |= asdict(description_in(tx, source_id, other))
                journal(tx, writer, ChangeKind.ENTITY, ChangeAction.MERGE, num, **gone)
                carried = [one for one in other_details if one.field is not DetailField.DELETED]
                put_details(tx, num, _newer(carried, own_details(tx, source_id, num)))
                move_entity(tx, writer, other, num)
                self._changed = True
        details, at = own_details(tx, source_id, num), max((one.at for one in said), default=0)
        known = {one.key for one in details if one.value and one.field in OTHER_NAMES}
        names = {
            candidate.name.casefold(): candidate.name for candidate in candidates if candidate.num
        }
        details += [
            EntityDetail(source_id, DetailField.FORMER_NAME, key, former, 0, at)
            for key, former in names.items()
            if key not in (*known, name.casefold())
        ]
        if name != before:
            num = give_name(tx, writer, [source_id], num, name)
            self._log(source_id, ChangeAction.RENAME, num)
        put_details(tx, num, details)
        _drop_deleted_relations(tx, source_id, num)
        return num

    def _log(self, source_id: str, action: ChangeAction, num: int) -> None:
        self._changed = True
        if num != self._inserted or action == ChangeAction.RENAME:
            self._import_writer.log_own(source_id, ChangeKind.ENTITY, action, num)

    def _foreign_details(self) -> list[DetailRecord]:
        """The details of a record that has one description for all its sources. What any source
        here has already said of the entity is not spread to the others."""
        record, known = self._record, set()
        if self._same_id:
            details = load_details(self._tx, all_of(None), [self._same_id])[self._same_id]
            said = (one for one in details if one.field is not DetailField.ADDED)
            known = {(one.key or one.field, one.value) for one in said}
        described = record.entity_type, record.summary, record.source_page
        slots = as_slots(Description(*described, record.tags, record.aliases))
        if record.updated_at > record.created_at:
            slots |= mark(DetailField.ADDED)
        if record.summary_updated_at is not None:
            slots.setdefault((DetailField.SUMMARY, ""), (None, 0))
        times = {DetailField.SUMMARY: record.summary_updated_at or record.updated_at}
        return [
            DetailRecord(
                source_id=source_id,
                field=field,
                key=key,
                value=value,
                position=position,
                at=times.get(field, record.updated_at),
            )
            for source_id in record.sources
            for (field, key), (value, position) in slots.items()
            if (key or field, value) not in known
        ]

    def _keep_history(self, nums: dict[str, int]) -> None:
        theirs, first = self._record.history, next(iter(nums))
        if not theirs:
            return
        self._import_writer.flush()
        past = entity_changes(self._tx, all_of(None), list(set(nums.values())))
        mine = list({change.seq: change for some in past.values() for change in some}.values())
        for seq, change in zip(matched(mine, theirs), theirs, strict=True):
            if seq is None:
                source_id = first if self._record.details is None else change.source_id or ""
                num = nums.get(source_id, nums[first])
                seq = self._import_writer.log(change, source_id, ChangeKind.ENTITY, num)
                self._tx.insert(graph_revisions, num=seq, before=json.dumps(change.before))


def _drop_deleted_relations(tx: Transaction, source_id: str, num: int) -> None:
    """Delete an entity's relations that are not later than its last deletion."""
    older = relations.c.created_at <= last_deletion(tx, source_id, [num])
    tx.run(delete(relations).filter_by(source_id=source_id).where(touches(num), older))


@prepared
def _formerly_named() -> ClauseElement:
    detail = entity_details.c
    return select(detail.entity_num).where(
        detail.field == DetailField.FORMER_NAME.value,
        among(detail.key, "keys"),
        detail.source_id == bindparam("source"),
        detail.value.is_not(None),
    )


def _as_detail(record: DetailRecord) -> EntityDetail:
    key, value = (record.key or "").casefold() if record.field in _KEYED else "", record.value
    if value and record.field in _KEYED and value.casefold() != key:
        value = key
    return EntityDetail(
        record.source_id or "", record.field, key, value or None, record.position, record.at
    )


def _newer(theirs: Sequence[EntityDetail], mine: Sequence[EntityDetail]) -> list[EntityDetail]:
    ranks = {one.slot: one.rank for one in mine}
    later = (one for one in theirs if one.slot not in ranks or one.rank > ranks[one.slot])
    return list({one.slot: one for one in sorted(later, key=attrgetter("rank"))}.values())


def _named_at(details: Sequence[EntityDetail]) -> int:
    namings = (one.at for one in details if one.field is DetailField.NAMED and one.value)
    return max(namings, default=-1)
