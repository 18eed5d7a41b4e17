"""What a handoff asked for, at the top of the forms that answer it."""

from textual.app import ComposeResult

from aidememo_store.work.handoffs.values import Handoff
from aidememo_tui import look
from aidememo_tui.dialogs.dialog import value


def asked_for(handoff: Handoff) -> ComposeResult:
    if handoff.focus:
        yield value("Focus", look.line(handoff.focus))
    yield value("Done when", look.done_when(handoff.done_when), tight=bool(handoff.focus))
