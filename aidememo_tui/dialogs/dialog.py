"""The frame of every dialog, and the behaviour of every form."""

from collections.abc import Callable
from typing import ClassVar, Generic, TypeVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.message import Message
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Button, Input, Label, Static, TextArea

from aidememo_store.base.errors import StoreError
from aidememo_store.base.text import printable
from aidememo_tui import look
from aidememo_tui.action_screen import ActionScreen
from aidememo_tui.background import act, tell
from aidememo_tui.seat import Seat
from aidememo_tui.widgets.key_bar import KeyBar
from aidememo_tui.widgets.rows import RIGHT_BUTTON

T = TypeVar("T")


def field(label: str, widget: Widget, tight: bool = False) -> Horizontal:
    return Horizontal(Label(label), widget, classes="field -tight" if tight else "field")


def value(label: str, text: Content, tight: bool = False) -> Horizontal:
    """A field that is only shown."""
    return field(label, Static(text, classes="value"), tight)


class Dialog(ModalScreen[T | None], ActionScreen[T | None], Generic[T]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "close", "Close")]

    def __init__(self, title: str, large: bool = False) -> None:
        super().__init__(classes="-large" if large else None)
        self._title = title

    def compose(self) -> ComposeResult:
        with Vertical(id="frame") as frame:
            frame.border_title = look.line(self._title)
            yield from self.body()
        yield KeyBar()

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def reload(self) -> None:
        """Called after any write to the store, for a dialog that stays live."""

    def on_click(self, event: events.Click) -> None:
        if self.is_active and self.clicked(event) is self and event.button != RIGHT_BUTTON:
            self.action_close()

    def action_close(self) -> None:
        self.finish(None)

    def finish(self, result: T | None) -> None:
        # Keys that were typed ahead may ask twice.
        if self.is_active:
            self.dismiss(result)


class Form(Dialog[bool]):
    """It closes only once the store has taken the write, so a refusal never costs the draft."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "submit", "Save", show=False, priority=True),
        Binding("tab", "app.focus_next", "Next field"),
        Binding("escape", "close", "Cancel"),
    ]
    KEEPS_DRAFTS = True

    class Opened(Message):
        def __init__(self, form: "Form", title: str) -> None:
            super().__init__()
            self.form, self.title = form, title

    def __init__(self, title: str, large: bool = False, submit: str = "Save") -> None:
        super().__init__(title, large)
        self.subject: tuple[str, str] | None = None
        """For a form that `drafts` can open again: its kind, and the id of what it is about."""
        self._submit = submit
        self._saving = False
        self._safe_to_discard: list[str] = []

    def fields(self) -> ComposeResult:
        raise NotImplementedError

    def write(self) -> Callable[[Seat], list[str]]:
        """Read the fields, and return the store call. That returns what to tell the person."""
        raise NotImplementedError

    def body(self) -> ComposeResult:
        yield from self.fields()
        yield Static(id="problem")
        with Horizontal(id="buttons"):
            yield Button(f"{self._submit}  ^s", "primary", id="submit", compact=True)
            yield Button("Cancel  esc", id="cancel", compact=True)

    def on_mount(self) -> None:
        self._safe_to_discard = self._typed()
        if self.KEEPS_DRAFTS:
            self.post_message(self.Opened(self, self._title))

    @on(Button.Pressed, "#submit")
    @on(Input.Submitted)
    def _submitted(self) -> None:
        self.action_submit()

    def action_submit(self) -> None:
        if not self._saving:
            self._saving = True
            act(self, self.write(), self._saved, self.refused)

    @on(Button.Pressed, "#cancel")
    def action_close(self) -> None:
        if self.may_discard():
            self.finish(None)

    def may_discard(self) -> bool:
        """The first time that it is asked about a draft, it warns and says no."""
        if self._typed() == self._safe_to_discard:
            return not self._saving
        self._safe_to_discard = self._typed()
        self.complain(Content("This is not saved. Close it again to discard it."))
        return False

    def edit_outside(self, box: TextArea) -> bool:
        """Whatever happens in the editor, the text comes back to the box. True if all went well."""
        from aidememo_tui.editor import edit_outside

        text, problem = edit_outside(self.app, box.text)
        box.text = printable(text)
        if problem:
            self.complain(look.line(f"✗ {problem}"))
        return problem is None

    def refused(self, error: StoreError) -> None:
        self._saving = False
        self.complain(look.line(f"✗ {error}"))

    def complain(self, text: Content) -> None:
        problem = self.query_one("#problem", Static)
        problem.display = True
        problem.update(text)
        problem.scroll_visible(animate=False)

    def _saved(self, sentences: list[str]) -> None:
        tell(self, *sentences)
        self.finish(True)

    def _typed(self) -> list[str]:
        return [box.text for box in self.query(TextArea)] + [box.value for box in self.query(Input)]
