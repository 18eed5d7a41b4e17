"""The one purge: of a leaked text wherever it is, or else of the chosen facts."""

from collections.abc import Callable, Sequence

from textual import on
from textual.app import ComposeResult
from textual.content import Content
from textual.dom import DOMNode
from textual.widgets import Input, Static

from aidememo_store.base.errors import InvalidInput, StoreError
from aidememo_store.base.ids import short_id
from aidememo_store.base.text import plural
from aidememo_store.memory.facts.values import Fact, FactFilter
from aidememo_store.upkeep.purge.values import SHORTEST, Leak
from aidememo_tui import look
from aidememo_tui.background import act, command, workbench
from aidememo_tui.dialogs import fact_text
from aidememo_tui.dialogs.dialog import Dialog, Form, field
from aidememo_tui.seat import Seat

_WORD = "purge"
_WARNING = "This cannot be undone, and agents wait while the store's file is rewritten."
_HOW = "Type a leaked text and press Enter, to see what holds it in every source."
_INSTEAD = "To hide a fact, put it in the bin instead."
_LISTED = 4


def offer_purge(
    node: DOMNode,
    facts: list[Fact],
    query: str,
    erased: Callable[[], object],
    purged: Callable[[], object] = lambda: None,
) -> None:
    """Open the form. `erased` is called once a text is purged, and `purged` after any purge."""

    def closed(is_done: bool | None) -> None:
        if is_done:
            purged()

    act(
        node,
        lambda seat: _leak_meant(seat, facts, query),
        lambda meant: node.app.push_screen(PurgeForm(facts, *meant, erased), closed),
    )


def _leak_meant(seat: Seat, facts: list[Fact], query: str) -> tuple[str, Leak | None]:
    """The text to start from, and what holds it. A search's query is taken for the leak, unless
    the person has chosen only some of the facts in sight that hold it."""
    if len(query := query.strip().strip('"')) < SHORTEST:
        return "", None
    try:
        leak = _look_for(seat, query)
    except InvalidInput:
        return "", None
    chosen = {fact.id for fact in facts}
    found = {
        hit.fact.id
        for hit in seat.store.search.find(
            seat.caller, query, FactFilter(turns=False), limit=100
        ).hits
    }
    is_meant = not chosen or (leak.holders and chosen >= found.intersection(leak.fact_ids))
    return (query, leak) if is_meant else ("", None)


def _look_for(seat: Seat, text: str) -> Leak:
    seat.store.activity.calls.flush()
    return seat.store.upkeep.purge.find_text(seat.caller, text)


class PurgeForm(Form):
    KEEPS_DRAFTS = False

    def __init__(
        self, facts: list[Fact], text: str, leak: Leak | None, erased: Callable[[], object]
    ) -> None:
        super().__init__("Purge", submit="Purge")
        self._facts, self._erased = facts, erased
        self._text = Input(text, "a leaked text, to erase it everywhere", compact=True)
        self._holders = Static(classes="section")
        self._answer = Input("", f"type {_WORD}", compact=True)
        self._shown, self._leak = text, leak
        """What the person has seen: only that is ever purged."""
        self._purged: tuple[str, Sequence[str]] = "", ()

    def fields(self) -> ComposeResult:
        yield field("Text", self._text)
        yield self._holders
        yield Static(Content.styled(_WARNING, "$text-warning"), classes="section")
        yield field("Confirm", self._answer)

    def on_mount(self) -> None:
        self._show(self._shown, self._leak)

    def may_discard(self) -> bool:
        return not self._saving

    @on(Input.Changed)
    def _retyped(self, event: Input.Changed) -> None:
        if event.input is self._text and self._text.value.strip() != self._shown:
            self._answer.clear()
            self._holders.update(look.muted(_HOW))
            self._shown, self._leak = "", None
            if not self._text.value.strip():
                self._holders.update(self._described())

    def action_submit(self) -> None:
        if (text := self._text.value.strip()) == self._shown:
            super().action_submit()
        else:
            self._holders.update(look.muted("Looking…"))
            act(
                self,
                lambda seat: _look_for(seat, text),
                lambda leak: self._show(text, leak),
                self._bad,
            )

    def _bad(self, error: StoreError) -> None:
        self._holders.update(look.muted(_HOW))
        self.refused(error)

    def _show(self, text: str, leak: Leak | None) -> None:
        self._shown, self._leak = text, leak
        self.query_one("#problem").display = False
        self._holders.update(self._described())
        (self._answer if leak or self._facts else self._text).focus()

    def _described(self) -> Content:
        if self._leak is None and not self._facts:
            return look.muted(_HOW)
        if self._leak is None:
            about = (
                f"Without a text, it erases {plural(len(self._facts), 'fact')}, in every version."
            )
            return look.stack([look.muted(f"{about} {_INSTEAD}"), fact_text.excerpt(self._facts)])
        leak = self._leak
        told = [f"{one.actor_id} ({one.source_id or 'no source'})" for one in leak.told]
        lines = [
            f"It is in {', '.join(leak.holders) or 'no record'}.",
            *["A fact that holds it is purged whole."] * bool(leak.fact_ids),
            f"Told to {_some(told)}." if told else "Activity shows nobody who was told it.",
            *[f"It stays in {_some(leak.out_of_reach)}."] * bool(leak.out_of_reach),
        ]
        return look.stack([look.line(line) for line in lines])

    def write(self) -> Callable[[Seat], list[str]]:
        answer, text = self._answer.value.strip().lower(), self._shown
        ids = [fact.id for fact in self._facts]

        def purge(seat: Seat) -> list[str]:
            if not (text or ids):
                raise InvalidInput("type the text to erase")
            if answer != _WORD:
                raise InvalidInput(f"type {_WORD} to confirm")
            if text:
                leak = seat.store.upkeep.purge.text(seat.caller, text)
                self._purged = "the text", leak.out_of_reach
                return [command("purge", "--operator")]
            left = seat.store.upkeep.purge.facts(seat.caller, ids).out_of_reach
            self._purged = plural(len(ids), "fact"), left
            return [command("fact", "purge", *map(short_id, ids), "--operator")]

        return purge

    def finish(self, result: bool | None) -> None:
        app = workbench(self)
        super().finish(result)
        if result:
            if self._shown:
                app.drafts.reload()
                # Its labels may quote the text.
                app.undo_stack.clear()
                self._erased()
            what, places = self._purged
            app.push_screen(PurgeLeftovers(f"Purged {what}", places))


def _some(names: Sequence[str]) -> str:
    more = [f"{len(names) - _LISTED:,} more"] * (len(names) > _LISTED)
    return ", ".join([*names[:_LISTED], *more])


class PurgeLeftovers(Dialog[None]):
    def __init__(self, title: str, places: Sequence[str]) -> None:
        super().__init__(title)
        self._places = places

    def body(self) -> ComposeResult:
        lines = [
            Content("A purge cannot reach:"),
            *(look.line(f"• {place}") for place in self._places),
            Content(),
            look.muted("If it was a credential, replace it."),
            Content(),
        ]
        yield Static(look.stack(lines), classes="section")
