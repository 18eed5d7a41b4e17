"""`store.review.curation`."""

from collections.abc import Sequence

from sqlalchemy import select

from aidememo_store.base.bulk import collector_paused
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.limits import check_counts
from aidememo_store.base.progress import Progress, unwatched
from aidememo_store.db.database import Database
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.filters import Scope
from aidememo_store.memory.facts.service import Facts
from aidememo_store.memory.facts.tables import facts
from aidememo_store.review.changed_values import pairs as changed_values
from aidememo_store.review.changed_values.candidates import among_many
from aidememo_store.review.curation import decay, dismissing, marks, passes
from aidememo_store.review.curation.comparing import Comparison
from aidememo_store.review.curation.lists import read_lists
from aidememo_store.review.curation.merging import Safeguards, inherit_citation, plan_merges
from aidememo_store.review.curation.scope import covered, scope_of
from aidememo_store.review.curation.values import (
    Compared,
    CurationPass,
    CurationReport,
    FactMerge,
    Finding,
    Undone,
)
from aidememo_store.review.undo.service import Undo
from aidememo_store.search.meaning.service import Meaning


class Curation:
    def __init__(self, db: Database, facts: Facts, meaning: Meaning, undo: Undo) -> None:
        self._db = db
        self._facts = facts
        self._meaning = meaning
        self._undo = undo

    def lists(
        self, caller: Caller, limit: int | None = None, *, capsules: bool = False
    ) -> CurationReport:
        """Read the findings without comparing. Its pairs are the stored ones that still hold."""
        check_counts(limit=limit)
        with self._db.read() as tx:
            return read_lists(tx, scope_of(tx, caller, capsules), limit)

    def compare(self, caller: Caller, progress: Progress = unwatched) -> Compared:
        """Find the pairs of the facts that are new or have changed. It writes only what can be
        derived again, so it works for a read-only caller and on a replica."""
        with self._db.read() as tx:
            scope = scope_of(tx, caller)
            nums = tx.column(select(facts.c.num).where(covered(scope)))
        notices = self._meaning.top_up(nums, lambda *counts: progress("Embedding", *counts))
        with self._db.exclusively("curation", wait=True), collector_paused():
            return Compared(self._compare(scope, progress), notices)

    def report(
        self,
        caller: Caller,
        limit: int | None = None,
        *,
        capsules: bool = False,
        progress: Progress = unwatched,
    ) -> CurationReport:
        check_counts(limit=limit)
        compared = self.compare(caller, progress)
        report = self.lists(caller, limit, capsules=capsules)
        report.notices = compared.notices
        return report

    def apply(
        self, caller: Caller, *, capsules: bool = False, progress: Progress = unwatched
    ) -> CurationPass:
        """Merge the capsules that say the same, and decay what is unused: all facts, or only
        `capsules`."""
        self.compare(caller, progress)
        with self._db.write() as tx:
            merges = plan_merges(tx, scope_of(tx, caller, capsules=True))
            return self._run_pass(tx, caller, merges, decaying=scope_of(tx, caller, capsules))

    def consolidate(
        self, caller: Caller, *, apply: bool = False, progress: Progress = unwatched
    ) -> CurationPass:
        """Plan the merges that are safe among all facts. Only `apply` makes them."""
        self.compare(caller, progress)
        with self._db.write() if apply else self._db.read() as tx:
            merges = plan_merges(tx, scope_of(tx, caller))
            return self._run_pass(tx, caller, merges) if apply else CurationPass(merges)

    def merge(self, caller: Caller, keeper_id: str, loser_id: str) -> CurationPass:
        """Merge one chosen pair, however they are worded."""
        with self._db.write() as tx:
            merge = FactMerge(self._facts.get(caller, keeper_id), self._facts.get(caller, loser_id))
            if merge.keeper.circle != merge.loser.circle:
                raise InvalidInput("only facts of one source, user and audience can be merged")
            safeguards = Safeguards(tx, merge)
            for fact in merge:
                if why := "retired" if fact.retired else safeguards.protection(fact):
                    raise InvalidInput(f"fact {fact.id} is {why}, so no merge touches it")
            return self._run_pass(tx, caller, [merge])

    def undo(self, caller: Caller, num: int | None = None) -> Undone:
        """Take back a whole pass, by default the caller's latest: all of it, or none."""
        with self._db.write() as tx:
            done = passes.to_undo(tx, caller, num)
            restored = self._undo.revert(caller, done.merges).fact_ids
            refreshed = decay.step_back(tx, done.decayed, done.at)
            passes.record_undo(tx, caller, done.num, refreshed)
            return Undone(done.num, restored, len(refreshed))

    def dismiss(self, caller: Caller, finding: Finding, fact_ids: Sequence[str]) -> None:
        """Take one fact or pair off a list, and out of passes, until it is reworded or voted on."""
        caller.require_operator("dismissing a finding")
        with self._db.write() as tx:
            seen = self._facts.get_many(caller, fact_ids)
            if len(seen) != (2 if finding.is_of_pairs else 1):
                wanted = "two facts" if finding.is_of_pairs else "one fact"
                raise InvalidInput(f"name {wanted} to dismiss from {finding.label}")
            if seen[0].circle != seen[-1].circle:
                raise InvalidInput("facts of different sources, users or audiences are no pair")
            dismissing.dismiss(tx, caller, finding, seen)

    def _compare(self, scope: Scope, progress: Progress) -> int:
        model = self._meaning.model_name
        while True:
            with self._db.read() as tx:
                if not (outdated := marks.outdated(tx, scope, model)):
                    if not (due := marks.due(tx, scope)):
                        return 0
                    comparison = Comparison(tx, scope, model, progress)
                    found = comparison.pairs(due)
                    changed = _changed_values(tx, scope, due)
                    break
            with self._db.write() as tx:
                marks.forget(tx, outdated)
        progress("Saving", 0, None)
        with self._db.write() as tx:
            marks.save(tx, [comparison.members[num] for num in due], model, comparison.embedded)
            marks.save_pairs(tx, found, comparison.in_series)
            changed_values.save(tx, changed)
        return len(due)

    def _run_pass(
        self,
        tx: Transaction,
        caller: Caller,
        merges: list[FactMerge],
        decaying: Scope | None = None,
    ) -> CurationPass:
        """Make the merges, decay what is then unused in a scope, and record both for `undo`."""
        with self._undo.recording() as step:
            for merge in merges:
                inherit_citation(tx, caller, merge)
                self._facts.supersede(caller, merge.loser.id, merge.keeper.id)
        unused = decay.due(tx, decaying) if decaying else []
        decay.step(tx, unused)
        num = passes.record(tx, caller, step.seqs, unused) if step.seqs or unused else None
        return CurationPass(merges, len(unused), num)


def _changed_values(
    tx: Transaction, scope: Scope, due: Sequence[int]
) -> list[changed_values.ChangedValue]:
    texts = tx.mapping(select(facts.c.num, facts.c.content).where(covered(scope)))
    alike = {(min(pair), max(pair)) for pair in among_many(texts, due)}
    return changed_values.standing(tx, changed_values.loaded(tx, list(alike)))
