from pathlib import Path
from typing import Literal, NamedTuple

NO_REPO = "global"
"""The key of the notes that belong to no repository. No repository gets it."""


class Workspace(NamedTuple):
    source_id: str
    path: Path
    """The main checkout, which its worktrees share."""
    known_as: Literal["registered", "checkout", "store"]
    """Besides those registered: a checkout that has used the store, and the one that holds it."""
    root_commits: tuple[str, ...] = ()
    """Of a checkout. Another repository may have taken its folder since."""


class Where(NamedTuple):
    """How a caller points at a repository."""

    directory: Path | None = None
    """Where it is working. A caller over HTTP has none."""
    repo: str | None = None
    """A key, which wins over the directory's own."""


class Repo(NamedTuple):
    source_id: str | None
    key: str
    worktree: Path | None
    """The top of the working tree that may be read, if there is one."""
