"""Whether a file that came with a repository may decide what agents are told.

Anyone can commit a store, or a link or an agent's entry that leads to one. Its pins would reach
every agent in a clone, and what they wrote there would be pushed with the next commit.
"""

from pathlib import Path

from aidememo_store.base.errors import Unavailable
from aidememo_store.base.git import checkout as git

HOW_TO_TRUST = "If you trust it, run 'aidememo trust' on a terminal. An agent must ask the user."
# In the repository's own configuration, which no clone copies. So the trust moves with the
# checkout and covers its worktrees, but does not pass to the next repository in that folder.
_SETTING = "aidememo.trustedBy"
# SQLite would apply a log that lies beside a store.
_ENDINGS = "", "-wal", "-journal"


def untrusted_repository(file: Path) -> Path | None:
    """The checkout that tracks this file or a link on the way to it, unless the user trusts it."""
    links = [step for step in (file.parent, file) if step.is_symlink()]
    for step in (*links, file.resolve()):
        folder = step.parent.resolve()
        if (top := git.top_of(folder)) and _may_track(folder, step.name) and not _is_trusted(top):
            return top
    return None


def trust(checkout: Path) -> None:
    if git.ask(checkout, "config", "--local", "--add", _SETTING, str(Path.home())) is None:
        raise Unavailable(f"git cannot change the configuration of {checkout}")


def revoke(checkout: Path) -> bool:
    """Take back the user's trust in a checkout, and return whether it had it."""
    if not _is_trusted(checkout):
        return False
    unset = "--fixed-value", "--unset-all", _SETTING, str(Path.home())
    if git.ask(checkout, "config", "--local", *unset) is None:
        raise Unavailable(f"git cannot change the configuration of {checkout}")
    return True


def _is_trusted(checkout: Path) -> bool:
    """Whether this user trusts a checkout. Those who share one each decide alone."""
    return str(Path.home()) in (git.ask(checkout, "config", "--local", "--get-all", _SETTING) or ())


def _may_track(folder: Path, name: str) -> bool:
    """Whether git tracks the file in any letter case, or cannot say."""
    names = (f":(icase,literal){name}{ending}" for ending in _ENDINGS)
    return git.ask(folder, "ls-files", "--", *names) != []
