from pathlib import Path
from typing import Literal, NamedTuple


class Workspace(NamedTuple):
    source_id: str
    path: Path
    """The main checkout, which its worktrees share."""
    known_as: Literal["registered", "checkout", "store"]
    """Besides those registered: a checkout that has used the store, and the one that holds it."""
    root_commits: tuple[str, ...] = ()
    """Of a checkout. Another repository may have taken its folder since."""
