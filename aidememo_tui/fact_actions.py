"""The keys that change facts, for whatever shows some."""

from collections.abc import Callable
from typing import ClassVar

from textual.binding import Binding, BindingType

from aidememo_store.memory.facts.values import Fact
from aidememo_tui import look
from aidememo_tui.background import act, tell, workbench
from aidememo_tui.fact_votes import FactVotes
from aidememo_tui.keys import key


def _key(action: str, keys: str, name: str, about: str, show: bool = False) -> Binding:
    return key(
        f"facts.{action}", keys, f"change_facts('{action}')", name, about, show=show, writes=True
    )


_OF_A_TURN = "keep_turn", "forget"
_ONE_AT_A_TIME = {"editor", "restore", "readers"}


class FactActions(FactVotes):
    """List it after the widget's own base, give `fact_ids`, and let `check_action` and `why_not`
    fall back on these."""

    BINDINGS: ClassVar[list[BindingType]] = [
        _key("pin", "p", "Pin", "Give it to agents at every turn, or stop", show=True),
        _key("delete", "x", "Bin", "Hide it from agents, in the bin: is:deleted", show=True),
        _key("tag", "number_sign", "Tag", "Add or remove tags", show=True),
        _key("retype", "K", "Retype", "Make it a decision, a lesson, an error…"),
        _key("supersede", "S", "Supersede", "Replace it with what is true now"),
        _key("restore", "R", "Restore", "Bring back a binned fact, or an earlier version"),
        _key("editor", "E", "Editor", "Edit it in $VISUAL or $EDITOR"),
        _key("move", "m", "Move", "Give it to another source"),
        _key("readers", "P", "Readers", "Share it wider, publish it globally, or take that back"),
        _key("reset_votes", "0", "Reset votes", "Let it start again from no votes"),
        _key("archive", "A", "Archive", "Take it out of searches and totals, or put it back"),
        _key("purge", "X", "Purge", "Erase a leaked text everywhere, or a fact, for good"),
        key(
            "facts.keep_turn",
            "N",
            "keep_turn",
            "Keep",
            "Make a fact of this turn",
            show=True,
            writes=True,
        ),
        key(
            "facts.forget",
            "ctrl+x",
            "forget",
            "Forget",
            "Erase this turn's conversation for good",
            show=True,
            writes=True,
        ),
    ]

    @property
    def fact(self) -> Fact | None:
        """The one under the cursor."""
        raise NotImplementedError

    @property
    def can_restore(self) -> bool:
        return bool(self.fact and (self.fact.deleted_at or self.fact.revision > 1))

    def facts_changed(self, successor: str | None = None) -> None:
        """One of the keys has done its work. Changing a fact's readers gives it a successor."""

    @property
    def searched_for(self) -> str:
        """What the person looked for, which a purge may take for the leaked text."""
        return ""

    def forget_search(self) -> None:
        """A text has been purged, and should not stay on the screen."""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action in _OF_A_TURN:
            return workbench(self).setup.edits_facts and self.on_turn
        if action != "change_facts":
            return FactVotes.check_action(self, action, parameters)
        return workbench(self).setup.edits_facts and not self._obstacle(str(parameters[0]))

    def why_not(self, action: str) -> str:
        if action in _OF_A_TURN:
            return "Select a turn of an agent's conversation first."
        name = action.partition("change_facts('")[2].removesuffix("')")
        return self._obstacle(name) if name else FactVotes.why_not(self, action)

    @property
    def on_turn(self) -> bool:
        return bool(self.fact and self.fact.turn)

    def out_of_reach(self) -> str:
        if self.on_turn:
            return look.keyed(
                "That is a turn, not a fact. <facts.keep_turn> makes one of it."
            ).plain
        return super().out_of_reach()

    def action_keep_turn(self) -> None:
        from aidememo_tui.dialogs.turn_actions import keep_turn

        if self.fact:
            keep_turn(self, self.fact.id)

    def action_forget(self) -> None:
        from aidememo_tui.dialogs.turn_actions import offer_to_forget

        if self.fact:
            offer_to_forget(self, self.fact.id)

    def action_change_facts(self, action: str) -> None:
        from aidememo_tui.dialogs.fact_changes import FactChanges

        def begin(facts: list[Fact]) -> None:
            change: Callable[[], None] = getattr(
                FactChanges(self, facts, self.facts_changed), action
            )
            change()

        if obstacle := self._obstacle(action):
            tell(self, obstacle, warning=True)
            return
        ids = [] if self.on_turn else self.fact_ids
        act(
            self,
            lambda seat: seat.store.facts.get_many(seat.caller, ids, binned_too=True),
            self._ask_to_purge if action == "purge" else begin,
        )

    def _ask_to_purge(self, facts: list[Fact]) -> None:
        from aidememo_tui.dialogs.fact_purge import offer_purge

        offer_purge(self, facts, self.searched_for, self.forget_search, self.facts_changed)

    def _obstacle(self, action: str) -> str:
        if action == "purge" or (self.in_bin and action == "restore"):
            return ""
        if action == "restore" and self.fact and not self.can_restore:
            return "This fact has no earlier version."
        too_many = action in _ONE_AT_A_TIME and len(self.fact_ids) > 1
        return self.out_of_reach() or ("That takes one fact at a time." if too_many else "")
