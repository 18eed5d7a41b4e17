"""Repeats here the purges by text that were made in another store, or before a restore."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from sqlalchemy import select

from aidememo_store.base.caller import Caller
from aidememo_store.base.text import plural
from aidememo_store.db.database import Database
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.tables import facts, revisions
from aidememo_store.transfer.purges.marks import (
    fitting_marks,
    grouped,
    marks_of,
    texts_in,
    texts_in_store,
)
from aidememo_store.transfer.records import EntityRecord, Record, RowRecord
from aidememo_store.transfer.staging import Staged
from aidememo_store.upkeep.purge.cells import LeakedRow, holders
from aidememo_store.upkeep.purge.erasing import erase, facts_among
from aidememo_store.upkeep.purge.service import finish
from aidememo_store.upkeep.purge.spelling import LeakedText
from aidememo_store.upkeep.purge.tables import PARSERS, purges
from aidememo_store.upkeep.purge.values import LeakPosition

_NOT_FOUND = (
    "A leaked text was purged elsewhere, in records that this store does not have. "
    "If it may be in others here, run 'aidememo purge'."
)


class LoggedPurge(NamedTuple):
    id: str
    origin: str
    at: int
    marks: set[LeakPosition]


def _parsed(rows: Iterable[Mapping[str, Any]]) -> Iterator[LoggedPurge]:
    for row in rows:
        # The merge of the rows reports one that is damaged.
        with suppress(ValueError, TypeError, KeyError, RecursionError):
            for name, check in PARSERS.items():
                check(row[name])
            marks = set(map(LeakPosition._make, json.loads(row["marks"])))
            yield LoggedPurge(row["id"], row["origin"], int(row["at"]), marks)


def _as_it_was(record: Record, at: int) -> Record:
    """Leave out what was said of an entity after a purge, which may have another text in the same
    place. A source's first change since then holds what it overwrote."""
    if not isinstance(record, EntityRecord) or record.updated_at <= at:
        return record
    first_since = {one.source_id: one for one in reversed(record.history) if one.at > at}
    history = [*(one for one in record.history if one.at <= at), *first_since.values()]
    details = [one for one in record.details or () if one.at <= at]
    undescribed: dict[str, Any] = {"summary": None, "source_page": None, "aliases": [], "tags": []}
    return replace(record, history=history, details=details, **undescribed)


class PurgeFollower:
    """Repeats purges during one import. Call its methods in order."""

    def __init__(self, tx: Transaction, staged: Staged) -> None:
        self.fact_nums: list[int] = []
        self.texts: dict[str, LeakedText] = {}
        """Those that something here has lost."""
        self._tx, self._staged = tx, staged
        self._own = list(_parsed(tx.dicts(select(purges).order_by(purges.c.num))))
        rows = (one for batch in staged.batches(RowRecord) for _, one in batch)
        arriving = _parsed(one.values for one in rows if one.table == "purges")
        own_ids = {purge.id for purge in self._own}
        self._new = list({one.id: one for one in arriving if one.id not in own_ids}.values())
        self._known = set[LeakPosition]().union(*(one.marks for one in (*self._own, *self._new)))
        self._found: dict[str, str] = {}
        self._first_num = tx.last_seq() + 1
        self._is_unsure = False

    def before_merging(self) -> None:
        """Reads each new purge's text from our records, which the merge may overwrite."""
        heard_of = {purge.origin for purge in self._own}
        for purge in self._new:
            for text in set(texts_in_store(self._tx, purge.marks).values()):
                self._found[text] = purge.origin
                heard_of.add(purge.origin)
                self._erase(text, purge.origin)
        self._is_unsure = self._first_num > 1 and any(p.origin not in heard_of for p in self._new)
        # A record from before a purge may arrive with it, or at any time after it.
        purge_of = {mark: one for one in (*self._own, *self._new) for mark in one.marks}
        by_record = grouped(purge_of)
        for record in self._arriving() if by_record else ():
            for mark in fitting_marks(by_record, record):
                earlier = _as_it_was(record, purge_of[mark].at)
                for text in texts_in(grouped([mark]), [earlier]).values():
                    self._found.setdefault(text, purge_of[mark].origin)

    def after_merging(self) -> None:
        for text, origin in self._found.items():
            self._erase(text, origin, only_arrivals=True)

    def notices(self, db: Database, dry_run: bool) -> list[str]:
        """Finish the purges after the commit, and return what to tell of them."""
        said = [_NOT_FOUND] * self._is_unsure
        if self.texts:
            said.append(f"{plural(len(self.texts), 'leaked text')} purged before: erased here too.")
        for leaked in () if dry_run else self.texts.values():
            said += [f"A purged text is still in {place}." for place in finish(db, leaked)]
        return said

    def _arriving(self) -> Iterator[Record]:
        yield from self._staged.sessions
        kinds: list[type[Record]] = list(self._staged.counts)
        for kind in kinds:
            yield from (record for batch in self._staged.batches(kind) for _, record in batch)

    def _erase(self, text: str, origin: str, only_arrivals: bool = False) -> None:
        leaked = LeakedText(text)
        held = [one for one in holders(self._tx, leaked) if one.erasable]
        if only_arrivals:
            held = self._without_own_facts(held)
        if held:
            operator = Caller(operator=True)
            erased = erase(self._tx, operator, leaked, held, marks_of, origin, self._known)
            self.fact_nums += erased.fact_nums
            if erased.fact_nums or erased.rows:
                self.texts[text.casefold()] = leaked

    def _without_own_facts(self, held: list[LeakedRow]) -> list[LeakedRow]:
        """Leave out the facts written here since the purge, which an old export must not cost."""
        versions = (one for one in held if one.table in (facts, revisions))
        new = set(facts_among([one for one in versions if one.row["num"] >= self._first_num]))
        return [one for one in held if new.issuperset(facts_among([one]))]
