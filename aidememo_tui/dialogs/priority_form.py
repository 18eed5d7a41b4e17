"""Changes the priority and the due time of handoffs."""

from collections.abc import Callable, Sequence

from textual import on
from textual.app import ComposeResult
from textual.widgets import Input

from aidememo_store.base.ids import short_id
from aidememo_store.work.handoffs.urgency import Priority, parse_new_due
from aidememo_store.work.handoffs.values import Handoff, HandoffStep
from aidememo_tui import look
from aidememo_tui.background import command, workbench
from aidememo_tui.dialogs.choices import Choices
from aidememo_tui.dialogs.dialog import Form, field, value
from aidememo_tui.seat import Seat, which


class PriorityForm(Form):
    KEEPS_DRAFTS = False

    def __init__(self, handoffs: Sequence[Handoff]) -> None:
        super().__init__(f"Priority: {which(handoffs)}")
        self._handoffs, first = handoffs, handoffs[0]
        labels = {priority.value: priority.value for priority in Priority}
        if any(one.priority != first.priority for one in handoffs):
            self._priority = Choices({"": "as each is", **labels})
        else:
            self._priority = Choices(labels, first.priority)
        self._due = Input("", "as it is; or 20m, 17:30, 2026-05-08, none", compact=True)

    def fields(self) -> ComposeResult:
        yield field("Priority", self._priority)
        yield field("Due", self._due)
        seat, [*due_times] = workbench(self).seat, {one.due_at for one in self._handoffs}
        if seat and len(due_times) == 1 and due_times[0]:
            yield value(
                "", look.muted(f"It is due {look.moment(due_times[0], seat.zone)}"), tight=True
            )

    @on(Choices.Confirmed)
    def _confirmed(self) -> None:
        self.action_submit()

    def write(self) -> Callable[[Seat], list[str]]:
        priority, due = self._priority.value or None, self._due.value.strip()

        def save(seat: Seat) -> list[str]:
            due_at = parse_new_due(due, seat.store.clock(), seat.zone)
            seat.take(HandoffStep("prioritize", priority=priority, due_at=due_at), *self._handoffs)
            ids = (short_id(one.id) for one in self._handoffs)
            options = priority and f"--priority={priority}", due and f"--due={due}"
            return [
                f"Saved: {which(self._handoffs)}",
                command("handoff", "prioritize", *ids, *options, seat.as_me),
            ]

        return save
