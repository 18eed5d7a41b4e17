"""Writes a new fact, or edits one."""

from collections.abc import Callable
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.dom import DOMNode
from textual.widgets import Checkbox, Input, Select, TextArea

from aidememo_store.base.caller import GLOBAL
from aidememo_store.base.errors import Conflict, InvalidInput, StoreError
from aidememo_store.base.text import comma_separated, printable
from aidememo_store.memory.facts.audience import Visibility
from aidememo_store.memory.facts.diffs import label_changes, word_diff
from aidememo_store.memory.facts.types import FactType
from aidememo_store.memory.facts.values import Draft, Edit, Fact
from aidememo_store.memory.sessions.values import Session
from aidememo_tui import look
from aidememo_tui.background import act
from aidememo_tui.dialogs import fact_text
from aidememo_tui.dialogs.choices import Choices
from aidememo_tui.dialogs.dialog import Form, field
from aidememo_tui.keys import key
from aidememo_tui.seat import Seat
from aidememo_tui.undo import recorded
from aidememo_tui.widgets.inputs import NameInput
from aidememo_tui.widgets.prose import Prose, changes_when_rendered

_PREVIEWED = 10_000
_READERS = {
    Visibility.SOURCE.value: "its source",
    Visibility.PRIVATE.value: "private",
    Visibility.SHARED.value: "shared",
    Visibility.GLOBAL.value: "global",
}


def new_fact(node: DOMNode, session: Session | None) -> None:
    def form(seat: Seat) -> Callable[[], NewFact]:
        sources = seat.sources()
        default = seat.caller.source_id or (session.source_id if session else seat.home_source)
        return lambda: NewFact(session, sources, default)

    act(node, form, lambda build: node.app.push_screen(build()))


def edit_fact(node: DOMNode, fact_id: str) -> None:
    act(
        node,
        lambda seat: seat.store.facts.get(seat.caller, fact_id),
        lambda fact: node.app.push_screen(EditFact(fact)),
    )


class _FactForm(Form):
    AUTO_FOCUS = "TextArea"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("fact_form.editor", "ctrl+o", "editor", "$EDITOR", "Write in your editor", show=True)
    ]

    def __init__(self, title: str, fact: Fact | None) -> None:
        super().__init__(title)
        self._takes_entities = not fact or fact.visibility is not Visibility.GLOBAL
        self.text = TextArea(
            printable(fact.content) if fact else "",
            compact=True,
            highlight_cursor_line=False,
            placeholder="One statement that makes sense on its own",
        )
        self.text.move_cursor(self.text.document.end)
        types = [(kind.value, kind.value) for kind in FactType]
        self.fact_type = (
            Select(types, value=fact.fact_type.value, allow_blank=False, compact=True)
            if fact
            else Select(types, prompt="from its wording", compact=True)
        )
        self.entities = _list_input(list(fact.entities) if fact else [], "Redis, Billing API")
        self.tags = _list_input(fact.tags if fact else [], "incident, cost")
        self._preview = Prose(self.text.text[:_PREVIEWED])
        page = VerticalScroll(self._preview, id="preview", can_focus=False)
        self._preview_field = field("Preview", page, tight=True)
        self._preview_field.display = changes_when_rendered(self.text.text)

    def fields(self) -> ComposeResult:
        yield field("Fact", self.text)
        yield self._preview_field
        yield field("Type", self.fact_type)
        if self._takes_entities:
            yield field("About", self.entities)
        yield field("Tags", self.tags)

    @on(TextArea.Changed)
    def _show_preview(self) -> None:
        """Once there is something to preview it stays, so that the form does not jump."""
        if self._preview_field.display or changes_when_rendered(self.text.text):
            self._preview_field.display = True
            self._preview.update(self.text.text[:_PREVIEWED])

    def action_editor(self) -> bool:
        went_well = self.edit_outside(self.text)
        self.text.move_cursor(self.text.document.end)
        return went_well


def _list_input(values: list[str], example: str) -> Input:
    return Input(", ".join(values), f"such as: {example}", compact=True, select_on_focus=False)


class NewFact(_FactForm):
    def __init__(
        self,
        session: Session | None,
        sources: list[str],
        source_id: str | None,
        start: Draft | None = None,
    ) -> None:
        """`start` gives the text to begin with, its citation and its time."""
        super().__init__("New fact", None)
        self._start = start or Draft("")
        self.text.load_text(printable(self._start.content))
        self.subject = "new fact", session.id if session else ""
        self._session, self._needs_source = session, bool(sources)
        self._source = NameInput(source_id or "", "whose memory this is", sources)
        title = look.line(session.title if session else "")
        self._link = Checkbox(title, value=session is not None, compact=True)
        self._readers = Choices(_READERS)
        self._with = _list_input([], "reviewer, oncall")
        self._with_field = field("With", self._with, tight=True)
        self._with_field.display = False
        self._warned_of: Draft | None = None

    def fields(self) -> ComposeResult:
        yield from super().fields()
        yield field("Source", self._source)
        if self._session:
            yield field("On session", self._link, tight=True)
        yield field("Read by", self._readers, tight=True)
        yield self._with_field

    @on(Choices.Changed)
    def _readers_chosen(self) -> None:
        self._with_field.display = self._readers.value == Visibility.SHARED

    @on(Choices.Confirmed)
    def _readers_confirmed(self) -> None:
        if self._with_field.display:
            self.focus_next()
        else:
            self.action_submit()

    def on_input_changed(self, event: Input.Changed) -> None:
        # A session holds only the facts of its own source.
        if event.input is self._source and self._session:
            elsewhere = (event.value.strip() or None) != self._session.source_id
            self._link.disabled = elsewhere
            self._link.value = self._link.value and not elsewhere

    def write(self) -> Callable[[Seat], list[str]]:
        session = self._session if self._link.value else None
        source_id = self._source.value.strip() or None
        draft = Draft(
            self.text.text.strip(),
            self.fact_type.selection,
            comma_separated(self.entities.value),
            comma_separated(self.tags.value),
            source=self._start.source,
            observed_at=self._start.observed_at,
            session_id=session.id if session else None,
            visibility=self._readers.value,
            shared_with=comma_separated(self._with.value) if self._with_field.display else (),
        )
        warned, self._warned_of = self._warned_of == draft, draft

        def add(seat: Seat) -> list[str]:
            if self._needs_source and not (source_id or session):
                raise InvalidInput("name a source; agents see only their own source's facts")
            if source_id == GLOBAL:
                raise InvalidInput(f"{GLOBAL} is no source; name one, and choose global below")
            if draft.visibility == Visibility.SHARED and not draft.shared_with:
                raise InvalidInput("name the actors to share it with")
            if draft.visibility == Visibility.GLOBAL and draft.content and not warned:
                raise InvalidInput("every source will read this; save again to publish it")
            caller = seat.viewing(source_id).caller
            writer = seat.store.work.people.writer_on(caller, session.id) if session else caller
            added = seat.store.remember(writer, draft)
            seat.store.review.changed_values.check(writer, added)
            [receipt] = added.receipts
            outcome = "Already known, as a" if receipt.repeated else "Added a"
            article = outcome + ("n" if receipt.fact_type[0] in "eu" else "")
            return [f"{article} {receipt.fact_type}.", *added.notices]

        return recorded(self, "Added a fact", add)


class EditFact(_FactForm):
    def __init__(self, fact: Fact, in_editor: bool = False) -> None:
        is_global = fact.visibility is Visibility.GLOBAL
        super().__init__("Edit a fact that every source reads" if is_global else "Edit fact", fact)
        self.subject = "edit fact", fact.id
        self._in_editor = in_editor
        self._fact, self._revision = fact, fact.revision
        self._heading = Input(printable(fact.title or ""), compact=True, select_on_focus=False)
        self._shown = self.text.text, self.entities.value, self.tags.value, self._heading.value

    def fields(self) -> ComposeResult:
        if self._fact.title:
            yield field("Title", self._heading)
        yield from super().fields()

    def on_mount(self) -> None:
        if self._in_editor:
            self.call_after_refresh(self._edit_outside)

    def _edit_outside(self) -> None:
        if not self.action_editor():
            return
        if self.text.text == self._shown[0]:
            self.finish(None)
        else:
            self.action_submit()

    def write(self) -> Callable[[Seat], list[str]]:
        # Only what the person changed is sent: the fields show control codes as symbols.
        text, entities, tags, title = self._shown
        fact_type = self.fact_type.selection
        edit = Edit(
            self.text.text.strip() if self.text.text != text else None,
            fact_type if fact_type != self._fact.fact_type else None,
            comma_separated(self.entities.value) if self.entities.value != entities else None,
            comma_separated(self.tags.value) if self.tags.value != tags else None,
            title=self._heading.value if self._heading.value != title else None,
        )

        def save(seat: Seat) -> list[str]:
            if edit.title is not None and not edit.title.strip():
                raise InvalidInput("a capsule needs a title")
            edited = seat.store.facts.edit(seat.caller, self._fact.id, edit, self._revision)
            if edited.fact.revision == self._revision:
                return ["Nothing was changed."]
            return ["Saved. The earlier version is in its history.", *edited.notices]

        return recorded(self, "Edited a fact", save)

    def refused(self, error: StoreError) -> None:
        super().refused(error)
        if isinstance(error, Conflict):
            act(self, lambda seat: seat.store.facts.get(seat.caller, self._fact.id), self._compare)

    def _compare(self, theirs: Fact) -> None:
        mine, self._revision = self._fact, theirs.revision
        labels = label_changes(mine, theirs) + ["superseded"] * (mine.current > theirs.current)
        if theirs.text == mine.text and not labels:
            # Pinning or rating it takes nothing from this edit.
            self.action_submit()
            return
        spans = [span for span in word_diff(mine.text, theirs.text) if span.kind != "removed"]
        lines = [
            Content("Someone changed this fact while you were editing. It now reads:"),
            Content.assemble(fact_text.diff(spans), "  ", look.muted(*labels)).stylize_before(
                "$foreground"
            ),
            Content("Save again to use your version. Theirs stays in the history."),
        ]
        self.complain(look.stack(lines))
