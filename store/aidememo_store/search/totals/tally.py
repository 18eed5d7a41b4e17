"""Sorts the entries of one aggregate into those that count and those that do not."""

from collections.abc import Collection

from aidememo_store.base.progress import Progress
from aidememo_store.db.transaction import Transaction
from aidememo_store.search.totals.entries import EXCLUDED, CountedItem
from aidememo_store.search.totals.events import LoadedFacts
from aidememo_store.search.totals.figures import days_of, totals_of
from aidememo_store.search.totals.repeats import likely_repeats
from aidememo_store.search.totals.values import Op


class Tally:
    def __init__(
        self,
        tx: Transaction,
        op: Op,
        loaded: LoadedFacts,
        entries: list[CountedItem],
        exclude: Collection[int],
        include: Collection[int],
        progress: Progress,
    ) -> None:
        self.op = op
        nums = {event.num for event in loaded.events}
        self.excluded = len(nums.intersection(exclude))
        self.matched = len(nums) - self.excluded
        self.packets = loaded.packets
        self.clear = [entry for entry in entries if not entry.reading.doubt]
        self.ambiguous = [
            entry for entry in entries if entry.reading.doubt and entry.event.num not in exclude
        ]
        # Repeats are found first, so that leaving an amount out does not bring its repeat in.
        repeats = []
        for entry, reason in likely_repeats(tx, self.clear, progress) if op.sums else ():
            if entry.event.num not in include:
                entry.reason = reason
                repeats.append(entry)
        for entry in self.clear if exclude else ():
            if entry.event.num in exclude:
                entry.reason = EXCLUDED
        self.repeats = [entry for entry in repeats if entry.reason != EXCLUDED]
        self.counted = [entry for entry in self.clear if not entry.reason]
        contributors = {entry.event.fact_id for entry in self.counted}
        self.contributors = len(contributors)
        self.rewritten = sum(
            count for fact_id, count in loaded.rewritten.items() if fact_id in contributors
        )
        self.totals = totals_of(op, self.counted, self.repeats)
        self.days = days_of(self.counted, tx.zone()) if op.reads_dates else []
