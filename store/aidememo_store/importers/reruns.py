"""Fits another tool's records to the facts that earlier imports made of them.

A fact's readers never change. So a record whose audience has changed becomes a further fact, with
an id that follows from the last one's, and the last one is retired.
"""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from sqlalchemy import select
from ulid import ULID

from aidememo_store.base.caller import GLOBAL, all_of
from aidememo_store.base.change_names import ChangeAction
from aidememo_store.base.ids import id_at
from aidememo_store.base.text import lines_in, plural
from aidememo_store.db.statements import among, listed
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.audience import Readers, reaches
from aidememo_store.memory.facts.optional import UNPUBLISHED
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.revising import mark_superseded, revise
from aidememo_store.memory.facts.tables import facts
from aidememo_store.transfer.import_job import FactBatch
from aidememo_store.transfer.import_writer import ImportWriter, nums_by_id
from aidememo_store.transfer.loading import fact_records
from aidememo_store.transfer.records import FactRecord
from aidememo_store.work.learning.tables import votes
from aidememo_store.work.learning.values import CARRIED

NOBODY = "(no agent)"
"""The writer of a private record that names none."""

_NOTICES = {
    "elsewhere": "imported earlier into another source: left there. 'aidememo source merge' joins "
    "two sources.",
    "widened": "imported earlier for fewer readers: superseded by a wider copy.",
    "narrowed": "imported earlier for readers who should no longer have it: moved to the bin.",
    "kept": "changed or voted on here since an earlier import: not given more readers.",
    "global": "global here: left alone, since changing one needs --operator.",
}


class ImportedFact(NamedTuple):
    id: str
    """As the importer derives it. If another fact had its text, that one's is `own_id`."""
    num: int
    own_id: str
    source_id: str | None
    readers: Readers
    is_purged: bool


def _next_id(fact_id: str) -> str:
    return id_at(0, of=("after", fact_id))


def latest_facts(tx: Transaction, ids: Iterable[str]) -> dict[str, ImportedFact]:
    """For each derived id that is known, the fact that now stands for it."""
    found, asked = {}, {one: one for one in ids}
    columns = "num", "id", "source_id", "readers", "purged_at"
    while nums := nums_by_id(tx, facts, asked):
        rows = tx.select_among(facts.c.num, nums.values(), *columns)
        by_num = {num: rest for num, *rest in rows}
        for one, num in nums.items():
            own_id, source_id, readers, purged_at = by_num[num]
            place = source_id or None, lines_in(readers)
            found[asked[one]] = ImportedFact(one, num, own_id, *place, purged_at is not None)
        asked = {_next_id(one): asked[one] for one in nums}
    return found


def make_global(record: FactRecord) -> None:
    """Make a record global. As when a fact is published, its author and metadata stay behind."""
    record.source_id = GLOBAL
    vars(record).update(dict.fromkeys(UNPUBLISHED))
    record.actor_id = record.writings[0].actor_id = None


class Reruns:
    def __init__(self) -> None:
        self.without_recipients: set[str] = set()
        """The records that are shared with others whom the file does not name."""
        self._counts = Counter[str]()

    @property
    def notices(self) -> list[str]:
        counts = +self._counts
        return [f"{plural(count, 'fact')} {_NOTICES[case]}" for case, count in counts.items()]

    def sift(self, writer: ImportWriter, batch: FactBatch) -> FactBatch:
        known = latest_facts(writer.tx, (record.id for _, record in batch))
        wanted, staying = [], {}
        for where, record in batch:
            if earlier := known.get(record.id):
                self._follow(record, earlier)
                if not self._is_wanted(writer, where, record, earlier):
                    writer.tally("fact", changed=False)
                    continue
                if record.votes and record.id == earlier.id:
                    staying[earlier.num, record.votes[0].run_id] = record
            wanted.append((where, record))
        _follow_votes(writer.tx, staying)
        return wanted

    def _follow(self, record: FactRecord, earlier: ImportedFact) -> None:
        """Keep our readers where the record says less, and our source if the fact has moved."""
        is_unowned = record.readers == (NOBODY,) and len(earlier.readers) == 1
        is_vague = record.id in self.without_recipients and record.actor_id in earlier.readers
        if is_unowned or is_vague:
            record.readers = earlier.readers
        if earlier.source_id == GLOBAL and not record.readers:
            make_global(record)
        elif GLOBAL not in (earlier.source_id, record.source_id):
            self._counts["elsewhere"] += record.source_id != earlier.source_id
            record.source_id = earlier.source_id
        record.id = earlier.id

    def _is_wanted(
        self, writer: ImportWriter, where: str, record: FactRecord, earlier: ImportedFact
    ) -> bool:
        if earlier.is_purged:
            writer.oddities["purged"] += 1
            return False
        if earlier.source_id == GLOBAL and not writer.caller.operator:
            if record.readers:
                cause = "it is no longer for everyone, but is global here; import with --operator"
                writer.report.refuse(where, cause)
            else:
                self._counts["global"] += 1
            return False
        if (record.source_id, record.readers) == (earlier.source_id, earlier.readers):
            return True
        record.id = _next_id(earlier.id)
        # A fact that only had the same text is not ours to retire.
        return earlier.own_id != earlier.id or self._replace(writer, record, earlier)

    def _replace(self, writer: ImportWriter, record: FactRecord, earlier: ImportedFact) -> bool:
        """Retire the fact that has other readers. Returns whether the record takes its place."""
        tx = writer.tx
        old = fact_records(tx, all_of(None), [earlier.num])[earlier.num]
        [fact] = load_facts(tx, [earlier.num])
        if record.updated_at < _imported_as_of(old):
            return False
        edits = [change for change in old.history if change.action != ChangeAction.IMPORT]
        if earlier.readers != (NOBODY,) and not reaches(record.readers, earlier.readers):
            if fact.deleted_at is None:
                revise(tx, writer.caller, fact, ChangeAction.DELETE, deleted_at=tx.now)
                self._counts["narrowed"] += 1
            return not (edits and fact.retired)
        if edits or any(vote.voter != CARRIED for vote in old.votes):
            self._counts["kept"] += 1
            return False
        mark_superseded(tx, writer.caller, fact, record.id)
        self._counts["widened"] += 1
        return True


def _imported_as_of(fact: FactRecord) -> int:
    first = fact.history[0].before.get("updated_at", 0) if fact.history else fact.updated_at
    imports = (change.at for change in fact.history if change.action == ChangeAction.IMPORT)
    return max([first, *imports])


def _follow_votes(tx: Transaction, records: dict[tuple[int, str | None], FactRecord]) -> None:
    """Carried counts replace those carried before, if they differ and are the later ones."""
    carried = select(*votes.c["fact_num", "run_id", "id", "source_id", "helpful", "harmful"])
    carried = carried.where(among(votes.c.fact_num, "nums"), votes.c.voter == CARRIED)
    nums = listed(num for num, _ in records)
    for num, run_id, vote_id, source_id, helpful, harmful in tx.rows(carried, nums=nums):
        if record := records.get((num, run_id)):
            [vote] = record.votes
            has_grown = vote.helpful + vote.harmful > helpful + harmful
            is_later = has_grown or vote.at > ULID.from_str(vote_id).milliseconds
            if is_later and (vote.helpful, vote.harmful) != (helpful, harmful):
                vote.id, vote.source_id = id_at(vote.at, after=vote_id, of=vote.id), source_id
            else:
                record.votes = []
