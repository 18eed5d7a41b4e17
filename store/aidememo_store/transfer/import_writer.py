"""One import's place in the change log, and how its ids become row numbers."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from sqlalchemy import ClauseElement, Table, select, union_all

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.imported import ImportReport
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.tables import aliases, changes
from aidememo_store.db.transaction import Change, Transaction
from aidememo_store.transfer.records import Stamp

S = TypeVar("S", bound=Stamp)


@prepared
def _numbered(table: Table) -> ClauseElement:
    # A record's own id comes last, and so wins.
    return union_all(
        select(aliases.c.id, table.c.num)
        .join_from(aliases, table, table.c.num == aliases.c.num)
        .where(among(aliases.c.id, "ids")),
        select(table.c.id, table.c.num).where(among(table.c.id, "ids")),
    )


def nums_by_id(tx: Transaction, table: Table, ids: Iterable[str | None]) -> dict[str, int]:
    wanted = list(filter(None, dict.fromkeys(ids)))
    return tx.mapping(_numbered(table), ids=listed(wanted)) if wanted else {}


def ids_by_num(tx: Transaction, table: Table, nums: Iterable[int | None]) -> dict[Any, str]:
    named = select(table.c.num, table.c.id).where(among(table.c.num, "nums"))
    wanted = list(filter(None, dict.fromkeys(nums)))
    return tx.mapping(named, nums=listed(wanted)) if wanted else {}


def matched(mine: Sequence[S], theirs: Sequence[S]) -> list[int | None]:
    """For each of their changes, the number of the same change here. A change has no id, but
    equal ones can stand for one another, so it is enough to count them."""
    unmatched = defaultdict(list)
    for stamp in reversed(mine):
        unmatched[stamp.key].append(stamp.seq)
    return [unmatched[stamp.key].pop() if unmatched[stamp.key] else None for stamp in theirs]


class ImportWriter:
    """Reserves a number for each staged change, so that the changes keep their order in
    whatever order their records are written. Those that are known already go unused."""

    def __init__(
        self,
        tx: Transaction,
        caller: Caller,
        ranks: Sequence[int],
        report: ImportReport,
        keep_ids: bool,
    ) -> None:
        self.tx = tx
        self.caller = caller
        self.report = report
        self.keep_ids = keep_ids
        self.oddities = Counter[str]()
        self.purged: list[int] = []
        self.in_conflict: dict[int, bool] = {}
        self.replaced: defaultdict[str, list[list[str] | None]] = defaultdict(list)
        """For each binned or purged fact, what each store that has it says that it replaced."""
        self.torn_handoffs: dict[int, bool] = {}
        self.closings: dict[int, Stamp | None] = {}
        """For a session: how it was closed, or None if it is to be open."""
        self.first_num = tx.last_seq() + 1
        self.named_by_purged: set[str] = set()
        self.purged_entities = set[str]()
        self.entity_nums: dict[tuple[str, str], int] = {}
        """For each arriving entity's id and source, the entity that it is here."""
        self.counted_entities = set[int]()
        self._ranks = ranks
        self._waiting: list[Change] = []
        self._end = end = self.first_num + len(ranks)
        who = caller.source_id or "", None, None
        tx.log_earlier([Change(end, tx.now, *who, ChangeKind.IMPORT, ChangeAction.FINISH, end)])

    def log(
        self, stamp: Stamp, source_id: str | None, kind: ChangeKind, num: int | None = None
    ) -> int:
        """Log an arriving change. Returns the change's number, which is also that of the record, if
        it makes one."""
        is_staged = stamp.seq is not None
        seq = self.first_num + self._ranks[stamp.seq or 0] if is_staged else self.tx.last_seq() + 1
        who = source_id or "", stamp.actor_id, stamp.person
        self._waiting.append(Change(seq, stamp.at, *who, kind, stamp.action, num or seq))
        if not is_staged:
            self.flush()
        return seq

    def log_own(
        self, source_id: str | None, kind: ChangeKind, action: ChangeAction, num: int
    ) -> None:
        """Log a change that the import itself makes, in its caller's name."""
        self.tx.log(self.caller.in_source(source_id), kind, action, num)

    def flush(self) -> None:
        self.tx.log_earlier(self._waiting)
        self._waiting.clear()

    def alias(self, ids: Iterable[str], num: int, digest: int | None = None) -> None:
        for other in ids:
            if not self.tx.has(aliases, id=other):
                self.tx.insert(aliases, id=other, num=num, digest=digest)

    def tally(self, kind: str, changed: bool, num: int = 0) -> None:
        """Count a record that adds none. If this import made record `num`, it is a repeat."""
        is_repeat = num >= self.first_num
        self.report.repeated += is_repeat
        (self.report.updated if changed and not is_repeat else self.report.skipped)[kind] += 1

    def finish(self) -> None:
        self.flush()
        if not self.report.added + self.report.updated and self.tx.last_seq() == self._end:
            self.tx.delete(changes, seq=self._end)
        else:
            self.tx.note_folder(self.caller, range(self.first_num, self._end + 1))
