"""`store.upkeep.integrity`."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from sqlalchemy import delete

from aidememo_store.activity.digests.calendar import Calendar
from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeKind
from aidememo_store.base.errors import Damaged, InvalidInput
from aidememo_store.base.progress import Progress, unwatched
from aidememo_store.base.settings import Settings
from aidememo_store.base.text import one_line, plural
from aidememo_store.db.database import Database
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.columns import note_confidants
from aidememo_store.repo.behavior.tables import known_fingerprints
from aidememo_store.review.curation import marks
from aidememo_store.search.cache_folder import drop_cache
from aidememo_store.search.meaning.service import Meaning
from aidememo_store.upkeep.integrity import columns, directories, keywords, tallies, turns
from aidememo_store.upkeep.integrity.comparisons import miscompared
from aidememo_store.upkeep.integrity.digests import digest_afresh, misdigested
from aidememo_store.upkeep.integrity.embeddings import drop_vectors, wrong_vectors
from aidememo_store.upkeep.integrity.values import FILE, Damage, Repaired

# A damaged cell may hold anything, so whatever reads it may fail.
_UNREADABLE = Damaged, ValueError, LookupError, TypeError, AttributeError
_NAMED = 10


class _Part(NamedTuple):
    name: str
    find: Callable[[Transaction], Sequence[Any]]
    mend: Callable[[Transaction, Sequence[Any]], None]
    """Takes what was found. It goes by the records as they are by then."""
    noun: str = "fact"


class Integrity:
    """Checks and repairs derived data, in every source. A repair changes no record."""

    def __init__(self, db: Database, meaning: Meaning, settings: Settings) -> None:
        self._db, self._meaning, calendar = db, meaning, Calendar(settings.zone())
        self._checksums = _Part("checksums", columns.altered_texts, columns.digest_again)
        self._vectors = _Part("vectors", partial(wrong_vectors, meaning), drop_vectors)
        # Each comes after those that it relies on.
        self._parts = [
            self._checksums,
            _Part("lookup keys", columns.wrong_keys, columns.correct_keys, "key"),
            _Part("vote counts", tallies.miscounted, tallies.count_again),
            _Part("editors", tallies.miscredited, tallies.credit_again),
            _Part("totals", tallies.wrong_totals, tallies.total_again, "total"),
            _Part("conflicts", tallies.mislisted_conflicts, tallies.list_conflicts_again),
            _Part("actors", directories.unlisted_actors, directories.list_actors, "actor"),
            _Part("readers", directories.unlisted_readers, note_confidants, "reader"),
            _Part("entity names", directories.unnamed_entities, directories.name_entities, "name"),
            _Part("entity uses", directories.hidden_entities, directories.show_entities, "use"),
            _Part("keyword index", keywords.misindexed, keywords.index_afresh),
            _Part("turn index", turns.misindexed, turns.index_afresh, "turn"),
            self._vectors,
            _Part("comparisons", miscompared, marks.forget),
            _Part(
                "digests",
                partial(misdigested, calendar),
                partial(digest_afresh, calendar),
                "source",
            ),
        ]

    def verify(self, caller: Caller, progress: Progress = unwatched) -> list[Damage]:
        """Report what is damaged. It only reads, and holds up no writer."""
        caller.refuse_bound("verify the store")
        found = [self._check_file(progress), *(self._check(p, progress)[0] for p in self._parts)]
        return list(filter(None, found))

    def repair(self, caller: Caller, progress: Progress = unwatched) -> Repaired:
        if caller.bound or caller.read_only:
            raise InvalidInput("a bound token or a read-only workbench cannot repair the store")
        found = []
        if damage := self._check_file(progress):
            with suppress(Damaged):
                self._db.reindex()
            if left := self._check_file(progress):
                # Writing among damaged pages could spoil the sound ones.
                return Repaired([], [left])
            found.append(damage)
        for part in self._parts:
            damage, wrong = self._check(part, progress)
            if damage:
                found.append(damage)
                progress(f"Rebuilding the {part.name}", 0, None)
                self._mend(part, wrong, progress)
        with self._db.write() as tx:
            # They come from repositories, so no record can vouch for them.
            tx.run(delete(known_fingerprints))
        drop_cache(self._db.location)
        remaining = self.verify(caller, progress) if found else []
        parts = {damage.part for damage in remaining}
        return Repaired([damage for damage in found if damage.part not in parts], remaining)

    def _check_file(self, progress: Progress) -> Damage | None:
        progress(f"Checking the {FILE}", 0, None)
        problem = self._db.problem()
        return Damage(FILE, one_line(problem, 200)) if problem else None

    def _check(self, part: _Part, progress: Progress) -> tuple[Damage | None, Sequence[Any]]:
        progress(f"Checking the {part.name}", 0, None)
        try:
            with self._db.read() as tx:
                wrong = part.find(tx)
        except _UNREADABLE:
            return Damage(part.name, "cannot be read"), ()
        detail = f"wrong for {plural(len(wrong), part.noun)}"
        if part is self._checksums:
            detail += f", whose text may be what is damaged: {', '.join(wrong[:_NAMED])}"
        return Damage(part.name, detail) if wrong else None, wrong

    def _mend(self, part: _Part, wrong: Sequence[Any], progress: Progress) -> None:
        with suppress(*_UNREADABLE), self._db.write() as tx:
            part.mend(tx, wrong)
            tx.log_many(Caller(), ChangeKind.REPAIR, [part.name], [None])
        if part is self._vectors:
            self._meaning.top_up(wrong, partial(progress, "Embedding"))
