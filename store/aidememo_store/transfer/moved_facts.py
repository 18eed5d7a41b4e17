"""Tells a store that follows one source of the facts that have left it, without their text."""

from collections.abc import Iterator
from dataclasses import replace

from sqlalchemy import select

from aidememo_store.base.caller import GLOBAL, View, all_of
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.errors import InvalidInput
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.revising import revisions_of, writings_of
from aidememo_store.memory.facts.tables import facts
from aidememo_store.memory.sources.renames import name_now
from aidememo_store.transfer.import_writer import ImportWriter, nums_by_id
from aidememo_store.transfer.loading import fact_records, stamps_of
from aidememo_store.transfer.merging.histories import HistoryMerger
from aidememo_store.transfer.reading import RecordReader
from aidememo_store.transfer.records import FactChange, RowRecord, Stamp

MOVED_FACTS = "moved_facts"


def moved_fact_records(tx: Transaction, view: View, seqs: range) -> Iterator[RowRecord]:
    """For each fact that left the source in these changes, its latest move."""
    if view.source_id is None:
        return
    # A fact is reindexed in the source that it leaves.
    left = select(changes.c.num).filter_by(
        kind=ChangeKind.FACT, action=ChangeAction.REINDEX, source_id=view.source_id
    )
    elsewhere = select(*facts.c["num", "id", "source_id"]).where(
        facts.c.num.in_(left.where(changes.c.seq.between(seqs.start, seqs.stop - 1))),
        facts.c.source_id != view.source_id,
        visible(facts, View(None, view.actors), by_key=True),
    )
    for num, fact_id, source_id in tx.rows(elsewhere.order_by(facts.c.num)):
        for move in [one for one in revisions_of(tx, [num])[num] if "source_id" in one.after][-1:]:
            values = {"id": fact_id, "revision": move.id, "to": source_id}
            made = Stamp(*stamps_of(tx, [move.seq])[move.seq])
            yield RowRecord(table=MOVED_FACTS, values=values, logged=made)


def merge_moved_fact(import_writer: ImportWriter, record: RowRecord) -> bool:
    """Makes the same move here, if the fact is here. Returns whether that was new."""
    tx, fact_id = import_writer.tx, str(record.values.get("id"))
    if not (record.logged and (num := nums_by_id(tx, facts, [fact_id]).get(fact_id))):
        return False
    mine, held = fact_records(tx, all_of(None), [num])[num], {w[0] for w in writings_of(tx, num)}
    writings = [(place, one) for place, one in enumerate(mine.writings) if one.seq in held]
    before = [(place, one.session_id, one.observed_at) for place, one in writings]
    move = vars(record.logged) | {
        "id": record.values.get("revision"),
        "before": {"source_id": mine.source_id, "writings": before},
        "after": {
            "source_id": record.values.get("to") or None,
            "writings": [(place, None, one.observed_at) for place, one in writings],
        },
    }
    change = RecordReader(None, tx.now).checked(FactChange, move)
    target = change.after["source_id"] = name_now(tx, change.after["source_id"])
    if GLOBAL in (mine.source_id, target):
        raise InvalidInput("a fact does not become global, or stop being so, by a move")
    moved = replace(mine, source_id=target, history=[change])
    return mine.purged_at is None and HistoryMerger(import_writer, [mine]).merge(num, mine, moved)
