"""Names a folder in the same way in every worktree and clone of its repository."""

from pathlib import Path

from aidememo_store.base.git import checkout as git
from aidememo_store.repo.checkouts.identity import encoded


def place_in_repository(root: Path) -> str | None:
    if (top := git.top_of(root)) is None or (main := git.main_checkout(top)) is None:
        return None
    return encoded(Path(git.origin(main) or main, ".git", root.resolve().relative_to(top)))
