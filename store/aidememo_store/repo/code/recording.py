"""Records the code that new facts cite, as their writer sees it: with its uncommitted edits."""

import hashlib
import stat
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path

from aidememo_store.base.store_files import read_bytes
from aidememo_store.memory.facts.mentions import Mentions, mentions_in
from aidememo_store.memory.facts.optional import Cite, CodeRecord
from aidememo_store.repo.code.definitions import FINGERPRINT_LENGTH
from aidememo_store.repo.code.heads import Head
from aidememo_store.repo.code.resolving import PathIndex, cites_of, files_holding, only_definition
from aidememo_store.repo.code.working_tree import paths_now

_LARGEST_FILE = 2 << 20
# Git takes longer for each word that it looks for.
_MOST_SOUGHT = 100
_MOST_CITES = 40


class Recorder:
    """One look at a working tree. Only files that git lists are read, and no link is followed."""

    def __init__(self, top: Path, head: Head) -> None:
        self._top, self._head = top, head
        self._bytes = cache(self._read)

    def records(self, texts: Sequence[str]) -> list[CodeRecord | None]:
        mentions = list(map(mentions_in, texts))
        cites = [self._named(one) for one in mentions]
        unplaced = [
            [name for name in one.symbols if name in one.distinctive - {c.symbol for c in found}]
            for one, found in zip(mentions, cites, strict=True)
        ]
        sought = list(dict.fromkeys(name for names in unplaced for name in names))[:_MOST_SOUGHT]
        holders = files_holding(self._top, sought) if sought else []
        defined = {name: only_definition(name, holders, self._text) for name in sought}
        return [
            self._record([*found, *filter(None, map(defined.get, names))])
            for found, names in zip(cites, unplaced, strict=True)
        ]

    def _record(self, cites: list[Cite]) -> CodeRecord | None:
        record = CodeRecord()
        if self._head.commit:
            record["commit"] = self._head.commit
        if self._head.branch:
            record["branch"] = self._head.branch
        if cites:
            record["cites"] = list(map(list, cites[:_MOST_CITES]))
        return record or None

    @cached_property
    def _paths(self) -> PathIndex:
        return paths_now(self._top)

    def _named(self, mentions: Mentions) -> list[Cite]:
        def meant_by(named: str) -> list[str]:
            return self._paths.meant_by(named, lambda path: (self._top / path).exists())

        return cites_of(mentions, meant_by, self._text, self._blob_ids)

    def _read(self, path: str) -> bytes | None:
        with suppress(OSError):
            found = (file := self._top / path).lstat()
            is_plain = stat.S_ISREG(found.st_mode) and file.resolve().is_relative_to(self._top)
            if is_plain and found.st_size <= _LARGEST_FILE:
                return read_bytes(file)
        return None

    def _text(self, path: str) -> str:
        return (self._bytes(path) or b"").decode("utf-8-sig", errors="replace")

    def _blob_ids(self, path: str) -> str:
        """How the file's blob id will start once it is committed, with or without its CRLFs."""
        if (content := self._bytes(path)) is None:
            return ""
        algorithm = "sha256" if len(self._head.commit or "") == 64 else "sha1"
        blobs = (b"blob %d\0%b" % (len(b), b) for b in (content, content.replace(b"\r\n", b"\n")))
        ids = (hashlib.new(algorithm, blob, usedforsecurity=False).hexdigest() for blob in blobs)
        return " ".join(dict.fromkeys(one[:FINGERPRINT_LENGTH] for one in ids))
