"""Makes a replica's records equal to those that arrive. Nothing is merged, and no past is kept.

A record's number is its place in the project, so records stand in the server's order however
they arrive. The replica's own numbers start far above, and tell its readers what has changed.
"""

import json
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from sqlalchemy import Table, delete, select, update

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.redaction import MARK
from aidememo_store.db.schema import declared
from aidememo_store.db.statements import among, listed
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import REPLICA_SEQS_FROM, Change, Transaction
from aidememo_store.memory.facts.columns import digest_of, searched
from aidememo_store.memory.facts.counts import count_out
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.revising import state_of
from aidememo_store.memory.facts.tables import fact_entities, fact_tags, facts, occurrences
from aidememo_store.memory.graph.linking import EntityLinker
from aidememo_store.memory.graph.tables import entities, entity_names, entity_uses
from aidememo_store.memory.keywords import index, postings
from aidememo_store.memory.sessions.tables import sessions
from aidememo_store.search.meaning.tables import vectors
from aidememo_store.team.remote.given_ids import remember
from aidememo_store.team.replica.tables import mirrored
from aidememo_store.team.replica.values import Json
from aidememo_store.transfer.import_writer import nums_by_id
from aidememo_store.transfer.merging.facts import fact_row, insert_parts
from aidememo_store.transfer.merging.handoffs import handoff_row
from aidememo_store.transfer.merging.sessions import session_row
from aidememo_store.transfer.reading import RecordReader
from aidememo_store.transfer.records import FactRecord, HandoffRecord, SessionRecord, Stamp
from aidememo_store.upkeep.purge.facts import unindex
from aidememo_store.work.handoffs.tables import handoff_events, handoffs

R = TypeVar("R")


def empty(tx: Transaction) -> None:
    """Delete every row, which leaves a replica of nothing."""
    tx.mirroring = True
    seq = max(tx.last_seq() + 1, REPLICA_SEQS_FROM)
    postings.remove(tx, tx.column(select(facts.c.num)))
    postings.forget_removed(tx)
    for table in reversed(declared().sorted_tables):
        tx.delete(table)
    nobody = "", None, None
    tx.log_earlier([Change(seq, tx.now, *nobody, ChangeKind.SOURCE, ChangeAction.RESET, seq)])


class Mirroring:
    def __init__(self, tx: Transaction, project_id: str) -> None:
        tx.mirroring = True
        self.removed_text = False
        self._tx = tx
        self._writer = Caller(project_id)
        self._reader = RecordReader(project_id, tx.now)
        self._stamps: dict[int, Change] = {}

    def take(self, resources: Sequence[Json]) -> None:
        if not resources:
            return
        tx, news = self._tx, self._keep_changed(resources)

        def records(kind: str, shape: type[R], among_these: Iterable[Json]) -> list[R]:
            named = (one for one in among_these if one["resource"]["kind"] == kind)
            bodies = (one["state"]["body"] for one in named if "body" in one["state"])
            return [self._reader.checked(shape, body) for body in bodies]

        self._sessions(records("session", SessionRecord, news))
        self._facts(
            records("fact", FactRecord, news),
            [one["resource"]["id"] for one in news if "body" not in one["state"]],
        )
        for one in news:
            if given_id := one["state"].get("body", {}).get("given_id"):
                remember(tx, self._writer, one["resource"]["kind"], given_id, one["resource"]["id"])
        # Even an unchanged handoff, since its evidence may be back.
        self._handoffs(records("handoff", HandoffRecord, resources))
        self._delete(changes.c.seq, self._stamps)
        tx.log_earlier(list(self._stamps.values()))
        tx.log(self._writer, ChangeKind.SOURCE, ChangeAction.PULL)

    def _keep_changed(self, resources: Sequence[Json]) -> list[Json]:
        """Keeps each as it came, and returns those that differ from the last time."""
        arrived = {one["resource"]["id"]: one for one in resources}
        bodies = {id_: one["state"].get("body") for id_, one in arrived.items()}
        texts = {id_: body and json.dumps(body) for id_, body in bodies.items()}
        kept = select(*mirrored.c["id", "body"]).where(among(mirrored.c.id, "ids"))
        for record_id, text in self._tx.rows(kept, ids=listed(arrived)):
            if text == texts[record_id]:
                del arrived[record_id]
            else:
                self.removed_text |= (texts[record_id] or "").count(MARK) > (text or "").count(MARK)
        self._delete(mirrored.c.id, arrived)
        self._tx.insert_many(
            mirrored,
            id=list(arrived),
            kind=[one["resource"]["kind"] for one in arrived.values()],
            revision=[one["revision"] for one in arrived.values()],
            body=[texts[record_id] for record_id in arrived],
        )
        return list(arrived.values())

    def _sessions(self, records: Sequence[SessionRecord]) -> None:
        tx = self._tx
        nums = nums_by_id(tx, sessions, (key for one in records for key in (one.id, one.parent_id)))
        known = set(nums)
        for one in records:
            nums[one.id] = nums.get(one.id) or self._log(one.started, ChangeKind.SESSION)
        for one in records:
            num, row = nums[one.id], session_row(one)
            row["parent_num"] = nums.get(one.parent_id or "")
            row["closed_num"] = one.closed and self._log(one.closed, ChangeKind.SESSION, num)
            if one.id in known:
                title = tx.lookup(sessions.c.title, num=num)
                self.removed_text |= title != one.title
            self._put(sessions, num, row, one.id in known)

    def _facts(self, records: Sequence[FactRecord], gone_ids: Sequence[str]) -> None:
        tx = self._tx
        known = nums_by_id(tx, facts, [*(one.id for one in records), *gone_ids])
        gone = [known[fact_id] for fact_id in gone_ids if fact_id in known]
        unlinked = self._remove_parts(known, {one.id: one for one in records})
        if gone:
            self.removed_text = True
            cited = update(handoff_events).where(among(handoff_events.c.fact_num, "nums"))
            tx.run(cited.values(fact_num=None), nums=listed(gone))
            self._delete(vectors.c.fact_num, gone)
            self._delete(facts.c.num, gone)
        numbered = [
            (known.get(r.id) or self._log(r.writings[0], ChangeKind.FACT), r) for r in records
        ]
        if numbered:
            self._write_facts(sorted(numbered, key=lambda pair: pair[0]), set(known))
        self._drop_unused(unlinked)
        if changed := [*gone, *(num for num, _ in numbered)]:
            actions = [ChangeAction.REINDEX] * len(changed)
            tx.log_many(self._writer, ChangeKind.FACT, actions, changed)

    def _remove_parts(self, known: dict[str, int], arriving: dict[str, FactRecord]) -> list[int]:
        """Remove all but the facts' own rows. Returns the entities that they had."""
        if not (nums := list(known.values())):
            return []
        tx, worded = self._tx, ("content", "title", "entities", "tags")
        reworded = {
            fact.num: state
            for fact in load_facts(tx, nums)
            for state in [state_of(fact)]
            if any(state[key] != getattr(arriving.get(fact.id), key, None) for key in worded)
        }
        # A later tombstone could not tell which words an earlier version has left behind.
        if reworded:
            unindex(tx, list(reworded), list(reworded.values()))
        index.remove(tx, nums)
        count_out(tx, nums)
        links = select(fact_entities.c.entity_num).where(among(fact_entities.c.fact_num, "nums"))
        linked = tx.column(links.distinct(), nums=listed(nums))
        for table in (fact_entities, fact_tags, occurrences):
            self._delete(table.c.fact_num, nums)
        return linked

    def _write_facts(self, numbered: Sequence[tuple[int, FactRecord]], known: set[str]) -> None:
        tx, source_id = self._tx, self._writer.source_id
        names = [name for _, one in numbered for name in one.entities]
        linker = EntityLinker(tx, self._writer, names)
        for name in set(names):
            [entity] = linker.refs([name])
            if entity.name != name:
                tx.update(entities, entity.num, name=name)
                tx.run(update(entity_names).filter_by(entity_num=entity.num).values(name=name))
        documents = [(num, searched(r), linker.refs(r.entities), r.tags) for num, r in numbered]
        in_sessions = (writing.session_id for _, one in numbered for writing in one.writings)
        session_nums: dict[Any, int] = nums_by_id(tx, sessions, in_sessions)
        fresh, held = [], []
        for (num, one), terms in zip(numbered, index.add(tx, source_id, documents), strict=True):
            session_num = session_nums.get(one.writings[0].session_id)
            digest = digest_of(source_id, one.content, one.title)
            row = fact_row(num, one, digest, terms, session_num)
            if one.id in known:
                self._put(facts, row.pop("num"), row, is_known=True)
            else:
                fresh.append(row)
            for writing in one.writings:
                seq = self._log(writing, ChangeKind.FACT, num)
                held.append((num, seq, session_nums.get(writing.session_id), writing.observed_at))
        insert_parts(tx, fresh, documents, held)

    def _drop_unused(self, entity_nums: Sequence[int]) -> None:
        used = select(fact_entities.c.fact_num).where(fact_entities.c.entity_num == entities.c.num)
        unused = select(entities.c.num).where(among(entities.c.num, "nums"), ~used.exists())
        nums = self._tx.column(unused, nums=listed(entity_nums))
        for key in (entity_names.c.entity_num, entity_uses.c.entity_num, entities.c.num):
            self._delete(key, nums)

    def _handoffs(self, records: Sequence[HandoffRecord]) -> None:
        tx = self._tx
        known = nums_by_id(tx, handoffs, (one.handoff_id for one in records))
        session_nums = nums_by_id(tx, sessions, (one.session_id for one in records))
        cited = (step.fact_id for one in records for step in one.steps)
        fact_nums: dict[Any, int] = nums_by_id(tx, facts, cited)
        self._delete(handoff_events.c.handoff_num, known.values())
        for one in records:
            num = known.get(one.handoff_id) or self._log(one.steps[0], ChangeKind.HANDOFF)
            seqs = [self._log(step, ChangeKind.HANDOFF, num) for step in one.steps]
            row = handoff_row(one, num, seqs) | {"session_num": session_nums[one.session_id]}
            self._put(handoffs, num, row, one.handoff_id in known)
            tx.insert_many(
                handoff_events,
                num=seqs,
                handoff_num=num,
                fact_num=[fact_nums.get(step.fact_id) for step in one.steps],
                to_actor=[step.to_actor for step in one.steps],
                overruled=[step.overruled or None for step in one.steps],
                reviewed=[step.reviewed or None for step in one.steps],
            )

    def _log(self, stamp: Stamp, kind: ChangeKind, num: int | None = None) -> int:
        """Log a change at its place. One made in another source has none, and gets a new number."""
        stamp.seq = stamp.seq or self._tx.log_many(self._writer, kind, [stamp.action], [None])[0]
        seq = stamp.seq
        who = self._writer.source_id or "", stamp.actor_id, stamp.person
        self._stamps[seq] = Change(seq, stamp.at, *who, kind, stamp.action, num or seq)
        return seq

    def _put(self, table: Table, num: int, row: Json, is_known: bool) -> None:
        if is_known:
            self._tx.update(table, num, **row)
        else:
            self._tx.insert(table, num=num, **row)

    def _delete(self, key: Any, values: Iterable[int | str]) -> None:
        if wanted := list(values):
            self._tx.run(delete(key.table).where(among(key, "keys")), keys=listed(wanted))
