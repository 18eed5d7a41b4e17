"""Loads stored entities, sessions, handoffs and facts as records."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict, fields
from functools import cache
from typing import Any, NamedTuple, cast

from sqlalchemy import ClauseElement, Table, select

from aidememo_store.base.caller import View
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.ids import SESSION_PREFIX
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.tables import aliases, changes
from aidememo_store.db.transaction import Change, Row, Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.chains import predecessors
from aidememo_store.memory.facts.describing import particulars
from aidememo_store.memory.facts.optional import fields_of
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.revising import State, revisions_of
from aidememo_store.memory.facts.tables import facts, occurrences
from aidememo_store.memory.graph.details import load_details, summary_time, summed_up, time_updated
from aidememo_store.memory.graph.entities import present_num
from aidememo_store.memory.graph.journal import entity_histories, entries
from aidememo_store.memory.graph.lists import unpacked
from aidememo_store.memory.graph.tables import entities, entity_uses, relations
from aidememo_store.memory.sessions.tables import sessions
from aidememo_store.transfer.import_writer import ids_by_num
from aidememo_store.transfer.records import (
    RARE,
    DetailRecord,
    EntityChange,
    EntityRecord,
    FactChange,
    FactRecord,
    FactState,
    HandoffRecord,
    RelationRecord,
    SessionRecord,
    Stamp,
    StepRecord,
    VoteRecord,
    Writing,
)
from aidememo_store.work.handoffs.tables import handoff_events, handoffs
from aidememo_store.work.learning.tables import votes
from aidememo_store.work.sessions.loading import closed_among

Held = dict[int, tuple[int | None, int | None]]
"""Occurrences by number: the session's number and `observed_at`."""


class RelationKey(NamedTuple):
    source_id: str
    origin_num: int
    relation_type: str
    target_num: int


_ENDS = "origin_num", "target_num"
_VOTE_COLUMNS = "id", "source_id", "voter", "run_id", "helpful", "harmful", "reason"
HANDOFF_COLUMNS = [one.name for one in fields(HandoffRecord) if one.name in handoffs.c]


@prepared
def _rows(table: Table, key: str, columns: tuple[str, ...]) -> ClauseElement:
    chosen = select(table.c[key], *table.c[columns]).where(among(table.c[key], "nums"))
    return chosen.order_by(*table.primary_key)


def _grouped(
    tx: Transaction, table: Table, key: str, nums: Iterable[int], *columns: str
) -> defaultdict[int, list[Row]]:
    found = defaultdict[int, list[Row]](list)
    for num, *values in tx.rows(_rows(table, key, columns), nums=listed(nums)):
        found[num].append(values)
    return found


def _rows_by_num(tx: Transaction, table: Table, nums: Sequence[int]) -> dict[int, dict[str, Any]]:
    columns = tuple(table.c.keys())
    rows = tx.rows(_rows(table, "num", columns), nums=listed(nums))
    return {num: dict(zip(columns, values, strict=True)) for num, *values in rows}


def stamps_of(tx: Transaction, seqs: Iterable[int]) -> dict[int, tuple[Any, ...]]:
    """The arguments of each change's `Stamp`."""
    columns = "at", "action", "actor_id", "person", "seq"
    rows = tx.rows(_rows(changes, "seq", columns), nums=listed(seqs))
    return {seq: tuple(stamp) for seq, *stamp in rows}


def _stamp(change: Change) -> Stamp:
    return Stamp(change.at, change.action, change.actor_id, change.person, change.seq)


def _hexadecimal(digest: int) -> str:
    return digest.to_bytes(8, signed=True).hex()


def _other_ids(tx: Transaction, nums: Sequence[int]) -> defaultdict[int, list[str]]:
    found = _grouped(tx, aliases, "num", nums, "id")
    return defaultdict(list, {num: [id_ for (id_,) in rows] for num, rows in found.items()})


def first_written(held: Held, revisions: Sequence[State]) -> Held:
    """All occurrences that there have been, before any of these earlier states changed them."""
    written = dict(held)
    for before in reversed(revisions):
        written.update((num, (session, at)) for num, session, at in before.get("writings", ()))
    return dict(sorted(written.items()))


def fact_records(tx: Transaction, view: View, nums: Sequence[int]) -> dict[int, FactRecord]:
    past, others = revisions_of(tx, nums), _grouped(tx, aliases, "num", nums, "id", "digest")
    held = _grouped(tx, occurrences, "fact_num", nums, "num", "session_num", "observed_at")
    written = {
        num: first_written({n: (s, at) for n, s, at in held[num]}, [r.before for r in past[num]])
        for num in nums
    }
    stamps = stamps_of(tx, [s for n in nums for s in (*written[n], *(r.seq for r in past[n]))])
    session_ids = ids_by_num(tx, sessions, (s for one in written.values() for s, _ in one.values()))

    def portable(state: State, places: list[int]) -> FactState:
        if "writings" in state:
            moved = [(places.index(n), session_ids.get(s), at) for n, s, at in state["writings"]]
            state = state | {"writings": moved}
        return cast(FactState, state)

    records, cast_on = {}, _vote_records(tx, view, nums)
    for fact in load_facts(tx, nums, real_ids=True):
        num, places = fact.num, list(written[fact.num])
        in_sessions = [session.removeprefix(SESSION_PREFIX) for session in fact.sessions]
        records[num] = record = FactRecord(
            id=fact.id,
            content=fact.content,
            fact_type=fact.fact_type.value,
            entity_ids=[*fact.entities.values(), *in_sessions],
            **particulars(fact),
            **fields_of(fact, RARE),
            votes=cast_on[num],
            pinned=fact.pinned,
            deleted_at=fact.deleted_at,
            revision=fact.revision,
            entities=list(fact.entities),
            other_ids={other: _hexadecimal(digest) for other, digest in others.get(num, ())},
            writings=[
                Writing(*stamps[seq], session_ids.get(session), at)  # type: ignore[call-arg]
                for seq, (session, at) in written[num].items()
            ],
            history=[
                FactChange(
                    *stamps[seq],
                    id=revision_id,
                    before=portable(before, places),
                    after=portable(after, places),
                )
                for seq, revision_id, before, after in past[num]
            ],
        )
        if not fact.content and fact.deleted_at is not None:
            [(purged_at, digest)] = tx.select(facts, "purged_at", "digest", num=num)
            record.purged_at, record.digest = purged_at, _hexadecimal(digest)
    removed = {one.id: one for one in records.values() if one.deleted_at is not None}
    for fact_id, replaced in predecessors(tx, view, removed).items():
        removed[fact_id].replaced = sorted(replaced)
    return records


def _vote_records(
    tx: Transaction, view: View, fact_nums: Sequence[int]
) -> defaultdict[int, list[VoteRecord]]:
    chosen = select(votes).where(among(votes.c.fact_num, "nums"), visible(votes, view, by_key=True))
    rows = tx.dicts(chosen.order_by(votes.c.id), nums=listed(fact_nums))
    stamps, found = stamps_of(tx, (row["num"] for row in rows)), defaultdict(list)
    for row in rows:
        said = {name: row[name] for name in _VOTE_COLUMNS if row[name]}
        found[row["fact_num"]].append(VoteRecord(*stamps[row["num"]], **said))
    return found


def entity_changes(
    tx: Transaction, view: View, nums: Sequence[int]
) -> dict[int, list[EntityChange]]:
    return {
        num: [
            EntityChange(**vars(_stamp(change)), before=before, source_id=change.source_id or None)
            for change, before in history
        ]
        for num, history in entity_histories(tx, view, nums).items()
    }


def entity_records(tx: Transaction, view: View, nums: Sequence[int]) -> dict[int, EntityRecord]:
    """The entities as the view knows them, with nothing of other sources or who works in them."""
    uses: defaultdict[int, list[Row]] = defaultdict(list)
    in_use = select(*entity_uses.c["entity_num", "source_id", "own_name", "own_key", "readers"])
    in_use = in_use.where(among(entity_uses.c.entity_num, "nums"), visible(entity_uses, view))
    for num, *use in tx.rows(in_use.order_by(entity_uses.c.source_id), nums=listed(nums)):
        uses[num].append(use)
    stamps, others, past = stamps_of(tx, nums), _other_ids(tx, nums), entity_changes(tx, view, nums)
    details, records = load_details(tx, view, nums), {}
    for num, row in _rows_by_num(tx, entities, nums).items():
        at, action, *_ = added = stamps[row.pop("num")]
        said = details[num]
        description = summed_up(said, view)
        row["updated_at"] = time_updated(row["created_at"], said)
        records[num] = EntityRecord(
            **row,
            entity_type=description.entity_type,
            aliases=description.other_names(row["name"]),
            tags=description.tags,
            source_page=description.source_page,
            summary=description.summary,
            summary_updated_at=summary_time(said),
            sources=[source_id or None for source_id, *_ in uses[num]],
            private_in=[source or None for source, *_, readers in uses[num] if readers is not None],
            own_names={source_id: (name, key) for source_id, name, key, _ in uses[num] if key},
            other_ids=others[num],
            added=Stamp(at, action, seq=num) if view.source_id else Stamp(*added),
            history=past.get(num, []),
            details=[DetailRecord(**asdict(detail)) for detail in said],
        )
    return records


def relation_records(tx: Transaction, nums: Sequence[int]) -> list[RelationRecord]:
    rows, stamps = _rows_by_num(tx, relations, nums).values(), stamps_of(tx, nums)
    ids = ids_by_num(tx, entities, (r[end] for r in rows for end in _ENDS))
    return [
        _relation_record(row, ids, Stamp(row["created_at"], *stamps[row["num"]][1:]))
        for row in rows
    ]


def removed_relations(tx: Transaction, of_any: bool = False) -> dict[RelationKey, RelationRecord]:
    """The latest removal of each relation, even if it has been added again. `of_any` includes
    those of an entity that has since left the source."""

    @cache
    def present(source_id: str, num: int) -> int | None:
        has_left = of_any and tx.has(entities, num=num)
        return present_num(tx, source_id, num) or (num if has_left else None)

    removals = {}
    for change, was in entries(tx, ChangeKind.RELATION, ChangeAction.REMOVE):
        origin, target = (present(change.source_id, was[end]) for end in _ENDS)
        if origin and target:
            key = RelationKey(change.source_id, origin, was["relation_type"], target)
            # It follows the addition, whatever the clock said.
            stamp = _stamp(change._replace(at=max(change.at, was["created_at"])))
            removals[key] = was | key._asdict(), stamp
    ids = ids_by_num(tx, entities, (row[end] for row, _ in removals.values() for end in _ENDS))
    return {key: _relation_record(row, ids, stamp) for key, (row, stamp) in removals.items()}


def _relation_record(row: dict[str, Any], ids: dict[int, str], stamp: Stamp) -> RelationRecord:
    return RelationRecord(
        source_id=ids[row["origin_num"]],
        target_id=ids[row["target_num"]],
        scope_source_id=row["source_id"] or None,
        relation_type=row["relation_type"],
        weight=row["weight"],
        evidence=unpacked(row["evidence"]),
        created_at=row["created_at"],
        last_change=stamp,
    )


def session_records(tx: Transaction, nums: Sequence[int]) -> dict[int, SessionRecord]:
    rows, others = _rows_by_num(tx, sessions, nums), _other_ids(tx, nums)
    stamps = stamps_of(tx, [*nums, *(row["closed_num"] or 0 for row in rows.values())])
    parents = ids_by_num(tx, sessions, (row["parent_num"] for row in rows.values()))
    closed = closed_among(tx, nums)
    return {
        num: SessionRecord(
            id=row["id"],
            source_id=row["source_id"] or None,
            title=row["title"],
            source=row["source"],
            parent_id=parents.get(row["parent_num"]),
            other_ids=others[num],
            started=Stamp(*stamps[num]),
            closed=Stamp(*stamps[row["closed_num"]]) if row["closed_num"] else None,
            closings=row["closings"] or 0,
            is_open=num not in closed,
        )
        for num, row in rows.items()
    }


def handoff_records(tx: Transaction, nums: Sequence[int]) -> dict[int, HandoffRecord]:
    rows = _rows_by_num(tx, handoffs, nums)
    columns = "num", "fact_num", "to_actor", "overruled", "reviewed"
    events = _grouped(tx, handoff_events, "handoff_num", nums, *columns)
    every = [event for some in events.values() for event in some]
    stamps = stamps_of(tx, (seq for seq, *_ in every))
    fact_ids = ids_by_num(tx, facts, (fact_num for _, fact_num, *_ in every))
    session_ids = ids_by_num(tx, sessions, (row["session_num"] for row in rows.values()))
    for row in rows.values():
        row["source_id"] = row["source_id"] or None
    return {
        num: HandoffRecord(
            handoff_id=row["id"],
            session_id=session_ids[row["session_num"]],
            **{name: row[name] for name in HANDOFF_COLUMNS},
            steps=[
                StepRecord(
                    *stamps[seq],
                    to_actor=to_actor,
                    fact_id=fact_ids.get(fact_num),
                    overruled=bool(overruled),
                    reviewed=bool(reviewed),
                )
                for seq, fact_num, to_actor, overruled, reviewed in events[num]
            ],
        )
        for num, row in rows.items()
    }
