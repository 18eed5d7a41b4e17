"""Recognises a folder that was ingested before, wherever it now is."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import literal, select, update

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.db.transaction import Transaction
from aidememo_store.repo.checkouts.identity import decoded, encoded
from aidememo_store.repo.wiki.scanning import is_unchanged
from aidememo_store.repo.wiki.tables import folders, links, pages, sections
from aidememo_store.repo.wiki.values import KnownPage


class Folder(NamedTuple):
    num: int | None
    """None until it is first written."""
    root: Path
    part: str = ""
    """The subfolder that was asked for, ending in a slash."""
    inner: tuple[tuple[int, str], ...] = ()
    """Subfolders that were ingested on their own, which it is to take over."""


def recognise(
    tx: Transaction, caller: Caller, root: Path, place: str | None, paths: Collection[str]
) -> Folder:
    """Find the folder's record. A file belongs to one folder, or old facts would stay current."""
    own = select(*folders.c["num", "path", "repository"])
    known = tx.rows(own.filter_by(source_id=caller.source_id or "").order_by(folders.c.num))
    inner, outer = [], []
    for num, path, repository in known:
        # The repository comes first, since a worktree may lie inside its main checkout.
        pairs = [*([(place, repository)] if place and repository else []), (encoded(root), path)]
        outer += [(p, num) for here, there in pairs if (p := _part(here, there)) is not None][:1]
        inner += [(num, part) for here, there in pairs if (part := _part(there, here))][:1]
    if outer:
        part, num = min(outer, key=lambda one: len(one[0]))
        return Folder(num, root.parents[part.count("/") - 1] if part else root, part)
    for num, path, _ in known:
        is_gone = not _path(path).exists() and num not in dict(inner)
        if is_gone and _moved_here(tx, num, path, root, paths):
            return Folder(num, root, inner=tuple(inner))
    return Folder(None, root, inner=tuple(inner))


def settle(tx: Transaction, caller: Caller, folder: Folder, place: str | None) -> int:
    """Log the ingest, and note where the folder is. Returns its number."""
    seq = tx.log(caller, ChangeKind.WIKI, ChangeAction.INGEST, folder.num)
    num = folder.num or seq
    place = place and "/".join(place.split("/")[: -folder.part.count("/") or None])
    where = {"path": encoded(folder.root), "repository": place}
    if folder.num:
        tx.update(folders, num, **where)
    else:
        tx.insert(folders, num=num, source_id=caller.source_id or "", **where)
    for inner, part in folder.inner:
        for table in (pages, sections, links):
            moved = {"folder_num": num, "path": literal(part) + table.c.path}
            tx.run(update(table).filter_by(folder_num=inner).values(moved))
        tx.delete(folders, num=inner)
    return num


def pages_read(tx: Transaction, folder: Folder) -> dict[str, KnownPage]:
    """The known pages. One of a subfolder that is taken over, or of an earlier release, has no
    digest, so that it is read again."""
    columns = "path", "digest", "title", "named"
    return {
        part + path: KnownPage(None if part or title is None else digest, bool(named))
        for num, part in ((folder.num or 0, ""), *folder.inner)
        for path, digest, title, named in tx.select(pages, *columns, folder_num=num)
    }


def is_settled(tx: Transaction, folder: Folder) -> bool:
    """Whether its record is up to date: it is not new and has not moved."""
    path = tx.lookup(folders.c.path, num=folder.num)
    return path is not None and _path(path).exists() and not folder.inner


def _moved_here(tx: Transaction, num: int, was: str, root: Path, paths: Collection[str]) -> bool:
    """Most of its pages are here, and it has kept its name or one of them to the byte."""
    had = tx.mapping(select(*pages.c["path", "digest"]).filter_by(folder_num=num))
    shared = had.keys() & set(paths)
    if 2 * len(shared) <= len(had):
        return False
    return _path(was).name == root.name or any(is_unchanged(root / p, had[p]) for p in shared)


def _part(inner: str, outer: str) -> str | None:
    """The way down from one folder to another, if it lies inside."""
    if not Path(inner).is_relative_to(outer):
        return None
    names = _path(inner).relative_to(_path(outer)).parts
    return "".join(f"{name}/" for name in names)


def _path(text: str) -> Path:
    return Path(decoded(text))
