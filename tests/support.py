"""What tests of every package share."""

import sys
from pathlib import Path

from aidememo_store.facts.values import Draft
from aidememo_store.times import parse_time

AIDEMEMO = str(Path(sys.executable).with_name("aidememo"))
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
