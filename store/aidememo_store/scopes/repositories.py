"""Gives each repository a source of its own in the personal store."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from sqlalchemy import ClauseElement, bindparam, select, union_all

from aidememo_store.caller import Caller, WorkingFolder
from aidememo_store.db.database import Database
from aidememo_store.db.statements import prepared
from aidememo_store.db.tables import changes, written_in
from aidememo_store.db.transaction import Transaction
from aidememo_store.errors import ReadOnly
from aidememo_store.scopes import checkout as git
from aidememo_store.scopes.identity import Identity, Known, encoded, free_name, recognise
from aidememo_store.scopes.origins import as_it_is_now, is_one_project
from aidememo_store.scopes.renames import new_names
from aidememo_store.scopes.tables import checkouts

OUTSIDE_GIT = "personal"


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
            unused = unused_name(tx, Identity(path, "", frozenset()), taken)
        source_id = known_source(db, path) or unused
    return WorkingFolder(source_id, encoded(path), in_git=True)


def _settle(db: Database, path: Path) -> str:
    """Brings the records of a main checkout up to date, and returns its source."""
    with db.read() as tx:
        known = known_checkouts(tx)
    if isinstance(here := recognise(path, known), Known):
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
        source_id: str = tx.value(_source(), num=num)
        is_behind = tx.first(_written_elsewhere(), num=num, source=source_id)
    if is_behind:
        from aidememo_store.scopes.parting import bring_along

        # By a process that was started before the checkout got this source.
        with db.write() as tx:
            bring_along(tx, [num], tx.value(_source(), num=num))
    return source_id


def following_checkout(db: Database, caller: Caller) -> Caller:
    """The caller, in the source that its checkout has now. A server outlasts a change of origin."""
    if not (folder := caller.folder) or not folder.in_git or caller.source_id != folder.source_id:
        return caller
    with db.read() as tx:
        source_id = tx.value(_source(), num=tx.checkout_num(folder)) or folder.source_id
    if source_id == folder.source_id:
        return caller
    return replace(caller, source_id=source_id, folder=folder._replace(source_id=source_id))


def known_source(db: Database, directory: Path) -> str | None:
    """The source that the repository around a directory has. It registers nothing."""
    with db.read() as tx:
        known = known_checkouts(tx)
        if isinstance(here := recognise(git.main_checkout(directory) or directory, known), Known):
            return here.name
        found = _in_place(here, known) or _before_its_move(tx, here, known) or _kin(here, known)
    return found.name if found else None


def known_checkouts(tx: Transaction) -> list[Known]:
    return [Known.of(*row) for row in tx.rows(select(checkouts).order_by(checkouts.c.num))]


def unused_name(tx: Transaction, checkout: Identity, taken: Iterable[str]) -> str:
    """A name that was given up is not free, since it still leads to its source."""
    return free_name(f"project:{checkout.name}", {*taken, *new_names(tx)})


@prepared
def _source() -> ClauseElement:
    return select(checkouts.c.source_id).where(checkouts.c.num == bindparam("num"))


@prepared
def _written_elsewhere() -> ClauseElement:
    own = select(written_in.c.seq).where(written_in.c.checkout_num == bindparam("num"))
    # Unlike "not equal", each of these is a range of the index.
    earlier = own.where(written_in.c.source_id < bindparam("source"))
    return union_all(earlier, own.where(written_in.c.source_id > bindparam("source"))).limit(1)


def _may_be_kin(here: Identity, other: Identity) -> bool:
    same_origin = bool(here.origin) and here.origin == other.origin
    return here.path != other.path and (same_origin or bool(here.roots & other.roots))


def _follow_origins(db: Database, some: Sequence[Known]) -> None:
    for checkout in filter(None, map(as_it_is_now, some)):
        if checkout.has_changed:
            from aidememo_store.scopes.parting import regroup

            db.notices += regroup(db, checkout.known.num)


def _register(tx: Transaction, here: Identity) -> Known:
    """A checkout that was seen before keeps its recorded origin, for `regroup` to compare."""
    known = known_checkouts(tx)
    if same := _in_place(here, known) or _before_its_move(tx, here, known):
        recorded = replace(here, origin=same.identity.origin)
        tx.log(Caller(same.name), "checkout", "update", same.num)
        tx.update(checkouts, same.num, **recorded.columns)
        return same._replace(identity=recorded)
    kin = _kin(here, known)
    source_id = kin.name if kin else unused_name(tx, here, [one.name for one in known])
    num = tx.log(Caller(source_id), "checkout", "add")
    tx.insert(checkouts, num=num, source_id=source_id, **here.columns)
    return Known(num, source_id, here)


def _in_place(here: Identity, known: Sequence[Known]) -> Known | None:
    found = (one for one in reversed(known) if one.identity.path == here.path)
    return next((one for one in found if here.continues(one.identity)), None)


def _before_its_move(tx: Transaction, here: Identity, known: Sequence[Known]) -> Known | None:
    """Its record under a path that it has left. Its origin may have changed on the way."""
    gone = [
        one
        for one in known
        if here.roots & one.identity.roots
        and not git.has_any(one.identity.path, one.identity.roots)
    ]
    gone += [k for k in known if not (k.identity.roots or git.is_repository(k.identity.path))]
    for one in sorted(gone, key=lambda one: one.identity.origin != here.origin):
        was = one.identity
        if was.roots and was.origin == here.origin:
            return one
        # A checkout that was made later is another project, perhaps from the same template.
        seen_at = tx.value(select(changes.c.at).filter_by(seq=one.num)) or 0
        if git.made_at(here.path) > seen_at:
            continue
        if was.roots or (was.origin == here.origin and not git.had_commits(here.path, seen_at)):
            return one
    return None


def _kin(here: Identity, known: Sequence[Known]) -> Known | None:
    """Another checkout of the same project."""
    for one in known:
        related = here.continues(one.identity) or here.roots & one.identity.roots
        if related and one.identity.path != here.path and is_one_project(here, one.identity):
            return one
    return None
