"""Which files of a working tree may hold a symbol, so that git need not read the others."""

import string
import threading
import time
from collections.abc import Collection, Iterable
from pathlib import Path
from sys import intern

from aidememo_store.base.git.remembering import Stamp, settled_at, stamp
from aidememo_store.repo.code.resolving import PROSE, read_plain

_IN_A_WORD = f"{string.ascii_letters}{string.digits}_".encode()
_ONLY_WORDS = bytes(byte if byte in _IN_A_WORD else ord(" ") for byte in range(256))
# Reading every file pays for itself after about this many searches, which few processes make.
_SEARCHES_FIRST = 15
# Git takes as long for this many more words as for another search.
_WORDS_PER_SEARCH = 25
_MOST_BYTES = 32 << 20
_MOST_NAMED = 200


class Words:
    def __init__(self, top: Path) -> None:
        self._top = top
        self._lock = threading.Lock()
        self._searches, self._is_too_large = 0, False
        self._known: dict[str, tuple[Stamp, frozenset[str] | None]] = {}

    def is_of_use(self, names: Collection[str]) -> bool:
        """Count a search, and say whether `narrow` can and should serve it."""
        is_due = self._searches >= _SEARCHES_FIRST and not self._is_too_large
        self._searches += 1 + len(names) // _WORDS_PER_SEARCH
        return is_due and all(map(_is_kept, names))

    def narrow(self, names: Collection[str], files: Iterable[str]) -> list[str] | None:
        """The files that may have one of these words now; None if git had better read all."""
        with self._lock:
            now = time.time_ns()
            code = (path for path in files if not path.endswith(PROSE))
            stamps = {path: stamp(f"{self._top}/{path}") for path in code}
            if sum(one[-1] for one in stamps.values()) > _MOST_BYTES:
                self._known, self._is_too_large = {}, True
                return None
            known, self._known, found = self._known, {}, []
            for path, current in stamps.items():
                was, words = known.get(path, ((), None))
                if was != current:
                    # A file that has just changed could do so again unseen, so it is left to git.
                    is_settled = now > settled_at([current])
                    was, words = (current, self._read(path)) if is_settled else ((), None)
                self._known[path] = was, words
                if words is None or not words.isdisjoint(names):
                    found.append(path)
            return found if len(found) <= _MOST_NAMED else None

    def _read(self, path: str) -> frozenset[str]:
        content = read_plain(self._top, path) or b""
        if b"\0" in content[:8000]:  # Git's own sign of a binary file.
            return frozenset()
        words = set(content.translate(_ONLY_WORDS).decode().split())
        return frozenset(map(intern, filter(_is_kept, words)))


def _is_kept(word: str) -> bool:
    """Whether it could be a symbol that no prose would spell so. Plain words would fill memory."""
    return word.isascii() and word.isidentifier() and ("_" in word or not word.islower())
