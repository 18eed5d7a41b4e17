"""What differs between the databases that can hold a store."""

# A method with no body is a step that only some databases need.
# ruff: noqa: B027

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
    """One kind of database. Writers take turns, so the log's numbers are in commit order."""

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
        """A block in which a migration may rebuild any table."""

    @abstractmethod
    def fence(self, tables: Sequence[str]) -> list[str]:
        """The statements that stop a running process of format 1's release."""

    def note_backup(self, connection: Connection, folder: Path) -> None:
        """Record where the backup before an upgrade is, unless it lies beside the store."""

    def noted_backups(self) -> list[tuple[str, str]]:
        """The host and the folder of each backup that `note_backup` recorded."""
        return []

    @abstractmethod
    def begin(self, cursor: DBAPICursor, writing: bool) -> str | None:
        """Start a transaction. Returns the store's format as that sees it."""

    def opened(self) -> None:
        """Called once the schema is up to date."""

    def check_in_place(self, writing: bool) -> None:
        """Refuse a transaction if the store's files were moved or removed."""

    def is_lost(self, connection: Any) -> bool:
        """Whether a driver's connection is of no more use."""
        return False

    def keeping_plans(self, cursor: DBAPICursor) -> DBAPICursor:
        """A cursor in the same transaction, whose statements are not planned anew each time."""
        return cursor

    def insert_rows(
        self,
        cursor: DBAPICursor,
        one: str,
        table: Table,
        columns: Sequence[str],
        rows: Sequence[Sequence[Any]],
    ) -> None:
        """Insert many rows. The statement `one` inserts one of them."""
        cursor.executemany(one, rows)

    @abstractmethod
    def lock(self, job: str, wait: bool) -> AbstractContextManager[bool]:
        """Hold a named lock between processes, and give whether it was got. It ends with its
        process."""

    @abstractmethod
    def scrub(self) -> bool:
        """Rewrite the store from its live rows. False if another process held on to old ones."""

    @abstractmethod
    def tables_holding(self, texts: Collection[str]) -> list[str]:
        """The tables with one of these texts in a cell."""

    def problem(self) -> str | None:
        """The first fault in the database's own pages, indexes or references. A server's are for
        its administrator to check, so it reports none."""

    def reindex(self) -> None:
        """Make the database's own indexes again from its tables."""

    def after_filling(self) -> None:
        """Called after rows were copied in under their own numbers."""

    @abstractmethod
    def size(self) -> int:
        """The store's size in bytes."""

    @abstractmethod
    def explain(self, error: BaseException) -> StoreError: ...

    def is_disturbed(self, connection: Any) -> bool:
        """Whether the store has changed under a driver's connection that holds no locks."""
        return False

    def close(self) -> None:
        self.engine.dispose()
