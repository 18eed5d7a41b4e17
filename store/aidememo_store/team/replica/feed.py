"""`store.team.feed`: one project as it is now, and then its changes, page by page."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate

from sqlalchemy import ColumnElement, Table, case, func, select, true

from aidememo_store.base.caller import Caller, View
from aidememo_store.base.change_names import ChangeKind
from aidememo_store.base.errors import Conflict, InvalidInput, NotFound
from aidememo_store.base.limits import KIB, NAME_BYTES, check_counts, check_text
from aidememo_store.base.text import quoted
from aidememo_store.db.database import Database
from aidememo_store.db.statements import among, listed
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.tables import facts, occurrences
from aidememo_store.memory.sources.renames import new_names
from aidememo_store.team.replica.project_log import ProjectLog, ProjectLogCache
from aidememo_store.team.replica.resources import TABLES, Key, Resources, is_present
from aidememo_store.team.replica.values import (
    CONTEXT,
    LARGEST_PAGE,
    PAGE,
    Json,
    check_kind,
    check_page,
    context,
    scope_of,
)
from aidememo_store.transfer.selection import linked
from aidememo_store.work.handoffs.service import Handoffs
from aidememo_store.work.handoffs.tables import handoff_events, handoffs
from aidememo_store.work.handoffs.values import HandoffStatus

_PAGE_TEXT = 4 * KIB * KIB
_IS_OPEN = handoffs.c.status != HandoffStatus.COMPLETED.value
_ON_OPEN_WORK = facts.c.num.in_(
    select(occurrences.c.fact_num).where(
        occurrences.c.session_num.in_(select(handoffs.c.session_num).where(_IS_OPEN))
    )
)
# Open work comes first, so that it can be done while the rest arrives. No stage leaves out what
# an earlier one gave, since a handoff may be closed in between.
_STAGES: dict[str, tuple[str, ColumnElement[bool]]] = {
    "open": (ChangeKind.HANDOFF, _IS_OPEN),
    "evidence": (ChangeKind.FACT, _ON_OPEN_WORK),
    "handoffs": (ChangeKind.HANDOFF, true()),
    "sessions": (ChangeKind.SESSION, true()),
    "facts": (ChangeKind.FACT, true()),
}


class Feed:
    """Serves a project to its replicas. Every page shows records as they are when it is read, and
    carries a `mark` of the history so far. A reader that sends the latest mark back is told if that
    history has been replaced."""

    def __init__(self, db: Database, handoff_service: Handoffs) -> None:
        self._handoffs = handoff_service
        self._log_of = cache(lambda view: ProjectLogCache(db, view))

    def epoch(self, caller: Caller) -> str:
        with self._log_of(_project(caller)).read() as (_, places):
            return places.epoch

    def snapshot(
        self,
        caller: Caller,
        page: str | None = None,
        limit: int = LARGEST_PAGE,
        mark: str | None = None,
    ) -> Json:
        """One page of the project. The changes after the first page's `at_seq` complete it."""
        check_page(limit)
        view = _project(caller)
        with self._log_of(view).read() as (tx, places):
            _check_history(places, mark)
            listing = _listing(tx, view, page, limit + 1)
            shown = listing[: _fitting(tx, view, [key for _, key in listing[:limit]])]
            found = Resources(tx, view, places).load(key for _, key in shown)
            return _heading(tx, caller, places) | {
                "at_seq": places.head,
                "resources": list(found.values()),
                "next_page": shown[-1][0] if len(shown) < len(listing) else None,
                "total": None if page else sum(_count(tx, t, view) for t in TABLES.values()),
            }

    def changes(
        self,
        caller: Caller,
        after_seq: int,
        limit: int = PAGE,
        epoch: str | None = None,
        mark: str | None = None,
    ) -> Json:
        """One entry for each record that the next `limit` changes touched."""
        check_page(limit)
        check_counts(after_seq=after_seq)
        view = _project(caller)
        with self._log_of(view).read() as (tx, places):
            _check_history(places, mark, epoch, after_seq)
            seqs = places.seqs[after_seq : min(after_seq + limit, places.head)]
            of_kind = case(
                (changes.c.kind == ChangeKind.VOTE, ChangeKind.FACT), else_=changes.c.kind
            )
            log = select(of_kind, *changes.c["num", "at"]).where(among(changes.c.seq, "seqs"))
            rows = tx.rows(log.order_by(changes.c.seq), seqs=listed(seqs)) if seqs else ()
            rows = rows[: _fitting(tx, view, [(kind, num) for kind, num, _ in rows])]
            latest = {(k, num): (seq, at) for seq, (k, num, at) in enumerate(rows, after_seq + 1)}
            # A fact that is back from the bin is again the evidence of these handoffs.
            stated = [num for kind, num in latest if kind == ChangeKind.FACT]
            citing = linked(tx, handoff_events.c.fact_num, stated, handoff_events.c.handoff_num)
            found = Resources(tx, view, places).load(
                [*latest, *((ChangeKind.HANDOFF, num) for num in citing)]
            )
            heading = _heading(tx, caller, places)
        entries = [
            _entry(*latest[key], found.pop(key))
            for key in sorted(latest.keys() & found.keys(), key=latest.__getitem__)
        ]
        until = after_seq + len(rows)
        return heading | {
            "cursor": {"project_epoch": places.epoch, "after_seq": after_seq},
            "entries": entries,
            "related": list(found.values()),
            "next_cursor": {"project_epoch": places.epoch, "after_seq": until},
            "has_more": until < places.head,
            "at_seq": places.head,
        }

    def resource(self, caller: Caller, kind: str, record_id: str) -> Json:
        check_kind(kind)
        check_text(record_id, "the id", NAME_BYTES)
        if kind == CONTEXT:
            return context(self._handoffs.packet(caller, record_id))
        view, table = _project(caller), TABLES[kind]
        with self._log_of(view).read() as (tx, places):
            named = select(table.c.num, visible(table, view)).where(table.c.id == record_id)
            num, is_here = tx.first(named) or (0, False)
            was_here = num in places.nums
            found = Resources(tx, view, places).load([(kind, num)] if is_here or was_here else [])
        if (kind, num) not in found:
            raise NotFound(f"no {kind} {quoted(record_id)}")
        return {"scope": scope_of(caller.source_id)} | found[kind, num]


def _project(caller: Caller) -> View:
    if caller.view.source_id is None:
        raise InvalidInput("a feed is of one source")
    return caller.view.own


def _heading(tx: Transaction, caller: Caller, places: ProjectLog) -> Json:
    old_names = (old for old, new in new_names(tx).items() if new == caller.source_id)
    return {
        "renamed_from": sorted(old_names),
        "scope": scope_of(caller.source_id),
        "actor_id": caller.actor_id,
        "project_epoch": places.epoch,
        "mark": places.mark,
    }


def _check_history(
    places: ProjectLog, mark: str | None, epoch: str | None = None, after_seq: int = 0
) -> None:
    is_known = after_seq <= places.head and epoch in (None, places.epoch)
    if not (is_known and (mark is None or places.continues(mark))):
        raise Conflict("the project's history is not the one that was read; take a new snapshot")


def _entry(seq: int, at: int, found: Json) -> Json:
    operation = "upsert" if "body" in found["state"] else "delete"
    change = {"seq": seq, "at_ms": at, "resource": found["resource"], "operation": operation}
    return {"change": change, "resource": found}


def _listing(tx: Transaction, view: View, page: str | None, limit: int) -> list[tuple[str, Key]]:
    """The next records, the newest of a stage first, each with the page that follows it."""
    names = list(_STAGES)
    check_text(page or "", "page", NAME_BYTES)
    stage, _, before = (page or names[0]).partition(":")
    if stage not in names:
        raise InvalidInput(f"page {quoted(page or '')} is not one that a snapshot gave")
    found: list[tuple[str, Key]] = []
    for name in names[names.index(stage) :]:
        kind, wanted = _STAGES[name]
        table = TABLES[kind]
        rows = select(table.c.id, table.c.num).where(wanted, is_present(table, view))
        if name == stage and before:
            rows = rows.where(table.c.id < before)
        rows = rows.order_by(table.c.id.desc()).limit(limit - len(found))
        found += [(f"{name}:{record_id}", (kind, num)) for record_id, num in tx.rows(rows)]
        if len(found) == limit:
            break
    return found


def _fitting(tx: Transaction, view: View, keys: Sequence[Key]) -> int:
    """How many of these go on one page, since a fact may be long."""
    if not (nums := [num for kind, num in keys if kind == ChangeKind.FACT]):
        return len(keys)
    measured = select(facts.c.num, func.length(facts.c.content))
    measured = measured.where(among(facts.c.num, "nums"), is_present(facts, view))
    sizes = tx.mapping(measured, nums=listed(nums))
    totals = accumulate(sizes.pop(num, 0) for _, num in keys)
    return max(sum(total <= _PAGE_TEXT for total in totals), 1)


def _count(tx: Transaction, table: Table, view: View) -> int:
    return int(tx.value(select(func.count()).select_from(table).where(is_present(table, view))))
