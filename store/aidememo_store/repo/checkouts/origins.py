"""Tells from their origins whether checkouts with a common history are one project.

History cannot tell, because every project that was started from a template has the template's.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from aidememo_store.base.git import checkout as git
from aidememo_store.repo.checkouts.identity import KnownCheckout, RepoIdentity


class PresentCheckout(NamedTuple):
    """A checkout that is still in its place: as it was recorded, and as it is now."""

    known: KnownCheckout
    now: RepoIdentity

    @property
    def has_changed(self) -> bool:
        return self.now.origin != self.known.identity.origin

    @property
    def has_diverged(self) -> bool:
        """Whether its origin has become another repository's. A new spelling, host or owner
        keeps the repository's name."""
        was = self.known.identity
        keeps_name = was.hosted and self.now.hosted and _name(was.origin) == _name(self.now.origin)
        return self.has_changed and not keeps_name


def as_it_is_now(known: KnownCheckout) -> PresentCheckout | None:
    """Read a known checkout again. None if it is gone, or another repository has its folder."""
    was = known.identity
    if not git.is_repository(was.path):
        return None
    # Without an answer from git, the origin would seem to have been removed.
    origin = git.origin(was.path)
    if origin == was.origin or not (origin or git.ask(was.path, "config", "--local", "--list")):
        return PresentCheckout(known, was)
    now = RepoIdentity(was.path, origin, frozenset(git.root_commits(was.path)))
    return PresentCheckout(known, now) if now.continues(was) else None


def is_one_project(one: RepoIdentity, other: RepoIdentity) -> bool:
    if str(one.path) == other.origin or str(other.path) == one.origin:
        return True
    if (first := home_of(one)) == (second := home_of(other)):
        return True
    if Path(first).is_absolute() or Path(second).is_absolute() or _name(first) != _name(second):
        return False
    # One repository under two spellings of its host, or a fork that has the other as a remote.
    return _owner(first) == _owner(second) or bool(
        ({first} | git.remotes(one.path)) & ({second} | git.remotes(other.path))
    )


def home_of(checkout: RepoIdentity) -> str:
    """Its origin, or its own path if it has none. A clone of a checkout has that one's home."""
    followed, origin = [checkout.path], checkout.origin
    while Path(origin).is_absolute():
        folder = Path(origin).parent if Path(origin).name == ".git" else Path(origin)
        if not git.is_checkout(folder):
            break
        if (folder := git.main_checkout(folder) or folder) in followed:
            return str(min(followed[followed.index(folder) :]))
        followed.append(folder)
        origin = git.origin(folder)
    return origin or str(followed[-1])


def projects_among(checkouts: Sequence[PresentCheckout]) -> list[list[PresentCheckout]]:
    """Groups checkouts that have shared a source, the group of the oldest first.

    Those whose origins have not diverged stay together, whatever brought them together.
    """

    def stay_together(one: PresentCheckout, other: PresentCheckout) -> bool:
        return not (one.has_diverged or other.has_diverged) or is_one_project(one.now, other.now)

    groups: list[list[PresentCheckout]] = []
    for one in checkouts:
        joined = [group for group in groups if any(stay_together(one, other) for other in group)]
        groups = [group for group in groups if group not in joined]
        groups.append(sorted([one, *(other for group in joined for other in group)], key=_age))
    return sorted(groups, key=lambda group: _age(group[0]))


def _age(checkout: PresentCheckout) -> int:
    return checkout.known.num


def _name(origin: str) -> str:
    return origin.rpartition("/")[2]


def _owner(origin: str) -> list[str]:
    # Azure DevOps puts `_git` before the name in one of its spellings.
    return origin.replace("/_git/", "/").split("/")[1:-1][-1:]
