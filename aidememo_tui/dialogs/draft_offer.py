"""Offers a draft that an earlier workbench was ended in the middle of."""

from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.dom import DOMNode
from textual.widgets import Static

from aidememo_store.base.text import printable
from aidememo_tui import look
from aidememo_tui.background import act, tell, workbench
from aidememo_tui.clipboard import copy
from aidememo_tui.dialogs.dialog import Dialog
from aidememo_tui.dialogs.fact_form import edit_fact, new_fact
from aidememo_tui.dialogs.handoff_form import hand_off
from aidememo_tui.dialogs.reader import ScrollingPage
from aidememo_tui.dialogs.return_form import offer_return
from aidememo_tui.drafts import FormDraft
from aidememo_tui.seat import Seat


class DraftOffer(Dialog[None]):
    """The draft waits until a form has taken it or it is discarded."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "resume", "Go on writing"),
        Binding("y", "copy", "Copy"),
        Binding("ctrl+x", "discard", "Discard"),
        Binding("escape", "close", "Later"),
    ]

    def __init__(self, path: Path, draft: FormDraft) -> None:
        super().__init__(f"Unsaved draft: {draft.title}")
        self._path, self._draft = path, draft
        self._text = "\n".join(one for one in draft.typed.values() if isinstance(one, str))

    def body(self) -> ComposeResult:
        yield Static(look.muted("The workbench was ended while you wrote this."), classes="section")
        yield ScrollingPage(Static(Content(printable(self._text)), classes="section"))

    def action_resume(self) -> None:
        self.finish(None)
        if self._draft.subject:
            _reopen(self.app, *self._draft.subject)
        else:
            tell(self, f"Open “{self._draft.title}” again, and the draft will be in it.")

    def action_copy(self) -> None:
        copy(self, self._text, "the draft")

    def action_discard(self) -> None:
        if self.is_active:
            workbench(self).drafts.discard(self._path)
            self.finish(None)


def _reopen(node: DOMNode, kind: str, its_id: str) -> None:
    def find(seat: Seat) -> Callable[[], None]:
        if kind == "return":
            handoff = seat.store.handoffs.get(seat.caller, its_id)
            return lambda: offer_return(node, handoff, [])
        session = seat.store.sessions.get(seat.caller, its_id) if its_id else None
        if session and kind == "hand off":
            return lambda: hand_off(node, session)
        return lambda: new_fact(node, session)

    if kind == "edit fact":
        edit_fact(node, its_id)
    else:
        act(node, find, lambda show: show())
