"""What happened between two readings of the handoffs that someone should hear of."""

from collections.abc import Mapping
from typing import NamedTuple

from aidememo_store.work.handoffs.values import Desk, Handoff, HandoffCard, HandoffStatus


class HandoffNews(NamedTuple):
    event: str
    """arrived, answered, taken, returned, failed, declined, asked, approved, rejected, urgent or
    overdue."""
    handoff: Handoff
    is_pressing: bool = False
    """It is work that is urgent, nearly due or overdue, and worth interrupting someone for."""

    @property
    def sentence(self) -> str:
        handoff = self.handoff
        pressing = handoff.priority if handoff.priority in ("urgent", "high") else None
        lead = {
            "arrived": f"{'Sent back' if handoff.verdict else 'New'} for {handoff.to_actor} "
            f"from {handoff.from_actor}" + (f" ({pressing})" if pressing else ""),
            "answered": f"{handoff.from_actor} answered",
            "taken": "No longer yours",
            "asked": f"{handoff.holder} asks about",
            "approved": f"{handoff.judged_by} {'self-' * handoff.self_approved}approved",
            "rejected": f"{handoff.judged_by} rejected",
            "urgent": "Now urgent" if pressing == "urgent" else "Due within the hour",
            "overdue": "Overdue",
        }.get(self.event, f"{handoff.holder} {self.event}")
        change = f" (result {handoff.result_change} since)" if handoff.result_change else ""
        return f"{lead}{change}: {handoff.title}" + (f" · {handoff.focus}" if handoff.focus else "")


def news(
    before: Mapping[str, HandoffCard], desk: Desk, me: str, own_steps: bool = False
) -> list[HandoffNews]:
    """What has changed since `before`. What `me` did is left out, unless `own_steps`."""
    found: dict[str, HandoffNews] = {}
    held = [c for c in desk.everything if _held_by(before.get(c.handoff.id)) == me]
    for cards, heard in (
        (desk.outbox, _for_sender),
        (desk.inbox, _for_receiver),
        (held, _for_holder),
    ):
        for card in cards:
            was = before.get(card.handoff.id)
            event = heard(was.handoff if was else None, card.handoff)
            if card.handoff.changed_by == me and not own_steps:
                event = None
            if not event and card.overdue and was and not was.overdue:
                event = "overdue"
            if (
                not event
                and heard is _for_receiver
                and was
                and card.is_urgent
                and not was.is_urgent
            ):
                is_own = card.handoff.changed_by == me and card.handoff != was.handoff
                event = None if is_own and not own_steps else "urgent"
            if event:
                is_pressing = card.is_urgent and event in ("arrived", "urgent", "overdue")
                found[card.handoff.id] = HandoffNews(event, card.handoff, is_pressing)
    return list(found.values())


def _held_by(card: HandoffCard | None) -> str | None:
    return card.handoff.held_by if card and card.handoff.status == HandoffStatus.ACCEPTED else None


def _for_holder(was: Handoff | None, now: Handoff) -> str | None:
    return "taken" if was and (was.offer_num != now.offer_num or now.ended_as) else None


def _for_receiver(was: Handoff | None, now: Handoff) -> str | None:
    offered = was is None or was.offer_num != now.offer_num
    if offered and now.status == HandoffStatus.PENDING:
        return "arrived"
    if was is None or was.revision == now.revision:
        return None
    if was.status == HandoffStatus.ACCEPTED and now.state == "cancelled":
        return "taken"
    if now.verdict and (now.verdict, now.judged_at) != (was.verdict, was.judged_at):
        return now.verdict
    return "answered" if now.remark == "answer" and _new_remark(was, now) else None


def _for_sender(was: Handoff | None, now: Handoff) -> str | None:
    came_back = was is None or (was.state, was.returned_at) != (now.state, now.returned_at)
    if came_back and now.state in ("returned", "failed", "declined"):
        return now.state
    return "asked" if now.has_question and (was is None or _new_remark(was, now)) else None


def _new_remark(was: Handoff, now: Handoff) -> bool:
    return (was.remark, was.remark_fact_id) != (now.remark, now.remark_fact_id)
