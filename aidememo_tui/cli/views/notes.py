"""Notes, and what has changed since one was saved."""

from collections.abc import Callable, Iterator, Sequence
from difflib import unified_diff

from aidememo_store.base.text import one_line
from aidememo_store.repo.notes import wording
from aidememo_store.repo.notes.sections import headline
from aidememo_store.repo.notes.values import Note, ResumedNote
from aidememo_tui.cli.output import MARKDOWN, Cell, Column, Styled, indented, print_table

_NONE = "No notes here. Save one with 'aidememo handoff note save TOPIC'."
_DIFF_STYLES = {"+": "state.succeeded", "-": "state.failed", "@": "muted"}


def saved(note: Note, changed: bool) -> str:
    at = f", on {wording.position(note.snapshot)}" if note.snapshot else ""
    return f"{'Saved' if changed else 'Unchanged:'} {note.address.name}, version {note.version}{at}"


def print_notes(notes: Sequence[Note], everywhere: bool, when: Callable[[int], str]) -> None:
    columns = (
        Column("Note", "id"),
        Column("Saved", "muted"),
        Column("By", from_width=100),
        Column("Branch", "muted", from_width=100),
        Column("Goal", wraps=True),
    )
    rows = [
        (
            note.address.name if everywhere else note.address.topic,
            when(note.saved_at),
            note.actor_id or "",
            (note.snapshot.branch if note.snapshot else None) or "",
            "(removed) " * note.removed + one_line(headline(note.text), 120),
        )
        for note in notes
    ]
    print_table(columns, rows, _NONE if everywhere else f"{_NONE} --all lists every repository's.")


def diff(before: Note | None, note: Note) -> list[Styled]:
    old = before.text.split("\n") if before else []
    labels = f"version {before.version}" if before else "nothing", f"version {note.version}"
    lines = list(unified_diff(old, note.text.split("\n"), *labels, lineterm=""))
    same = [Styled("The text is the same as in the version before.", "muted")]
    return [Styled(line, _DIFF_STYLES.get(line[0], "")) for line in lines] or same


def resumed(found: ResumedNote, when: Callable[[int], str]) -> Iterator[Cell]:
    note = found.note
    removed = ", removed from the list" * note.removed
    yield Styled(f"{note.address.name}, version {note.version} of {note.versions}{removed}", "id")
    yield Styled(f"Saved {when(note.saved_at)}{wording.byline(note)}", "muted")
    yield from ("", Styled(indented(note.text), MARKDOWN), "")
    elsewhere = found.drift.now.worktree if found.drift and found.read_elsewhere else None
    yield Styled(one_line(f"Since then, in {elsewhere}" if elsewhere else "Since then"), "heading")
    changes = [f"  {label:<10} {text}" for label, text in wording.changes(found)]
    yield from changes or [f"  {wording.UNCHANGED}"]
    if approvals := found.approvals:
        yield from ("", Styled(wording.APPROVALS_HEADING, "heading"), indented(approvals.claim))
        yield Styled(wording.standing(approvals), "" if approvals.same_branch else "state.pending")
    if found.session:
        yield from ("", Styled("Session", "heading"), f"  {found.session.resume.command}")
