"""Reads the pages that have changed."""

from collections.abc import Mapping
from functools import partial
from hashlib import blake2b
from pathlib import Path

from aidememo_store.base.limits import KIB, NAME_BYTES, REQUEST_BYTES, check_text
from aidememo_store.base.progress import Progress
from aidememo_store.base.redaction import Redactor
from aidememo_store.base.store_files import read_bytes
from aidememo_store.memory.facts.drafts import TextChecker
from aidememo_store.repo.wiki.front_matter import at_line
from aidememo_store.repo.wiki.parsing import parse_page
from aidememo_store.repo.wiki.values import (
    BadPage,
    Ingested,
    KnownPage,
    Page,
    PrivatePage,
    UnreadPage,
)


def changed_pages(
    root: Path,
    paths: Mapping[str, bool],
    known: Mapping[str, KnownPage],
    checker: TextChecker,
    report: Ingested,
    progress: Progress,
) -> tuple[list[Page], set[str]]:
    """The pages that have changed, and the paths of those that are marked private."""
    changed, private = [], set()
    for done, (path, named) in enumerate(paths.items()):
        progress("Reading", done, len(paths))
        try:
            with at_line(None):
                check_text(path, "its path", NAME_BYTES)
            data = _read(root / path)
            was = known.get(path)
            if digest := _new_digest(data, was.digest if was and was.named == named else None):
                warn = partial(_warn, report, path)
                page = parse_page(root, path, digest, data, checker, warn)
                changed.append(page._replace(named=named))
        except BadPage as error:
            report.problems.append(UnreadPage(str(root / path), error.line, str(error)))
            if isinstance(error, PrivatePage):
                private.add(path)
    return changed, private


def _warn(report: Ingested, path: str, line: int, cause: str) -> None:
    report.notices.append(Redactor().unchecked(f"{path}:{line}: {cause}."))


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
