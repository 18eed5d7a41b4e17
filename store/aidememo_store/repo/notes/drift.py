"""Compares a working tree with what a note saw of it."""

import os
from dataclasses import replace
from pathlib import Path

from aidememo_store.base.git.running import run_git
from aidememo_store.base.text import one_line
from aidememo_store.repo.notes.sections import listed_paths
from aidememo_store.repo.notes.snapshots import (
    FINGERPRINT_LENGTH,
    compared,
    has_commit,
    take_snapshot,
)
from aidememo_store.repo.notes.values import Drift, Note, Snapshot

_COMMITS_NAMED = 10
_SUBJECT_LENGTH = 100
_PATHS_CHECKED = 500


def drift_of(note: Note, worktree: Path) -> Drift:
    then, now = note.snapshot, take_snapshot(worktree)
    drift = _with_paths(_history(then, now), then) if then else Drift(now)
    tops = [worktree, then.worktree] if then else [worktree]
    if missing := _missing(listed_paths(note.text)[:_PATHS_CHECKED], tops, now):
        moves = _moves(then, drift, missing) if then else {}
        renamed = {path: moves[path] for path in missing if path in moves}
        drift = replace(drift, missing=[p for p in missing if p not in moves], renamed=renamed)
    return drift


def _history(then: Snapshot, now: Snapshot) -> Drift:
    if then.head == now.head:
        return Drift(now)
    if now.head is None or (then.head and not has_commit(now.worktree, then.head)):
        return Drift(now, unknown_commit=True)

    def listed(wanted: str, but: str | None, *options: str) -> str:
        return run_git(now.worktree, "rev-list", *options, wanted, *[f"^{but}"] * bool(but), "--")

    latest = listed(now.head, then.head, "--oneline", "--encoding=UTF-8", f"-{_COMMITS_NAMED}")
    return Drift(
        now,
        new_commits=int(listed(now.head, then.head, "--count")),
        commits=[one_line(line, _SUBJECT_LENGTH) for line in latest.split("\n") if line],
        lost_commits=int(listed(then.head, now.head, "--count")) if then.head else 0,
    )


def _with_paths(drift: Drift, then: Snapshot) -> Drift:
    """Add the changes in dirty paths. One that a cut list lacks may have been beyond the cut."""
    was, now = then.dirty, drift.now.dirty
    return replace(
        drift,
        became_dirty=[] if then.unlisted else [path for path in now if path not in was],
        became_clean=[] if drift.now.unlisted else [path for path in was if path not in now],
        changed_again=[path for path in now if was.get(path, now[path]) != now[path]],
    )


def _missing(paths: list[str], tops: list[Path], now: Snapshot) -> list[str]:
    inside = (_inside(path, tops) for path in paths if not set(path) & set("*?{<\0"))
    absent = [path for path in inside if path and not _is_there(now.worktree, path)]
    if not absent:
        return []
    # A writer may have given only the end of a path, or have put words before it.
    present = [*run_git(now.worktree, "ls-files", "-z").split("\0"), *now.dirty]
    by_name: dict[str, list[str]] = {}
    for path in present:
        by_name.setdefault(path.rpartition("/")[2], []).append(path)

    def is_meant(ending: str) -> bool:
        namesakes = by_name.get(ending.rpartition("/")[2], ())
        whole = [ending, *(one for one in namesakes if one.endswith(f"/{ending}"))]
        return any(_is_there(now.worktree, one) for one in whole)

    def endings(path: str) -> list[str]:
        words = path.split(" ")
        starts = range(len(words)) if "/" not in words[0] else [0]
        return list(filter(None, (_inside(" ".join(words[start:]), tops) for start in starts)))

    return [path for path in absent if not any(map(is_meant, endings(path)))]


def _inside(path: str, tops: list[Path]) -> str | None:
    """Make a path relative to the top. None if it is outside the repository."""
    given = Path(os.path.normpath(path.replace("\\", "/")))
    given = next((given.relative_to(top) for top in tops if given.is_relative_to(top)), given)
    leaves = given.is_absolute() or ".." in given.parts or path.startswith("~") or "://" in path
    return None if leaves else given.as_posix()


def _is_there(worktree: Path, path: str) -> bool:
    """Whether it exists. Behind a link that leaves the repository, it is taken to, unread."""
    folder = Path(os.path.realpath((worktree / path).parent))
    return not folder.is_relative_to(worktree) or os.path.lexists(worktree / path)


def _moves(then: Snapshot, drift: Drift, missing: list[str]) -> dict[str, str]:
    """Where missing files went: renames that git knows, and new files with the same content."""
    now, held, moves = drift.now, {}, {}
    if then.head and not drift.unknown_commit:
        asked = (f"{then.head}:{path}" for path in missing)
        answers = run_git(now.worktree, "cat-file", "--batch-check", lines=asked).split("\n")
        held = {path: one[:FINGERPRINT_LENGTH] for path, one in zip(missing, answers, strict=False)}
        options = "-M", "--diff-filter=R", "--name-status", "--ignore-submodules", "-z"
        found = compared(now.worktree, "diff-index", *options, then.head, "--")
        moves = dict(zip(found[1::3], found[2::3], strict=True))
    held |= {path: then.dirty[path] for path in missing if path in then.dirty}
    new = {now.dirty[path]: path for path in drift.became_dirty if _is_there(now.worktree, path)}
    return {path: new[mark] for path, mark in held.items() if mark in new} | moves
