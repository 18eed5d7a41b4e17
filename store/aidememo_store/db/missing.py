"""A store that is not there yet. Reads find it empty, and create nothing."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TypeVar

from aidememo_store.base.errors import NoStore, Unavailable
from aidememo_store.base.location import IfMissing
from aidememo_store.db.backend import Backend
from aidememo_store.db.database import Database
from aidememo_store.db.transaction import Transaction

T = TypeVar("T")


def open_or_stand_in(open_database: Callable[..., Database], if_missing: IfMissing) -> Database:
    """Open the store, or stand in for a missing one as `if_missing` says.

    `open_database` is `Database` with all but `create` and `in_memory` filled in.
    """
    try:
        return open_database(create=if_missing == "create")
    except NoStore:
        if if_missing == "refuse":
            raise
    open_real = (lambda create: open_database(create=create)) if if_missing == "defer" else None
    return MissingDatabase(open_database(in_memory=True), open_real)


class MissingDatabase(Database):
    """Answers from an empty store in memory, until its first write or another process creates the
    real one. With no way to open that, it stays in memory, writes and all."""

    def __init__(self, empty: Database, open_real: Callable[[bool], Database] | None) -> None:
        """`open_real` takes whether to create the store."""
        self.location, self.clock, self.zone = empty.location, empty.clock, empty.zone
        self.notices, self.original, self.out_of_reach = [], None, ()
        self._empty, self._open_real, self._current = empty, open_real, empty._current
        self._real: Database | None = None
        self._opening = threading.RLock()
        self._is_provisional = False
        self._provisional: list[tuple[Callable[[], object], object]] = []
        self._must_restart = False

    @property
    def exists(self) -> bool:
        return self._target() is not self._empty

    def read(self) -> AbstractContextManager[Transaction]:
        return self._target().read()

    def write(self) -> AbstractContextManager[Transaction]:
        return self._target(create=True).write()

    def exclusively(self, job: str, wait: bool) -> AbstractContextManager[bool]:
        """Lock a job. One that is worth waiting for is about to write, so it creates the store."""
        return self._target(create=wait).exclusively(job, wait)

    def provisionally(self, work: Callable[[], T]) -> T:
        with self._opening:
            if self.exists:
                return work()
            self._is_provisional = True
            try:
                result = work()
            finally:
                self._is_provisional = False
            self._provisional.append((work, result))
            return result

    def close(self) -> None:
        self._empty.close()
        if self._real:
            self._real.close()

    @property
    def _backend(self) -> Backend:  # type: ignore[override]
        return self._target()._backend

    def _target(self, create: bool = False) -> Database:
        if not (self._current.transaction or (self._real and not self._provisional)):
            with self._opening:
                if self._open_real and not (self._real or self._is_provisional):
                    self._open(self._open_real, create)
        if self._must_restart:
            raise Unavailable(f"{self.location} was created by another process meanwhile; restart")
        return self._real or self._empty

    def _open(self, open_real: Callable[[bool], Database], create: bool) -> None:
        try:
            real = open_real(False)
        except NoStore:
            if not create:
                return
            real = open_real(True)
            self.notices.append(f"Created a new store at {self.location}")
        self.notices += real.notices
        self.out_of_reach, real._current = real.out_of_reach, self._current
        self._real = real
        try:
            is_the_same = all(work() == result for work, result in self._provisional)
        except BaseException:
            self._real = None
            real.close()
            raise
        self._must_restart, self._provisional = not is_the_same, []
