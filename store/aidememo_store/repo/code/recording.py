"""Records the code that new facts cite, as their writer sees it: with its uncommitted edits."""

import hashlib
from collections.abc import Sequence
from functools import cache, cached_property, partial
from pathlib import Path

from aidememo_store.memory.facts.mentions import Mentions, mentions_in
from aidememo_store.memory.facts.optional import Cite, CodeRecord
from aidememo_store.repo.code.definitions import FINGERPRINT_LENGTH
from aidememo_store.repo.code.heads import Head
from aidememo_store.repo.code.resolving import PathIndex, cites_of, only_definition, read_plain
from aidememo_store.repo.code.working_tree import working_tree

# Git takes longer for each word that it looks for.
_MOST_SOUGHT = 100
_MOST_CITES = 40


class Recorder:
    """One look at a working tree. Only files that git lists are read, and no link is followed."""

    def __init__(self, top: Path, head: Head) -> None:
        self._top, self._head = top, head
        self._bytes = cache(partial(read_plain, top))
        self._text = cache(self._decoded)
        self._tree = working_tree(top)

    def records(self, texts: Sequence[str]) -> list[CodeRecord | None]:
        mentions = list(map(mentions_in, texts))
        cites = [self._named(one) for one in mentions]
        unplaced = [
            [name for name in one.symbols if name in one.distinctive - {c.symbol for c in found}]
            for one, found in zip(mentions, cites, strict=True)
        ]
        sought = list(dict.fromkeys(name for names in unplaced for name in names))[:_MOST_SOUGHT]
        holders = self._tree.holding(sought) if sought else []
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
        return self._tree.paths()

    def _named(self, mentions: Mentions) -> list[Cite]:
        def meant_by(named: str) -> list[str]:
            return self._paths.meant_by(named, lambda path: (self._top / path).exists())

        return cites_of(mentions, meant_by, self._text, self._blob_ids)

    def _decoded(self, path: str) -> str:
        return (self._bytes(path) or b"").decode("utf-8-sig", errors="replace")

    def _blob_ids(self, path: str) -> str:
        """How the file's blob id will start once it is committed, with or without its CRLFs."""
        if (content := self._bytes(path)) is None:
            return ""
        algorithm = "sha256" if len(self._head.commit or "") == 64 else "sha1"
        blobs = (b"blob %d\0%b" % (len(b), b) for b in (content, content.replace(b"\r\n", b"\n")))
        ids = (hashlib.new(algorithm, blob, usedforsecurity=False).hexdigest() for blob in blobs)
        return " ".join(dict.fromkeys(one[:FINGERPRINT_LENGTH] for one in ids))
