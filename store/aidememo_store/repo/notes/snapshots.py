"""Reads a working tree's branch, commit and dirty paths, and changes nothing in it."""

import hashlib
import json
import os
import stat
from pathlib import Path
from typing import Any

from aidememo_store.base.git.running import compare_with_git, run_git
from aidememo_store.base.limits import KIB
from aidememo_store.base.store_files import is_store_file, read_bytes
from aidememo_store.repo.checkouts.identity import decoded, encoded
from aidememo_store.repo.notes.values import Snapshot

COLUMNS = "worktree", "branch", "head", "dirty", "unlisted"
FINGERPRINT_LENGTH = 12
_MOST_PATHS = 1000
_HASHED_BYTES = 1024 * KIB
_GONE = "gone"
# How many fields come before the path, by the first letter of a porcelain v2 entry.
_FIELDS = {"1": 8, "u": 10, "?": 1}


def compared(worktree: Path, *arguments: str) -> list[str]:
    """The NUL-separated output of a command that looks at the files, as text that can be stored."""
    return compare_with_git(worktree, *arguments).decode(errors="replace").split("\0")[:-1]


def take_snapshot(worktree: Path) -> Snapshot:
    options = "--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames", "-z", "-uall"
    entries = compared(worktree, "status", *options, "--ignore-submodules=dirty")
    about = dict(one[2:].split(" ", 1) for one in entries if one.startswith("# "))
    paths = [one.split(" ", _FIELDS[one[0]])[-1] for one in entries if one[0] in _FIELDS]
    # A store inside the checkout changes with every note, and is no part of the work.
    paths = [path for path in paths if not is_store_file(worktree / path)]
    branch, head = about["branch.head"], about["branch.oid"]
    return Snapshot(
        worktree,
        None if branch == "(detached)" else branch,
        None if head == "(initial)" else head,
        {path: _fingerprint(worktree / path) for path in paths[:_MOST_PATHS]},
        max(len(paths) - _MOST_PATHS, 0),
    )


def has_commit(worktree: Path, commit: str) -> bool:
    return run_git(worktree, "cat-file", "--batch-check", lines=[commit]).split()[1] == "commit"


def _fingerprint(path: Path) -> str:
    """The start of the hash that git would give it, so that a moved file can be recognised."""
    try:
        status = path.lstat()
        if stat.S_ISLNK(status.st_mode):
            content = os.fsencode(path.readlink())
        elif stat.S_ISREG(status.st_mode) and status.st_size <= _HASHED_BYTES:
            content = read_bytes(path)
        else:
            return f"{status.st_size}@{status.st_mtime_ns}"
    except OSError:
        return _GONE
    blob = hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False)
    return blob.hexdigest()[:FINGERPRINT_LENGTH]


def to_columns(snapshot: Snapshot | None) -> dict[str, Any]:
    if snapshot is None:
        return dict.fromkeys(COLUMNS)
    stored = snapshot._asdict()
    return stored | {"worktree": encoded(snapshot.worktree), "dirty": json.dumps(snapshot.dirty)}


def from_columns(
    worktree: str | None, branch: str | None, head: str | None, dirty: str | None, more: int | None
) -> Snapshot | None:
    if worktree is None:
        return None
    return Snapshot(Path(decoded(worktree)), branch, head, json.loads(dirty or "{}"), more or 0)
