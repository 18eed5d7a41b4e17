"""Narrows a list of handoffs by words and by terms such as `from:codex -state:failed`."""

from collections.abc import Callable, Iterable

from aidememo_store.base.field_terms import FieldTerm, split_line
from aidememo_store.base.ids import short_id
from aidememo_store.work.handoffs.values import Desk, HandoffCard

_MARKS: dict[str, Callable[[HandoffCard, Desk], object]] = {
    "waiting": lambda card, desk: card.handoff.id in desk.needing,
    "urgent": lambda card, _: card.is_urgent,
    "overdue": lambda card, _: card.overdue,
    "due": lambda card, _: card.handoff.due_at,
    "stale": lambda card, _: card.stale,
    "open": lambda card, _: card.handoff.completed_at is None,
    "question": lambda card, _: card.handoff.has_question,
}
_FIELDS: dict[str, Callable[[HandoffCard, Desk], Iterable[str | None]]] = {
    "from": lambda card, _: [card.handoff.from_actor],
    "to": lambda card, _: [card.handoff.to_actor, card.handoff.held_by],
    "project": lambda card, _: [card.handoff.source_id, project_name(card.handoff.source_id)],
    "source": lambda card, _: [card.handoff.source_id, project_name(card.handoff.source_id)],
    "priority": lambda card, _: [card.handoff.priority],
    "state": lambda card, _: [card.handoff.state],
    "is": lambda card, desk: [name for name, applies in _MARKS.items() if applies(card, desk)],
}


def project_name(source_id: str | None) -> str:
    """A source's name, without the prefix that every repository's has."""
    return (source_id or "").removeprefix("project:")


def involves(card: HandoffCard, actor: str | None) -> bool:
    handoff = card.handoff
    return not actor or actor in (handoff.from_actor, handoff.to_actor, handoff.held_by)


def filter_cards(cards: list[HandoffCard], desk: Desk, line: str) -> tuple[list[HandoffCard], str]:
    """The cards that match the line, and what is wrong with it, if anything."""
    text, terms, notices = split_line(line, _FIELDS)
    words = text.casefold().replace('"', " ").split()
    for term in terms:
        if term.name == "is" and not any(m.startswith(term.value.casefold()) for m in _MARKS):
            notices.append(f"is: takes {', '.join(_MARKS)}.")
        known = {(v or "").casefold() for card in cards for v in _FIELDS[term.name](card, desk)}
        cards = [card for card in cards if _has(card, desk, term, known) != term.negated]
    return [card for card in cards if _holds(card, words)], "".join(notices[:1])


def _has(card: HandoffCard, desk: Desk, term: FieldTerm, known: set[str]) -> bool:
    """A whole value matches only itself. The start of one matches all that begin so."""
    values = [value.casefold() for value in _FIELDS[term.name](card, desk) if value]
    return any(
        value == wanted if wanted in known else value.startswith(wanted)
        for wanted in filter(None, term.value.casefold().split(","))
        for value in values
    )


def _holds(card: HandoffCard, words: list[str]) -> bool:
    one = card.handoff
    actors = one.from_actor, one.to_actor, one.held_by
    marks = card.lane.replace("_", " "), card.stale and "stale", card.overdue and "overdue"
    about = one.title, one.focus, one.done_when, one.source_id, one.state, one.priority
    text = " ".join(part for part in (*actors, *about, *marks) if part).casefold()
    names = one.id.casefold(), short_id(one.id).casefold()
    return all(word in text or word in names for word in words)
