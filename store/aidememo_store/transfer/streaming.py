"""The stream that a branch's segment and a page of a sync share: a header, records, a cursor."""

from collections import Counter
from itertools import chain
from typing import NamedTuple

from sqlalchemy import select

from aidememo_store.base.caller import View
from aidememo_store.base.progress import Progress
from aidememo_store.db.cursors import cursor_at
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.transfer.exporting import Write, line_of, records_of, write_records
from aidememo_store.transfer.merging.sources import move_records
from aidememo_store.transfer.moved_facts import moved_fact_records
from aidememo_store.transfer.purges.sending import without_hashes
from aidememo_store.transfer.reading import FORMAT, OURS, Json
from aidememo_store.transfer.row_tables import changed_row_records
from aidememo_store.transfer.selection import changed, everything


class Streamed(NamedTuple):
    counts: Counter[str]
    cursor: Json


def stream(
    tx: Transaction, view: View, write: Write, after: int, limit: int, progress: Progress
) -> Streamed:
    """Write what the next `limit` changes touched, or all of them if it is 0. The same state of the
    store always gives the same bytes."""
    head = tx.last_seq()
    following = select(changes.c.seq).where(changes.c.seq > after).order_by(changes.c.seq)
    until = (limit and tx.value(following.offset(limit - 1).limit(1))) or head
    is_whole, seqs = (after, until) == (0, head), range(after + 1, until + 1)
    chosen = everything(tx, view) if is_whole else changed(tx, view, seqs)
    clock = tx.lookup(changes.c.at, seq=until) or 0
    write(line_of({"kind": "header", "schema": 2, "upstream_clock_ms": clock, OURS: FORMAT}))
    records = chain(
        move_records(tx, view),
        records_of(tx, view, chosen),
        moved_fact_records(tx, view, seqs),
        changed_row_records(tx, view, seqs),
    )
    counts = write_records(
        without_hashes(tx, records), write, "kind", lambda n: progress("Writing", n, chosen.size)
    )
    cursor = dict.fromkeys(("entity", "fact"), cursor_at(tx, until))
    write(line_of({"kind": "cursor", **cursor}))
    return Streamed(counts, cursor)
