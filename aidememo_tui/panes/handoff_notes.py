"""The Notes box of the handoffs pane."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.message import Message

from aidememo_store.base.errors import StoreError
from aidememo_store.base.times import MINUTE
from aidememo_store.repo.notes.values import Note, ResumedNote
from aidememo_store.repo.workspaces.values import Where
from aidememo_tui import look
from aidememo_tui.background import Loader, act, command, tell, workbench
from aidememo_tui.clipboard import copy
from aidememo_tui.keys import key
from aidememo_tui.panes import handoff_note_text as note_text
from aidememo_tui.widgets.fixed_text import FixedText
from aidememo_tui.widgets.rows import Rows

_EMPTY = (
    "No notes yet.\n\nA note carries a task to another harness, or past a break. Ask an agent to "
    "save one, or run <aidememo handoff note save TOPIC>."
)
_NO_MATCH = "No note matches. <handoffs.widen> shows them all."
_ON_A_NOTE = "hand_off", "compare", "remove", "copy"
# A working tree changes without any write to the store.
_RECHECK_SECONDS = 5


class NotesBox(Vertical):
    HELP = (
        "A note carries a task to another harness or past a break, and is addressed to nobody. "
        "Since says what has happened in its repository after it was saved. Enter shows all of "
        "it, and <notes.compare> how it differs from the version before. Removed notes stay at "
        "the end of the list, where <notes.remove> restores them. Approvals in a note are its "
        "writer's claim, and nothing here acts on them."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        key("notes.hand_off", "h", "hand_off", "Hand off", "Send it on", show=True, writes=True),
        key("notes.compare", "d", "compare", "Diff", "Compare it with the one before", show=True),
        key("notes.remove", "x", "remove", "Remove", "Take it off the list, or back", writes=True),
        key("notes.copy", "y", "copy", "Copy", "Copy its text"),
    ]

    class Loaded(Message):
        pass

    @dataclass
    class Selected(Message):
        session_id: str

    def __init__(self) -> None:
        super().__init__()
        self.display = False
        self.notes: list[Note] = []
        self.rows = Rows[Note](
            lambda note, width: [note_text.row(note, self._now, width)], lambda note: note.address
        )
        self._detail = FixedText(classes="detail")
        self._loader, self._git_loader = Loader(self), Loader(self)
        self._resumed: ResumedNote | None = None
        self._followed: Note | None = None
        self._now = 0

    def compose(self) -> ComposeResult:
        yield self.rows
        yield self._detail

    def on_mount(self) -> None:
        self.set_interval(_RECHECK_SECONDS, self._recheck)

    def reload(self) -> None:
        self._loader.request(
            lambda seat: (
                seat.store.repo.notes.newest(seat.caller, None, True),
                seat.store.clock(),
            ),
            lambda loaded: self._loaded(*loaded),
            self._failed,
        )

    def show(self, words: Sequence[str], from_top: bool) -> None:
        shown = [note for note in self.notes if _matches(note, words)]
        self.rows.show(shown, look.keyed(_NO_MATCH if self.notes else _EMPTY), from_top=from_top)
        if from_top:
            self._followed = None
        self._follow_cursor()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return not self.why_not(action)

    def why_not(self, action: str) -> str:
        if (note := self.rows.selected) is None:
            return "There is no note here." if action in _ON_A_NOTE else ""
        return "This is its first version." if action == "compare" and note.versions == 1 else ""

    def action_hand_off(self) -> None:
        from aidememo_tui.dialogs.handoff_form import hand_off_note

        if note := self.rows.selected:
            hand_off_note(self, note)

    def action_compare(self) -> None:
        self._open(comparing=True)

    def action_remove(self) -> None:
        if note := self.rows.selected:
            name, verb = note.address.name, "restore" if note.removed else "remove"
            said = f"Restored {name}." if note.removed else f"Removed {name}; x on it restores it."
            act(
                self,
                lambda seat: seat.store.repo.notes.set_removed(seat.caller, note, not note.removed),
                lambda _: tell(self, said, command("handoff", "note", verb, name)),
            )

    def action_copy(self) -> None:
        if note := self.rows.selected:
            copy(self, note.text, "the note")

    def on_resize(self) -> None:
        self._describe()

    @on(Rows.Moved)
    def _moved(self, event: Rows.Moved) -> None:
        event.stop()
        self._follow_cursor()

    @on(Rows.Chosen)
    def _chosen(self, event: Rows.Chosen) -> None:
        event.stop()
        self._open(comparing=False)

    def _open(self, comparing: bool) -> None:
        from aidememo_tui.dialogs.note_view import NoteView

        if note := self.rows.selected:
            self.app.push_screen(NoteView(note, comparing))

    def _loaded(self, notes: list[Note], now: int) -> None:
        if notes != self.notes or now // MINUTE != self._now // MINUTE:
            self.notes, self._now = notes, now
            self.post_message(self.Loaded())

    def _failed(self, error: StoreError) -> None:
        self._now = 0
        self.rows.show((), Content.styled("✗ ", "$text-error") + look.line(str(error)))
        self._describe()

    def _follow_cursor(self) -> None:
        note = self.rows.selected
        self._describe()
        self.refresh_bindings()
        if note != self._followed:
            self._followed = note
            self._read_git()
            if note and note.session_id:
                self.post_message(self.Selected(note.session_id))

    def _recheck(self) -> None:
        if self.display and self.screen.is_active and self._git_loader.idle.is_set():
            self._read_git()

    def _read_git(self) -> None:
        if note := self.rows.selected:
            self._git_loader.request(
                lambda seat: seat.store.repo.notes.resume(seat.caller, Where(), note),
                self._show_resumed,
                lambda _: self._show_resumed(None),
            )

    def _show_resumed(self, resumed: ResumedNote | None) -> None:
        self._resumed = resumed
        self._describe()

    def _describe(self) -> None:
        note, width = self.rows.selected, self.size.width - 2
        self._detail.display = note is not None
        if note:
            is_its = self._resumed is not None and self._resumed.note.id == note.id
            lines = note_text.detail(note, self._resumed if is_its else None, width)
            hint = note_text.next_step(note, not workbench(self).setup.read_only)
            room = max(self.size.height * 3 // 5 - 2, 2)
            self._detail.update(look.stack([*lines[:room], *look.clipped(hint, width, 1)]))


def _matches(note: Note, words: Sequence[str]) -> bool:
    about = note.address.name, note.address.source_id, note.actor_id, note.text
    text = " ".join(filter(None, about)).casefold() if words else ""
    return all(word in text for word in words)
