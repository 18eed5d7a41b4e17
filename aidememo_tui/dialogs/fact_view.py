"""One fact in full, with its history."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.dom import DOMNode
from textual.widgets import Static

from aidememo_store.facts.values import Fact, Version
from aidememo_store.ids import short_id
from aidememo_store.sessions.story import who
from aidememo_tui import look
from aidememo_tui.background import act, tell, workbench
from aidememo_tui.clipboard import copy
from aidememo_tui.dialogs.dialog import Dialog
from aidememo_tui.dialogs.fact_form import edit_fact
from aidememo_tui.dialogs.picker import Choice, Picker
from aidememo_tui.dialogs.reader import Page
from aidememo_tui.messages import SessionWanted
from aidememo_tui.seat import Seat

_VERSIONS_SHOWN = 100
_FACTS_OFFERED = 500
_ACTIONS = {
    "add": "added",
    "repeat": "stated again",
    "link": "linked",
    "edit": "edited",
    "pin": "pinned",
    "unpin": "unpinned",
    "supersede": "superseded",
    "archive": "archived",
    "unarchive": "restored",
}


def open_fact(node: DOMNode, fact_id: str) -> None:
    def load(seat: Seat) -> tuple[Fact, Content]:
        fact = seat.store.facts.get(seat.caller, fact_id)
        return fact, _describe(seat, fact)

    act(node, load, lambda loaded: node.app.push_screen(FactView(*loaded)))


def pick_fact(node: DOMNode, title: str, fact_ids: list[str]) -> None:
    """Open one of these facts, asking which if there are several."""

    def choices(seat: Seat) -> list[Choice]:
        facts = (seat.store.facts.get(seat.caller, id_) for id_ in fact_ids[-_FACTS_OFFERED:])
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


def toggle_pin(node: DOMNode, fact_id: str) -> None:
    def toggle(seat: Seat) -> Fact:
        facts = seat.store.facts
        return facts.pin(seat.caller, fact_id, not facts.get(seat.caller, fact_id).pinned)

    def report(fact: Fact) -> None:
        tell(node, "Pinned: agents get it at the start of a turn." if fact.pinned else "Unpinned.")

    act(node, toggle, report)


class FactView(Dialog[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("e", "edit", "Edit"),
        Binding("o", "session", "Open its session"),
        Binding("y", "copy", "Copy id"),
    ]

    def __init__(self, fact: Fact, text: Content) -> None:
        super().__init__(f"Fact …{short_id(fact.id)}")
        self._fact, self._text = fact, text

    def body(self) -> ComposeResult:
        yield Page(Static(self._text, classes="section"))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action != "session" or bool(self._fact.sessions)

    def action_edit(self) -> None:
        self.finish(None)
        edit_fact(workbench(self).home, self._fact.id)

    def action_session(self) -> None:
        self.finish(None)
        workbench(self).home.post_message(SessionWanted(self._fact.sessions[-1]))

    def action_copy(self) -> None:
        copy(self, self._fact.id, "the id")


def _describe(seat: Seat, fact: Fact) -> Content:
    store, caller = seat.store, seat.caller
    sessions = [store.sessions.get(caller, session_id).title for session_id in fact.sessions[-5:]]
    details = {
        "About": ", ".join(fact.entities),
        "Tags": ", ".join(fact.tags),
        "Session": "; ".join(sessions),
        "Source": fact.source_id,
        "Citation": fact.source,
        "Happened": fact.observed_at and look.moment(fact.observed_at, seat.zone, with_year=True),
        "Replaced by": fact.superseded_by,
        "Id": fact.id,
    }
    state = look.muted(
        "pinned" if fact.pinned else None,
        None if fact.current else "superseded",
        "archived" if fact.archived_at else None,
    )
    return look.stack(
        [
            Content.assemble(look.type_label(str(fact.fact_type)).stylize("bold"), "  ", state),
            look.passage(fact.content),
            Content(),
            *(
                Content.styled(label.ljust(13), look.MUTED) + look.line(text)
                for label, text in details.items()
                if text
            ),
            Content(),
            Content.styled("History", "bold"),
            *_history(seat, fact, store.facts.history(caller, fact.id)),
        ]
    )


def _history(seat: Seat, fact: Fact, versions: list[Version]) -> list[Content]:
    """Each change, with the text wherever it differs from the change before."""
    changes: list[list[Content]] = []
    texts: dict[str, tuple[str, str]] = {}
    for version in versions:
        other = f"…{short_id(version.fact_id)} " if version.fact_id != fact.id else ""
        lines = [
            Content.assemble(
                (look.moment(version.at, seat.zone).rjust(12) + " ", look.MUTED),
                (other, look.MUTED),
                _ACTIONS.get(version.action, version.action),
                (" by ", look.MUTED),
                look.line(who(version.actor_id, version.person)),
            )
        ]
        text = version.content, str(version.fact_type)
        if texts.get(version.fact_id) != text and len(versions) > 1:
            statement = Content.assemble(look.type_label(text[1]), " ", look.line(text[0]))
            lines.append(statement.pad_left(13))
        texts[version.fact_id] = text
        changes.append(lines)
    earlier = len(changes) - _VERSIONS_SHOWN
    cut = [look.muted(f"{earlier:,} earlier changes: aidememo fact history")] if earlier > 0 else []
    return cut + [line for lines in changes[-_VERSIONS_SHOWN:] for line in lines]
