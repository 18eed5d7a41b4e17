"""A session's runs: how each went, what it relied on and what was learned from it."""

from contextlib import suppress
from typing import ClassVar, NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content

from aidememo_store.base.errors import NotFound, StoreError
from aidememo_store.base.text import plural
from aidememo_store.memory.facts.values import Fact
from aidememo_store.work.learning.values import Run, RunStatus
from aidememo_tui import look
from aidememo_tui.action_screen import SHARED_KEYS
from aidememo_tui.background import Loader
from aidememo_tui.dialogs.dialog import Dialog
from aidememo_tui.dialogs.fact_standing import run_name
from aidememo_tui.dialogs.fact_view import open_fact
from aidememo_tui.fact_votes import FactVotes
from aidememo_tui.seat import Seat
from aidememo_tui.widgets.rows import Rows

_RUNS_SHOWN, _FACTS_SHOWN = 50, 20
_LABEL_WIDTH = 12
_STATUSES = {
    RunStatus.RUNNING: ("●", "$text-primary"),
    RunStatus.COMPLETED: ("✓", "$text-success"),
    RunStatus.FAILED: ("✗", "$text-error"),
    RunStatus.ABORTED: ("–", look.MUTED),
}
_EMPTY = (
    "No runs on this session.\n\nEach attempt at a handoff is a run, and an agent can start its "
    "own. When one ends, it votes on the facts that it relied on."
)


class _Line(NamedTuple):
    key: tuple[object, ...]
    left: Content
    right: Content = Content()
    fact_id: str | None = None


class SessionRuns(Dialog[None], FactVotes):
    BINDINGS: ClassVar[list[BindingType]] = SHARED_KEYS

    def __init__(self, session_id: str, title: str) -> None:
        super().__init__(f"Runs: {title}", large=True)
        self._session_id = session_id
        self.rows: Rows[_Line] = Rows(
            lambda line, width: [look.spread(line.left, line.right, width)], lambda line: line.key
        )
        self._loader = Loader(self)

    def body(self) -> ComposeResult:
        yield self.rows

    @property
    def fact_ids(self) -> list[str]:
        return [line.fact_id for line in self.rows.targets if line.fact_id]

    def on_mount(self) -> None:
        self.reload()

    def reload(self) -> None:
        self._loader.request(lambda seat: _lines(seat, self._session_id), self._show, self._failed)

    @on(Rows.Moved)
    def _moved(self) -> None:
        self.refresh_bindings()

    @on(Rows.Chosen)
    def _open(self) -> None:
        for fact_id in self.fact_ids:
            open_fact(self, fact_id)

    def _show(self, lines: list[_Line]) -> None:
        self.rows.show(lines, look.keyed(_EMPTY))
        self.query_one("#frame").border_subtitle = "newest first · enter opens a fact" * bool(lines)

    def _failed(self, error: StoreError) -> None:
        self.rows.show((), look.failure(error))


def _lines(seat: Seat, session_id: str) -> list[_Line]:
    runs = seat.store.work.runs.newest(seat.caller, _RUNS_SHOWN + 1, session_id=session_id)
    lines = [line for run in runs[:_RUNS_SHOWN] for line in _of_run(seat, run)]
    older = look.muted(f"Older ones: aidememo run list --session {session_id}")
    return lines + [_Line(("older",), older)] * (len(runs) > _RUNS_SHOWN)


def _of_run(seat: Seat, run: Run) -> list[_Line]:
    symbol, style = _STATUSES[run.status]
    heading = Content.assemble(
        (f"{symbol} {run.status}".ljust(_LABEL_WIDTH + 2), f"bold {style}"),
        look.line(run.actor_id, "bold"),
        "  ",
        look.muted(run_name(run.run_id), None if run.task_type == "handoff" else run.task_type),
    )
    lines = [_Line((run.num,), heading, look.muted(look.moment(run.started_at, seat.zone)))]

    def add(label: str, text: Content, fact_id: str | None = None) -> None:
        left = Content.styled(f"  {label}".ljust(_LABEL_WIDTH + 2), look.MUTED) + text
        lines.append(_Line((run.num, label, fact_id), left, fact_id=fact_id))

    for fact in _facts(seat, run.facts_used[:_FACTS_SHOWN]):
        add("relied on", look.badged(fact), fact.id)
    if (more := len(run.facts_used) - _FACTS_SHOWN) > 0:
        add("", look.muted(f"and {plural(more, 'more fact')}"))
    for fact in _facts(seat, run.reflection_ids):
        add("reflection", look.badged(fact), fact.id)
    return lines


def _facts(seat: Seat, fact_ids: list[str]) -> list[Fact]:
    """One may have gone since its run was read, and that change brings a reload."""
    with suppress(NotFound):
        return seat.store.facts.get_many(seat.caller, fact_ids)
    return []
