"""What the handoffs pane says about a handoff."""

import re
from collections.abc import Callable
from datetime import tzinfo

from textual.content import Content

from aidememo_store.base.ids import short_id
from aidememo_store.base.text import one_line
from aidememo_store.memory.facts.values import Fact
from aidememo_store.work.handoffs.remarks import words_of
from aidememo_store.work.handoffs.values import (
    AttachedFacts,
    Desk,
    Handoff,
    HandoffCard,
    HandoffStatus,
)
from aidememo_tui import look
from aidememo_tui.panes.handoff_evidence import Evidence, warning

_PRIORITIES = {
    "urgent": ("urgent", "bold reverse $text-error"),
    "high": ("high", "bold $text-warning"),
    "low": ("low", look.MUTED),
}
_REMARK_LABELS = {"ask": "Asks", "answer": "Answer"}
_RUN_HINTS = {
    "accepted": "$holder is running here. <g> shows its output.",
    "failed": "$holder failed. <g> shows why; <a> takes it over; <x> cancels.",
    "returned": "$holder returned it. <v> gives a verdict; <g> shows its output.",
}
_KEYS = {"accept": "a", "verdict": "v", "cancel": "x", "reassign": "m", "release": "R"}
_ROOMY = 100


def row(card: HandoffCard, desk: Desk, width: int) -> Content:
    handoff = card.handoff
    needed = handoff.id in desk.needing
    settled = handoff.status == HandoffStatus.COMPLETED and not needed
    title = look.line(handoff.title, "bold" if needed else look.MUTED if settled else "")
    # Several handoffs of one session differ only in their focus.
    left = [*_flags(card), title, look.muted(handoff.focus and f"· {handoff.focus}")]
    route = f"→ {one_line(handoff.to_actor, 14)}"
    if width >= _ROOMY:
        route = f"{one_line(handoff.from_actor, 14)} {route}"
    beating = handoff.state == HandoffStatus.ACCEPTED and handoff.last_heartbeat_at is not None
    age = ("♥" if beating else "") + look.age(card.age_ms) + ("!" if card.stale else " ")
    right = [
        _due(card, desk.now),
        look.muted(f"try {handoff.attempt_count}" if handoff.attempt_count > 1 else None),
        look.muted(route),
        Content.styled(age.rjust(5), "$text-warning" if card.stale else look.MUTED),
    ]
    state = look.state_label(handoff.state).truncate(12, pad=True)
    return look.spread(state + _joined(left), _joined(right), width)


def detail(
    card: HandoffCard, evidence: Evidence | None, now: int, zone: tzinfo, width: int
) -> list[Content]:
    """`evidence` is None while it loads."""
    handoff = card.handoff
    holder = f" ({handoff.held_by})" if handoff.held_by not in (None, handoff.to_actor) else ""
    route = look.line(f"{handoff.from_actor} → {handoff.to_actor}{holder}", "bold")
    template = handoff.template and handoff.template.replace("_", " ")
    about = look.muted(handoff.source_id, template, f"…{short_id(handoff.id)}")
    lines = look.clipped(Content.assemble(route, "  ", about), width, 1)
    attached, warnings = evidence or (AttachedFacts(), [])
    lines += [one for text in warnings for one in look.clipped(warning(text), width, 1)]
    result = None
    if handoff.result_fact_id and not handoff.ended_as:
        result = _said(attached.result) if evidence else "…"
    texts = {
        "Focus": None if result else handoff.focus,
        "Done when": handoff.done_when,
        "Result": result,
        (handoff.verdict or "").title(): attached.verdict_reason and _said(attached.verdict_reason),
    }
    if not result:
        note = handoff.note and f"note {handoff.note.partition(',')[0]}"
        texts["Enclosed"] = ", ".join(filter(None, (note, handoff.behaviors and "behaviors")))
    if attached.remark and not result:
        texts[_REMARK_LABELS.get(handoff.remark or "", "Reason")] = _said(attached.remark)
    for label, text in texts.items():
        badges = look.badges(attached.result) if label == "Result" and attached.result else ""
        if text:
            lines += look.labelled(label, Content.assemble(badges, look.line(text)), width, 2)
    if pulse := _pulse(handoff, now, zone):
        lines += look.labelled("Timing", pulse, width, 1)
    return lines


def next_step(
    card: HandoffCard, desk: Desk, me: str, started_here: bool, refusal: Callable[[str], str]
) -> Content:
    """The hint under a handoff, without the keys for which there is a `refusal`."""
    handoff = card.handoff
    if started_here and (hint := _RUN_HINTS.get(handoff.state)):
        return look.keyed(hint, holder=handoff.holder)
    who = "You" if handoff.holder == me else "$holder"
    judge = "you" if handoff.judged_by == me else "$judge"
    approved = "Self-approved" if handoff.self_approved else "Approved"
    template = {
        "returned": "You returned it. Its sender has yet to verify it."
        if handoff.holder == me and handoff.from_actor != me
        else f"{who} returned it; not verified yet. <v> gives a verdict.",
        "approved": f"{approved} by {judge}. <enter> shows the packet.",
        "rejected": f"Rejected by {judge}. <R> sends it back; <m> reassigns.",
        "declined": f"{who} declined. <m> reassigns; <x> cancels.",
        "cancelled": "Cancelled. <m> revives it for someone.",
        "completed": f"{who} closed it without evidence.",
        "failed": "You returned it as failed. <a> tries again; <m> reassigns."
        if handoff.held_by == me
        else "$holder failed. <a> takes it over; <m> reassigns; <x> cancels.",
    }.get(handoff.state) or _while_open(card, desk, me)
    for step in filter(refusal, _KEYS):
        template = re.sub(rf" <{_KEYS[step]}> [^;.]*[;.]", "", template)
    template = re.sub(";$", ".", template)
    return look.keyed(template, holder=handoff.holder, judge=handoff.judged_by or "")


def is_asked(handoff: Handoff, me: str) -> bool:
    """Whether its open question is someone else's, which this person could answer."""
    return handoff.has_question and me not in (handoff.changed_by, handoff.holder)


def _while_open(card: HandoffCard, desk: Desk, me: str) -> str:
    handoff = card.handoff
    if card.undeliverable:
        return "$holder cannot see it. <m> reassigns; <x> cancels; <a> takes it."
    if is_asked(handoff, me):
        return "$holder has a question. <Q> answers it."
    if handoff.held_by == me:
        return "Yours. <r> returns it with evidence; <Q> asks; <D> declines."
    if handoff.status == HandoffStatus.ACCEPTED:
        if card.stale:
            return "$holder has gone quiet. <R> releases the claim; <m> reassigns."
        return "$holder is working on it. <R> releases the claim."
    if handoff.id in desk.needing and card in desk.inbox:
        return "Waiting for you. <a> accepts; <Q> asks; <D> declines."
    return "Waiting for $holder. <m> reassigns; <x> cancels; <a> takes it."


def _flags(card: HandoffCard) -> list[Content]:
    handoff = card.handoff
    if handoff.status == HandoffStatus.COMPLETED:
        words = handoff.self_approved and "self-approved", handoff.result_change
        return [Content.styled(word, "$text-warning") for word in words if word]
    flags = [_PRIORITIES[handoff.priority]] if handoff.priority in _PRIORITIES else []
    if card.undeliverable:
        flags.append(("undeliverable", "bold $text-error"))
    if handoff.has_question:
        flags.append(("asks?", "bold $text-warning"))
    elif handoff.verdict:
        flags.append(("redo", "$text-warning"))
    return [Content.styled(*flag) for flag in flags]


def _due(card: HandoffCard, now: int) -> Content:
    due_at = card.handoff.due_at
    if due_at is None or card.handoff.status == HandoffStatus.COMPLETED:
        return Content()
    if card.overdue:
        return Content.styled("overdue", "bold reverse $text-error")
    return Content(f"due {look.age(due_at - now)}")


def _pulse(handoff: Handoff, now: int, zone: tzinfo) -> Content:
    if handoff.status == HandoffStatus.COMPLETED:
        return Content()
    parts = [handoff.due_at and f"due {look.moment(handoff.due_at, zone)}"]
    if handoff.state == HandoffStatus.ACCEPTED and handoff.accepted_at and not handoff.held_by:
        beat = handoff.last_heartbeat_at
        parts.append(f"attempt {handoff.attempt_count}, {look.ago(now - handoff.accepted_at)}")
        parts.append(f"heartbeat {look.ago(now - beat)}" if beat else "no heartbeat")
    return Content(" · ".join(part for part in parts if part))


def _said(fact: Fact | None) -> str:
    return words_of(fact) if fact else "(this fact has been removed)"


def _joined(parts: list[Content]) -> Content:
    return Content(" ").join(part for part in parts if part)
