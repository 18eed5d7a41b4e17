"""The keys that change facts, for whatever shows some."""

from collections.abc import Callable
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.dom import DOMNode

from aidememo_store.facts.values import Fact
from aidememo_tui.background import act, tell, workbench
from aidememo_tui.keys import key


def _key(action: str, keys: str, name: str, about: str, show: bool = False) -> Binding:
    return key(
        f"facts.{action}", keys, f"change_facts('{action}')", name, about, show=show, writes=True
    )


_IN_THE_BIN = {"restore", "purge"}
_ONE_AT_A_TIME = {"editor", "restore"}


class FactActions(DOMNode):
    """List it after the widget's own base, give `fact_ids`, and let `check_action` and `why_not`
    fall back on these."""

    BINDINGS: ClassVar[list[BindingType]] = [
        _key("pin", "p", "Pin", "Give it to agents at every turn, or stop", show=True),
        _key("delete", "x", "Bin", "Hide it from agents, in the bin: is:deleted", show=True),
        _key("tag", "number_sign", "Tag", "Add or remove tags", show=True),
        _key("retype", "K", "Retype", "Make it a decision, a lesson, an error…"),
        _key("supersede", "S", "Supersede", "Replace it with what is true now"),
        _key(
            "restore", "R", "Restore", "Bring back a binned fact, or an earlier version", show=True
        ),
        _key("editor", "E", "Editor", "Edit it in $VISUAL or $EDITOR"),
        _key("move", "m", "Move", "Give it to another source"),
        _key("archive", "A", "Archive", "Take it out of searches and totals, or put it back"),
        _key("purge", "X", "Purge", "Erase it and its history for good"),
    ]

    @property
    def fact_ids(self) -> list[str]:
        """What the keys apply to."""
        raise NotImplementedError

    @property
    def in_bin(self) -> bool:
        return False

    def facts_changed(self) -> None:
        """One of the keys has done its work."""

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action != "change_facts":
            return True
        return workbench(self).setup.edits_facts and not self._obstacle(str(parameters[0]))

    def why_not(self, action: str) -> str:
        name = action.partition("change_facts('")[2].removesuffix("')")
        return self._obstacle(name) if name else ""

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
        ids = self.fact_ids
        act(self, lambda seat: seat.store.facts.get_many(seat.caller, ids, binned_too=True), begin)

    def _obstacle(self, action: str) -> str:
        if not (ids := self.fact_ids):
            return "Select a fact first."
        if self.in_bin:
            return "" if action in _IN_THE_BIN else "That is in the bin. Restore it first."
        return "That takes one fact at a time." if action in _ONE_AT_A_TIME and ids[1:] else ""
