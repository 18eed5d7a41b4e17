"""Looks for a text in the files that were written outside the store."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, suppress
from functools import partial
from glob import escape
from pathlib import Path

from aidememo_store.base.copies import written_paths
from aidememo_store.base.errors import Unavailable
from aidememo_store.base.files import PRIVATE, replacing
from aidememo_store.base.limits import KIB
from aidememo_store.base.location import Location
from aidememo_store.base.settings import home
from aidememo_store.base.store_files import SIDECARS, is_sidecar
from aidememo_store.search.cache_folder import cache_folder
from aidememo_store.upkeep.purge.spelling import BREAKS, LeakedText

# These folders hold JSON that is yet to be saved or sent.
_WAITING = {"drafts": "workbench draft", "remote-outbox": "queued send"}
_BLOCK, _OVERLAP = 4 * KIB * KIB, 64 * KIB


def count_waiting(leaked: LeakedText) -> Counter[str]:
    return Counter(noun for folder, noun in _WAITING.items() for _ in _waiting(folder, leaked))


def erase_waiting(leaked: LeakedText) -> None:
    """Erase it from drafts and queued sends. `files_holding` names those that this cannot."""
    from filelock import FileLock

    for folder in _WAITING:
        if any(_waiting(folder, leaked)):
            with suppress(OSError, Unavailable), FileLock(home() / folder / "lock", mode=PRIVATE):
                for path, clean in _waiting(folder, leaked):
                    with replacing(path) as file:
                        file.write(clean)


def _waiting(folder: str, leaked: LeakedText) -> Iterator[tuple[Path, str]]:
    """Each file that holds the text, and what it says without it."""
    for path in sorted((home() / folder).glob("*.json")):
        try:
            text = path.read_text("utf-8")
        except (OSError, ValueError):
            continue
        if (clean := leaked.replaced(text)) != text:
            yield path, clean


def files_holding(
    store: Location, texts: Sequence[LeakedText], also: Iterable[Path] = (), waiting: bool = True
) -> list[str]:
    """Names the files beside the store, in our own folder, or written on request that hold one
    of the texts. Without `waiting`, it leaves out those that `erase_waiting` reaches."""
    found = []
    for path in _files(store, also) if texts else ():
        if not waiting and path.parent in (home().resolve() / folder for folder in _WAITING):
            continue
        try:
            if _holds(path, texts):
                found.append(f"the file {path}")
        except (OSError, sqlite3.Error):
            found.append(f"the file {path}, which could not be read")
    return found


def _files(store: Location, also: Iterable[Path]) -> list[Path]:
    places = [home(), *written_paths(), *also]
    own = store.resolve() if isinstance(store, Path) else None
    if own:
        places += own.parent.glob(f"{escape(own.name)}?*")
    files: set[Path] = set()
    for place in places:
        with suppress(OSError):
            files.update(one.resolve() for one in (place, *place.rglob("*")) if one.is_file())
    # A purge drops the cache, and closing another handle on a lock would release it.
    cache = own and cache_folder(own)
    return sorted(
        path
        for path in files
        if not path.name.endswith((*SIDECARS, "lock"))
        and cache not in path.parents
        and not (is_sidecar(path) or (own and own.exists() and path.samefile(own)))
    )


def _holds(path: Path, texts: Sequence[LeakedText]) -> bool:
    # Only SQLite may open a database that is in use.
    if Path(f"{path}-wal").exists():
        return _is_in_database(path, "mode=ro", texts)
    with path.open("rb") as file:
        is_database, tail = file.read(16) == b"SQLite format 3\0", b""
        file.seek(0)
        for block in iter(partial(file.read, _BLOCK), b""):
            if _is_in(tail + block, texts):
                return True
            tail = block[-_OVERLAP:]
    # A long cell is spread over several pages.
    return is_database and _is_in_database(path, "immutable=1", texts)


def _is_in_database(path: Path, mode: str, texts: Sequence[LeakedText]) -> bool:
    with closing(sqlite3.connect(f"{path.as_uri()}?{mode}", uri=True)) as database:
        database.text_factory = bytes
        tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0"
        for (name,) in database.execute(tables).fetchall():
            rows = database.execute('SELECT * FROM "{}"'.format(name.decode().replace('"', '""')))
            for some in iter(partial(rows.fetchmany, 1000), []):
                cells = (cell for row in some for cell in row if isinstance(cell, bytes))
                if _is_in(b"\0".join(cells), texts):
                    return True
    return False


def _is_in(data: bytes, texts: Sequence[LeakedText]) -> bool:
    lowered = data.lower()
    is_broken = any(mark.encode() in data for mark in BREAKS)
    likely = [one for one in texts if is_broken or one.core.encode() in lowered]
    return any(one.pattern.search(data.decode(errors="replace")) for one in likely)
