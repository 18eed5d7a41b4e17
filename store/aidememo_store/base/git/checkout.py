"""Asks git which repository a directory belongs to."""

import os
import re
from collections.abc import Container, Iterable
from functools import partial
from pathlib import Path

from aidememo_store.base.git.remembering import remembered
from aidememo_store.base.git.running import Unreadable, ask_git
from aidememo_store.base.store_files import open_binary, read_bytes

# Agents run in containers and as other users; that must not merge their projects' memory. Of
# these commands only `ls-files` would run a program that the repository names: the file system
# monitor, which `ask_git` switches off.
_ANY_OWNER = {"safe.directory": "*"}
# These commands may be run below the top of a checkout, and may give a pattern for a file.
_UNCONFINED = {"GIT_CEILING_DIRECTORIES": "", "GIT_LITERAL_PATHSPECS": "0"}
_POINTER = b"gitdir:"
# Git changes a branch by renaming a file, which shows in its folder's time.
_HISTORY = "refs", "packed-refs", "reftable", "shallow", "info/grafts"


def ask(directory: Path, *arguments: str, answers: Container[int] = (0,)) -> list[str] | None:
    """Git's output lines; None when git is missing or fails."""
    try:
        result = ask_git(
            directory, *arguments, answers=answers, settings=_ANY_OWNER, variables=_UNCONFINED
        )
    except Unreadable:
        return None
    return os.fsdecode(result.stdout).splitlines()


def _git(directory: Path, *arguments: str) -> list[str]:
    return ask(directory, *arguments) or []


def _git_once(checkout: Path, files: Iterable[str], *arguments: str) -> list[str]:
    """As `_git`, for an answer that only the settings and these files of `.git` can change."""
    asking = partial(ask, checkout, *arguments, answers=(0, 1))
    try:
        stands_alone = b"[include" not in read_bytes(checkout / ".git/config").lower()
    except OSError:
        stands_alone = False
    deciding = [checkout / ".git" / name for name in ("config", *files)]
    return (remembered((checkout, arguments), deciding, asking) if stands_alone else asking()) or []


def is_checkout(folder: Path) -> bool:
    """Whether this is the top of a working tree: its `.git` has `HEAD`, or is a `gitdir:` file.

    The name alone is not enough, because Codex's sandbox makes an empty `.git` in any folder.
    """
    marker = folder / ".git"
    try:
        if marker.is_file():
            with open_binary(marker) as file:
                return file.read(len(_POINTER)) == _POINTER
        (marker / "HEAD").lstat()
    except PermissionError:
        # Another user's repository is still a project of its own.
        return os.path.lexists(marker)
    except OSError:
        return False
    return True


def top_of(directory: Path) -> Path | None:
    """The top of the working tree that holds this folder; None outside git."""
    folders = directory, *directory.parents
    return next((folder.resolve() for folder in folders if is_checkout(folder)), None)


def main_checkout(directory: Path) -> Path | None:
    """The top of the checkout that owns this folder or worktree; None outside git."""
    if (top := top_of(directory)) is None or (top / ".git").is_dir():
        return top
    common = _git(top, "rev-parse", "--git-common-dir")
    git_directory = (top / common[0]).resolve() if common else top / ".git"
    return git_directory.parent if git_directory.name == ".git" else git_directory


def is_repository(folder: Path) -> bool:
    """Whether this is a checkout, or a repository without a working tree."""
    return is_checkout(folder) or os.path.lexists(folder / "HEAD")


def superproject(directory: Path) -> Path | None:
    """The working tree in which the repository around this folder is a submodule."""
    if (top := top_of(directory)) is None or top_of(top.parent) is None:
        return None
    return next(map(Path, _git(top, "rev-parse", "--show-superproject-working-tree")), None)


def made_at(checkout: Path) -> int:
    """When it was cloned or begun, in milliseconds. Git leaves some of its first files alone."""
    with os.scandir(checkout / ".git" if is_checkout(checkout) else checkout) as entries:
        return min(entry.stat(follow_symlinks=False).st_mtime_ns for entry in entries) // 1_000_000


def root_commits(checkout: Path) -> set[str]:
    return set(
        _git_once(checkout, _HISTORY, "rev-list", "--max-parents=0", "--branches", "--remotes")
    )


def had_commits(checkout: Path, at: int) -> bool:
    """Whether any commit is dated before this time, in milliseconds. True if git cannot say."""
    return ask(checkout, "rev-list", "--all", "-1", f"--min-age={at // 1000 - 1}") != []


def has_any(checkout: Path, commits: Iterable[str]) -> bool:
    """Whether the folder is still the top of a repository, and has one of these commits."""
    if not is_repository(checkout):
        return False
    asked = "rev-parse", "--quiet", "--verify", "--end-of-options"
    return any(_git(checkout, *asked, f"{commit}^{{commit}}") for commit in commits)


def origin(checkout: Path) -> str:
    """Where it was cloned from: a path, `host/owner/name` without credentials, or ""."""
    url = _git_once(checkout, (), "config", "--get", "remote.origin.url")
    return address(checkout, "".join(url))


def remotes(checkout: Path) -> set[str]:
    """The addresses of all its remotes, written as `origin` writes one."""
    lines = _git(checkout, "config", "--get-regexp", r"^remote\..*\.url$")
    return {address(checkout, line.partition(" ")[2]) for line in lines}


def address(checkout: Path, url: str) -> str:
    """A remote's URL, as `origin` writes it."""
    url = url.removeprefix("file://")
    remote = re.fullmatch(r"(?:[\w+]+://)?(?:[^/]*@)?([\w.-]{2,})(?::\d+/|[:/])/*+(.+)", url)
    if remote is None or url.startswith("."):
        return url and str((checkout / url).resolve())
    return f"{remote[1]}/{remote[2].rstrip('/').removesuffix('.git')}".lower()
