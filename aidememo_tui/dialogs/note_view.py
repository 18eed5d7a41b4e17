"""A note, what has changed since it was saved, and how its versions differ."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.widgets import Static

from aidememo_store.base.errors import NotFound, StoreError
from aidememo_store.memory.facts.diffs import word_diff
from aidememo_store.repo.notes import wording
from aidememo_store.repo.notes.values import Note, ResumedNote
from aidememo_store.repo.workspaces.values import Where
from aidememo_tui import look
from aidememo_tui.background import Loader, workbench
from aidememo_tui.clipboard import copy
from aidememo_tui.dialogs import fact_text
from aidememo_tui.dialogs.dialog import Dialog
from aidememo_tui.dialogs.handoff_form import hand_off_note
from aidememo_tui.dialogs.reader import ScrollingPage
from aidememo_tui.keys import key
from aidememo_tui.panes import handoff_note_text as note_text
from aidememo_tui.seat import Seat
from aidememo_tui.text_actions import TextActions
from aidememo_tui.widgets.prose import Prose

_LEGEND = Content.assemble(
    ("[removed]", "strike $text-error"), " ", ("added", "underline $text-success")
)


class NoteView(Dialog[None], TextActions):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("note.compare", "d", "compare", "Diff", "Show the diff, or the text", show=True),
        key(
            "note.older",
            "left_square_bracket",
            "step(-1)",
            "Older",
            "The version before",
            show=True,
        ),
        key(
            "note.newer", "right_square_bracket", "step(1)", "Newer", "The version after", show=True
        ),
        key("note.hand_off", "h", "hand_off", "Hand off", "Send it on", show=True, writes=True),
        key("note.copy", "y", "copy", "Copy", "Copy this version's text", show=True),
    ]

    def __init__(self, note: Note, comparing: bool) -> None:
        super().__init__(f"Note {note.address.name}", large=True)
        self._note, self._comparing = note, comparing
        self._number: int | None = None
        """None follows the latest."""
        self._before: Note | None = None
        self._resumed: ResumedNote | None = None
        self._heading, self._text = Static(classes="heading"), Static()
        self._prose = Prose()
        self._loader = Loader(self)

    def body(self) -> ComposeResult:
        yield self._heading
        yield ScrollingPage(self._prose, self._text)

    @property
    def shown_text(self) -> str:
        return self._note.text

    def action_toggle_source(self) -> None:
        self._prose.toggle_source()

    def on_mount(self) -> None:
        self.reload()

    def on_resize(self) -> None:
        self._show()

    def reload(self) -> None:
        address, number = self._note.address, self._number

        def read(seat: Seat) -> tuple[Note | None, ResumedNote]:
            if not (history := seat.store.repo.notes.history(seat.caller, address)[:number]):
                raise NotFound("this note has been purged")
            resumed = seat.store.repo.notes.resume(seat.caller, Where(), history[-1])
            return history[-2] if len(history) > 1 else None, resumed

        self._loader.request(read, lambda found: self._loaded(*found), self._failed)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "step":
            return self._note.version != (1 if parameters == (-1,) else self._note.versions)
        if action == "diagram":
            return self.has_diagram
        if action == "hand_off":
            return not workbench(self).setup.read_only and self._number is None
        return action != "compare" or self._note.versions > 1

    def action_compare(self) -> None:
        self._comparing = not self._comparing
        self._show()

    def action_step(self, step: int) -> None:
        number = max((self._number or self._note.versions) + step, 1)
        self._number = number if number < self._note.versions else None
        self.reload()

    def action_hand_off(self) -> None:
        self.finish(None)
        hand_off_note(workbench(self).home, self._note)

    def action_copy(self) -> None:
        copy(self, self._note.text, "the note")

    def _loaded(self, before: Note | None, resumed: ResumedNote) -> None:
        self._note, self._before, self._resumed = resumed.note, before, resumed
        self.refresh_bindings()
        self._show()

    def _failed(self, error: StoreError) -> None:
        self._resumed, self._prose.display = None, False
        self._text.update(look.line(f"✗ {error}"))

    def _show(self) -> None:
        if (seat := workbench(self).seat) is None or self._resumed is None:
            return
        note, before = self._note, self._before if self._comparing else None
        saved = look.muted(f"saved {look.moment(note.saved_at, seat.zone)}{wording.byline(note)}")
        title = f"Version {note.version} of {note.versions}"
        title = f"Version {before.version} → {note.version}" if before else title
        self._heading.update(Content.assemble((title, "bold"), "  ", saved))
        if before:
            same = look.muted("The text is the same; only the working tree differed.")
            spans = word_diff(before.text, note.text)
            lines = [
                same if before.text == note.text else _LEGEND,
                Content(),
                fact_text.diff(spans),
            ]
        else:
            since = note_text.since(self._resumed, max(self._heading.size.width - 2, 40))
            lines = [Content(), *since]
        self._prose.display = not before
        self._prose.update(note.text)
        self._text.update(look.stack(lines))
