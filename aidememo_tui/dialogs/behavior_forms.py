"""Writes an entry of a behavior map, or the merge that ends a conflict."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.widgets import Checkbox, Static, TextArea

from aidememo_store.base.errors import InvalidInput, StoreError
from aidememo_store.base.text import printable
from aidememo_store.repo.behavior import entries, front_matter, names
from aidememo_store.repo.behavior.values import (
    TOP,
    FlaggedEntry,
    MapConflict,
    SavedEntry,
    StaleRead,
    template,
)
from aidememo_tui import look
from aidememo_tui.dialogs.dialog import Form
from aidememo_tui.dialogs.reader import ScrollingPage
from aidememo_tui.keys import key
from aidememo_tui.screens.behaviors_actions import BehaviorEdits
from aidememo_tui.screens.behaviors_rows import Unclaimed
from aidememo_tui.seat import Seat
from aidememo_tui.undo import Work


class EntryForm(Form):
    """The line that says which version was read stays out of sight, and goes with the save."""

    AUTO_FOCUS = "TextArea"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("entry_form.editor", "ctrl+o", "editor", "$EDITOR", "Write in your editor", show=True)
    ]
    VERB = "Saved"

    def __init__(
        self, title: str, changes: BehaviorEdits, document: str, hint: str, in_editor: bool = False
    ) -> None:
        super().__init__(title, large=True)
        self._changes, self._hint, self._in_editor = changes, hint, in_editor
        text = entries.split_header(document)[1]
        self._header = document.removesuffix(text)
        self.text = TextArea(printable(text).rstrip("\n"), compact=True)
        self._theirs = Static()

    @property
    def entry_id(self) -> str:
        raise NotImplementedError

    def store(self, seat: Seat, entry_id: str, document: str) -> SavedEntry:
        found = self._changes.map
        return seat.store.repo.behavior.save(
            found.caller, found.where, entry_id, document, branch=found.branch
        )

    def fields(self) -> ComposeResult:
        yield Static(look.keyed(self._hint), id="hint")
        yield self.text
        yield ScrollingPage(self._theirs, id="theirs")

    def on_mount(self) -> None:
        if self._in_editor:
            self.call_after_refresh(self._edit_outside)

    def action_editor(self) -> bool:
        return self.edit_outside(self.text)

    def write(self) -> Work:
        typed, document = self.entry_id, self._header + self.text.text

        def save(seat: Seat) -> list[str]:
            if not typed:
                raise InvalidInput("it needs a line 'id: area/name' between the two --- lines")
            name = names.entry_id(typed)
            return self._changes.recorded(
                f"{self.VERB} {name}", [name], lambda seat: self.store(seat, name, document).notices
            )(seat)

        return save

    def refused(self, error: StoreError) -> None:
        super().refused(error)
        said = f"✗ {error}"
        if isinstance(error, StaleRead) and not self._header:
            said = f"✗ {self.entry_id} exists already. Give this one another id."
        elif isinstance(error, StaleRead):
            self._header = f"{error.header}\n"
            # There is little room, so the diff goes without its headings and its context.
            changed = (line for line in error.changes.split("\n")[2:] if line[:1] in "+-")
            self._theirs.update(look.passage("\n".join(changed)))
            self.add_class("-overtaken")
            said += ", as shown above. Take that in: the next save replaces it."
        # In full, because it lists every problem.
        self.complain(look.passage(said))

    def _edit_outside(self) -> None:
        before = self.text.text
        if self.action_editor():
            self.finish(None) if self.text.text == before else self.action_submit()


class NewEntry(EntryForm):
    def __init__(self, changes: BehaviorEdits, area: str, unclaimed: Unclaimed | None) -> None:
        draft = template(f"{area}/" if area else "")
        if unclaimed:
            anchor = unclaimed.paths[0] if unclaimed.directory == TOP else unclaimed.directory
            draft = draft.replace("  - \n", f"  - {anchor}\n")
        hint = "The id is area/name. Tell what a user does, as Trigger, and gets, as Expect."
        layer = changes.map.place.layer
        super().__init__(
            f"New entry {f'on {layer}' if layer else 'in the base'}", changes, draft, hint
        )
        self.text.move_cursor((1, len(self.text.document[1])))

    @property
    def entry_id(self) -> str:
        fields, _ = front_matter.split(self.text.text, [])
        return next(iter(fields.get("id", ())), "")


class EditEntry(EntryForm):
    def __init__(self, changes: BehaviorEdits, one: FlaggedEntry, in_editor: bool) -> None:
        layer = changes.map.place.layer
        hint = "Saving it as verified says that it holds for the files as they are now."
        title = f"Edit {one.entry.id} {f'on {layer}' if layer else 'in the base'}"
        super().__init__(title, changes, one.document, hint, in_editor)
        self._one = one
        self._rebased = Checkbox("It takes in what changed in the base", compact=True)

    @property
    def entry_id(self) -> str:
        return self._one.entry.id

    def fields(self) -> ComposeResult:
        yield from super().fields()
        if "drift" in self._one.flags:
            yield self._rebased

    def store(self, seat: Seat, entry_id: str, document: str) -> SavedEntry:
        found, rebased = self._changes.map, self._rebased.value
        return seat.store.repo.behavior.save(
            found.caller, found.where, entry_id, document, branch=found.branch, rebased=rebased
        )


class EditMerge(EntryForm):
    VERB = "Resolved"

    def __init__(self, changes: BehaviorEdits, clash: MapConflict, in_editor: bool) -> None:
        hint = "Keep what is right from both sides, and delete the three marker lines."
        title = f"Merge {clash.entry_id} from {clash.branch} into the base"
        super().__init__(title, changes, clash.draft(), hint, in_editor)
        self._clash = clash
        lines = self.text.document.lines
        self.text.move_cursor((next((n for n, s in enumerate(lines) if s[:7] == "<" * 7), 0), 0))

    @property
    def entry_id(self) -> str:
        return self._clash.entry_id

    def store(self, seat: Seat, entry_id: str, document: str) -> SavedEntry:
        found = self._changes.map
        return seat.store.repo.behavior.resolve(
            found.caller, found.where, self._clash.branch, entry_id, document
        )
