"""Gives each repository a source of its own in the personal store."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sqlalchemy import ClauseElement, bindparam, select, union_all

from aidememo_store.base.caller import Caller, WorkingFolder
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.errors import ReadOnly
from aidememo_store.base.git import checkout as git
from aidememo_store.db.database import Database
from aidememo_store.db.statements import prepared
from aidememo_store.db.tables import written_in
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.sources.tables import checkouts
from aidememo_store.repo.checkouts.identity import KnownCheckout, RepoIdentity, encoded, recognise
from aidememo_store.repo.checkouts.known import (
    before_its_move,
    in_place,
    kin_of,
    known_checkouts,
    known_source,
    unused_name,
)
from aidememo_store.repo.checkouts.origins import as_it_is_now
from aidememo_store.upkeep.sources.values import OUTSIDE_GIT


def working_folder(db: Database, directory: Path) -> WorkingFolder:
    """The source of the repository around a directory, named on first sight.

    If the origin of one of that source's checkouts has changed, they are regrouped first, and
    `db.notices` says what became of them.
    """
    if (path := git.main_checkout(directory)) is None:
        return WorkingFolder(OUTSIDE_GIT, encoded(directory.resolve()), in_git=False)
    try:
        source_id = _settle(db, path)
    except ReadOnly:
        # As in an agent's sandbox. It reads the source that it would have been given.
        with db.read() as tx:
            taken = [one.name for one in known_checkouts(tx)]
            unused = unused_name(tx, RepoIdentity(path, "", frozenset()), taken)
        source_id = known_source(db, path) or unused
    return WorkingFolder(source_id, encoded(path), in_git=True)


def folder_of_the_past(db: Database, directory: Path, was_in_git: bool, url: str) -> WorkingFolder:
    """As `working_folder`, for one that may have been deleted since. A repository that was never
    seen gets a source of its own, which a clone in the same place or of the same `url` joins."""
    if not directory.is_absolute():
        return WorkingFolder(OUTSIDE_GIT, encoded(directory), in_git=False)
    if os.path.isdir(directory) or git.top_of(directory):  # noqa: PTH112
        return working_folder(db, directory)
    with db.read() as tx:
        around = [one for one in known_checkouts(tx) if directory.is_relative_to(one.identity.path)]
    if known := max(around, key=lambda one: (len(one.identity.path.parts), one.num), default=None):
        return WorkingFolder(known.name, encoded(known.identity.path), in_git=True)
    if not was_in_git:
        return WorkingFolder(OUTSIDE_GIT, encoded(directory), in_git=False)
    with db.write() as tx:
        gone = _register(
            tx, RepoIdentity(directory, git.address(directory, url), frozenset()), True
        )
    return WorkingFolder(gone.name, encoded(directory), in_git=True)


def _settle(db: Database, path: Path) -> str:
    """Brings the records of a main checkout up to date, and returns its source."""
    with db.read() as tx:
        known = known_checkouts(tx)
    if isinstance(here := recognise(path, known), KnownCheckout):
        others = [one for one in known if one.name == here.name and one.identity.path != path]
        _follow_origins(db, others)
        num = here.num
    else:
        # It must not join a source through an origin that the source no longer has.
        _follow_origins(db, [one for one in known if _may_be_kin(here, one.identity)])
        with db.write() as tx:
            registered = _register(tx, here)
        _follow_origins(db, [registered])
        num = registered.num
    with db.read() as tx:
        source_id: str = tx.lookup(checkouts.c.source_id, num=num)
        is_behind = tx.first(_written_elsewhere(), num=num, source=source_id)
    if is_behind:
        from aidememo_store.upkeep.sources.splitting import bring_along

        # By a process that was started before the checkout got this source.
        with db.write() as tx:
            bring_along(tx, [num], tx.lookup(checkouts.c.source_id, num=num))
    return source_id


@prepared
def _written_elsewhere() -> ClauseElement:
    own = select(written_in.c.seq).where(written_in.c.checkout_num == bindparam("num"))
    # Unlike "not equal", each of these is a range of the index.
    earlier = own.where(written_in.c.source_id < bindparam("source"))
    return union_all(earlier, own.where(written_in.c.source_id > bindparam("source"))).limit(1)


def _may_be_kin(here: RepoIdentity, other: RepoIdentity) -> bool:
    same_origin = bool(here.origin) and here.origin == other.origin
    return here.path != other.path and (same_origin or bool(here.roots & other.roots))


def _follow_origins(db: Database, some: Sequence[KnownCheckout]) -> None:
    for checkout in filter(None, map(as_it_is_now, some)):
        if checkout.has_changed:
            from aidememo_store.upkeep.sources.splitting import regroup

            db.notices += regroup(db, checkout.known.num)


def _register(tx: Transaction, here: RepoIdentity, is_gone: bool = False) -> KnownCheckout:
    """Record a checkout. One seen before keeps its recorded origin, for `regroup` to compare."""
    known = known_checkouts(tx)
    if not is_gone and (same := in_place(here, known) or before_its_move(tx, here, known)):
        recorded = replace(here, origin=same.identity.origin)
        tx.log(Caller(same.name), ChangeKind.CHECKOUT, ChangeAction.UPDATE, same.num)
        tx.update(checkouts, same.num, **recorded.columns)
        return same._replace(identity=recorded)
    kin = kin_of(here, known)
    source_id = kin.name if kin else unused_name(tx, here, [one.name for one in known])
    num = tx.log(Caller(source_id), ChangeKind.CHECKOUT, ChangeAction.ADD)
    tx.insert(checkouts, num=num, source_id=source_id, **here.columns)
    return KnownCheckout(num, source_id, here)
