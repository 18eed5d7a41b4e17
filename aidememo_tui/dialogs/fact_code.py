"""What has happened to the code that a fact cites."""

from textual.content import Content

from aidememo_store.base.text import printable
from aidememo_store.memory.facts.values import Fact
from aidememo_tui import look
from aidememo_tui.seat import Seat

_MARKS_SHOWN = 10
_DIFF_STYLES = {"-": "$text-error", "+": "$text-success"}


def what_changed(seat: Seat, fact: Fact) -> list[Content]:
    """Each mark, with the last commit that touched the code, and its diff."""
    lines = []
    for mark in fact.stale[:_MARKS_SHOWN]:
        commit, *diff = seat.store.repo.code.diff(seat.caller, fact, mark) or [""]
        lines.append(look.line(mark.words, "$text-warning") + look.muted(commit).pad_left(2))
        lines += map(_diff_line, diff)
    return lines


def _diff_line(line: str) -> Content:
    line = "…" if line.startswith("@@") else line
    return Content.styled(printable(line).expandtabs(4), _DIFF_STYLES.get(line[:1], look.MUTED))
