"""Records as a bound token may see them: as they are now, with nothing of other sources, of the
bin or of earlier versions, and with each change's place in the project for its number."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Table, select

from aidememo_store.base.caller import Caller, View
from aidememo_store.db.statements import among, listed
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.describing import particulars
from aidememo_store.memory.facts.reading import load_facts, load_occurrences
from aidememo_store.memory.facts.tables import facts, occurrences
from aidememo_store.memory.facts.values import Fact, Occurrence
from aidememo_store.memory.sessions.tables import sessions
from aidememo_store.team.remote.given_ids import given_for
from aidememo_store.team.replica.project_log import ProjectLog
from aidememo_store.team.replica.values import Json, resource
from aidememo_store.transfer.loading import handoff_records, session_records
from aidememo_store.transfer.records import RARE, HandoffRecord, Stamp
from aidememo_store.transfer.selection import linked
from aidememo_store.work.handoffs.tables import handoff_events, handoffs

TABLES = {"session": sessions, "fact": facts, "handoff": handoffs}
Key = tuple[str, int]
"""A record's kind and number."""


def is_present(table: Table, view: View) -> ColumnElement[bool]:
    in_view = visible(table, view, by_key=True)
    return in_view & facts.c.deleted_at.is_(None) if table is facts else in_view


class Resources:
    def __init__(self, tx: Transaction, view: View, places: ProjectLog) -> None:
        self._tx = tx
        self._view = view
        self._places = places

    def load(self, keys: Iterable[Key]) -> dict[Key, Json]:
        """These and all that they refer to, so that any page can be stored on its own. The facts
        must have been in the project; those that are no longer there become tombstones."""
        tx, wanted = self._tx, defaultdict[str, set[int]](set)
        for kind, num in keys:
            wanted[kind].add(num)
        sent = self._present(handoffs, wanted["handoff"])
        said = linked(tx, handoff_events.c.handoff_num, sent, handoff_events.c.fact_num)
        stated = self._present(facts, wanted["fact"] | said)
        worked = wanted["session"] | linked(tx, handoffs.c.num, sent, handoffs.c.session_num)
        # A fact that has gone to the bin since has still reopened its session.
        written = sorted(wanted["fact"].union(stated))
        worked |= linked(tx, occurrences.c.fact_num, written, occurrences.c.session_num)
        parents = worked = set(self._present(sessions, worked))
        while parents := linked(tx, sessions.c.num, parents, sessions.c.parent_num) - worked:
            parents = set(self._present(sessions, parents))
            worked = worked | parents
        found = self._sessions(sorted(worked))
        found |= self._facts(stated, {one["resource"]["id"] for one in found.values()})
        bodies = {one["resource"]["id"]: one["state"]["body"] for one in found.values()}
        for record_id, given in given_for(tx, Caller(self._view.source_id), bodies).items():
            bodies[record_id]["given_id"] = given
        gone = select(facts.c.num, facts.c.id).where(among(facts.c.num, "nums"))
        gone = gone.where(visible(facts, self._view._replace(source_id=None)))
        for num, fact_id in tx.rows(gone, nums=listed(wanted["fact"].difference(stated))):
            found["fact", num] = resource("fact", fact_id)
        return found | self._handoffs(sent)

    def _present(self, table: Table, nums: set[int]) -> list[int]:
        found = select(table.c.num).where(among(table.c.num, "nums"), is_present(table, self._view))
        return sorted(self._tx.column(found, nums=listed(nums))) if nums else []

    def _stamp(self, stamp: Stamp) -> Json:
        return vars(stamp) | self._placed(stamp.seq)

    def _placed(self, seq: int | None) -> Json:
        """A change's place in the project. One from another source has no place, and no actor."""
        place = self._places.of(seq)
        return {"seq": place} if place else dict.fromkeys(("seq", "actor_id", "person"))

    def _sessions(self, nums: Sequence[int]) -> dict[Key, Json]:
        records = session_records(self._tx, nums) if nums else {}
        in_view, found = {record.id for record in records.values()}, {}
        for num, record in records.items():
            body = {"session_id": record.id, "topic": record.title} | vars(record)
            body["parent_id"] = record.parent_id if record.parent_id in in_view else None
            body["started"] = self._stamp(record.started)
            closed = None if record.is_open else record.closed
            body["closed"] = closed and self._stamp(closed)
            del body["other_ids"]
            found["session", num] = resource("session", record.id, 1, body)
        return found

    def _handoffs(self, nums: Sequence[int]) -> dict[Key, Json]:
        found = {}
        for num, record in handoff_records(self._tx, nums).items() if nums else ():
            body = vars(record) | {"steps": list(map(self._stamp, record.steps))}
            body["result_digest"] = record.result_digest and self._result_digest(record)
            found["handoff", num] = resource("handoff", record.handoff_id, record.revision, body)
        return found

    def _result_digest(self, record: HandoffRecord) -> str | None:
        """The result's digest, unless the token cannot read that text. A replica takes a digest
        without its fact for a result that was removed."""
        state = select(is_present(facts, self._view), facts.c.deleted_at)
        is_here, deleted_at = self._tx.first(state.filter_by(id=record.result_fact_id)) or (0, 1)
        return record.result_digest if is_here else "0" * 16 if deleted_at else None

    def _facts(self, nums: Sequence[int], session_ids: set[str]) -> dict[Key, Json]:
        writings = defaultdict(list)
        for one in load_occurrences(self._tx, nums) if nums else ():
            writings[one.fact_num].append(self._writing(one, session_ids))
        return {
            ("fact", fact.num): resource(
                "fact", fact.id, fact.revision, _fact_body(fact, writings[fact.num])
            )
            for fact in load_facts(self._tx, nums)
        }

    def _writing(self, one: Occurrence, session_ids: set[str]) -> Json:
        return {
            "at": one.at,
            "action": "add" if one.num == one.fact_num else "repeat",
            "actor_id": one.actor_id,
            "person": one.person,
            "session_id": one.session_id if one.session_id in session_ids else None,
            "observed_at": one.observed_at,
        } | self._placed(one.num)


def _fact_body(fact: Fact, writings: Sequence[Mapping[str, Any]]) -> Json:
    """A `FactRecord`, without the history."""
    return {
        "fact_id": fact.id,
        "session_id": writings[0]["session_id"],
        "id": fact.id,
        "content": fact.content,
        "fact_type": fact.fact_type.value,
        "entities": list(fact.entities),
        **particulars(fact),
        **{name: value for name in RARE if (value := getattr(fact, name))},
        "pinned": fact.pinned,
        "revision": fact.revision,
        "writings": writings,
    }
