"""Notes as JSON, for the tool, the SDK and `--json`. No folder of this machine is in it."""

from aidememo_mcp.tool import Json
from aidememo_store.base.text import one_line, shorten
from aidememo_store.repo.notes import wording
from aidememo_store.repo.notes.sections import headline
from aidememo_store.repo.notes.values import Note, ResumedNote

_GOAL_LENGTH = 120
_CLAIM_LENGTH = 1000


def summary(note: Note) -> Json:
    return {
        **note.address._asdict(),
        "goal": one_line(headline(note.text), _GOAL_LENGTH),
        "version": note.version,
        "versions": note.versions,
        "saved_at": note.saved_at,
        "actor_id": note.actor_id,
        "session_id": note.session_id,
        "branch": note.snapshot and note.snapshot.branch,
        "head": note.snapshot and note.snapshot.head,
        "bytes": len(note.text.encode()),
        "removed": note.removed,
    }


def whole(note: Note, offset: int = 0, max_bytes: int | None = None) -> Json:
    """Shape a note with its text. A long text comes in parts, and `offset` counts characters."""
    text = note.text[offset:].encode()[:max_bytes].decode(errors="ignore")
    rest = {"next_offset": end} if (end := offset + len(text)) < len(note.text) else {}
    return summary(note) | {"text": text} | rest


def resumed(found: ResumedNote) -> Json:
    claimed, resume = found.approvals, found.session and found.session.resume
    return {
        "since_save": _since(found),
        "approvals": claimed
        and {
            "writers_claim": shorten(claimed.claim, _CLAIM_LENGTH),
            "same_repo": claimed.same_repo,
            "same_branch": claimed.same_branch,
            "caution": f"{wording.APPROVALS_HEADING}. {wording.standing(claimed)}",
        },
        "resume": resume and {"command": resume.command, "env": resume.env},
    }


def _since(found: ResumedNote) -> Json:
    """Shape what has changed since the note was saved, leaving out what does not apply."""
    if (drift := found.drift) is None:
        return {"not_read": found.unread}
    said = wording.changes(found)
    changes = {
        "not_known": "; ".join(text for label, text in said if label == wording.NOT_KNOWN),
        "history": "; ".join(text for label, text in said if label == wording.HISTORY),
        "read_in_another_checkout": found.read_elsewhere,
        "saved_in_another_worktree": found.saved_elsewhere,
        "new_commits": drift.new_commits,
        "became_dirty": drift.became_dirty,
        "became_clean": drift.became_clean,
        "changed_again": drift.changed_again,
        "commits": drift.commits,
        "renamed_files": [{"from": old, "to": new} for old, new in drift.renamed.items()],
        "missing_files": drift.missing,
    }
    now = {"unchanged": not said, "branch": drift.now.branch, "head": drift.now.head}
    return now | {name: value for name, value in changes.items() if value}
