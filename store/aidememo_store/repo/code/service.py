"""`store.repo.code`."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from difflib import unified_diff
from functools import lru_cache
from os.path import lexists
from pathlib import Path
from typing import TYPE_CHECKING

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import StoreError
from aidememo_store.base.git.checkout import is_checkout, main_checkout
from aidememo_store.base.git.running import Unreadable, run_git
from aidememo_store.db.database import Database
from aidememo_store.memory.facts.binning import replaced_by
from aidememo_store.memory.facts.mentions import citing_text, is_same_file
from aidememo_store.memory.facts.optional import CodeRecord
from aidememo_store.memory.facts.outdated import Stale
from aidememo_store.memory.facts.values import Fact
from aidememo_store.repo.workspaces.registry import workspaces_in

if TYPE_CHECKING:
    from aidememo_store.repo.code.watching import Marks, Watcher

_DIFF_LINES = 400


class CitedCode:
    """What has happened to the code that facts cite.

    A caller's own checkout speaks for its source. Any other source has its workspace, if it has
    only one repository.
    """

    def __init__(self, db: Database) -> None:
        self._db = db
        self._places: dict[object, dict[str | None, Path]] = {}
        self._places_at = -1
        self.patience: float | None = None
        """If set, the seconds after which a read goes on with the marks that there are."""

    def records(self, writer: Caller, texts: Sequence[str]) -> Sequence[CodeRecord | None]:
        """What new facts record of their writer's checkout. `texts` are their citing texts."""
        top = self._checkout_of(writer, writer.source_id) if writer.checkout else None
        return _recorded(top, texts) if top and str(top) == writer.checkout else [None] * len(texts)

    def record_now(self, caller: Caller, fact: Fact) -> CodeRecord | None:
        """What a stored fact would record now, where its files have moved to."""
        if (top := self._checkout_of(caller, fact.source_id)) is None:
            return None
        moved = [f"`{mark.to}`" for mark in fact.stale if mark.to]
        text = " ".join([citing_text(fact.content, fact.source, fact.capsule), *moved])
        return _recorded(top, [text])[0]

    def marks(self, caller: Caller) -> "list[Marks]":
        """For each checkout in view, the marks of facts by their numbers. Those may be of private
        facts. Inside a transaction they stay as they were, so that no writer waits for git."""
        return [watcher.marks for watcher in self._watchers(caller) if watcher.marks]

    def mark(self, caller: Caller, facts: Sequence[Fact]) -> None:
        for marks in self.marks(caller) if facts else ():
            for fact in facts:
                fact.stale = marks.get(fact.num, fact.stale)
        if unmerged := {f.id: f for f in facts if f.stale and f.stale[0].branch}:
            with self._db.read() as tx:
                for old in replaced_by(tx, list(unmerged)):
                    fact = unmerged[old.superseded_by or ""]
                    if old.circle == fact.circle and old.deleted_at is None:
                        fact.stale = (fact.stale[0]._replace(replaced=old.content),)

    def earlier_paths(self, caller: Caller, file: str) -> list[str]:
        """The cited paths and symbols that have moved to this file."""
        path, _, symbol = file.partition("::")
        earlier = {
            "::".join(filter(None, (move.path, move.symbol or symbol)))
            for watcher in self._watchers(caller)
            for move in watcher.moves
            if is_same_file(path, (to := (move.to or "").partition("::"))[0])
            if not (symbol and move.symbol) or symbol == (to[2] or move.symbol)
        }
        return sorted(earlier)

    def is_gone(self, caller: Caller, name: str) -> bool:
        """Whether the caller's source has a checkout in which no path is, or ends with, this."""
        from aidememo_store.repo.code.heads import refs_of
        from aidememo_store.repo.code.resolving import tracked_paths

        if (top := self._checkout_of(caller, caller.source_id)) and not lexists(top / name):
            with suppress(Unreadable):
                return not tracked_paths(top, refs_of(top).state()).meant_by(name)
        return False

    def diff(self, caller: Caller, fact: Fact, mark: Stale) -> list[str]:
        """The last commit that touched what was cited, then how that differs now."""
        from aidememo_store.repo.code.definitions import definition
        from aidememo_store.repo.code.history import read_blobs

        if not (mark.commit and (top := self._checkout_of(caller, fact.source_id))):
            return []
        with suppress(Unreadable):
            about = run_git(top, "log", "-1", "--format=%h %as %an: %s", mark.commit, "--")
            texts = {"": ""} | read_blobs(top, set(filter(None, mark.blobs)))
            was, now = (texts[blob] for blob in mark.blobs)
            if mark.symbol:
                was = definition(was, mark.symbol, or_uses=True)
                name = (mark.to or "").partition("::")[2] or mark.symbol
                now = definition(now, name, or_uses=True)
            changes = list(unified_diff(was.splitlines(), now.splitlines(), n=1, lineterm=""))[3:]
            return [about.strip(), *changes[:_DIFF_LINES]]
        return []

    def _catch_up(self, watcher: "Watcher") -> None:
        def quietly() -> None:
            # The store may have been closed meanwhile.
            with suppress(StoreError):
                watcher.catch_up(self._db)

        if self.patience is None or watcher.is_up_to_date(self._db):
            watcher.catch_up(self._db)
        elif not watcher.is_busy:
            (thread := threading.Thread(target=quietly, daemon=True)).start()
            thread.join(self.patience)

    def _watchers(self, caller: Caller) -> "list[Watcher]":
        if not (places := self._checkouts(caller, as_they_were=self._db.in_transaction)):
            return []
        from aidememo_store.repo.code.watching import watcher_of

        watchers = [watcher_of(self._db.location, top, source) for source, top in places.items()]
        for watcher in () if self._db.in_transaction else watchers:
            self._catch_up(watcher)
        return watchers

    def _checkout_of(self, caller: Caller, source_id: str | None) -> Path | None:
        places = self._checkouts(caller)
        return places.get(source_id) or places.get(None)

    def _checkouts(self, caller: Caller, as_they_were: bool = False) -> dict[str | None, Path]:
        """The checkout of each source in view. That of None serves every other source."""
        key = caller.view.source_id, caller.source_id, caller.folder, caller.checkout
        if not (as_they_were and key in self._places):
            with self._db.read() as tx:
                if (seq := tx.last_seq()) != self._places_at:
                    self._places, self._places_at = {}, seq
        if (places := self._places.get(key)) is None:
            places = self._places[key] = self._find_checkouts(caller)
        return places

    def _find_checkouts(self, caller: Caller) -> dict[str | None, Path]:
        known: dict[str | None, list[Path]] = {}
        projects: dict[str | None, set[object]] = {}
        for one in workspaces_in(self._db, caller.view.own):
            if is_checkout(one.path):
                known.setdefault(one.source_id or None, []).append(one.path)
                projects.setdefault(one.source_id or None, set()).add(one.root_commits or one.path)
        places = {source: paths[0] for source, paths in known.items() if len(projects[source]) == 1}
        own = caller.folder.source_id if caller.folder else caller.source_id
        if caller.checkout and caller.view.source_id in (None, own):
            top = Path(caller.checkout)
            if own not in known or top in known[own] or _main_checkout(top) in known[own]:
                places[own] = top
        return dict(sorted(places.items(), key=lambda item: item[0] is not None))


_main_checkout = lru_cache(64)(main_checkout)


def _recorded(top: Path, texts: Sequence[str]) -> Sequence[CodeRecord | None]:
    from aidememo_store.repo.code.heads import refs_of
    from aidememo_store.repo.code.recording import Recorder

    with suppress(Unreadable):
        return Recorder(top, refs_of(top).head()).records(texts)
    return [None] * len(texts)
