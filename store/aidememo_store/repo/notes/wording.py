"""What every front end says about a note, as plain text."""

from collections.abc import Iterable, Iterator
from datetime import tzinfo

from aidememo_store.base.limits import check_text
from aidememo_store.base.text import first_few, one_line, plural
from aidememo_store.base.times import SECOND, rfc3339
from aidememo_store.repo.notes.values import Approvals, Drift, Note, ResumedNote, Snapshot
from aidememo_store.work.handoffs.values import ENCLOSURE_BYTES

HISTORY, NOT_KNOWN = "History", "Not known"
UNCHANGED = "Nothing has changed in git."
APPROVALS_HEADING = "Approvals: the writer's claim, not a permission"
_PATHS_NAMED = 12
_TEMPLATE_PATHS = 40

Change = tuple[str, str]
"""A label, and what it says. Without a label it continues the one before."""


def position(snapshot: Snapshot) -> str:
    branch = one_line(snapshot.branch or "a detached HEAD")
    return f"{branch} at {snapshot.head[:10]}" if snapshot.head else f"{branch}, before any commit"


def byline(note: Note) -> str:
    by = f" by {note.actor_id}" if note.actor_id else ""
    return by + (f" on {position(note.snapshot)}" if note.snapshot else "")


def as_enclosure(note: Note, zone: tzinfo) -> str:
    saved = rfc3339(note.saved_at // SECOND * SECOND, zone)
    text = f"{note.address.name}, saved {saved}{byline(note)}\n\n{note.text}"
    check_text(text, "the enclosed note", ENCLOSURE_BYTES)
    return text


def template(start: Snapshot | None, is_recorded: bool) -> str:
    state = ""
    if start:
        dirty = first_few(list(start.dirty), _TEMPLATE_PATHS, start.unlisted) or "none"
        state = f" started on {position(start)}; already modified then: {dirty}"
        if not is_recorded:
            state = f" start not recorded; now on {position(start)}; modified now: {dirty}"
    return f"Goal:\nDecisions:\nApprovals: none\nState:{state}\nRemaining:\nFiles:\nVerify:\n"


def changes(resumed: ResumedNote) -> list[Change]:
    """What has changed in git since the note was saved, as labelled lines."""
    then, drift = resumed.note.snapshot, resumed.drift
    if drift is None:
        return [("Not read", resumed.unread or "")]
    found = [(NOT_KNOWN, "the note has no git snapshot")] if then is None else []
    if then:
        found += [("Saved in", str(then.worktree))] if resumed.saved_elsewhere else []
        found += _history(then, drift)
    paths = {
        "Missing": _some(drift.missing),
        "Renamed": _some(f"{old} → {new}" for old, new in drift.renamed.items()),
        "Now dirty": _some(drift.became_dirty),
        "Now clean": _some(drift.became_clean),
        "Edited": _some(drift.changed_again),
    }
    found += [(label, text) for label, text in paths.items() if text]
    if drift.now.unlisted or (then and then.unlisted):
        found.append((NOT_KNOWN, "there are too many dirty paths to compare them all"))
    return [(label, one_line(text)) for label, text in found]


def standing(approvals: Approvals) -> str:
    if approvals.same_repo is None:
        return "The repository and the branch could not be checked, so do not rely on it."
    if not approvals.same_repo:
        return "You are not in the note's repository, so none of it carries over."
    if approvals.same_branch:
        return "The repository and the branch still match."
    branch = "is not known to" if approvals.same_branch is None else "does not"
    return f"The repository matches but the branch {branch}: no push or PR request carries over."


def _history(then: Snapshot, drift: Drift) -> Iterator[Change]:
    now = drift.now
    if then.branch != now.branch:
        yield "Branch", f"{then.branch or 'a detached HEAD'} → {now.branch or 'a detached HEAD'}"
    if drift.unknown_commit:
        yield HISTORY, f"{(then.head or '')[:10]} is not here: not fetched yet, or rewritten"
    elif drift.lost_commits:
        lost = f"lacks {plural(drift.lost_commits, 'commit')} that the note saw"
        if not drift.new_commits:
            yield HISTORY, f"is behind: it {lost}"
        elif then.branch and then.branch == now.branch:
            yield HISTORY, f"was rewritten: it {lost}"
        else:
            yield HISTORY, f"{lost}: unmerged, squashed or rebased"
    if drift.new_commits:
        shown = f", the latest {len(drift.commits)}" * (len(drift.commits) < drift.new_commits)
        yield "Commits", f"{drift.new_commits:,} new{shown}"
        yield from (("", commit) for commit in drift.commits)


def _some(paths: Iterable[str]) -> str:
    return first_few(list(paths), _PATHS_NAMED)
