"""Which repositories a source has. No other path is ever read on a caller's behalf."""

from dataclasses import replace
from pathlib import Path

from sqlalchemy import ClauseElement, func, select

from aidememo_store.base.caller import Caller, View
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.git.checkout import main_checkout
from aidememo_store.base.git.running import run_git, shown
from aidememo_store.base.settings import REPOSITORY_STORE
from aidememo_store.db.database import Database
from aidememo_store.db.statements import prepared
from aidememo_store.db.visibility import visible
from aidememo_store.memory.sources.tables import checkouts
from aidememo_store.repo.checkouts.identity import decoded, encoded
from aidememo_store.repo.workspaces.tables import workspaces
from aidememo_store.repo.workspaces.values import Workspace


@prepared
def _registered(view: View) -> ClauseElement:
    return select(workspaces).where(visible(workspaces, view))


@prepared
def _checkouts(view: View) -> ClauseElement:
    """For each folder, the checkout that was last seen in it."""
    latest = select(func.max(checkouts.c.num)).group_by(checkouts.c.path).correlate(None)
    found = select(*checkouts.c["source_id", "path", "root_commits"])
    return found.where(checkouts.c.num.in_(latest), visible(checkouts, view))


def workspaces_in(db: Database, view: View) -> list[Workspace]:
    with db.read() as tx:
        found = [
            Workspace(source_id, Path(decoded(path)), "checkout", tuple(roots.split()))
            for source_id, path, roots in tx.rows(_checkouts(view))
        ]
        found += [
            Workspace(source_id, Path(decoded(path)), "registered")
            for source_id, path in tx.rows(_registered(view))
        ]
    if view.source_id is None and (around := _repository_around(db)):
        found.insert(0, Workspace("", around, "store"))
    return sorted({(one.source_id, one.path): one for one in found}.values())


class Workspaces:
    def __init__(self, db: Database) -> None:
        self._db = db

    def all(self, caller: Caller) -> list[Workspace]:
        _require_local(caller)
        return workspaces_in(self._db, caller.view)

    def register(self, caller: Caller, folder: Path) -> Workspace:
        """Register the repository around a folder. A second time changes nothing."""
        _require_local(caller)
        if not folder.is_dir():
            raise NotFound(f"there is no folder {shown(folder)}")
        if (path := main_checkout(folder.resolve())) is None:
            raise InvalidInput(f"{shown(folder)} is not in a git repository")
        run_git(path, "rev-parse", "--git-dir")
        workspace = Workspace(caller.source_id or "", path, "registered")
        with self._db.write() as tx:
            if workspace not in self.all(caller):
                tx.log(caller, ChangeKind.WORKSPACE, ChangeAction.ADD)
                tx.insert(workspaces, source_id=workspace.source_id, path=encoded(path))
        return workspace

    def remove(self, caller: Caller, folder: Path) -> Workspace:
        """Unregister a repository, which need not exist any more. What was read from it stays."""
        _require_local(caller)
        folder = folder.resolve()
        with self._db.write() as tx:
            own = {
                one.path: one
                for one in self.all(replace(caller, all_sources=False))
                if one.source_id == (caller.source_id or "")
            }
            around = main_checkout(folder) if folder.is_dir() else None
            if (workspace := own.get(folder) or own.get(around or folder)) is None:
                raise NotFound(f"{shown(folder)} is not a workspace of this source")
            if workspace.known_as != "registered":
                raise InvalidInput(f"{shown(folder)} counts because it uses this store")
            tx.log(caller, ChangeKind.WORKSPACE, ChangeAction.REMOVE)
            tx.delete(workspaces, source_id=workspace.source_id, path=encoded(workspace.path))
        return workspace


def _require_local(caller: Caller) -> None:
    caller.refuse_bound("name or list the server's folders")


def _repository_around(db: Database) -> Path | None:
    """The repository whose own store this is. Its memory is under no source."""
    if isinstance(db.location, Path) and db.location.match(str(REPOSITORY_STORE)):
        return main_checkout(db.location.absolute().parent)
    return None
