from collections.abc import Sequence
from typing import NamedTuple

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeKind
from aidememo_store.base.text import plural

NOBODY = "(no actor)"


class CallReport(NamedTuple):
    """A call as its front end saw it, waiting to be recorded."""

    at: int
    caller: Caller
    transport: str
    tool: str
    summary: str
    told: Sequence[str]
    """Whole or short fact ids."""
    error: str | None


class RecordedCall(NamedTuple):
    num: int
    at: int
    source_id: str
    actor_id: str | None
    transport: str
    tool: str
    summary: str
    """The query or the topic, cut short and redacted."""
    error: str | None
    fact_nums: tuple[int, ...]

    @property
    def who(self) -> str:
        return self.actor_id or NOBODY

    @property
    def verb(self) -> str:
        return self.tool

    @property
    def about(self) -> str:
        return self.error or self.summary

    @property
    def outcome(self) -> str:
        told = f"told {len(self.fact_nums):,}" if self.fact_nums else ""
        return "failed" if self.error else told


class RecordedWrite(NamedTuple):
    """Changes of one kind that were made together."""

    num: int
    """The last one's place in the change log."""
    at: int
    source_id: str
    actor_id: str | None
    person: str | None
    kind: str
    action: str
    nums: tuple[int, ...]
    partial: bool
    """It may have begun before the part of the log that was read."""
    subject_id: str | None = None
    subject: str = ""
    """The first record's text as it is now; blank once that is out of sight."""

    @property
    def fact_nums(self) -> tuple[int, ...]:
        is_of_facts = self.kind in (ChangeKind.FACT, ChangeKind.VOTE, ChangeKind.PUBLISH)
        return self.nums if is_of_facts else ()

    @property
    def who(self) -> str:
        return self.person or self.actor_id or NOBODY

    @property
    def verb(self) -> str:
        return f"{self.kind} {self.action}"

    @property
    def about(self) -> str:
        gone = self.kind == ChangeKind.FACT and self.subject_id is None
        return "(deleted or moved)" if gone else self.subject

    @property
    def outcome(self) -> str:
        count = plural(len(self.nums), "fact" if self.kind == ChangeKind.FACT else "change")
        return "" if len(self.nums) == 1 else f"at least {count}" if self.partial else count


Entry = RecordedCall | RecordedWrite


def without_idle_repeats(entries: Sequence[Entry]) -> list[Entry]:
    """Keep only the latest of equal calls that returned no fact, such as polls of an inbox."""

    def likeness(entry: Entry) -> object:
        if isinstance(entry, RecordedWrite) or entry.fact_nums or entry.error:
            return entry
        return entry.source_id, entry.actor_id, entry.tool, entry.summary

    latest = {likeness(entry): entry for entry in entries}
    return [entry for entry in entries if latest[likeness(entry)] is entry]


class FeedPosition(NamedTuple):
    """A place in the feed: the numbers of a change and of a call."""

    change: int = 0
    call: int = 0


class ToldFact(NamedTuple):
    id: str
    fact_type: str
    content: str
    current: bool


class SeenAgent(NamedTuple):
    last: RecordedCall
    calls: int
    errors: int
