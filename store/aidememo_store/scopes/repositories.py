"""Gives each repository a source of its own in the personal store."""

import os
import re
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from urllib.parse import quote, unquote_to_bytes

from sqlalchemy import select

from aidememo_store.caller import Caller
from aidememo_store.db.database import Database
from aidememo_store.db.transaction import Transaction
from aidememo_store.scopes import checkout as git
from aidememo_store.scopes.tables import checkouts

OUTSIDE_GIT = "personal"


@dataclass(frozen=True)
class _Checkout:
    path: Path
    origin: str
    roots: frozenset[str]

    @property
    def hosted(self) -> bool:
        return bool(self.origin) and not Path(self.origin).is_absolute()

    @property
    def name(self) -> str:
        is_branch_folder = self.path.name in ("main", "master", "trunk", ".bare")
        folder = (self.path.parent if is_branch_folder else self.path).name.removesuffix(".git")
        return re.sub(r"[^\w.-]+", "-", folder.lower()).strip("-.")[:64] or "repository"

    def continues(self, known: "_Checkout") -> bool:
        """Whether this is the same repository as one seen before."""
        if self.hosted and self.origin == known.origin:
            return True
        if self.path == known.path:
            return not known.roots or bool(self.roots & known.roots)
        if not self.roots & known.roots:
            return False
        if self.hosted and known.hosted:
            # A fork keeps its name. A project started from a template shares only the history.
            return Path(self.origin).name == Path(known.origin).name
        # A clone has an origin, and a moved checkout has left its old place.
        return bool(self.origin or known.origin) or not known.path.exists()


def source_of(db: Database, directory: Path) -> str:
    """The source of the repository around a directory, named on first sight."""
    if (path := git.main_checkout(directory)) is None:
        return OUTSIDE_GIT
    origin = git.origin(path)
    with db.read() as tx:
        known = _known(tx)
    # Listing root commits walks the whole history, which a known hosted checkout is spared.
    for _, source_id, other in known:
        if other.hosted and (other.path, other.origin) == (path, origin):
            return source_id
    here = _Checkout(path, origin, frozenset(git.root_commits(path)))
    for _, source_id, other in known:
        if other == here:
            return source_id
    with db.write() as tx:
        return _register(tx, here)


def _encoded(path: str) -> str:
    """A path is any bytes, and a text column holds only Unicode."""
    return quote(os.fsencode(path))


def _decoded(stored: str) -> str:
    return os.fsdecode(unquote_to_bytes(stored))


def _known(tx: Transaction) -> list[tuple[int, str, _Checkout]]:
    return [
        (
            num,
            source_id,
            _Checkout(Path(_decoded(path)), _decoded(origin), frozenset(roots.split())),
        )
        for num, source_id, path, origin, roots in tx.rows(select(checkouts))
    ]


def _register(tx: Transaction, here: _Checkout) -> str:
    known = sorted(_known(tx), key=lambda entry: entry[2].path != here.path)
    row = {
        "path": _encoded(str(here.path)),
        "origin": _encoded(here.origin),
        "root_commits": " ".join(here.roots),
    }
    for num, source_id, other in known:
        if here.continues(other):
            if other.path == here.path:
                tx.log(Caller(source_id), "checkout", "update", num)
                tx.update(checkouts, num, **row)
                return source_id
            break
    else:
        taken = {source_id for _, source_id, _ in known}
        names = (f"project:{here.name}" + (f"-{n}" if n > 1 else "") for n in count(1))
        source_id = next(name for name in names if name not in taken)
    num = tx.log(Caller(source_id), "checkout", "add")
    tx.insert(checkouts, num=num, source_id=source_id, **row)
    return source_id
