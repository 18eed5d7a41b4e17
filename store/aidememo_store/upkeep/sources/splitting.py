"""Parts the checkouts of a source when their origins part, and joins them when those meet."""

from collections.abc import Sequence

from sqlalchemy import select

from aidememo_store.base.caller import Caller, all_of
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.text import plural
from aidememo_store.db.database import Database
from aidememo_store.db.statements import among, listed
from aidememo_store.db.tables import written_in
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.sources.listing import in_view
from aidememo_store.memory.sources.tables import checkouts
from aidememo_store.repo.checkouts.identity import KnownCheckout, encoded
from aidememo_store.repo.checkouts.known import known_checkouts, unused_name
from aidememo_store.repo.checkouts.origins import (
    PresentCheckout,
    as_it_is_now,
    home_of,
    projects_among,
)
from aidememo_store.repo.workspaces.tables import repos
from aidememo_store.upkeep.sources.gathering import move_written
from aidememo_store.upkeep.sources.moving import Sources


def regroup(db: Database, num: int) -> list[str]:
    """Act on a change of this checkout's origin. Returns what the person should know.

    The oldest checkout keeps the source. Each other project leaves with what was written in it.
    """
    with db.write() as tx:
        known = known_checkouts(tx)
        [changed] = (one for one in known if one.num == num)
        kin = [one for one in known if one.name == changed.name and _are_related(changed, one)]
        present = _present(kin, known)
        if not any(one.has_changed for one in present):
            return []
        staying, *leaving = projects_among(present)
        _record_origins(tx, kin, present, staying[0])
        notices = [_split_off(tx, group, staying[0]) for group in leaving]
        for group in (staying, *leaving):
            for one in group:
                notices += _join(db, tx, one) if one.has_changed else []
        return notices


def bring_along(tx: Transaction, nums: Sequence[int], source_id: str) -> int:
    """Move what was written in these checkouts to the source that they have now."""
    theirs = among(written_in.c.checkout_num, "nums")
    return move_written(tx, Caller(source_id), theirs, nums=listed(nums))


def _are_related(one: KnownCheckout, other: KnownCheckout) -> bool:
    """Whether they share history or an origin. Others share a source only through a merge."""
    a, b = one.identity, other.identity
    is_linked = a.origin in (str(b.path), b.origin or None) or b.origin == str(a.path)
    return one == other or is_linked or bool(a.roots & b.roots)


def _present(
    some: Sequence[KnownCheckout], known: Sequence[KnownCheckout]
) -> list[PresentCheckout]:
    last_seen = {one.identity.path: one for one in known}
    return list(filter(None, (as_it_is_now(k) for k in some if last_seen[k.identity.path] == k)))


def _record_origins(
    tx: Transaction,
    kin: Sequence[KnownCheckout],
    present: Sequence[PresentCheckout],
    oldest: PresentCheckout,
) -> None:
    now = {one.known.num: one.now.columns for one in present if one.has_changed}
    if oldest.has_diverged:
        # Through a checkout that is gone, the template's next clone would join this project.
        gone = set(kin).difference(one.known for one in present)
        stale = (one for one in gone if one.identity.origin == oldest.known.identity.origin)
        now |= {one.num: {"origin": encoded(oldest.now.origin)} for one in stale}
    for num, columns in now.items():
        tx.log(Caller(oldest.known.name), ChangeKind.CHECKOUT, ChangeAction.UPDATE, num)
        tx.update(checkouts, num, **columns)


def _split_off(tx: Transaction, group: Sequence[PresentCheckout], staying: PresentCheckout) -> str:
    old, first = staying.known.name, group[0].now
    new = unused_name(tx, first, in_view(tx, all_of(None)))
    for one in group:
        tx.log(Caller(new), ChangeKind.CHECKOUT, ChangeAction.UPDATE, one.known.num)
        tx.update(checkouts, one.known.num, source_id=new)
        # Its notes and its map are filed under the key that this row gives.
        keyed = select(repos.c.num).filter_by(source_id=old, path=encoded(one.now.path))
        for num in tx.column(keyed):
            tx.log(Caller(new), ChangeKind.REPO, ChangeAction.UPDATE, num)
            tx.update(repos, num, source_id=new)
    moved = bring_along(tx, [one.known.num for one in group], new)
    return (
        f"{first.path} and {staying.now.path} no longer have one origin, so the first has left "
        f"{old} for {new}, with the {plural(moved, 'fact')} written there. "
        f"All else stays in {old}. If they are one project, give them the same origin."
    )


def _join(db: Database, tx: Transaction, checkout: PresentCheckout) -> list[str]:
    """Merge with a source that now has the same origin: renamed clones get it one at a time."""
    known, now = known_checkouts(tx), checkout.now
    [own] = (one.name for one in known if one.num == checkout.known.num)
    related = [one for one in known if one.name != own and one.identity.roots & now.roots]
    for other in _present(related, known):
        if not other.has_changed and home_of(other.now) == home_of(now):
            older, newer = dict.fromkeys(k.name for k in known if k.name in (own, other.known.name))
            Sources(db).merge(Caller(operator=True), newer, older)
            both = f"{now.path} and {other.now.path}"
            return [f"{both} now have one origin, so {newer} has become part of {older}."]
    return []
