"""What a person can do to the handoffs under the cursor, and why not when they cannot."""

import re
from collections.abc import Callable
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content
from textual.dom import DOMNode

from aidememo_store.base.ids import HANDOFF_PREFIX, short_id
from aidememo_store.work.handoffs.values import (
    Desk,
    Handoff,
    HandoffCard,
    HandoffStatus,
    HandoffStep,
)
from aidememo_tui import keys
from aidememo_tui.background import act, command, tell, workbench
from aidememo_tui.clipboard import copy
from aidememo_tui.keys import key
from aidememo_tui.panes import handoff_text
from aidememo_tui.panes.handoff_text import is_asked
from aidememo_tui.runs import AgentProcess

_HANDOFF_ID = re.compile(rf"{HANDOFF_PREFIX}\w+")
_CLAIM = re.compile(" under claim .*| in another connection: .*")
_NO_HANDOFF = "Select a handoff first."
_FOR_SEVERAL = "cancel", "reassign", "release", "prioritize"
_ON_A_HANDOFF = (
    *_FOR_SEVERAL,
    *("accept", "return", "verdict", "run", "decline", "ask", "cover", "copy", "packet"),
)
_INSTEAD = {
    "accept": " Press <home.accept> to accept it.",
    "return": " Press <home.return> to return it.",
    "release": " Press <handoffs.release> to offer it again.",
}


def _writing(action: str, letter: str, name: str, about: str, place: str = "handoffs") -> Binding:
    return key(f"{place}.{action}", letter, action, name, about, show=True, writes=True)


ACCEPT = _writing("accept", "a", "Accept", "Take the selected handoff", "home")
RETURN = _writing("return", "r", "Return", "Give it back with evidence", "home")


class HandoffActions(DOMNode):
    """List it after the widget's own base, and give `card`, `targets` and `desk`.

    Dialogs are imported when they are opened, so that the first frame does not wait for them.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        ACCEPT,
        RETURN,
        _writing("verdict", "v", "Verdict", "Approve or reject its result"),
        _writing("ask", "i", "Ask", "Ask its sender a question, or answer one"),
        _writing("decline", "D", "Decline", "Turn it down, with a reason"),
        _writing("reassign", "m", "Reassign", "Move it, or the marked ones, to someone else"),
        _writing("prioritize", "exclamation_mark", "Priority", "Change its priority or due time"),
        _writing("release", "L", "Release", "End a dead worker's claim; send rejected work back"),
        _writing("run", "g", "Agent", "Start a registered agent on it, or see its output"),
        _writing("cancel", "x", "Cancel", "Call off this one, or the marked ones"),
        _writing("cover", "c", "Cover", "Start or stop answering for its alias"),
        key("handoffs.packet", "V", "packet", "Packet", "Read it as an agent gets it"),
        key("handoffs.copy", "y", "copy", "Copy", "Copy its packet as Markdown"),
    ]
    FOOTER: ClassVar[tuple[str, ...]] = (
        *("home.accept", "home.return", "handoffs.verdict", "handoffs.ask", "handoffs.decline"),
        *("handoffs.reassign", "handoffs.prioritize"),
    )

    desk: Desk | None = None

    @property
    def card(self) -> HandoffCard | None:
        raise NotImplementedError

    @property
    def targets(self) -> list[Handoff]:
        """What a step that takes several applies to."""
        return [self.handoff] if self.handoff else []

    @property
    def handoff(self) -> Handoff | None:
        return self.card.handoff if self.card else None

    @property
    def me(self) -> str:
        return workbench(self).status.actor_id

    @property
    def run(self) -> AgentProcess | None:
        """The agent that this workbench started on the handoff, unless it was offered anew."""
        handoff = self.handoff
        run = handoff and workbench(self).runs.latest.get(handoff.id)
        return run if handoff and run and run.handoff.claim_id == handoff.claim_id else None

    @property
    def next_step(self) -> Content:
        """The hint for the selected handoff."""

        def allows(step: str) -> bool:
            action = {"answer": "ask", "send-back": "release"}.get(step, step)
            binding = keys.DECLARED.get(f"handoffs.{action}") or keys.DECLARED[f"home.{action}"]
            return not (workbench(self).setup.refusal(binding) or self.why_not(action))

        if not (self.card and self.desk):
            return Content()
        return handoff_text.next_step(self.card, self.desk, self.me, self.run is not None, allows)

    def refusal(self, action: str) -> str:
        """Why the state machine would not take the step behind this key on the selected handoff."""
        seat, handoff = workbench(self).seat, self.handoff
        if not (seat and handoff):
            return _NO_HANDOFF
        return for_a_person(
            seat.steps.why_not(seat.caller, handoff, self._step_for(action, handoff))
        )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return not HandoffActions.why_not(self, action)

    def why_not(self, action: str) -> str:
        if action not in _ON_A_HANDOFF:
            return ""
        if (handoff := self.handoff) is None:
            return _NO_HANDOFF
        if action == "cover" and handoff.to_actor == self.me:
            return "This is addressed to you, not to an alias."
        if action in ("cover", "copy", "packet") or (action == "run" and self.run):
            return ""
        # For marked handoffs, the store says which one stands in the way.
        if action in _FOR_SEVERAL and self.targets != [handoff]:
            return ""
        if not (why := self.refusal(action)):
            is_receivers = self._step_for(action, handoff) in ("ask", "decline")
            if is_receivers and not self._is_mine(handoff):
                return f"This is for {handoff.holder}. You can reassign it, or cancel it."
            return ""
        instead = _INSTEAD if action in ("accept", "return", "run") else {}
        advice = next((say for step, say in instead.items() if not self.refusal(step)), "")
        return why + keys.named(advice)

    def action_accept(self) -> None:
        if (handoff := self.handoff) is None:
            return
        covering = f" You now cover {handoff.to_actor}; {keys.label('handoffs.cover')} stops."
        sentence = "Accepted." + covering * (not self._answers_for(handoff))
        act(
            self,
            lambda seat: seat.take(HandoffStep("accept"), handoff),
            lambda _: tell(self, sentence, self._command("accept", handoff)),
            lambda error: tell(self, for_a_person(str(error)), warning=True),
        )

    def action_return(self) -> None:
        from aidememo_tui.dialogs.return_form import offer_return

        if self.handoff:
            page = workbench(self).home.facts.page
            offer_return(self, self.handoff, page.facts if page.line.strip() else [])

    def action_prioritize(self) -> None:
        from aidememo_tui.dialogs.priority_form import PriorityForm

        self.app.push_screen(PriorityForm(self.targets))

    def action_packet(self) -> None:
        from aidememo_tui.dialogs.reader import DocumentView

        if handoff := self.handoff:
            title = f"Packet for {handoff.to_actor}"
            self._with_packet(handoff, lambda text: self.app.push_screen(DocumentView(title, text)))

    def action_run(self) -> None:
        from aidememo_tui.dialogs.run_form import offer_agents
        from aidememo_tui.dialogs.run_view import RunView

        if self.run:
            self.app.push_screen(RunView(self.run))
        elif self.handoff:
            offer_agents(self, self.handoff.id)

    def action_cover(self) -> None:
        if handoff := self.handoff:
            alias, covering = handoff.to_actor, not self._answers_for(handoff)
            line = command("handoff", "cover", alias, None if covering else "--stop", "--operator")
            sentence = f"You {'now' if covering else 'no longer'} cover {alias}."
            act(
                self,
                lambda seat: seat.store.work.people.cover(seat.caller, alias, covering),
                lambda _: tell(self, sentence, line),
            )

    def action_verdict(self) -> None:
        from aidememo_tui.dialogs.verdict import give_verdict

        if self.handoff:
            give_verdict(self, self.handoff)

    def action_decline(self) -> None:
        from aidememo_tui.dialogs.handoff_prompts import decline

        if self.handoff:
            decline(self, self.handoff)

    def action_ask(self) -> None:
        from aidememo_tui.dialogs.handoff_prompts import answer, ask

        if self.handoff:
            (answer if is_asked(self.handoff, self.me) else ask)(self, self.handoff)

    def action_cancel(self) -> None:
        from aidememo_tui.dialogs.handoff_prompts import cancel

        cancel(self, self.targets)

    def action_reassign(self) -> None:
        from aidememo_tui.dialogs.handoff_prompts import reassign

        reassign(self, self.targets)

    def action_release(self) -> None:
        from aidememo_tui.dialogs.handoff_prompts import release

        match self.targets:
            case [one] if one.state == "rejected":
                sentences = f"Sent back to {one.to_actor}.", self._command("send-back", one)
                act(
                    self,
                    lambda seat: seat.take(HandoffStep("send-back"), one),
                    lambda _: tell(self, *sentences),
                )
            case chosen:
                # With none held, the store's refusal says why.
                release(
                    self, [one for one in chosen if one.status == HandoffStatus.ACCEPTED] or chosen
                )

    def action_copy(self) -> None:
        if self.handoff:
            self._with_packet(self.handoff, lambda text: copy(self, text, "the packet"))

    def _with_packet(self, handoff: Handoff, then: Callable[[str], object]) -> None:
        act(self, lambda seat: seat.store.handoffs.packet(seat.caller, handoff.id).markdown, then)

    def _answers_for(self, handoff: Handoff) -> bool:
        return self.desk is not None and handoff.to_actor in (self.me, *self.desk.covered)

    def _is_mine(self, handoff: Handoff) -> bool:
        if handoff.status == HandoffStatus.ACCEPTED:
            return handoff.held_by == self.me
        return self.desk is not None and self.desk.receives(handoff)

    def _step_for(self, action: str, handoff: Handoff) -> str:
        """The step that a key's action stands for on this handoff."""
        if action == "ask" and is_asked(handoff, self.me):
            return "answer"
        if action == "release" and handoff.state == "rejected":
            return "send-back"
        return {"verdict": "reject", "run": "accept"}.get(action, action)

    def _command(self, verb: str, handoff: Handoff) -> str:
        seat = workbench(self).seat
        return command("handoff", verb, short_id(handoff.id), seat.as_me if seat else None)


def for_a_person(refusal: str) -> str:
    """The store's refusal of a step as a sentence, without the ids that only an agent needs."""
    text = _CLAIM.sub("", _HANDOFF_ID.sub("this handoff", refusal))
    return text and f"{text[0].upper()}{text[1:]}."
