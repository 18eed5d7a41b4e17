"""The marks of one source's facts in one checkout. They follow the change log and the refs.

They are saved beside the store, so that git runs once for each commit and not for each command.
"""

import json
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sqlalchemy import ClauseElement, select

from aidememo_store import __version__
from aidememo_store.base.caller import all_of
from aidememo_store.base.git.running import Unreadable
from aidememo_store.base.location import Location
from aidememo_store.db.changes import FactFollower
from aidememo_store.db.database import Database
from aidememo_store.db.statements import among, listed_if_given, prepared
from aidememo_store.db.transaction import Row
from aidememo_store.memory.facts.filters import Scope, condition
from aidememo_store.memory.facts.outdated import CodeChange, Stale
from aidememo_store.memory.facts.tables import facts
from aidememo_store.repo.code.citing import CitingFact, citing_facts, is_written_at
from aidememo_store.repo.code.heads import Head, refs_of
from aidememo_store.search.cache_folder import cache_folder

Marks = dict[int, tuple[Stale, ...]]

_WORTH_SAVING = 200
_FILES_KEPT = 32


@prepared
def _current(source_id: str | None, some: bool) -> ClauseElement:
    columns = facts.c["num", "time", "fact_type", "content", "source", "capsule", "code"]
    found = select(*columns).where(
        condition(Scope(all_of(source_id)._replace(with_global=False)), by_key=some)
    )
    return found.where(among(facts.c.num, "nums")) if some else found


class Watcher:
    def __init__(self, location: Location, top: Path, source_id: str | None) -> None:
        self.top, self._source_id, self._refs = top, source_id, refs_of(top)
        self.marks: Marks = {}
        """Replaced whole when it changes, so any thread may read it."""
        self.moves: set[Stale] = set()
        self._found: Marks = {}
        self._lock = threading.Lock()
        self._follower, self._state, self._head = FactFollower(), "", Head()
        self._verdicts: dict[str, bool] = {}
        self._unsaved = 0
        name = blake2b(repr((__version__, top, source_id)).encode(), digest_size=8).hexdigest()
        self._file = (folder := cache_folder(location)) and folder / f"{name}.json"

    @property
    def is_busy(self) -> bool:
        return self._lock.locked()

    def is_up_to_date(self, db: Database) -> bool:
        place = self._follower.place
        with db.read() as tx:
            return bool(place and place[0] == tx.last_seq()) and self._state == self._refs.state()

    def catch_up(self, db: Database) -> None:
        with self._lock:
            if self._follower.place is None and self._file:
                with suppress(OSError, LookupError, TypeError, ValueError):
                    self._restore(json.loads(self._file.read_bytes()))
            state, follower = self._refs.state(), self._follower.copy()
            with db.read() as tx:
                changed = follower.advance(tx)
                changed = changed if state == self._state else None
                wanted = _current(self._source_id, changed is not None)
                rows = () if changed == set() else tx.rows(wanted, nums=listed_if_given(changed))
            if changed != set():
                self._update(rows, changed, state)
            self._follower = follower
            if self._unsaved >= _WORTH_SAVING and self._file and db.exists:
                with suppress(OSError):
                    self._save(self._file)

    def _update(self, rows: Sequence[Row], changed: set[int] | None, state: str) -> None:
        citing = list(citing_facts(rows))
        if state != self._state:
            self._head = Head()
        if citing and state and not self._head.commit:
            self._head, self._unsaved = self._refs.head(), _WORTH_SAVING
        head = self._head
        due = [one for one in citing if head.commit and not is_written_at(one, head)]
        kept = {} if changed is None else self._found
        marks = {num: found for num, found in kept.items() if num not in (changed or ())}
        if due and head.commit:
            with suppress(Unreadable):
                marks |= self._judged(due, head.commit)
        self._unsaved += _WORTH_SAVING if due else len(rows)
        self._state = state
        if marks != self._found:
            self._keep(marks)

    def _keep(self, found: Marks) -> None:
        told = ((num, tuple(m for m in some if not m.is_silent)) for num, some in found.items())
        self._found, self.marks = found, {num: some for num, some in told if some}
        self.moves = {mark for some in found.values() for mark in some if mark.to}

    def _judged(self, due: list[CitingFact], commit: str) -> Marks:
        # Loaded late, since most reads find nothing to judge.
        from aidememo_store.repo.behavior.checkout import GitCheckout
        from aidememo_store.repo.code.history import History
        from aidememo_store.repo.code.judging import judge
        from aidememo_store.repo.code.landing import Landings

        found = judge(History(self.top, commit), due)
        landings = Landings(GitCheckout(self.top), self._head, self._verdicts)
        # Code that never arrived here has not changed here either.
        found |= {num: [mark] for num, mark in landings.unmerged(due).items()}
        return {num: tuple(marks) for num, marks in found.items()}

    def _restore(self, saved: dict[str, Any]) -> None:
        marks = {
            int(num): tuple(Stale(CodeChange(s), *rest, tuple(blobs)) for s, *rest, blobs in found)  # type: ignore[call-arg]
            for num, found in saved["marks"].items()
        }
        head, follower = Head(*saved["head"]), FactFollower(tuple(saved["place"]))
        self._state, self._verdicts = saved["state"], saved["verdicts"]
        self._head, self._follower = head, follower
        self._keep(marks)

    def _save(self, file: Path) -> None:
        self._unsaved = 0
        saved = {
            "place": self._follower.place,
            "state": self._state,
            "head": self._head,
            "verdicts": self._verdicts,
            "marks": self._found,
        }
        file.parent.mkdir(mode=0o700, exist_ok=True)
        with TemporaryDirectory(dir=file.parent) as drafts:
            Path(drafts, file.name).write_text(json.dumps(saved), encoding="utf-8")
            Path(drafts, file.name).replace(file)
        for old in sorted(file.parent.glob("*.json"), key=lambda f: f.stat().st_mtime)[
            :-_FILES_KEPT
        ]:
            old.unlink()


watcher_of = lru_cache(64)(Watcher)
"""In the daemon, a watcher outlasts the `Store` that made it."""
