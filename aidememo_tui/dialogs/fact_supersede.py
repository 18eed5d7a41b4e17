"""Replaces facts with what is true now."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.widgets import Input, TextArea

from aidememo_store.base.ids import short_id
from aidememo_store.base.text import plural, printable
from aidememo_store.memory.facts.values import Draft, Fact
from aidememo_tui.background import command
from aidememo_tui.dialogs import fact_text
from aidememo_tui.dialogs.dialog import Form, field, value
from aidememo_tui.seat import Seat
from aidememo_tui.undo import recorded, with_undo_hint


class SupersedeForm(Form):
    AUTO_FOCUS = "TextArea"

    def __init__(self, facts: list[Fact]) -> None:
        super().__init__(f"Supersede {plural(len(facts), 'fact')}", submit="Supersede")
        self._facts = facts
        self._text = TextArea(
            printable(facts[0].content), compact=True, highlight_cursor_line=False
        )
        self._text.move_cursor(self._text.document.end)
        self._existing = Input("", "the id of a fact that already says it", compact=True)

    def fields(self) -> ComposeResult:
        yield value("Was", fact_text.excerpt(self._facts, indent=12))
        yield field("Now", self._text)
        yield field("Or use", self._existing)

    def on_input_changed(self) -> None:
        self._text.disabled = bool(self._existing.value.strip())

    def write(self) -> Callable[[Seat], list[str]]:
        text, existing = self._text.text.strip(), self._existing.value.strip()
        ids = [fact.id for fact in self._facts]
        # The text inherits from the first that it differs from.
        model = next((fact for fact in self._facts if fact.content != text), self._facts[0])
        label = f"Superseded {plural(len(ids), 'fact')}"

        def save(seat: Seat) -> list[str]:
            facts = seat.store.facts
            if existing:
                new_id, notices = existing, []
            else:
                added = facts.add(seat.caller, Draft(text), model.id)
                new_id, notices = added.receipts[0].id, added.notices
            new_id = facts.get(seat.caller, new_id).id
            # Of several that say the same, one may be kept.
            retired = [id_ for id_ in ids if id_ != new_id] or ids
            for id_ in retired:
                if existing or id_ != model.id:
                    facts.supersede(seat.caller, id_, new_id)
            same = command("fact", "supersede", short_id(retired[0]), short_id(new_id))
            return [with_undo_hint(f"Superseded {plural(len(retired), 'fact')}"), *notices, same]

        return recorded(self, label, save)
