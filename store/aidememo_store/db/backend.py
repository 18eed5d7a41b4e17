"""What differs between the databases that can hold a store."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, ClassVar

from sqlalchemy import Connection, Dialect, Engine, Table
from sqlalchemy.engine.interfaces import DBAPICursor

from aidememo_store.base.errors import StoreError

DISTURBED = "was written to while it was read; try again"


class Backend(ABC):
    """Writers take turns, so the change log's numbers are in commit order."""

    driver_error: ClassVar[type[Exception]]
    engine: Engine
    dialect: Dialect
    begin_read: str
    out_of_reach: ClassVar[tuple[str, ...]] = ()
    """Where the database may keep erased text, whatever we do."""

    reads_without_locks = False
    """Whether a connection may be one that writers do not know of. Each serves one transaction."""

    @abstractmethod
    def before_migrating(self) -> None: ...

    @abstractmethod
    def migrating(self) -> AbstractContextManager[Connection]:
        """A connection that holds the write lock. What it does not commit is rolled back."""

    @abstractmethod
    def changing_tables(self, connection: Connection) -> AbstractContextManager[None]:
        """Inside it, a migration may rebuild any table."""

    @abstractmethod
    def fence(self, tables: Sequence[str]) -> list[str]:
        """The statements that stop a running process of format 1's release."""

    @abstractmethod
    def note_backup(self, connection: Connection, folder: Path) -> None:
        """Record where the backup before an upgrade is, for `noted_backups`."""

    @abstractmethod
    def noted_backups(self) -> list[tuple[str, str]]:
        """The host and the folder of each."""

    @abstractmethod
    def begin(self, cursor: DBAPICursor, writing: bool) -> str | None:
        """Start a transaction. Returns the store's format as that sees it."""

    @abstractmethod
    def opened(self) -> None:
        """The schema is up to date."""

    @abstractmethod
    def check_in_place(self, writing: bool) -> None:
        """Refuse a transaction that could not last."""

    @abstractmethod
    def is_lost(self, connection: Any) -> bool:
        """Whether a driver's connection is of no more use."""

    @abstractmethod
    def insert_rows(
        self,
        cursor: DBAPICursor,
        one: str,
        table: Table,
        columns: Sequence[str],
        rows: Sequence[Sequence[Any]],
    ) -> None:
        """The statement `one` inserts one of them."""

    @abstractmethod
    def lock(self, job: str, wait: bool) -> AbstractContextManager[bool]:
        """It is released if the process dies."""

    @abstractmethod
    def scrub(self) -> bool:
        """Rewrite the store from its live rows. False if another process held on to old ones."""

    @abstractmethod
    def tables_holding(self, texts: Collection[str]) -> list[str]:
        """The tables with one of these texts in a cell."""

    @abstractmethod
    def problem(self) -> str | None:
        """The first thing that is wrong with the database's own pages, indexes or references."""

    @abstractmethod
    def reindex(self) -> None:
        """Make the database's own indexes again from its tables."""

    @abstractmethod
    def after_filling(self) -> None:
        """Rows have been copied in under their own numbers."""

    @abstractmethod
    def size(self) -> int:
        """In bytes."""

    @abstractmethod
    def explain(self, error: BaseException) -> StoreError: ...

    def is_disturbed(self, connection: Any) -> bool:
        """Whether the store has changed under a driver's connection that holds no locks."""
        return False

    def close(self) -> None:
        self.engine.dispose()
