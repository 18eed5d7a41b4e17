from collections.abc import Sequence
from typing import NamedTuple

from aidememo_store.base.text import plural

SHORTEST = 8
"""A shorter text could be part of anything, such as the word that says a step has passed."""


class Recipient(NamedTuple):
    """An actor that was given the text, in a fact or a handoff."""

    actor_id: str
    source_id: str
    times: int
    last_at: int


class Leak(NamedTuple):
    fact_ids: list[str]
    """Those that hold it in any version. They are purged whole."""
    records: dict[str, int]
    """How many others of each kind hold it."""
    told: list[Recipient]
    """The latest first."""
    out_of_reach: Sequence[str] = ()
    """Where it stays after a purge. Files are named by their paths."""

    @property
    def holders(self) -> list[str]:
        """Such as "2 facts" and "1 handoff"."""
        counts = {"fact": len(self.fact_ids), **self.records}
        return [plural(count, noun) for noun, count in counts.items() if count]


class LeakPosition(NamedTuple):
    record: str
    """A hash of one of the record's `_names`."""
    size: int
    """The length of the value that held the text."""
    start: int
    end: int
    outline: str
    """See `_outline`. It tells that value from others in the record."""
