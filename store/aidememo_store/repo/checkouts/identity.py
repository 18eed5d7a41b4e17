"""Tells whether two checkouts are of one repository."""

import os
import re
import unicodedata
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote_to_bytes

from aidememo_store.base.git import checkout as git

COLUMNS = "path", "origin", "root_commits"
BRANCH_FOLDERS = "main", "master", "trunk", ".bare"
"""A checkout in one of these takes the name of the folder above."""


def as_name(text: str) -> str:
    """Reduce a text to letters of any script, digits, '.', '_' and '-'. It may come out empty."""
    composed = unicodedata.normalize("NFC", text.lower())
    return re.sub(r"[^\w.-]+", "-", composed).strip("-.")[:64].rstrip("-.")


@dataclass(frozen=True)
class RepoIdentity:
    path: Path
    origin: str
    roots: frozenset[str]

    @property
    def hosted(self) -> bool:
        return bool(self.origin) and not Path(self.origin).is_absolute()

    @property
    def name(self) -> str:
        is_branch_folder = self.path.name in BRANCH_FOLDERS
        folder = (self.path.parent if is_branch_folder else self.path).name.removesuffix(".git")
        return as_name(folder) or "repository"

    def continues(self, known: "RepoIdentity") -> bool:
        """Whether this is the same repository as one seen before."""
        if self.hosted and self.origin == known.origin:
            return True
        if self.path == known.path:
            # After its first commit is amended, the old one is still among its objects.
            is_continued = not known.roots or bool(self.roots & known.roots)
            return is_continued or git.has_any(self.path, known.roots)
        if not known.roots and self.origin == str(known.path):
            # It was last seen before its first commit, and has been cloned since.
            return self.roots <= git.root_commits(known.path) and known.path.exists()
        if not self.roots & known.roots:
            return self._is_shallow_clone_of(known) or known._is_shallow_clone_of(self)
        if self.hosted and known.hosted:
            # A fork keeps its name. A project started from a template shares only the history.
            return Path(self.origin).name == Path(known.origin).name
        # A clone has an origin, and a moved checkout has left its old place.
        return bool(self.origin or known.origin) or not git.has_any(known.path, known.roots)

    def _is_shallow_clone_of(self, other: "RepoIdentity") -> bool:
        """Whether it was cloned from the other without the early history, and so the roots."""
        return self.origin == str(other.path) and all(
            git.has_any(other.path, one.roots) for one in (self, other)
        )

    @property
    def columns(self) -> Mapping[str, str]:
        stored = encoded(self.path), encoded(self.origin), " ".join(sorted(self.roots))
        return dict(zip(COLUMNS, stored, strict=True))


class KnownCheckout(NamedTuple):
    """A checkout that was seen before, and the name that its repository was given."""

    num: int
    name: str
    identity: RepoIdentity

    @classmethod
    def of(cls, num: int, name: str, path: str, origin: str, roots: str) -> "KnownCheckout":
        identity = RepoIdentity(Path(decoded(path)), decoded(origin), frozenset(roots.split()))
        return cls(num, name, identity)


def recognise(path: Path, known: Sequence[KnownCheckout]) -> KnownCheckout | RepoIdentity:
    """The record of this main checkout if it is up to date, or else what the checkout is now."""
    origin = git.origin(path)
    # Listing root commits walks the whole history, which a known hosted checkout is spared.
    for one in known:
        if one.identity.hosted and (one.identity.path, one.identity.origin) == (path, origin):
            return one
    here = RepoIdentity(path, origin, frozenset(git.root_commits(path)))
    if same := next((one for one in known if one.identity == here), None):
        return same
    # Without an answer from git, it would seem to be a new repository in the same folder.
    in_place = [one for one in known if one.identity.path == path]
    is_silent = not (origin or here.roots) and git.ask(path, "rev-parse", "--git-dir") is None
    return in_place[-1] if in_place and is_silent else here


def predecessor(here: RepoIdentity, known: Iterable[KnownCheckout]) -> KnownCheckout | None:
    """A known checkout of the same repository; the one in the same place, if there is one."""
    nearest_first = sorted(known, key=lambda one: one.identity.path != here.path)
    return next((one for one in nearest_first if here.continues(one.identity)), None)


def free_name(name: str, taken: Container[str]) -> str:
    names = (name + (f"-{n}" if n > 1 else "") for n in count(1))
    return next(one for one in names if one not in taken)


def encoded(path: str | Path) -> str:
    """Percent-encode a path, which may be any bytes, for a text column."""
    return quote(os.fsencode(path))


def decoded(stored: str) -> str:
    return os.fsdecode(unquote_to_bytes(stored))
