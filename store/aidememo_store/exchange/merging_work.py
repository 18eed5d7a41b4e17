"""Adds arriving sessions and handoffs, and brings known ones up to date."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import func, select

from aidememo_store.caller import Caller
from aidememo_store.db.statements import among, listed
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.exchange.arrival import Arrival, ids_by_num, matched, nums_by_id
from aidememo_store.exchange.loading import HANDOFF_COLUMNS, handoff_records, session_records
from aidememo_store.exchange.records import FactRecord, HandoffRecord, SessionRecord, Stamp
from aidememo_store.exchange.staging import Located, learn_from
from aidememo_store.facts.purging import PURGED_TITLE, purge_title
from aidememo_store.facts.tables import facts, occurrences
from aidememo_store.handoffs.tables import handoff_events, handoffs
from aidememo_store.ids import SESSION_PREFIX, short_id
from aidememo_store.sessions.tables import sessions

_OFFERS = "dispatch", "release", "reassign", "send_back"
_FACT_COLUMNS = "result_fact_id", "verdict_fact_id", "remark_fact_id"


def merge_sessions(arrival: Arrival, records: Sequence[SessionRecord]) -> None:
    tx = arrival.tx
    nums = nums_by_id(tx, sessions, (key for one in records for key in (one.id, one.parent_id)))
    mine = session_records(tx, list(nums.values()))
    seen = _closings_seen(tx, [nums.get(one.id) for one in records if one.closed], mine)
    for theirs in records:
        if is_new := theirs.id not in nums:
            nums[theirs.id] = _insert_session(arrival, theirs)
            mine[nums[theirs.id]] = replace(theirs, closed=None, other_ids=[])
        num, own_id = nums[theirs.id], theirs.id.removeprefix(SESSION_PREFIX)
        old, wanted = mine[num], dict[str, Any]()
        arrival.alias(set(theirs.other_ids) - {own_id, *old.other_ids}, num)
        closed_at = old.closed.at if old.closed else seen.get(num, -1)
        if theirs.closed and theirs.closed.at > closed_at:
            wanted["closed_num"] = arrival.log(theirs.closed, old.source_id, "session", num)
            old.closed = theirs.closed
        if is_purged := theirs.title == PURGED_TITLE != old.title:
            purge_title(tx, arrival.caller, num)
        if wanted:
            tx.update(sessions, num, **wanted)
        if not is_new:
            arrival.tally("session", bool(wanted) or is_purged)
    families = Families(tx)
    for theirs in records:
        if theirs.parent_id in nums:
            families.link(nums[theirs.id], nums[theirs.parent_id or ""])


def _closings_seen(
    tx: Transaction, nums: Iterable[int | None], mine: Mapping[int, SessionRecord]
) -> dict[int, int]:
    """When each of these sessions was last closed, if it has been reopened here since."""
    if not (open_here := [num for num in nums if num and not mine[num].closed]):
        return {}
    change = changes.c
    closings = (
        select(change.num, func.max(change.at))
        .filter_by(kind="session", action="close")
        .where(change.seq > min(open_here), among(change.num, "nums"))
        .group_by(change.num)
    )
    return {row[0]: row[1] for row in tx.rows(closings, nums=listed(open_here))}


class Families:
    """Gives sessions their parents, unless one would become its own ancestor."""

    def __init__(self, tx: Transaction) -> None:
        self._tx = tx
        linked = select(*sessions.c["num", "parent_num"]).where(sessions.c.parent_num.is_not(None))
        self._parents: dict[int, int] = {row[0]: row[1] for row in tx.rows(linked)}
        self._with_children = set(self._parents.values())

    def link(self, num: int, parent_num: int) -> None:
        ancestor = parent_num
        while num in self._with_children and ancestor != num and ancestor in self._parents:
            ancestor = self._parents[ancestor]
        if ancestor != num and num not in self._parents:
            self._parents[num] = parent_num
            self._with_children.add(parent_num)
            self._tx.update(sessions, num, parent_num=parent_num)


def sessions_by_entity_id(tx: Transaction, ids: Iterable[str]) -> dict[str, int]:
    """To AideMemo a session is an entity, with an id besides its name."""
    found = nums_by_id(
        tx, sessions, (prefix + key for key in ids for prefix in ("", SESSION_PREFIX))
    )
    return {key.removeprefix(SESSION_PREFIX): num for key, num in found.items()}


def describe_if_empty(tx: Transaction, first: Mapping[int, FactRecord]) -> None:
    """For sessions that came in an earlier file than their facts."""
    held = select(occurrences.c.num).where(occurrences.c.session_num == sessions.c.num)
    empty = select(sessions.c.num).where(among(sessions.c.num, "nums"), ~held.exists())
    for num, session in session_records(tx, tx.column(empty, nums=listed(first))).items():
        learn_from(first[num], session, is_first=True)
        described = {"title": session.title, "source": session.source}
        whose = {"source_id": session.source_id or "", "actor_id": session.started.actor_id}
        tx.log(Caller(session.source_id), "session", "reindex", num)
        tx.update(sessions, num, **described, **whose)


def _insert_session(arrival: Arrival, session: SessionRecord) -> int:
    num = arrival.log(session.started, session.source_id, "session")
    arrival.tx.insert(sessions, num=num, **session_row(session))
    arrival.report.added["session"] += 1
    return num


def session_row(session: SessionRecord) -> dict[str, Any]:
    return {
        "id": session.id,
        "short_id": short_id(session.id),
        "source_id": session.source_id or "",
        "actor_id": session.started.actor_id,
        "title": session.title,
        "source": session.source,
        "created_at": session.started.at,
    }


def handoff_row(handoff: HandoffRecord, num: int, seqs: Sequence[int | None]) -> dict[str, Any]:
    """`seqs` are the numbers of its steps here."""
    offers = (s for s, step in zip(seqs, handoff.steps, strict=True) if step.action in _OFFERS)
    return {name: getattr(handoff, name) for name in HANDOFF_COLUMNS} | {
        "id": handoff.handoff_id,
        "short_id": short_id(handoff.handoff_id),
        "source_id": handoff.source_id or "",
        "offer_num": [num, *offers][-1],
    }


def merge_handoffs(arrival: Arrival, located: Sequence[Located[HandoffRecord]]) -> None:
    tx = arrival.tx
    for _, theirs in located:
        session_num, theirs.source_id = _session_of(arrival, theirs)
        cited = [*(getattr(theirs, c) for c in _FACT_COLUMNS), *(s.fact_id for s in theirs.steps)]
        fact_nums: dict[Any, int] = nums_by_id(tx, facts, cited)
        fact_ids = ids_by_num(tx, facts, fact_nums.values())
        for column in _FACT_COLUMNS:
            fact_id = getattr(theirs, column)
            setattr(theirs, column, fact_ids.get(fact_nums.get(fact_id), fact_id))
        num = nums_by_id(tx, handoffs, [theirs.handoff_id]).get(theirs.handoff_id)
        mine = handoff_records(tx, [num])[num] if num else None
        found, events = matched(mine.steps if mine else [], theirs.steps), []
        for place, step in enumerate(theirs.steps):
            if found[place] is None:
                found[place] = seq = arrival.log(step, theirs.source_id, "handoff", num)
                num = num or seq
                events.append((seq, fact_nums.get(step.fact_id), step.to_actor))
        assert num
        row = handoff_row(theirs, num, found)
        is_later = mine is not None and _progress(theirs) > _progress(mine)
        if mine is None:
            tx.insert(handoffs, num=num, session_num=session_num, **row)
            arrival.report.added["handoff"] += 1
        else:
            arrival.tally("handoff", is_later or bool(events))
        if is_later:
            tx.update(handoffs, num, **row)
            arrival.log(Stamp(tx.now, "heartbeat"), theirs.source_id, "handoff", num)
        for seq, fact_num, to_actor in events:
            tx.insert(
                handoff_events, num=seq, handoff_num=num, fact_num=fact_num, to_actor=to_actor
            )
        arrival.flush()


def _progress(handoff: HandoffRecord) -> tuple[Any, ...]:
    """A state that followed from another is never the lesser, whatever the clocks did."""
    columns = [str(getattr(handoff, name)) for name in HANDOFF_COLUMNS]
    return max(step.at for step in handoff.steps), handoff.revision, columns


def _session_of(arrival: Arrival, handoff: HandoffRecord) -> tuple[int, str | None]:
    """A handoff shares its session's source. AideMemo lets a session be deleted under one."""
    found = select(*sessions.c["num", "source_id"]).filter_by(id=handoff.session_id)
    if row := arrival.tx.first(found):
        if handoff.source_id and not row[1] and row[0] >= arrival.first_num:
            arrival.tx.update(sessions, row[0], source_id=handoff.source_id)
            return row[0], handoff.source_id
        return row[0], row[1] or None
    stand_in = SessionRecord(
        id=handoff.session_id,
        source_id=handoff.source_id,
        title=handoff.focus or handoff.session_id,
        started=Stamp(handoff.created_at, "start", handoff.from_actor),
    )
    return _insert_session(arrival, stand_in), handoff.source_id
