"""Compares the facts that are new or have changed with the rest of their circles."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from typing import TypeVar

import numpy as np
from sqlalchemy import select

from aidememo_store.base.progress import Progress
from aidememo_store.db.statements import among, listed
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.filters import Scope
from aidememo_store.memory.facts.tables import facts
from aidememo_store.review.curation.likeness import judge, thresholds_for
from aidememo_store.review.curation.marks import (
    Circle,
    ComparedFact,
    ComparisonKeys,
    Pair,
    keys_of,
    mark_holds,
)
from aidememo_store.review.curation.neighbours import Places, closest, unit
from aidememo_store.review.curation.scope import covered
from aidememo_store.review.curation.tables import marks
from aidememo_store.review.curation.values import Difference, Finding
from aidememo_store.review.curation.wording import Wording
from aidememo_store.search.meaning import vectors

T = TypeVar("T")

# So many texts that differ only in their numbers are a log, not a dispute.
_SERIES = 5
_AT_A_TIME = 2000
_COLUMNS = facts.c["num", "digest", "fact_type", "kind", "source_id", "user_id", "readers"]


class Comparison:
    """Finds the pairs in one snapshot. It writes nothing."""

    def __init__(self, tx: Transaction, scope: Scope, model: str, progress: Progress) -> None:
        self._tx, self._scope, self._model, self._progress = tx, scope, model, progress
        self._at_least = thresholds_for(model)
        self._values = np.zeros((0, 0), np.int8)
        self.members: dict[int, ComparedFact] = {}
        self.embedded: dict[int, int] = {}
        """Each fact's row among the vectors."""
        self.in_series: set[int] = set()

    def pairs(self, due: Sequence[int]) -> list[Pair]:
        self._read_marks(set(due))
        self._read_new([num for num in due if num not in self.members])
        self._read_vectors()
        close = {*self._sharing_a_key(), *self._close_in_meaning()}
        worthwhile = sorted(pair for pair in close if not self._are_of_a_series(*pair))
        chunks = self._in_chunks("Comparing words", worthwhile)
        return [pair for chunk in chunks for pair in self._judged(chunk)]

    def _in_chunks(self, stage: str, items: Sequence[T]) -> Iterator[Sequence[T]]:
        for start in range(0, len(items), _AT_A_TIME):
            self._progress(stage, start, len(items))
            yield items[start : start + _AT_A_TIME]

    def _read_marks(self, due: set[int]) -> None:
        marked = select(*_COLUMNS, *marks.c[ComparisonKeys._fields])
        for row in self._tx.rows(marked.where(mark_holds(), covered(self._scope, by_key=True))):
            num, digest, fact_type, kind, source_id, user_id, readers, *marked_keys = row
            circle, keys = (source_id, user_id, readers), ComparisonKeys._make(marked_keys)
            self.members[num] = ComparedFact(
                num, digest, circle, fact_type, kind, keys, is_new=False, is_due=num in due
            )

    def _read_new(self, nums: Sequence[int]) -> None:
        stored = select(*_COLUMNS, facts.c.content).where(among(facts.c.num, "nums"))
        for chunk in self._in_chunks("Reading facts", nums):
            for row in self._tx.rows(stored, nums=listed(chunk)):
                num, digest, fact_type, kind, source_id, user_id, readers, content = row
                circle = source_id, user_id, readers
                keys = keys_of(circle, fact_type, Wording(content))
                self.members[num] = ComparedFact(
                    num, digest, circle, fact_type, kind, keys, is_new=True, is_due=True
                )

    def _read_vectors(self) -> None:
        circles = {member.circle for member in self.members.values() if member.is_due}
        nums = sorted(num for num, member in self.members.items() if member.circle in circles)
        values = bytearray()
        for chunk in self._in_chunks("Reading vectors", nums if self._model else []):
            rows = vectors.of_facts(self._tx, self._scope.view, self._model, chunk)
            for _, num, vector in sorted(rows, key=lambda row: row[1]):
                self.embedded[num] = len(self.embedded)
                values += vector
        if values:
            self._values = np.frombuffer(values, np.int8).reshape(len(self.embedded), -1)

    def _sharing_a_key(self) -> Iterator[tuple[int, int]]:
        members = self.members
        for place, name in enumerate(ComparisonKeys._fields):
            wanted = {member.keys[place] for member in members.values() if member.is_due}
            families = defaultdict(list)
            for num in sorted(members):
                if (key := members[num].keys[place]) in wanted:
                    families[key].append(num)
            for family in families.values():
                if len(family) < _SERIES:
                    yield from combinations(family, 2)
                elif name == "words":
                    yield from pairwise(family)
                elif name == "template":
                    self.in_series.update(family)

    def _close_in_meaning(self) -> Iterator[tuple[int, int]]:
        nums = list(self.embedded)
        searches = list(self._searches([self.members[num] for num in nums]))
        total, done = sum(len(asking) for asking, _ in searches), 0.0
        floor = min(self._at_least.candidate, self._at_least.contradiction)

        def advance(facts_done: float) -> None:
            nonlocal done
            done += facts_done
            self._progress("Comparing meanings", round(done), total)

        for asking, pool in searches:
            for one, other in closest(self._values, asking, pool, floor, advance):
                yield nums[min(one, other)], nums[max(one, other)]

    @staticmethod
    def _searches(members: Sequence[ComparedFact]) -> Iterator[tuple[Places, Places]]:
        """Who looks among whom: each among its own type, and facts and gotchas among each other."""
        by_type: dict[tuple[Circle, str], list[int]] = defaultdict(list)
        by_kind: dict[tuple[Circle, str | None], list[int]] = defaultdict(list)
        for place, member in enumerate(members):
            by_type[member.circle, member.fact_type].append(place)
            by_kind[member.circle, member.kind].append(place)
        sides = [(places, places) for places in by_type.values()]
        for (circle, kind), places in by_kind.items():
            if kind == "fact" and (gotchas := by_kind.get((circle, "gotcha"))):
                sides += (places, gotchas), (gotchas, places)
        for places, pool in sides:
            if asking := [place for place in places if members[place].is_due]:
                yield np.array(asking), np.array(pool)

    def _are_of_a_series(self, older: int, newer: int) -> bool:
        ours, theirs = self.members[older].keys, self.members[newer].keys
        is_sibling = ours.template == theirs.template and ours.subject != theirs.subject
        return is_sibling and older in self.in_series

    def _judged(self, chunk: Sequence[tuple[int, int]]) -> Iterator[Pair]:
        stored = select(facts.c.num, facts.c.content).where(among(facts.c.num, "nums"))
        rows = self._tx.rows(stored, nums=listed({num for pair in chunk for num in pair}))
        texts = {num: Wording(content) for num, content in rows}
        for older, newer in chunk:
            one, other = self.members[older], self.members[newer]
            cosine = self._cosine(older, newer)
            is_close = (cosine or 0) >= self._at_least.contradiction
            if is_close and {one.kind, other.kind} == {"fact", "gotcha"}:
                yield Pair(older, newer, Finding.CONTRADICTIONS, Difference.GOTCHA, cosine)
                continue
            finding, differs = judge(texts[older], texts[newer], cosine, self._at_least)
            is_logged = differs is Difference.NUMBER and self.in_series & {older, newer}
            may_pair = one.fact_type == other.fact_type or differs is Difference.NEGATION
            if finding and may_pair and not is_logged:
                yield Pair(older, newer, finding, differs, cosine)

    def _cosine(self, older: int, newer: int) -> float | None:
        if older not in self.embedded or newer not in self.embedded:
            return None
        one, other = unit(self._values[[self.embedded[older], self.embedded[newer]]])
        # A text that the model cannot read has zeros, and is compared by its words.
        return round(min(float(one @ other), 1), 3) if one.any() and other.any() else None
