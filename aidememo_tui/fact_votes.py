"""The keys that vote on facts, for whatever shows some."""

from typing import ClassVar

from textual.binding import BindingType
from textual.dom import DOMNode

from aidememo_store.base.ids import short_id
from aidememo_store.base.text import plural
from aidememo_tui import look
from aidememo_tui.background import command, tell, workbench
from aidememo_tui.keys import key
from aidememo_tui.seat import Seat
from aidememo_tui.undo import undoable, with_undo_hint

_STANDINGS_SHOWN = 3


class FactVotes(DOMNode):
    """List it after the widget's own base, and give `fact_ids`."""

    BINDINGS: ClassVar[list[BindingType]] = [
        key(
            "facts.helpful",
            "plus",
            "vote(True)",
            "Vote",
            "Helpful, so that it ranks higher",
            show=True,
            writes=True,
        ),
        key(
            "facts.harmful",
            "minus",
            "vote(False)",
            "Vote",
            "Harmful, so that it ranks lower",
            show=True,
            writes=True,
        ),
    ]

    @property
    def fact_ids(self) -> list[str]:
        """What the keys apply to."""
        raise NotImplementedError

    @property
    def in_bin(self) -> bool:
        return False

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "vote" or (workbench(self).setup.edits_facts and not self.out_of_reach())

    def why_not(self, action: str) -> str:
        return self.out_of_reach() if action.startswith("vote(") else ""

    def out_of_reach(self) -> str:
        if not self.fact_ids:
            return "Select a fact first."
        return "That is in the bin. Restore it first." if self.in_bin else ""

    def action_vote(self, helpful: bool) -> None:
        """Marks stay, so that the other key changes the same votes."""
        if reason := self.out_of_reach():
            tell(self, reason, warning=True)
            return
        ids, word = self.fact_ids, "helpful" if helpful else "harmful"
        label = f"Voted {plural(len(ids), 'fact')} {word}"

        def cast(seat: Seat) -> list[str]:
            facts = [seat.store.work.votes.cast(seat.caller, id_, helpful) for id_ in ids]
            sentence = with_undo_hint(label)
            if len(facts) == 1:
                same = command("fact", "vote", short_id(ids[0]), word)
                return [sentence, f"It is now {look.standing(facts[0])}.", same]
            shown = facts if len(facts) <= _STANDINGS_SHOWN else []
            return [sentence, *(f"…{short_id(one.id)} is {look.standing(one)}." for one in shown)]

        undoable(self, label, cast, beyond_facts=True)
