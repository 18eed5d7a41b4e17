"""A handoff's evidence, and what somebody who judges it should be warned of."""

from typing import NamedTuple

from textual.content import Content

from aidememo_store.base.caller import Caller
from aidememo_store.base.text import plural
from aidememo_store.work.handoffs.values import AttachedFacts, Handoff, HandoffStatus
from aidememo_tui import look
from aidememo_tui.seat import Seat


class Evidence(NamedTuple):
    attached: AttachedFacts
    warnings: list[str]


def load_evidence(seat: Seat, handoff: Handoff) -> Evidence:
    handoffs, warnings = seat.store.handoffs, handoff.warnings
    warnings += handoffs.undeliverable(seat.caller, [handoff]).values()
    attached = handoffs.attached(seat.caller, handoff)
    if attached.result and attached.result.readers:
        # The operator reads everything, so the store is asked as the sender.
        senders = handoffs.attached(Caller(actor_id=handoff.from_actor), handoff)
        if senders.result_is_hidden:
            warnings.append(f"Its sender, {handoff.from_actor}, cannot see this result.")
    if features := handoffs.unverified_features(handoff):
        warnings.append(f"{plural(len(features), 'feature')} not verified: {', '.join(features)}")
    # A sent packet's one notice is that evidence is withheld from its receiver.
    if (
        handoff.status != HandoffStatus.COMPLETED
        and handoffs.packet(seat.caller, handoff.id).notices
    ):
        warnings.append(f"{handoff.to_actor} cannot see some of {handoff.from_actor}'s facts here.")
    return Evidence(attached, warnings)


def warning(text: str) -> Content:
    return look.line(f"! {text}", "$text-warning")
