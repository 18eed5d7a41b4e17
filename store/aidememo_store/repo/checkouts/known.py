"""Finds a checkout among those that the personal store has seen. It registers nothing."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from sqlalchemy import select

from aidememo_store.base.caller import Caller
from aidememo_store.base.git import checkout as git
from aidememo_store.db.database import Database
from aidememo_store.db.statements import Prepared
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.sources.renames import new_names
from aidememo_store.memory.sources.tables import checkouts
from aidememo_store.repo.checkouts.identity import KnownCheckout, RepoIdentity, free_name, recognise
from aidememo_store.repo.checkouts.origins import is_one_project


def following_checkout(db: Database, caller: Caller) -> Caller:
    """The caller, in the source that its checkout has now. A server outlasts a change of origin."""
    if not (folder := caller.folder) or not folder.in_git or caller.source_id != folder.source_id:
        return caller
    with db.read() as tx:
        source_id = tx.lookup(checkouts.c.source_id, num=tx.checkout_num(folder))
    if not source_id or source_id == folder.source_id:
        return caller
    return replace(caller, source_id=source_id, folder=folder._replace(source_id=source_id))


def known_source(db: Database, directory: Path) -> str | None:
    """The source that the repository around a directory has. It registers nothing."""
    with db.read() as tx:
        known = known_checkouts(tx)
        here = recognise(git.main_checkout(directory) or directory, known)
        if isinstance(here, KnownCheckout):
            return here.name
        found = in_place(here, known) or before_its_move(tx, here, known) or kin_of(here, known)
    return found.name if found else None


_EVERY_CHECKOUT = Prepared(lambda: select(checkouts).order_by(checkouts.c.num))


def known_checkouts(tx: Transaction) -> list[KnownCheckout]:
    return [KnownCheckout.of(*row) for row in tx.rows(_EVERY_CHECKOUT)]


def unused_name(tx: Transaction, checkout: RepoIdentity, taken: Iterable[str]) -> str:
    """A source name for a new repository. Old names are not free: they lead to their sources."""
    return free_name(f"project:{checkout.name}", {*taken, *new_names(tx)})


def in_place(here: RepoIdentity, known: Sequence[KnownCheckout]) -> KnownCheckout | None:
    """The record of this repository in the folder where it is now."""
    found = (one for one in reversed(known) if one.identity.path == here.path)
    return next((one for one in found if here.continues(one.identity)), None)


def before_its_move(
    tx: Transaction, here: RepoIdentity, known: Sequence[KnownCheckout]
) -> KnownCheckout | None:
    """The record of this checkout under a path that it has left, perhaps with another origin."""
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
        seen_at = tx.lookup(changes.c.at, seq=one.num) or 0
        if git.made_at(here.path) > seen_at:
            continue
        if was.roots or (was.origin == here.origin and not git.had_commits(here.path, seen_at)):
            return one
    return None


def kin_of(here: RepoIdentity, known: Sequence[KnownCheckout]) -> KnownCheckout | None:
    """Another checkout of the same project."""
    for one in known:
        related = here.continues(one.identity) or here.roots & one.identity.roots
        if related and one.identity.path != here.path and is_one_project(here, one.identity):
            return one
    return None
