"""One fact in full, with its history and who was told it."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.dom import DOMNode
from textual.geometry import Size
from textual.widget import Widget
from textual.widgets import Static

from aidememo_store.base.errors import NotFound, StoreError
from aidememo_store.base.ids import short_id
from aidememo_store.memory.facts.values import Fact
from aidememo_tui import look
from aidememo_tui.action_screen import SHARED_KEYS
from aidememo_tui.background import Loader, act, workbench
from aidememo_tui.clipboard import copy
from aidememo_tui.dialogs.dialog import Dialog
from aidememo_tui.dialogs.picker import Choice, Picker
from aidememo_tui.dialogs.reader import ScrollingPage
from aidememo_tui.fact_actions import FactActions
from aidememo_tui.keys import key
from aidememo_tui.messages import SessionWanted
from aidememo_tui.seat import Seat
from aidememo_tui.text_actions import TextActions
from aidememo_tui.widgets.prose import Prose, any_of

_FACTS_OFFERED = 500
_LABEL_WIDTH = 14
_HELP = (
    "In the history, words that went are struck out in [brackets] and words that came are "
    "underlined. After correcting a fact, see under Told to which agents may have relied on it. "
    "Standing appears once it has votes or decay: its effectiveness is (helpful - harmful) / "
    f"(helpful + harmful + 1).\n\n{look.BADGES_HELP}"
)


class FactSheet(NamedTuple):
    fact: Fact
    heading: Content
    sections: dict[str, Sequence[tuple[Content | None, Content]]]
    """A text without a label has the whole width."""

    @property
    def title(self) -> str:
        kind = "Turn" if self.fact.turn else "Capsule" if self.fact.title else "Fact"
        return f"{kind} …{short_id(self.fact.id)}"


def open_fact(node: DOMNode, fact_id: str, words: Sequence[str] = ()) -> None:
    """Show a fact, with these words highlighted."""
    act(
        node,
        lambda seat: _load(seat, fact_id),
        lambda sheet: node.app.push_screen(FactView(sheet, words)),
    )


def pick_fact(node: DOMNode, title: str, fact_ids: list[str]) -> None:
    """Open one of these facts, asking which if there are several."""

    def choices(seat: Seat) -> list[Choice]:
        facts = (seat.store.fact_or_turn(seat.caller, id_) for id_ in fact_ids[-_FACTS_OFFERED:])
        return [Choice(fact.id, look.fact_line(fact)) for fact in facts]

    def chosen(fact_id: str | None) -> None:
        if fact_id:
            open_fact(node, fact_id)

    if len(fact_ids) == 1:
        open_fact(node, fact_ids[0])
    elif fact_ids:
        if len(fact_ids) > _FACTS_OFFERED:
            title += f" (the last {_FACTS_OFFERED} of {len(fact_ids):,})"
        act(node, choices, lambda found: node.app.push_screen(Picker(title, found), chosen))


class FactView(Dialog[None], FactActions, TextActions):
    """It follows the store, so a change made here, or by an agent, shows at once."""

    HELP = _HELP
    FOOTER = "fact_view.edit", "facts.supersede", "facts.readers", "text.diagram"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("fact_view.edit", "e", "edit", "Edit", "Correct it", show=True, writes=True),
        key("fact_view.session", "o", "session", "Session", "Open its session on the canvas"),
        key("fact_view.copy", "y", "copy", "Copy id", "Copy its whole id"),
        *SHARED_KEYS,
    ]

    def __init__(self, sheet: FactSheet, words: Sequence[str] = ()) -> None:
        super().__init__(sheet.title, large=True)
        self._sheet, self._followed = sheet, sheet.fact.id
        self._words = words
        self._heading = Static(sheet.heading)
        frame = look.TYPE_STYLES.get(sheet.fact.fact_type, look.MUTED)
        self._prose = Prose(sheet.fact.content, frame=frame, highlight=any_of(words))
        self._text = _SheetText(sheet)
        self._loader = Loader(self)

    def body(self) -> ComposeResult:
        yield ScrollingPage(self._heading, self._prose, self._text)

    @property
    def shown_text(self) -> str:
        return self._sheet.fact.content

    def action_toggle_source(self) -> None:
        self._prose.toggle_source()

    @property
    def fact(self) -> Fact:
        return self._sheet.fact

    @property
    def fact_ids(self) -> list[str]:
        return [self._sheet.fact.id]

    @property
    def in_bin(self) -> bool:
        return self._sheet.fact.deleted_at is not None

    def facts_changed(self, successor: str | None = None) -> None:
        self._followed = successor or self._followed
        self.reload()

    def reload(self) -> None:
        fact_id = self._followed
        self._loader.request(lambda seat: _load(seat, fact_id), self._show, self._failed)

    def on_screen_resume(self) -> None:
        self.reload()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "edit":
            return workbench(self).setup.edits_facts and not (self.in_bin or self.on_turn)
        if action == "diagram":
            return self.has_diagram
        if action == "session":
            return bool(self._sheet.fact.sessions)
        return super().check_action(action, parameters)

    def action_edit(self) -> None:
        from aidememo_tui.dialogs.fact_form import edit_fact

        edit_fact(self, self._sheet.fact.id)

    def action_session(self) -> None:
        self.finish(None)
        fact = self._sheet.fact
        workbench(self).home.post_message(SessionWanted(fact.sessions[-1], fact.id, self._words))

    def action_copy(self) -> None:
        copy(self, self._sheet.fact.id, "the id")

    def _show(self, sheet: FactSheet) -> None:
        if sheet != self._sheet:
            self._sheet = self._text.sheet = sheet
            self._heading.update(sheet.heading)
            self._prose.update(sheet.fact.content)
            self._text.refresh(layout=True)
            self.query_one("#frame").border_title = sheet.title
            self.refresh_bindings()

    def _failed(self, error: StoreError) -> None:
        if isinstance(error, NotFound):
            # It was purged, or moved out of the view.
            self.finish(None)


class _SheetText(Widget):
    """Long entries wrap beside their labels."""

    def __init__(self, sheet: FactSheet) -> None:
        super().__init__()
        self.sheet = sheet

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._lines(width))

    def render(self) -> Content:
        return look.stack(self._lines(self.size.width))

    def _lines(self, width: int) -> list[Content]:
        lines: list[Content] = []
        for title, entries in self.sheet.sections.items():
            lines += [Content(), Content.styled(title, "bold")] if title else [Content()]
            for label, text in entries:
                if label is None:
                    lines += text.wrap(max(width, 4))
                    continue
                for place, part in enumerate(text.wrap(max(width - _LABEL_WIDTH, 4))):
                    lines.append(
                        (Content() if place else label).truncate(_LABEL_WIDTH, pad=True) + part
                    )
        return lines


def _load(seat: Seat, fact_id: str) -> FactSheet:
    from aidememo_tui.dialogs import fact_code, fact_standing, fact_text

    fact = seat.store.fact_or_turn(seat.caller, fact_id, binned_too=True)
    if fact.turn:
        return FactSheet(fact, fact_text.heading(fact), {"": fact_text.turn_details(seat, fact)})
    sections: dict[str, Sequence[tuple[Content | None, Content]]] = {
        "Since it was written": [(None, one) for one in fact_code.what_changed(seat, fact)],
        "Standing": fact_standing.votes(seat, fact),
        "": fact_text.details(seat, fact),
        "History": fact_text.history(seat, fact),
        "Told to": fact_text.recipients(seat, fact),
    }
    return FactSheet(fact, fact_text.heading(fact), {k: v for k, v in sections.items() if v})
