"""What the workbench says about a note."""

from textual.content import Content

from aidememo_store.base.text import one_line
from aidememo_store.repo.notes import wording
from aidememo_store.repo.notes.sections import headline, in_a_line, sections
from aidememo_store.repo.notes.values import Note, ResumedNote
from aidememo_tui import look

_ALARMING = wording.HISTORY, "Branch", "Missing", "Renamed"
_ROOMY = 60


def row(note: Note, now: int, width: int) -> Content:
    _, repo, topic = note.address
    name = look.line(topic, f"strike {look.MUTED}" if note.removed else "bold")
    goal = look.muted("· removed" if note.removed else f"· {headline(note.text)}")
    by = note.actor_id if width >= _ROOMY else None
    about = look.muted(one_line(repo, 16), by and one_line(by, 14))
    age = Content.styled(look.age(now - note.saved_at).rjust(5) + " ", look.MUTED)
    return look.spread(Content.assemble(name, " ", goal), about + age, width)


def detail(note: Note, resumed: ResumedNote | None, width: int) -> list[Content]:
    """`resumed` is None while git is being read."""
    about = look.muted(f"version {note.version}{wording.byline(note)}")
    name = look.line(note.address.name, "bold")
    lines = look.clipped(Content.assemble(name, "  ", about), width, 1)
    parts = sections(note.text)
    texts = {"Goal": parts.get("goal"), "Remaining": in_a_line(parts.get("remaining", ""))}
    for label, text in (texts if any(texts.values()) else {"Note": note.text}).items():
        lines += (
            look.labelled(label, look.line(text), width, 2 if label != "Goal" else 1)
            if text
            else []
        )
    if resumed is None:
        return [*lines, *look.labelled("Since", look.muted("…"), width, 1)]
    said = [(label, text) for label, text in wording.changes(resumed) if label]
    changes = [_change(*one) for one in sorted(said, key=lambda one: one[0] not in _ALARMING)]
    since = Content(" · ").join(changes) or Content.styled(wording.UNCHANGED, "$text-success")
    return [*lines, *look.labelled("Since", since, width, 2)]


def next_step(note: Note, may_write: bool) -> Content:
    steps = ["<list.open> reads it", *["<notes.compare> compares"] * (note.versions > 1)]
    if may_write:
        steps += (
            ["<notes.remove> restores"]
            if note.removed
            else ["<notes.hand_off> hands off", "<notes.remove> removes"]
        )
    return look.keyed("; ".join(steps) + ".")


def since(resumed: ResumedNote, width: int) -> list[Content]:
    lines = [Content.styled("Since it was saved", "bold")]
    for label, text in (changes := wording.changes(resumed)):
        style = "$text-warning" if label in _ALARMING else "" if label else look.MUTED
        lines += look.labelled(label, look.passage(text, style), width, 6, indent=11)
    lines += [] if changes else [Content.styled(wording.UNCHANGED, "$text-success")]
    if approvals := resumed.approvals:
        tone = "" if approvals.same_branch else "$text-warning"
        heading = Content.styled(wording.APPROVALS_HEADING, "bold")
        lines += [Content(), heading, Content.styled(wording.standing(approvals), tone)]
    if session := resumed.session:
        command = look.passage(session.resume.command, look.MUTED)
        lines += [
            Content(),
            Content.styled("Session  ", "bold") + look.line(session.title),
            command,
        ]
    return lines


def _change(label: str, text: str) -> Content:
    if label.startswith("Not "):
        return look.muted(text)
    return look.line(f"{label.lower()}: {text}", "$text-warning" if label in _ALARMING else "")
