"""One handoff for a person: what is asked, what has happened so far, and what they can do."""

from typing import ClassVar, NamedTuple

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.content import Content
from textual.dom import DOMNode
from textual.widget import Widget
from textual.widgets import Static

from aidememo_store.base.errors import NotFound, StoreError
from aidememo_store.work.handoffs.values import Desk, HandoffCard
from aidememo_store.work.sessions.story import StoryNode
from aidememo_tui import look
from aidememo_tui.action_screen import SHARED_KEYS
from aidememo_tui.background import Loader, act, workbench
from aidememo_tui.dialogs.dialog import Dialog
from aidememo_tui.dialogs.reader import ScrollingPage
from aidememo_tui.handoff_actions import HandoffActions
from aidememo_tui.keys import key
from aidememo_tui.messages import SessionWanted
from aidememo_tui.panes import handoff_text
from aidememo_tui.panes.canvas_loading import FIRST_FACTS
from aidememo_tui.panes.handoff_evidence import Evidence, load_evidence, warning
from aidememo_tui.seat import Seat
from aidememo_tui.widgets.prose import Prose


class _Loaded(NamedTuple):
    desk: Desk
    card: HandoffCard
    evidence: Evidence
    timing: Content
    story: list[StoryNode]


def open_handoff(node: DOMNode, handoff_id: str) -> None:
    act(
        node,
        lambda seat: _load(seat, handoff_id),
        lambda loaded: node.app.push_screen(HandoffPage(loaded)),
    )


class HandoffPage(Dialog[None], HandoffActions):
    """It follows the store, so each step shows at once."""

    HELP = (
        "What the sender asks for, and the story of its session so far. "
        "<handoff_page.session> opens the whole session on the canvas."
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        key("handoff_page.session", "o", "session", "Session", "Read all of it on the canvas"),
        *SHARED_KEYS,
    ]

    def __init__(self, loaded: _Loaded) -> None:
        super().__init__(loaded.card.handoff.title, large=True)
        self._loaded, self.desk = loaded, loaded.desk
        self._heading, self._hint = Static(), Static(classes="hint")
        self._page = ScrollingPage(*self._sections())
        self._loader = Loader(self)

    @property
    def card(self) -> HandoffCard:
        return self._loaded.card

    def body(self) -> ComposeResult:
        yield from (self._heading, self._page, self._hint)

    def on_mount(self) -> None:
        self._show(self._loaded)

    def reload(self) -> None:
        handoff_id = self.card.handoff.id
        self._loader.request(lambda seat: _load(seat, handoff_id), self._show, self._failed)

    def action_session(self) -> None:
        self.finish(None)
        workbench(self).home.post_message(SessionWanted(self.card.handoff.session_id))

    def _show(self, loaded: _Loaded) -> None:
        before, self._loaded, self.desk = self._loaded, loaded, loaded.desk
        if (loaded.evidence, loaded.story) != (before.evidence, before.story):
            self._page.remove_children()
            self._page.mount_all(self._sections())
        handoff = loaded.card.handoff
        sent = look.muted(f"sent {look.ago(loaded.desk.now - handoff.created_at)}")
        timing = loaded.timing.stylize("bold $text-error" * loaded.card.is_urgent)
        lines = [handoff_text.route(handoff), Content("  ").join(filter(None, (timing, sent)))]
        self._heading.update(look.stack([*lines, *map(warning, loaded.evidence.warnings)]))
        self._hint.update(self.next_step)
        self.refresh_bindings()

    def _sections(self) -> list[Widget]:
        handoff = self.card.handoff
        texts = handoff_text.texts(handoff, self._loaded.evidence)
        enclosed = {"Enclosed note": handoff.note, "Behaviors touched": handoff.behaviors}
        sections: list[Widget] = []
        for label, text in (texts | enclosed).items():
            if text:
                sections += [Static(Content.styled(label, "bold"), classes="section"), Prose(text)]
        story = [Content.styled("The story so far", "bold")]
        for heading, *lines in (node.lines for node in self._loaded.story):
            story.append(look.line(heading, "$text-primary"))
            story += [Content.styled("│ ", look.MUTED) + look.line(line) for line in lines]
        return [*sections, Static(look.stack(story), classes="section story")]

    def _failed(self, error: StoreError) -> None:
        if isinstance(error, NotFound):
            self.finish(None)


def _load(seat: Seat, handoff_id: str) -> _Loaded:
    desk = seat.desk()
    card = next((card for card in desk.everything if card.handoff.id == handoff_id), None)
    if card is None:
        raise NotFound("that handoff is no longer in view")
    handoff = card.handoff
    story = seat.store.sessions.timeline(seat.caller, handoff.session_id, FIRST_FACTS).nodes
    timing = handoff_text.timing(handoff, desk.now, seat.zone)
    return _Loaded(desk, card, load_evidence(seat, handoff), timing, list(story.values()))
