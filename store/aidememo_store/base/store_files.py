"""Keeps the files of an open store for SQLite alone.

A process loses all its locks on a file when it closes any handle on that file. Other processes
then take the store for unused, and remove its WAL and shared memory from under us. So whatever
reads a file that a user or a repository names goes through here.
"""

import errno
import os
from io import BufferedReader
from pathlib import Path

SIDECARS = "-wal", "-shm", "-journal"

_open_stores: dict[int, list[str]] = {}


def reserve_for_sqlite(store: Path, holder: object) -> None:
    _open_stores[id(holder)] = [f"{store.resolve()}{ending}" for ending in ("", *SIDECARS)]


def release(holder: object) -> None:
    _open_stores.pop(id(holder), None)


def is_store_file(path: Path | str) -> bool:
    """Whether it is an open store or one of its sidecars, under any name or link."""
    return _is_among(path, [name for files in list(_open_stores.values()) for name in files])


def is_sidecar(path: Path) -> bool:
    """Whether it is an open store's WAL or the like, which even SQLite must not open by itself."""
    return _is_among(path, [name for files in list(_open_stores.values()) for name in files[1:]])


def refuse_store_file(path: Path | str) -> None:
    """Raise OSError for a file of an open store, as opening an unreadable file would."""
    if is_store_file(path):
        raise OSError(errno.EBUSY, "it is a file of the store itself", str(path))


def open_binary(path: Path) -> BufferedReader:
    refuse_store_file(path)
    return path.open("rb")


def read_bytes(path: Path) -> bytes:
    with open_binary(path) as file:
        return file.read()


def read_text(path: Path) -> str:
    """Read a file as UTF-8, without its byte order mark."""
    refuse_store_file(path)
    return path.read_text(encoding="utf-8-sig")


def _is_among(path: Path | str, names: list[str]) -> bool:
    return bool(names) and _identity(path) in set(map(_identity, names)) - {None}


def _identity(path: Path | str) -> tuple[int, int] | None:
    try:
        found = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    return found.st_dev, found.st_ino
