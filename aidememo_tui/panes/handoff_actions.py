"""What a person can do to the handoffs under the cursor, and why not when they cannot."""

from typing import ClassVar

from textual.binding import BindingType

from aidememo_store.base.ids import short_id
from aidememo_store.work.handoffs.values import Desk, Handoff, HandoffStatus, HandoffStep
from aidememo_tui.background import act, command, tell, workbench
from aidememo_tui.clipboard import copy
from aidememo_tui.keys import in_footer, key
from aidememo_tui.panes.handoff_rows import HandoffRows
from aidememo_tui.panes.handoff_text import is_asked
from aidememo_tui.panes.pane import Pane
from aidememo_tui.runs import AgentProcess

_ON_A_HANDOFF = "verdict", "run", "decline", "ask", "cover", "cancel", "reassign", "release", "copy"
_INSTEAD = {
    "accept": " Press a to accept it.",
    "return": " Press r to return it.",
    "release": " Press R to offer it again.",
}


def _writing(action: str, keys: str, name: str, about: str, show: bool = False) -> BindingType:
    return key(f"handoffs.{action}", keys, action, name, about, show=show, writes=True)


class HandoffActions(Pane):
    """Dialogs are imported when they are opened, so that the first frame does not wait for them."""

    BINDINGS: ClassVar[list[BindingType]] = [
        in_footer("home.accept", "a", "accept", "Accept"),
        in_footer("home.return", "r", "return", "Return"),
        _writing("verdict", "v", "Verdict", "Approve or reject its result", show=True),
        _writing("run", "g", "Agent", "Start a registered agent on it, or see its output", True),
        _writing("cover", "c", "Cover", "Start or stop answering for its alias"),
        _writing("decline", "D", "Decline", "Turn it down, with a reason"),
        _writing("ask", "Q", "Ask", "Ask its sender a question, or answer one"),
        _writing("cancel", "x", "Cancel", "Call off this one, or the marked ones"),
        _writing("reassign", "m", "Reassign", "Move it, or the marked ones, to someone else"),
        _writing("release", "R", "Release", "End a dead worker's claim; send rejected work back"),
        key("handoffs.copy", "y", "copy", "Copy", "Copy its packet as Markdown"),
        in_footer("home.hand_off", "h", "hand_off", "Hand off"),
        in_footer("home.new_fact", "n", "new_fact", "New fact"),
    ]

    rows: HandoffRows

    def __init__(self) -> None:
        super().__init__("handoffs")
        self.desk: Desk | None = None
        self.box = "inbox"

    @property
    def _me(self) -> str:
        return workbench(self).status.actor_id

    @property
    def handoff(self) -> Handoff | None:
        card = None if self.box == "notes" else self.rows.selected
        return card.handoff if card else None

    @property
    def run(self) -> AgentProcess | None:
        """The agent that this workbench started on the handoff, unless it was offered anew."""
        handoff = self.handoff
        run = handoff and workbench(self).runs.latest.get(handoff.id)
        return run if handoff and run and run.handoff.claim_id == handoff.claim_id else None

    def refusal(self, action: str) -> str:
        """Why the state machine would not take the step behind this key on the selected handoff."""
        seat, handoff = workbench(self).seat, self.handoff
        if not (seat and handoff):
            return "Select a handoff first: press 1."
        why = seat.steps.why_not(seat.caller, handoff, self._step_for(action, handoff))
        why = why.replace(handoff.id, "this handoff")
        return why and f"{why[0].upper()}{why[1:]}."

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action not in _ON_A_HANDOFF or not self.why_not(action)

    def why_not(self, action: str) -> str:
        if action not in (*_ON_A_HANDOFF, "accept", "return"):
            return ""
        if self.box == "notes":
            return "This is for a handoff. Press → for the inbox."
        handoff = self.handoff
        if handoff is None:
            return self.refusal(action)
        match action:
            case "cover" if handoff.to_actor == self._me:
                return "This is addressed to you, not to an alias."
            case "cover" | "copy":
                return ""
            case "run" if self.run:
                return ""
            # For marked handoffs, the store says which one stands in the way.
            case "cancel" | "reassign" | "release" if self.rows.marked:
                return ""
        if not (why := self.refusal(action)):
            is_receivers = self._step_for(action, handoff) in ("ask", "decline")
            if is_receivers and not self._is_mine(handoff):
                return f"This is for {handoff.holder}. Press m to reassign it, or x to cancel it."
            return "Select a handoff first: press 1." if action == "accept" else ""
        instead = _INSTEAD if action in ("accept", "return", "run") else {}
        return why + next((say for step, say in instead.items() if not self.refusal(step)), "")

    def accept(self) -> None:
        if (handoff := self.handoff) is None:
            return
        sentence = (
            "" if self._answers_for(handoff) else f"You now cover {handoff.to_actor}; c stops."
        )
        act(
            self,
            lambda seat: seat.take(HandoffStep("accept"), handoff),
            lambda _: tell(self, f"Accepted. {sentence}", self._command("accept", handoff)),
        )

    def give_back(self) -> None:
        from aidememo_tui.dialogs.return_form import offer_return

        if self.handoff:
            page = workbench(self).home.facts.page
            offer_return(self, self.handoff, page.facts if page.line.strip() else [])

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
            (answer if is_asked(self.handoff, self._me) else ask)(self, self.handoff)

    def action_cancel(self) -> None:
        from aidememo_tui.dialogs.handoff_prompts import cancel

        cancel(self, self._targets())

    def action_reassign(self) -> None:
        from aidememo_tui.dialogs.handoff_prompts import reassign

        reassign(self, self._targets())

    def action_release(self) -> None:
        from aidememo_tui.dialogs.handoff_prompts import release

        match self._targets():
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
        if handoff := self.handoff:
            act(
                self,
                lambda seat: seat.store.handoffs.packet(seat.caller, handoff.id).markdown,
                lambda text: copy(self, text, "the packet"),
            )

    def _targets(self) -> list[Handoff]:
        return [card.handoff for card in self.rows.targets]

    def _answers_for(self, handoff: Handoff) -> bool:
        return self.desk is not None and handoff.to_actor in (self._me, *self.desk.covered)

    def _is_mine(self, handoff: Handoff) -> bool:
        if handoff.status == HandoffStatus.ACCEPTED:
            return handoff.held_by == self._me
        return self.desk is not None and any(c.handoff.id == handoff.id for c in self.desk.inbox)

    def _step_for(self, action: str, handoff: Handoff) -> str:
        """The step that a key's action stands for on this handoff."""
        if action == "ask" and is_asked(handoff, self._me):
            return "answer"
        if action == "release" and handoff.state == "rejected":
            return "send-back"
        return {"verdict": "reject", "run": "accept"}.get(action, action)

    def _command(self, verb: str, handoff: Handoff) -> str:
        seat = workbench(self).seat
        return command("handoff", verb, short_id(handoff.id), seat.as_me if seat else None)
