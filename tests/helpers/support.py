"""What tests of every package share."""

import io
import json
import sys
from pathlib import Path

from sqlalchemy import select

from aidememo_store.base.caller import Caller
from aidememo_store.base.times import parse_time
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Change
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.values import Draft

AIDEMEMO = str(Path(sys.executable).with_name("aidememo"))
ANYONE = Caller()
NOON = parse_time("2026-05-04T12:00:00Z", "noon", now=0)


class Clock:
    """Stands still until a test moves it."""

    def __init__(self, now=NOON):
        self.now = now

    def __call__(self):
        return self.now


def add(store, caller, content, **fields):
    """Store one fact and return its id."""
    return store.facts.add(caller, Draft(content, **fields)).receipts[0].id


def exported(store, caller=ANYONE, part="all"):
    lines = []
    store.transfer.files.export(caller, lines.append, part)
    return "".join(lines).encode()


def imported(store, lines, caller=ANYONE):
    """Takes an export's bytes, or a list of its lines' objects."""
    if not isinstance(lines, bytes):
        lines = "\n".join(map(json.dumps, lines)).encode()
    return store.transfer.files.import_lines(caller, io.BytesIO(lines), "the file")


def changes_after(store, caller, seq):
    """The changes that the caller can see in the log, from the one after `seq`."""
    later = select(*changes.c[Change._fields]).where(changes.c.seq > seq).order_by(changes.c.seq)
    with store._db.read() as tx:
        return list(map(Change._make, tx.rows(later.where(visible(changes, caller.view)))))
