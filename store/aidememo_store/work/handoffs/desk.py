"""Sorts the handoffs for one person: their boxes, what presses most, and what needs them."""

from collections.abc import Mapping, Set

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.times import parse_duration
from aidememo_store.work.handoffs.urgency import RANKS, Priority, rank
from aidememo_store.work.handoffs.values import (
    STALE_AFTER,
    Board,
    Desk,
    Handoff,
    HandoffCard,
    HandoffStatus,
    Lane,
    Outcome,
)


def board_of(
    listed: list[Handoff], now: int, stale_after: str, undeliverable: Mapping[str, str] = {}
) -> Board:
    if not (stale_ms := parse_duration(stale_after, "stale_after")):
        raise InvalidInput("stale_after must be longer than zero")
    return Board(now, stale_ms, [_card(h, now, stale_ms, undeliverable.get(h.id)) for h in listed])


def lay_out(
    listed: list[Handoff],
    person: str,
    covered: list[str],
    in_use: Set[tuple[str, str]] | None,
    now: int,
    undeliverable: Mapping[str, str] = {},
) -> Desk:
    """The inbox holds what is for this person, for an alias that they cover, or for one that
    nobody uses in their own name in that source, since that work would otherwise go unseen.
    Without `in_use`, it holds only the first two."""
    mine, stale_after = {person, *covered}, parse_duration(STALE_AFTER)

    def for_me(handoff: Handoff) -> bool:
        unused = in_use is not None and (handoff.to_actor, handoff.source_id or "") not in in_use
        return handoff.to_actor in mine or handoff.held_by == person or unused

    def needs_receiver(handoff: Handoff) -> bool:
        if handoff.status != HandoffStatus.ACCEPTED:
            return handoff.status == HandoffStatus.PENDING
        return (handoff.held_by == person) != (handoff.state == "failed")

    def needs_sender(card: HandoffCard) -> bool:
        handoff = card.handoff
        if handoff.status == HandoffStatus.COMPLETED:
            return handoff.state in ("returned", "declined")
        is_stuck = handoff.has_question or card.overdue or bool(card.undeliverable)
        return handoff.state == "failed" or is_stuck

    cards = [_card(h, now, stale_after, undeliverable.get(h.id)) for h in listed]
    cards.sort(key=lambda card: _pressure(card.handoff, now))
    inbox = [card for card in cards if for_me(card.handoff)]
    outbox = [card for card in cards if card.handoff.from_actor in mine]
    needing = {card.handoff.id for card in inbox if needs_receiver(card.handoff)}
    needing |= {card.handoff.id for card in outbox if needs_sender(card)}
    return Desk(inbox, outbox, cards, covered, frozenset(needing), now)


def _pressure(handoff: Handoff, now: int) -> tuple[float, ...]:
    """Sorts open work first, the most pressing at the top."""
    if handoff.status == HandoffStatus.COMPLETED:
        settled = handoff.state not in ("returned", "declined")
        return 1, settled, -handoff.last_activity_at, -handoff.num
    due_at = float("inf") if handoff.due_at is None else handoff.due_at
    return 0, rank(handoff.priority, handoff.due_at, now), due_at, -handoff.offer_num


def _card(
    handoff: Handoff, now: int, stale_after: int, undeliverable: str | None = None
) -> HandoffCard:
    """Put a handoff in its lane of the board, and name its next step."""
    age, overdue = max(now - handoff.last_activity_at, 0), handoff.overdue(now)
    stale = handoff.status != HandoffStatus.COMPLETED and age >= stale_after
    if handoff.state == "declined":
        lane, step = Lane.ATTENTION, "reassign_or_cancel"
    elif handoff.status == HandoffStatus.COMPLETED:
        settled = {"approved": "none", "cancelled": "none", "rejected": "send_back_or_leave"}
        lane, step = Lane.RETURNED, settled.get(handoff.state, "validate_result")
    elif handoff.outcome == Outcome.FAILED:
        lane, step = Lane.ATTENTION, "orchestrator_retry_or_close"
    elif undeliverable:
        lane, step = Lane.ATTENTION, "reassign_or_cancel"
    elif handoff.has_question:
        lane, step = Lane.ATTENTION, "answer_question"
    elif stale or overdue:
        waiting = handoff.status == HandoffStatus.PENDING
        lane, step = Lane.ATTENTION, "inspect_or_run" if waiting else "check_worker_liveness"
    elif handoff.status == HandoffStatus.PENDING:
        lane, step = Lane.READY, "accept_or_run"
    else:
        lane, step = Lane.IN_PROGRESS, "wait_for_result"
    is_urgent = handoff.status != HandoffStatus.COMPLETED and (
        rank(handoff.priority, handoff.due_at, now) <= RANKS[Priority.URGENT]
    )
    return HandoffCard(handoff, lane, stale, age, step, overdue, undeliverable, is_urgent)
