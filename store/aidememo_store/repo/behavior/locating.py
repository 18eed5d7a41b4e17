"""Which map a call means, which layer of it, and which working tree may be read."""

from functools import cached_property

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.git.checkout import is_checkout
from aidememo_store.db.database import Database
from aidememo_store.repo.behavior.checkout import USUAL_DEFAULTS, GitCheckout
from aidememo_store.repo.behavior.names import branch_name
from aidememo_store.repo.behavior.revisions import Layers, history
from aidememo_store.repo.behavior.values import BASE, EntryRevision, MapLocation
from aidememo_store.repo.workspaces.repos import find_repo
from aidememo_store.repo.workspaces.values import Repo, Where


def repo_at(db: Database, caller: Caller, where: Where, *, keep: bool = False) -> Repo | None:
    if where.repo and where.directory:
        # Another repository's anchors mean nothing in this one's working tree.
        own, named = (find_repo(db, caller, one) for one in (Where(where.directory), where))
        is_own = own and named and own.key == named.key
        where = Where(where.directory) if is_own else Where(None, where.repo)
    return find_repo(db, caller, where, keep=keep)


class MapLocator:
    def __init__(
        self,
        db: Database,
        caller: Caller,
        where: Where,
        branch: str | None = None,
        *,
        keep: bool = False,
    ) -> None:
        self.named_branch = branch_name(branch) if branch else None
        if (repo := repo_at(db, caller, where, keep=keep)) is None:
            raise InvalidInput(
                "a behavior map belongs to a git repository: work in one, or name the repo"
                if where.directory and not caller.bound
                else "this source has no registered workspace; name the repo"
            )
        self.db, self.caller, self.repo = db, caller, repo.key
        self.directory = None if caller.bound else where.directory
        top = repo.worktree
        self.checkout = GitCheckout(top) if top and is_checkout(top) else None

    @cached_property
    def place(self) -> MapLocation:
        checkout = self.checkout
        branch = self.named_branch or (checkout.branch if checkout else None)
        return MapLocation(
            self.caller.source_id,
            self.repo,
            checkout.top if checkout else None,
            BASE if branch is None or self.is_default(branch) else self.overlay_of(branch),
            detached=checkout is not None and branch is None,
        )

    def overlay_of(self, branch: str) -> str:
        """The layer of a branch. A renamed one keeps the overlay of its earlier name."""
        checkout = self.checkout
        if checkout is None or branch in (held := self.layers().branches):
            return branch
        gone = (one for one in held if not checkout.tip(one))
        return next((one for one in gone if checkout.renamed.get(one) == branch), branch)

    def is_default(self, branch: str) -> bool:
        default = self.checkout.default if self.checkout else None
        return branch == default if default else branch in USUAL_DEFAULTS

    def layer_to_write(self) -> str:
        if self.place.detached:
            raise InvalidInput("HEAD is detached; name the branch to write to")
        return self.place.layer

    def working_tree(self, purpose: str) -> GitCheckout:
        if self.checkout is None:
            raise InvalidInput(f"{purpose} needs a working tree of {self.repo}; none is known here")
        return self.checkout

    def history(self, entry_id: str | None = None) -> list[EntryRevision]:
        """The revisions of one entry or of all, newest first."""
        with self.db.read() as tx:
            return history(tx, self.caller, self.repo, entry_id)

    def layers(self) -> Layers:
        """Read the map. Inside a write, it is as that write sees it."""
        with self.db.read() as tx:
            return Layers(tx, self.caller, self.repo)
