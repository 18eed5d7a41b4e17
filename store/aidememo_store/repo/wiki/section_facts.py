"""Keeps a fact for each section."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial

from sqlalchemy import ClauseElement, bindparam, delete, select

from aidememo_store.base.bulk import slices
from aidememo_store.base.change_names import ChangeAction
from aidememo_store.base.times import rfc3339
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.columns import digest_of
from aidememo_store.memory.facts.duplicates import find_twins, twin_key
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.revising import State, revise, state_of, writings_of
from aidememo_store.memory.facts.successors import supersede
from aidememo_store.memory.facts.tables import facts
from aidememo_store.memory.facts.values import Draft, Fact
from aidememo_store.memory.graph.entities import find_entities
from aidememo_store.repo.wiki.inheriting import inherited
from aidememo_store.repo.wiki.matching import SectionMatch, StoredSection, pair, row_for
from aidememo_store.repo.wiki.run import IngestRun, Step, unused_nums
from aidememo_store.repo.wiki.tables import sections
from aidememo_store.repo.wiki.undivided import hand_on, sections_to_keep
from aidememo_store.repo.wiki.values import Page

_SECTIONS_PER_STEP = 200
# A template's "TBD" is about nothing, and each further entity makes its fact slower to write.
_MOST_PAGES_LINKED = 32


@prepared
def _holding(*same: str, present: bool = False) -> ClauseElement:
    found = select(sections).filter_by(**{name: bindparam(name) for name in ("fact_num", *same)})
    # The last is the last to be released, so a shared fact is not handed on from page to page.
    last = found.where(sections.c.left_at.is_(None)).order_by(sections.c.num.desc())
    return (last if present else found).limit(1)


@prepared
def _delete_vanished() -> ClauseElement:
    left = sections.c.left_at.is_not(None)
    return delete(sections).where(sections.c.fact_num == bindparam("fact_num"), left)


@prepared
def _deleted() -> ClauseElement:
    """The deleted facts with these digests. A purged one keeps its digest."""
    found = select(*facts.c["digest", "num"])
    return found.where(among(facts.c.digest, "digests"), facts.c.deleted_at.is_not(None))


class SectionFacts:
    def __init__(self, tx: Transaction, run: IngestRun, new_pages: Sequence[Page]) -> None:
        self._run = run
        self._nums = unused_nums(tx, sections)
        self._copies: Counter[int] = Counter()
        self._loaded: dict[int, Fact] = {}
        self._inherited = set()
        for row in list(inherited(tx, run, new_pages)):
            row = row._replace(num=next(self._nums))
            tx.insert(sections, **row._asdict())
            self._inherited.add(row.num)
        left = select(sections).filter_by(folder_num=run.folder_num)
        found = [*run.rows(tx, sections), *tx.rows(left.where(sections.c.left_at.is_not(None)))]
        rows = list(map(StoredSection._make, found))
        self.matches = [
            SectionMatch(row_for(run.folder_num, page, section), section)
            for page, section in sections_to_keep(tx, run, rows)
        ]
        text_of = cache(lambda row: tx.lookup(facts.c.content, num=row.fact_num))
        self._leaving = pair(self.matches, rows, text_of)

    def steps(self) -> Iterator[Step]:
        # Texts that stay come first: a new section may repeat one that is about to be restored.
        for match in self.matches:
            if match.same_text:
                yield partial(self._keep, match=match)
        fresh = [match for match in self.matches if not match.same_text]
        for some in slices(fresh, _SECTIONS_PER_STEP):
            yield partial(self._add, matches=some)
        by_place = defaultdict(list)
        for match in self.matches:
            by_place[match.now.citation].append(match)
        for row in self._leaving:
            yield partial(self._leave, row=row, heirs=self._heirs(row, by_place[row.citation]))

    def _heirs(self, row: StoredSection, there: list[SectionMatch]) -> list[SectionMatch]:
        """Those in a row's place that succeed it, if it was read as a whole section."""
        pieces = [m for m in there if m.section.whole and m.section.whole.digest == row.digest]
        if pieces or row.heading is not None:
            return pieces
        # AideMemo left each earlier wording of a section current.
        return [match for match in there if row.num in self._inherited or not match.same_text]

    def _keep(self, tx: Transaction, match: SectionMatch) -> None:
        """Update a section whose text is as it was. Whatever people did to its fact stands."""
        before = match.before
        assert before
        now = match.now._replace(
            num=before.num,
            fact_num=before.fact_num,
            owned=before.owned,
            retired_at=before.retired_at,
        )
        if now == before:
            match.now = now
            return
        fact = self._fact(tx, before)
        if fact and before.left_at is not None and self._archived_by_us(tx, fact):
            twins = find_twins(tx, [digest_of(fact.source_id, fact.content)])
            if twin_key(fact.source_id, fact) in twins:
                self._add(tx, [match])
                return
            fact = self._run.facts.archive(self._run.caller, fact.id, archived=False)
            self._run.report.facts_restored += 1
        self._save(tx, match, now)
        if fact and (not fact.retired or (now.retired_at and fact.deleted_at is None)):
            self._follow(tx, fact, before, now)

    def _add(self, tx: Transaction, matches: Sequence[SectionMatch]) -> None:
        caller = self._run.caller
        digests = [digest_of(caller.source_id, match.content) for match in matches]
        deleted = tx.mapping(_deleted(), digests=listed(digests))
        current = {key[1] for key in find_twins(tx, list(deleted)) if not any(key[2:])}
        wanted = []
        for match, digest in zip(matches, digests, strict=True):
            if digest in deleted and match.content not in current:
                self._replace(tx, match, deleted[digest], owned=True)
            else:
                wanted.append(match)
        receipts = self._run.facts.add_many(caller, list(map(self._draft, wanted))).receipts
        ids = [receipt.id for receipt in receipts]
        nums = dict(tx.select_among(facts.c.id, ids, "id", "num"))
        for match, receipt in zip(wanted, receipts, strict=True):
            num, is_new = nums[receipt.id], not receipt.repeated
            self._run.report.facts_added += is_new
            other = None if is_new else tx.first(_holding(), fact_num=num)
            owned = is_new or (other is not None and StoredSection._make(other).owned)
            self._replace(tx, match, num, owned)

    def _draft(self, match: SectionMatch) -> Draft:
        row = match.now
        self._copies[row.digest] += 1
        entities = [row.entity] if self._copies[row.digest] <= _MOST_PAGES_LINKED else []
        # As text, because a number in January 1970 would be taken for seconds.
        observed = None if row.observed_at is None else rfc3339(row.observed_at)
        return Draft(
            match.content,
            row.fact_type,
            entities,
            source=row.citation,
            observed_at=observed,
            heading=row.heading,
        )

    def _replace(self, tx: Transaction, match: SectionMatch, fact_num: int, owned: bool) -> None:
        before = match.before
        num = before.num if before else next(self._nums)
        self._save(tx, match, match.now._replace(num=num, fact_num=fact_num, owned=owned))
        if before and before.fact_num != fact_num:
            self._release(tx, before, match.now)

    def _leave(self, tx: Transaction, row: StoredSection, heirs: Sequence[SectionMatch]) -> None:
        tx.update(sections, row.num, left_at=tx.now)
        if heirs and row.owned and (old := self._fact(tx, row)) and not old.retired:
            for heir in heirs:
                if heir.section.whole and (piece := self._fact(tx, heir.now)) and not piece.retired:
                    hand_on(tx, self._run, row, old, piece)
        self._release(tx, row, heirs[0].now if heirs else None)

    def _release(
        self, tx: Transaction, row: StoredSection, successor: StoredSection | None
    ) -> None:
        """Retire the fact that a section no longer states, unless others stand behind it."""
        caller, report = self._run.caller, self._run.report
        if (fact := self._fact(tx, row)) is None or fact.retired or not row.owned:
            return
        if other := tx.first(_holding(present=True), fact_num=fact.num):
            holder = StoredSection._make(other)
            # Only its place changes: its type and date were the first section's to give.
            heir = row._replace(path=holder.path, anchor=holder.anchor, entity=holder.entity)
            self._follow(tx, fact, row, heir)
        elif successor and (new := self._fact(tx, successor)) and not new.retired:
            supersede(tx, caller, fact, new)
            tx.run(_delete_vanished(), fact_num=fact.num)
            report.facts_superseded += 1
            if digest_of(None, fact.content) != row.digest:
                report.notices.append(f"{row.citation} changed, and replaces the edited {fact.id}.")
        elif digest_of(None, fact.content) != row.digest:
            report.notices.append(
                f"{row.citation} is gone, but fact {fact.id} was edited; it stays."
            )
        else:
            self._run.facts.archive(caller, fact.id)
            if successor:
                # Its row has moved on, and going back to this text should restore it.
                tx.insert(sections, **row._replace(num=next(self._nums), left_at=tx.now)._asdict())
            report.facts_archived += 1

    def _follow(
        self, tx: Transaction, fact: Fact, before: StoredSection, now: StoredSection
    ) -> None:
        """Carry over what changed around the text, wherever the fact still had the old value."""
        if not before.owned:
            return
        state = state_of(fact)
        wanted: State = {}
        for field, old, new in (
            ("source", before.citation, now.citation),
            ("fact_type", before.fact_type, now.fact_type),
            ("observed_at", before.observed_at, now.observed_at),
        ):
            if state[field] == old != new:
                wanted[field] = new
        if "observed_at" in wanted:
            first, *others = writings_of(tx, fact.num)
            wanted["writings"] = [[*first[:2], now.observed_at], *others]
        if before.entity != now.entity or before.left_at is not None:
            names = self._entities(tx, fact, before.entity, now.entity)
            wanted |= {"entities": names} if names != state["entities"] else {}
        if wanted:
            # Not an edit: its words are the same, and Review need not show it again.
            revise(tx, self._run.caller, fact, ChangeAction.LINK, **wanted)

    def _entities(self, tx: Transaction, fact: Fact, old: str, new: str) -> list[str]:
        found = find_entities(tx, self._run.caller.view, [old, new])
        was, now = (ref.name if (ref := found.get(n.casefold())) else n for n in (old, new))
        names = list(fact.entities)
        still_held = _holding("entity", present=True)
        if was in names and not tx.first(still_held, fact_num=fact.num, entity=old):
            names[names.index(was)] = now
        elif len(names) < _MOST_PAGES_LINKED:
            names.append(now)
        return list(dict.fromkeys(names))

    def _fact(self, tx: Transaction, row: StoredSection) -> Fact | None:
        """Load a section's fact. None once it has been moved to another source."""
        # Loading reads every occurrence, and a text may have one on each page.
        fact = self._loaded.get(row.fact_num)
        if fact is None or fact.revision != tx.lookup(facts.c.revision, num=fact.num):
            fact = self._loaded[row.fact_num] = load_facts(tx, [row.fact_num])[0]
        return fact if fact.source_id == self._run.caller.source_id else None

    @staticmethod
    def _archived_by_us(tx: Transaction, fact: Fact) -> bool:
        if fact.archived_at is None or replace(fact, archived_at=None).retired:
            return False
        return bool(tx.first(_holding("left_at"), fact_num=fact.num, left_at=fact.archived_at))

    @staticmethod
    def _save(tx: Transaction, match: SectionMatch, row: StoredSection) -> None:
        match.now, values = row, row._asdict()
        if match.before:
            tx.update(sections, values.pop("num"), **values)
        else:
            tx.insert(sections, **values)
