"""Finds a folder's pages, and reads those that have changed."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from pathlib import Path

from aidememo_store.base.limits import KIB, NAME_BYTES, REQUEST_BYTES, check_text
from aidememo_store.base.progress import Progress
from aidememo_store.base.redaction import Redactor
from aidememo_store.base.store_files import read_bytes
from aidememo_store.memory.facts.drafts import TextChecker
from aidememo_store.repo.wiki.front_matter import at_line
from aidememo_store.repo.wiki.parsing import parse_page
from aidememo_store.repo.wiki.values import BadPage, Ingested, Page, PrivatePage, UnreadPage

_SUFFIXES = ".md", ".markdown"


def is_skipped(name: str) -> bool:
    return name.startswith(".") or name == "node_modules"


def is_page(name: str) -> bool:
    return name.lower().endswith(_SUFFIXES) and not is_skipped(name)


@dataclass
class Scan:
    """The pages in a folder. Paths are relative to it, with forward slashes."""

    paths: list[str] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    """Folders, each ending in a slash, whose pages may well be there still."""


def scan(root: Path, report: Ingested) -> Scan:
    found = Scan()

    def failed(error: OSError) -> None:
        folder = Path(error.filename).relative_to(root).as_posix()
        found.unreadable.append("" if folder == "." else f"{folder}/")
        report.problems.append(
            UnreadPage(error.filename, None, f"cannot read it: {error.strerror}")
        )

    for folder, inside, names in os.walk(root, onerror=failed):
        inside[:] = sorted(name for name in inside if not is_skipped(name))
        above = Path(folder).relative_to(root)
        # A link repeats a page, or leads out of the folder to a file that nobody meant to share.
        own = (name for name in filter(is_page, names) if not Path(folder, name).is_symlink())
        found.paths += sorted((above / name).as_posix() for name in own)
    report.files_scanned = len(found.paths)
    return found


def changed_pages(
    root: Path,
    paths: Sequence[str],
    digests: Mapping[str, str | None],
    checker: TextChecker,
    report: Ingested,
    progress: Progress,
) -> tuple[list[Page], set[str]]:
    """The pages that have changed, and the paths of those that are marked private."""
    changed, private = [], set()
    for done, path in enumerate(paths):
        progress("Reading", done, len(paths))
        try:
            with at_line(None):
                check_text(path, "its path", NAME_BYTES)
            data = _read(root / path)
            if digest := _new_digest(data, digests.get(path)):
                changed.append(parse_page(path, digest, data, checker))
        except BadPage as error:
            report.problems.append(UnreadPage(str(root / path), error.line, str(error)))
            if isinstance(error, PrivatePage):
                private.add(path)
    return changed, private


def is_unchanged(file: Path, digest: str | None) -> bool:
    try:
        return _new_digest(_read(file), digest) is None
    except BadPage:
        return False


def _new_digest(data: bytes, known: str | None) -> str | None:
    """The page's digest, or None if it is the known one. It is of the redacted page, or a weak
    password could be guessed from it. Most have nothing to redact, so their bytes come first."""
    if _digest(data) == known:
        return None
    text = Redactor().unchecked(data.decode(errors="surrogateescape"))
    return None if (digest := _digest(text.encode(errors="surrogateescape"))) == known else digest


def _digest(data: bytes) -> str:
    return blake2b(data, digest_size=16).hexdigest()


def _read(file: Path) -> bytes:
    try:
        if not file.is_file():
            raise BadPage(None, "it is not a regular file")
        if file.stat().st_size > REQUEST_BYTES:
            raise BadPage(None, f"it is over the limit of {REQUEST_BYTES // KIB // KIB} MiB")
        return read_bytes(file)
    except OSError as error:
        raise BadPage(None, f"cannot read it: {error.strerror}") from None
