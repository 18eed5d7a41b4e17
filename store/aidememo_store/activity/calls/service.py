"""The feed of writes and calls, and who was told which fact."""

from collections.abc import Sequence

from sqlalchemy import ClauseElement, bindparam, func, select

from aidememo_store.activity.calls.recorder import CallRecorder
from aidememo_store.activity.calls.saving import CALL_COLUMNS, as_call
from aidememo_store.activity.calls.values import (
    CallReport,
    Entry,
    FeedPosition,
    RecordedCall,
    SeenAgent,
    ToldFact,
)
from aidememo_store.base.caller import Caller, View, all_of
from aidememo_store.base.errors import InvalidInput
from aidememo_store.db.database import Database
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.reading import IDS_WITH_TOMBSTONES
from aidememo_store.memory.facts.tables import facts
from aidememo_store.memory.reads.tables import calls
from aidememo_store.memory.turns.headlines import headline
from aidememo_store.memory.turns.presence import may_see_turns

_START = FeedPosition()
_LONGEST_LIST = 100_000


@prepared
def _newest(view: View, failed: bool) -> ClauseElement:
    wanted = calls.c.error.is_not(None) if failed else calls.c.told.like(bindparam("pattern"))
    found = select(*CALL_COLUMNS).where(wanted, visible(calls, view))
    return found.order_by(calls.c.at.desc(), calls.c.num.desc()).limit(bindparam("limit"))


@prepared
def _agents(view: View) -> ClauseElement:
    each = (
        select(
            func.max(calls.c.num).label("last"),
            func.count().label("calls"),
            func.count(calls.c.error).label("errors"),
        )
        .where(visible(calls, view))
        .group_by(*calls.c["actor_id", "source_id", "transport"])
        .subquery()
    )
    found = select(each.c.calls, each.c.errors, *CALL_COLUMNS).where(calls.c.num == each.c.last)
    return found.order_by(calls.c.at.desc(), calls.c.num.desc()).limit(bindparam("limit"))


@prepared
def _facts(view: View) -> ClauseElement:
    return select(*facts.c["num", "id", "fact_type", "content", "superseded_at"]).where(
        among(facts.c.num, "nums"), visible(facts, view, by_key=True), facts.c.deleted_at.is_(None)
    )


class CallLog:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._recorder = CallRecorder(db)

    def record(
        self,
        caller: Caller,
        transport: str,
        tool: str,
        summary: str = "",
        told: Sequence[str] = (),
        error: str | None = None,
    ) -> None:
        """Note a call and the ids of the facts that it returned. A person's is not noted."""
        if not (caller.operator or caller.read_only) and self._db.exists:
            report = CallReport(self._db.clock(), caller, transport, tool, summary, told, error)
            self._recorder.add(report)

    def unsaved(self) -> list[CallReport]:
        """This process's calls that may not be in the store yet."""
        return self._recorder.unsaved()

    def flush(self) -> None:
        """Write this process's calls now, rather than within a second."""
        self._recorder.flush()

    def close(self) -> None:
        self._recorder.close()

    def head(self) -> FeedPosition:
        """The feed's newest position. While it stays the same, so does the feed."""
        with self._db.read() as tx:
            return FeedPosition(tx.last_seq(), tx.last_num(calls))

    def feed(
        self,
        caller: Caller,
        limit: int = 50,
        *,
        actor_id: str | None = None,
        after: FeedPosition = _START,
        until: FeedPosition | None = None,
    ) -> list[Entry]:
        """The newest writes and calls between two marks, oldest first."""
        # It loads every table that a write can be about, which recording a call has no need of.
        from aidememo_store.activity.calls.feed import entries_between

        with self._db.read() as tx:
            until = until or self.head()
            return entries_between(tx, caller.view, actor_id or "", after, until, _checked(limit))

    def told(self, caller: Caller, entry: Entry, limit: int | None = None) -> list[ToldFact]:
        """The facts and turns that a call returned or a write changed, in order and as they are
        now. Those that are gone or out of the caller's sight are left out."""
        nums = entry.fact_nums[:limit]
        with self._db.read() as tx:
            rows = tx.rows(_facts(caller.view), nums=listed(nums))
            if len(rows) < len(nums) and may_see_turns(tx, caller.view):
                from aidememo_store.memory.turns.reading import visible_turns

                told = visible_turns(tx, caller.view, nums)
                rows = [*rows, *((t.num, t.id, "turn", headline(t.prompt), None) for t in told)]
        found = {
            num: ToldFact(fact_id, fact_type, content, superseded_at is None)
            for num, fact_id, fact_type, content, superseded_at in rows
        }
        return [found[num] for num in nums if num in found]

    def recipients(self, caller: Caller, fact_id: str, limit: int = 20) -> list[RecordedCall]:
        """The calls that returned a fact, even one since deleted, newest first. The operator
        also learns of those from outside the source, which may have relied on it too."""
        view = all_of(None) if caller.operator else caller.view
        with self._db.read() as tx:
            pattern = f"% {IDS_WITH_TOMBSTONES.num(tx, caller.view, fact_id)} %"
            rows = tx.rows(_newest(view, False), pattern=pattern, limit=_checked(limit))
        return list(map(as_call, rows))

    def errors(self, caller: Caller, limit: int = 20) -> list[RecordedCall]:
        """The calls that failed, newest first."""
        with self._db.read() as tx:
            return list(map(as_call, tx.rows(_newest(caller.view, True), limit=_checked(limit))))

    def agents(self, caller: Caller, limit: int = 50) -> list[SeenAgent]:
        """Each actor, for each source and transport that it has used, the latest first."""
        with self._db.read() as tx:
            rows = tx.rows(_agents(caller.view), limit=_checked(limit))
        return [SeenAgent(as_call(latest), total, failed) for total, failed, *latest in rows]


def _checked(limit: int) -> int:
    if limit < 1:
        raise InvalidInput(f"limit must be 1 or more, not {limit}")
    return min(limit, _LONGEST_LIST)
