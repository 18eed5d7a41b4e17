"""Whether an entry's files are as they were when it was saved.

A fingerprint is of the files' bytes. So that a check need not read large directories, a save also
notes which of git's blob ids gave it.
"""

import os
from collections.abc import Sequence
from hashlib import sha1, sha256

from sqlalchemy import ClauseElement, bindparam, select

from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.repo.behavior.files import AnchoredFiles
from aidememo_store.repo.behavior.locating import MapLocator
from aidememo_store.repo.behavior.tables import known_fingerprints as known
from aidememo_store.repo.behavior.values import HASH_LENGTH, MapEntry

FILES_WORTH_ASKING_GIT = 1000


@prepared
def _known() -> ClauseElement:
    chosen = known.c.source_id == bindparam("source"), among(known.c.blobs, "blobs")
    return select(*known.c["blobs", "fingerprint"]).where(*chosen)


def remember(tx: Transaction, source_id: str, blobs: str, fingerprint: str) -> None:
    if not tx.has(known, source_id=source_id, blobs=blobs, fingerprint=fingerprint):
        tx.insert(known, source_id=source_id, blobs=blobs, fingerprint=fingerprint)


class Fingerprints:
    def __init__(self, files: AnchoredFiles) -> None:
        self._files = files

    def of(self, entry: MapEntry) -> str:
        return self._plain_and_exact(entry)[0]

    def _plain_and_exact(self, entry: MapEntry) -> list[str]:
        """Hash an entry's files in two ways.

        In the first, CRLF counts as LF and a directory's deleted file as never there, so that
        neither a checkout nor a commit changes it. The second is exact, as imported ones are."""
        plain, exact = sha256(), sha256()
        for path, is_named in self._paths(entry):
            mode = self._files.mode(path)
            name, held, is_text = os.fsencode(path) + b"\0", b"", True
            kept = plain if mode or is_named else sha256()
            kept.update(name)
            exact.update(name)
            for chunk in self._files.chunks(path, mode):
                exact.update(chunk)
                text, is_text = held + chunk, is_text and b"\0" not in chunk
                held = b"\r" if text.endswith(b"\r") else b""
                text = text.removesuffix(held)
                kept.update(text.replace(b"\r\n", b"\n") if is_text and b"\r" in text else text)
            kept.update(held + b"\0")
            exact.update(b"\0")
        return [digest.hexdigest()[:HASH_LENGTH] for digest in (plain, exact)]

    def blobs(self, entry: MapEntry) -> str | None:
        """A digest of its files' blob ids, if it is anchored to a directory."""
        if not any(anchor.is_directory for anchor in entry.anchors):
            return None
        clean, paths = self._files.clean_blob, self._paths(entry)
        blobs = ((path, clean(path) or self._blob(path), named) for path, named in paths)
        lines = "".join(f"{path}\0{blob}\0" for path, blob, named in blobs if blob or named)
        return sha256(os.fsencode(lines)).hexdigest()

    def stale_among(self, locator: MapLocator, entries: Sequence[MapEntry]) -> set[str]:
        folders = [one.path for entry in entries for one in entry.anchors if one.is_directory]
        if sum(len(self._files.expanded(one)) for one in folders) >= FILES_WORTH_ASKING_GIT:
            digests = [self.blobs(entry) or "" for entry in entries]
            source_id = locator.caller.source_id or ""
            with locator.db.read() as tx:
                same = set(map(tuple, tx.rows(_known(), source=source_id, blobs=listed(digests))))
            pairs = zip(digests, entries, strict=True)
            entries = [entry for blobs, entry in pairs if (blobs, entry.fingerprint) not in same]
        return {one.id for one in entries if one.fingerprint not in self._plain_and_exact(one)}

    def _paths(self, entry: MapEntry) -> list[tuple[str, bool]]:
        """The entry's files, each with whether an anchor names it and not its directory."""
        anchored = (anchor.path for anchor in sorted(entry.anchors, key=str))
        return [(path, path == one) for one in anchored for path in self._files.expanded(one)]

    def _blob(self, path: str) -> str:
        """The blob id that a file will have once it is committed."""
        if not (mode := self._files.mode(path)):
            return ""
        digest = sha1(b"blob %d\0" % self._files.size(path), usedforsecurity=False)
        for chunk in self._files.chunks(path, mode):
            digest.update(chunk)
        return digest.hexdigest()
