"""What someone who takes up a note should know beside its text."""

from aidememo_store.base.caller import Caller
from aidememo_store.base.git.running import Unreadable
from aidememo_store.db.database import Database
from aidememo_store.memory.sessions.values import Session
from aidememo_store.repo.notes.drift import drift_of
from aidememo_store.repo.notes.locating import is_local, other_worktree, own_worktree
from aidememo_store.repo.notes.sections import claimed_approvals
from aidememo_store.repo.notes.values import Approvals, Note, ResumedNote
from aidememo_store.repo.workspaces.values import NO_REPO, Where


def resume(
    db: Database, caller: Caller, where: Where, note: Note, session: Session | None
) -> ResumedNote:
    local, then = is_local(caller, where), note.snapshot
    # A person at the workbench is in no folder, and means the note's own.
    own = None if local and not where.directory else own_worktree(db, caller, where, note.address)
    worktree = own or (other_worktree(db, caller, note) if local else None)
    drift, unread = None, None
    if worktree is None:
        unread = _why_unread(note, local)
    else:
        try:
            drift = drift_of(note, worktree)
        except Unreadable as error:
            unread = str(error) if local else "git cannot read the workspace"
    is_away = local and where.directory is not None and own is None
    approvals = None
    if claim := claimed_approvals(note.text):
        same_repo = False if is_away else True if worktree else None
        is_known = same_repo and then and drift and then.branch
        same_branch = then.branch == drift.now.branch if is_known and then and drift else None
        approvals = Approvals(claim, same_repo, same_branch)
    moved = bool(local and then and drift and then.worktree != worktree)
    return ResumedNote(
        note, drift, unread, is_away and drift is not None, moved, approvals, session
    )


def _why_unread(note: Note, local: bool) -> str:
    if (repo := note.address.repo) == NO_REPO:
        return "the note belongs to no repository"
    if local:
        return f"no checkout of {repo} is known here"
    return f"{repo} is not a registered workspace of this source"
