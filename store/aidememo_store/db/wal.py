"""Every checkpoint of an SQLite file's write-ahead log (WAL) that we run.

Before SQLite 3.51.3, 3.50.7 and 3.44.6, a checkpoint that overlaps another connection's write
can lose later commits (sqlite.org/wal.html, "The WAL-Reset Bug"). So:

- No connection checkpoints by itself: each runs `WRITER` first.
- `checkpoint` holds the write lock on one connection while another copies the pages.
- The modes FULL, RESTART and TRUNCATE are not used. They go on without that lock if it is busy.

SQLite's own checkpoint at close is safe, since it runs only when nobody else has the file open.
"""

import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path

LIMIT_BYTES = 16 * 2**20
"""A larger WAL is checkpointed at once, and cut back to this size when it is next reused."""
# On macOS, only fullfsync reaches the disk.
WRITER = (
    "PRAGMA wal_autocheckpoint=0; PRAGMA synchronous=FULL; PRAGMA fullfsync=ON;"
    f"PRAGMA journal_size_limit={LIMIT_BYTES}"
)
TICK_SECONDS = 0.3

_HEADER_BYTES, _FRAME_HEADER_BYTES = 32, 24
_RETRY_SECONDS = 0.01


def connect(path: Path, timeout: float) -> sqlite3.Connection:
    """Open a file that exists for writing, with automatic checkpoints off."""
    address = f"{path.absolute().as_uri()}?mode=rw"
    connection = sqlite3.connect(address, timeout=timeout, isolation_level=None, uri=True)
    try:
        connection.executescript(WRITER)
    except sqlite3.Error:
        connection.close()
        raise
    return connection


def file_of(path: Path) -> Path:
    return Path(f"{path.resolve()}-wal")


def size_of(path: Path) -> int:
    try:
        return file_of(path).stat().st_size
    except FileNotFoundError:
        return 0


def checkpoint(locker: sqlite3.Connection, copier: sqlite3.Connection, until: float = 0) -> bool:
    """Copy the WAL into the file. False if a reader of older pages outlasted that deadline."""
    locker.execute("BEGIN IMMEDIATE")
    try:
        while True:
            [(busy, frames, copied)] = copier.execute("PRAGMA wal_checkpoint(PASSIVE)")
            if (is_whole := not busy and frames == copied) or time.monotonic() > until:
                return bool(is_whole)
            time.sleep(_RETRY_SECONDS)
    finally:
        locker.execute("ROLLBACK")


def try_checkpoint(path: Path) -> None:
    """Checkpoint once, as a process leaves. The next one tries again if this fails."""
    with (
        suppress(sqlite3.Error),
        closing(connect(path, TICK_SECONDS)) as locker,
        closing(connect(path, TICK_SECONDS)) as copier,
    ):
        checkpoint(locker, copier)


def empty(path: Path, timeout: float) -> bool:
    """Leave no earlier page in the WAL. False if other connections held on to one for too long.

    The first write after a whole checkpoint starts the WAL again, and cuts it to its limit."""
    deadline = time.monotonic() + timeout
    with closing(connect(path, timeout)) as writer, closing(connect(path, timeout)) as copier:
        writer.execute("PRAGMA journal_size_limit=0")
        [(page_bytes,)] = writer.execute("PRAGMA page_size")
        [(unchanged,)] = writer.execute("PRAGMA user_version")
        while checkpoint(writer, copier, deadline):
            writer.execute(f"PRAGMA user_version={unchanged}")
            if size_of(path) <= _HEADER_BYTES + _FRAME_HEADER_BYTES + page_bytes:
                return True
            if time.monotonic() > deadline:
                break
            time.sleep(_RETRY_SECONDS)
    return False


class Checkpointer:
    """A thread that checkpoints when the writes of all processes pause, so that the file alone is
    then whole, and also whenever the WAL is over its limit."""

    def __init__(self, path: Path, is_in_place: Callable[[], bool]) -> None:
        self._path, self._is_in_place = path, is_in_place
        self.stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="checkpoints", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self.stopping.set()
        self._thread.join()

    def _run(self) -> None:
        with ExitStack() as stack:
            connections: list[sqlite3.Connection] = []
            seen = copied = -1
            while not self.stopping.wait(TICK_SECONDS):
                # A locked store or a full disk is tried again at the next tick.
                with suppress(sqlite3.Error, OSError):
                    if not self._is_in_place():
                        continue
                    while len(connections) < 2:
                        connection = connect(self._path, TICK_SECONDS)
                        connections.append(stack.enter_context(closing(connection)))
                    locker, copier = connections
                    earlier, [(seen,)] = seen, locker.execute("PRAGMA data_version")
                    is_due = seen == earlier or size_of(self._path) > LIMIT_BYTES
                    if is_due and seen != copied and checkpoint(locker, copier):
                        copied = seen
