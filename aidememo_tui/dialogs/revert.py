"""Takes back what one actor wrote in a session or a stretch of time, after showing it."""

from collections import Counter
from collections.abc import Callable

from textual import on
from textual.app import ComposeResult
from textual.content import Content
from textual.dom import DOMNode
from textual.widgets import Input, Select, Static

from aidememo_store.base.errors import StoreError
from aidememo_store.memory.facts.values import Fact
from aidememo_store.memory.sessions.values import Session
from aidememo_store.review.queues.values import RevertPlan, RevertTarget
from aidememo_store.review.undo.values import Effect
from aidememo_tui import look
from aidememo_tui.background import Loader, act, command
from aidememo_tui.dialogs.dialog import Form, field
from aidememo_tui.dialogs.fact_text import change_line
from aidememo_tui.seat import Seat
from aidememo_tui.undo import recorded, with_undo_hint
from aidememo_tui.widgets.inputs import NameInput
from aidememo_tui.widgets.rows import Rows

_SESSIONS_OFFERED = 30
_FATE_WIDTH = 9
_LEFT_NAMED = 2


def offer_revert(node: DOMNode, example: Fact | None, editor: str | None) -> None:
    """It starts from the writer and the session of the fact under the cursor."""

    def form(seat: Seat) -> Callable[[], RevertForm]:
        store, caller = seat.store, seat.caller
        its_own = [
            store.sessions.get(caller, id_) for id_ in (example.sessions[:1] if example else ())
        ]
        sessions = {s.id: s for s in (*its_own, *store.sessions.recent(caller, _SESSIONS_OFFERED))}
        actors = store.work.people.recipients(caller)
        actor_id = editor or (example.actor_id if example else None) or ""
        return lambda: RevertForm(actor_id, actors, list(sessions.values()), bool(its_own))

    act(node, form, lambda build: node.app.push_screen(build()))


class RevertForm(Form):
    def __init__(
        self, actor_id: str, actors: list[str], sessions: list[Session], in_first: bool
    ) -> None:
        super().__init__("Take back an actor's writes", large=True, submit="Revert")
        self._actor = NameInput(actor_id, "whose writes", actors)
        options = [(look.line(s.title).truncate(56, ellipsis=True), s.id) for s in sessions]
        first = sessions[0].id if in_first else Select.NULL
        self._session: Select[str] = Select(options, prompt="any", value=first, compact=True)
        self._since = Input(
            "" if in_first else "1h", "such as: 2h, today, 2026-03-04", compact=True
        )
        self._until = Input("", "now", compact=True)
        self._summary = Static(classes="section")
        self._lines: Rows[Effect] = Rows(_draw, str)
        self._plan: RevertPlan | None = None
        self._loader = Loader(self)

    def fields(self) -> ComposeResult:
        yield field("Actor", self._actor)
        yield field("Session", self._session, tight=True)
        yield field("From", self._since, tight=True)
        yield field("Until", self._until, tight=True)
        yield self._summary
        yield self._lines

    @on(Input.Changed)
    @on(Select.Changed)
    def reload(self) -> None:
        target = self._target()
        self._loader.request(
            lambda seat: seat.store.review.queues.plan(seat.caller, target),
            self._show,
            self._refused,
        )

    def on_input_submitted(self, event: Input.Submitted) -> None:
        """Enter moves on. Only the button, or its key, reverts."""
        event.prevent_default()
        self.focus_next()

    def may_discard(self) -> bool:
        return True

    def write(self) -> Callable[[Seat], list[str]]:
        target, plan, label = self._target(), self._plan, f"Reverted {self._actor.value}"
        words = ["review", "revert", self._actor.value]
        for flag, given in (
            ("--session", self._session.selection),
            ("--since", self._since.value),
            ("--until", self._until.value),
        ):
            words += [flag, given] if given else []

        def revert(seat: Seat) -> list[str]:
            done = seat.store.review.queues.revert(seat.caller, target, plan)
            left = [f"Left: {one.text}" for one in done.effects if one.fate == "leave"]
            said = with_undo_hint(f"{label}: {_counts(done)}")
            return [said, *left[:_LEFT_NAMED], command("--operator", *words)]

        return recorded(self, label, revert)

    def _target(self) -> RevertTarget:
        actor, session = self._actor.value, self._session.selection
        since, until = self._since.value.strip() or None, self._until.value.strip() or None
        return RevertTarget(actor, session, since, until)

    def _show(self, plan: RevertPlan) -> None:
        self._plan = plan
        self._summary.update(look.line(_counts(plan), "bold"))
        # What stays is what a person would otherwise miss.
        effects = sorted(plan.effects, key=lambda one: ("leave", "restore", "bin").index(one.fate))
        self._lines.show(effects, look.muted("There is nothing of this actor's to take back."))

    def _refused(self, error: StoreError) -> None:
        self._plan = None
        self._summary.update(look.line(str(error), "$text-warning"))
        self._lines.show((), Content())


def _counts(plan: RevertPlan) -> str:
    counts = Counter(one.fate for one in plan.effects)
    left = f", {counts['leave']:,} left" if counts["leave"] else ""
    return f"{counts['bin']:,} to the bin, {counts['restore']:,} restored{left}"


def _draw(effect: Effect, width: int) -> list[Content]:
    style = {"bin": "$text-error", "restore": "$text-warning"}.get(effect.fate, look.MUTED)
    text = look.line(effect.text)
    if effect.restored:
        text = change_line(effect.name, effect.restored, width - _FATE_WIDTH)
    return [Content.styled(effect.fate.ljust(_FATE_WIDTH), style) + text]
