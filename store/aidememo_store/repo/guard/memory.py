"""What the guard remembers of one agent session.

It is kept in files, so that it needs no store and is in no export. Creating a file is atomic,
which is all the locking that parallel hooks need.
"""

import json
import os
import shutil
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from aidememo_store.base.files import PRIVATE
from aidememo_store.base.settings import home

SESSIONS_KEPT = 100
MARKS_KEPT = 2000
CALLS_KEPT = 32
_IDLE_SECONDS = 14 * 24 * 3600


class GuardMemory:
    def __init__(self, session_id: str) -> None:
        self._folder = home() / "guard" / _name(session_id)
        self._calls = self._folder / "calls"

    def has(self, *key: object) -> bool:
        return (self._folder / _name(*key)).exists()

    def first(self, *key: object) -> bool:
        """Set a mark. True for just the first caller, and never once the session is full."""
        self._open()
        if sum(1 for _ in self._folder.iterdir()) > MARKS_KEPT:
            return False
        try:
            (self._folder / _name(*key)).touch(PRIVATE, exist_ok=False)
        except FileExistsError:
            return False
        return True

    def leave(self, call_id: str, value: object) -> None:
        """Leave a value for the hook after this call. A refused call never collects it."""
        self._open()
        for _, path in _newest_first(self._calls)[CALLS_KEPT - 1 :]:
            path.unlink(missing_ok=True)
        (path := self._calls / _name(call_id)).touch(PRIVATE)
        path.write_text(json.dumps(value), encoding="utf-8")

    def collect(self, call_id: str) -> Any:
        path = self._calls / _name(call_id)
        try:
            return json.loads(path.read_bytes())
        except (FileNotFoundError, ValueError):
            return None
        finally:
            path.unlink(missing_ok=True)

    def _open(self) -> None:
        if self._calls.is_dir():
            os.utime(self._folder)
            return
        for folder in (home(), self._folder.parent, self._folder, self._calls):
            folder.mkdir(mode=0o700, exist_ok=True)
        for place, (used, path) in enumerate(_newest_first(self._folder.parent)):
            if place >= SESSIONS_KEPT or used < time.time() - _IDLE_SECONDS:
                shutil.rmtree(path, ignore_errors=True)


def _name(*key: object) -> str:
    return sha256(json.dumps(list(map(str, key))).encode()).hexdigest()[:32]


def _newest_first(folder: Path) -> list[tuple[float, Path]]:
    found = []
    for path in folder.iterdir():
        with suppress(FileNotFoundError):
            found.append((path.stat().st_mtime, path))
    return sorted(found, reverse=True)
