"""A workspace's commits, as events."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from aidememo_store.activity.digests.events import known_origins
from aidememo_store.activity.digests.values import COMMIT, Event, EventKind
from aidememo_store.base import limits
from aidememo_store.base.bulk import slices
from aidememo_store.base.git.running import Unreadable, run_git
from aidememo_store.base.redaction import Redactor
from aidememo_store.base.text import one_line, printable
from aidememo_store.base.times import SECOND
from aidememo_store.db.database import Database
from aidememo_store.repo.workspaces.values import Workspace

_BATCH = 1000
_FILES_NAMED = 200
"""Of one commit. All of them are counted."""
_SUBJECT_LENGTH = 1000
# An empty field begins each commit, since no file's name is empty.
_FORMAT = "--format=%x00%H %at %s"
_LOG = (
    *("log", "--stdin", "--no-walk=unsorted", "-z", _FORMAT, "--encoding=UTF-8"),
    *("--root", "--no-show-signature", "--no-notes", "--no-color", "--no-ext-diff"),
)


def tips_of(workspace: Workspace) -> list[str]:
    """The commits of its branches and its HEAD. While they stay the same, nothing is new."""
    return sorted(set(_revisions(workspace.path, [], "--no-walk", "--branches", "HEAD")))


def is_replaced(workspace: Workspace) -> bool:
    roots = workspace.root_commits
    return bool(roots) and not _revisions(workspace.path, roots, "--no-walk")


def new_commits(
    db: Database, workspace: Workspace, tips: Sequence[str], read_tips: Sequence[str]
) -> Iterator[list[Event]]:
    """The commits that are not stored yet, in batches, the newest first."""
    path = workspace.path
    arrived, dropped = _only_in(path, tips, read_tips), _only_in(path, read_tips, tips)
    with db.read() as tx:
        known = known_origins(tx, workspace.source_id, (COMMIT + one for one in arrived))
    rewritten = {trait for event in _with_files(path, dropped) for trait in _traits(event)}
    unread = [one for one in arrived if COMMIT + one not in known]
    for batch in slices(unread, _BATCH):
        found = _with_files(path, batch)
        yield [event for event in reversed(found) if rewritten.isdisjoint(_traits(event))]


def _traits(commit: Event) -> set[tuple[object, ...]]:
    """What a rebase or an amendment leaves of a commit: its date, with its subject or files."""
    return {(commit.at, commit.message), (commit.at, tuple(commit.files))}


def _with_files(path: Path, hashes: Sequence[str]) -> list[Event]:
    try:
        return _read(path, hashes, "--name-only", "--find-renames")
    except Unreadable:
        # A partial clone lacks the contents by which a rename is told.
        return _read(path, hashes, "--name-only", "--no-renames")


def _revisions(path: Path, given: Sequence[str], *options: str) -> list[str]:
    """Run `git rev-list`, ignoring commits that git has since forgotten."""
    arguments = "rev-list", "--ignore-missing", *options, "--stdin", "--"
    return run_git(path, *arguments, lines=given).split()


def _only_in(path: Path, these: Sequence[str], others: Sequence[str]) -> list[str]:
    if not these:
        return []
    return _revisions(path, [*these, *(f"^{tip}" for tip in others)], "--no-merges")


def _read(path: Path, hashes: Sequence[str], *options: str) -> list[Event]:
    commits: list[list[str]] = []
    fields = run_git(path, *_LOG, *options, lines=hashes).split("\0")[:-1] if hashes else ()
    for field in fields:
        if field:
            commits[-1].append(field)
        else:
            commits.append([])
    return [_event(header, files) for header, *files in commits]


def _event(header: str, files: list[str]) -> Event:
    sha, seconds, subject = header.split(" ", 2)
    subject = Redactor().text(subject[: limits.QUERY_BYTES], "subject", limits.FACT_BYTES)
    return Event(
        COMMIT + sha,
        # A damaged commit has no date, or one that no integer holds.
        int(seconds) * SECOND if seconds.isdigit() and len(seconds) < 12 else 0,
        EventKind.SHIP.value,
        message=one_line(subject, _SUBJECT_LENGTH),
        files=[printable(name).strip().replace("\n", " ") for name in files[:_FILES_NAMED]],
        files_count=len(files),
    )
