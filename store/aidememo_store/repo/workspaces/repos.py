"""Which repository a note or a map belongs to. Worktrees, clones and a moved checkout share a
key; an unrelated repository of the same name gets another."""

import re
import unicodedata
from pathlib import Path

from sqlalchemy import ClauseElement, select

from aidememo_store.base.caller import Caller, View
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.git.checkout import main_checkout, top_of
from aidememo_store.base.text import quoted
from aidememo_store.db.database import Database
from aidememo_store.db.statements import prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.repo.checkouts import identity
from aidememo_store.repo.checkouts.identity import KnownCheckout, RepoIdentity
from aidememo_store.repo.workspaces.tables import repos
from aidememo_store.repo.workspaces.values import NO_REPO, Repo, Where

_NAME_LENGTH = 60
"""It leaves room for a number."""


def checked_name(text: str, what: str) -> str:
    """Check and normalise a repository's key or a note's topic, so that it is a safe file name."""
    name = "-".join(unicodedata.normalize("NFC", text.lower()).split())
    if not name or name != identity.as_name(name):
        raise InvalidInput(
            f"{what} {quoted(text)} must be up to 64 letters, digits, '.', '_' and '-', "
            "with neither '.' nor '-' at an end"
        )
    return name


def find_repo(db: Database, caller: Caller, where: Where, *, keep: bool = False) -> Repo | None:
    """Find the repository that `where` points at. Pass `keep` before writing under its key."""
    named = checked_name(where.repo, "repo") if where.repo else None
    if where.directory is None or caller.bound:
        return _among_workspaces(db, caller, named, keep)
    if (checkout := main_checkout(where.directory)) is None:
        return _among_workspaces(db, caller, named, keep) if named else None
    key = named or _key_of(db, caller, checkout, keep)
    return Repo(caller.source_id, key, top_of(where.directory))


def known_in_view(db: Database, caller: Caller) -> dict[str, list[KnownCheckout]]:
    """By source, the checkouts that have notes or a map."""
    found: dict[str, list[KnownCheckout]] = {}
    with db.read() as tx:
        for source_id, *row in tx.rows(_in_view(caller.view)):
            found.setdefault(source_id, []).append(KnownCheckout.of(*row))
    return found


def keys_of(db: Database, caller: Caller, directory: Path) -> dict[str, str]:
    """The key of a directory's repository in the caller's source, and in each other source in
    view that knows it. Empty outside git."""
    if (checkout := main_checkout(directory)) is None:
        return {}
    by_source, own = known_in_view(db, caller), caller.source_id or ""
    here = identity.recognise(checkout, [one for known in by_source.values() for one in known])
    here = here.identity if isinstance(here, KnownCheckout) else here
    earlier = {name: identity.predecessor(here, known) for name, known in by_source.items()}
    keys = {own: key_for(here, by_source.get(own, []), own)}
    return keys | {source_id: one.name for source_id, one in earlier.items() if one}


def _among_workspaces(db: Database, caller: Caller, named: str | None, keep: bool) -> Repo | None:
    """Find it among the source's workspaces, which are all that a remote caller may read."""
    from aidememo_store.repo.workspaces.registry import workspaces_in

    own = workspaces_in(db, View(caller.source_id))
    paths = [one.path for one in own if one.source_id == (caller.source_id or "")]
    found = {_key_of(db, caller, path, False): path for path in paths if path.is_dir()}
    if named is None and len(found) > 1:
        raise InvalidInput(f"name the repo: one of {', '.join(sorted(found))}")
    if (key := named or next(iter(found), None)) is None:
        return None
    if keep and key in found:
        _key_of(db, caller, found[key], True)
    return Repo(caller.source_id, key, found.get(key))


@prepared
def _in_view(view: View) -> ClauseElement:
    columns = repos.c[("source_id", "num", "key", *identity.COLUMNS)]
    return select(*columns).where(visible(repos, view)).order_by(repos.c.num)


def known_in(tx: Transaction, source_id: str | None) -> list[KnownCheckout]:
    rows = tx.select(repos, "num", "key", *identity.COLUMNS, source_id=source_id or "")
    return sorted(KnownCheckout.of(*row) for row in rows)


def _key_of(db: Database, caller: Caller, checkout: Path, keep: bool) -> str:
    with db.read() as tx:
        known = known_in(tx, caller.source_id)
    if isinstance(here := identity.recognise(checkout, known), KnownCheckout):
        return here.name
    if not keep:
        return key_for(here, known, caller.source_id)
    with db.write() as tx:
        key = key_for(here, known := known_in(tx, caller.source_id), caller.source_id)
        same = next((k for k in known if (k.name, k.identity.path) == (key, here.path)), None)
        if same:
            tx.log(caller, ChangeKind.REPO, ChangeAction.UPDATE, same.num)
            tx.update(repos, same.num, **here.columns)
        else:
            num = tx.log(caller, ChangeKind.REPO, ChangeAction.ADD)
            tx.insert(repos, num=num, source_id=caller.source_id or "", key=key, **here.columns)
        return key


def key_for(here: RepoIdentity, known: list[KnownCheckout], source_id: str | None) -> str:
    if earlier := identity.predecessor(here, known):
        return earlier.name
    # The personal store numbers the sources of namesakes. With the same number, a key means one
    # repository in all of that store.
    numbered = re.fullmatch(rf"project:{re.escape(here.name)}(-\d{{1,3}})", source_id or "")
    name = identity.as_name(here.name[:_NAME_LENGTH]) + (numbered[1] if numbered else "")
    return identity.free_name(name, {NO_REPO, *(one.name for one in known)})
