"""What the workbench says about the selected handoff."""

from collections.abc import Callable
from datetime import tzinfo

from textual.content import Content

from aidememo_store.base.ids import short_id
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
from aidememo_tui.widgets.prose import inline

_REMARK_LABELS = {"ask": "Asks", "answer": "Answer"}
_OFFERS = {
    "accept": "<home.accept> accept",
    "return": "<home.return> return",
    "verdict": "<handoffs.verdict> verdict",
    "run": "<handoffs.run> its output",
    "ask": "<handoffs.ask> ask",
    "answer": "<handoffs.ask> answer",
    "decline": "<handoffs.decline> decline",
    "release": "<handoffs.release> release",
    "send-back": "<handoffs.release> send back",
    "reassign": "<handoffs.reassign> reassign",
    "cancel": "<handoffs.cancel> cancel",
}


def route(handoff: Handoff) -> Content:
    """Its state, its two ends and where it belongs."""
    holder = f" ({handoff.held_by})" if handoff.held_by not in (None, handoff.to_actor) else ""
    ends = look.line(f"{handoff.from_actor} → {handoff.to_actor}{holder}", "bold")
    priority = None if handoff.priority == "normal" else handoff.priority
    template = handoff.template and handoff.template.replace("_", " ")
    about = look.muted(priority, handoff.source_id, template, f"…{short_id(handoff.id)}")
    return Content("  ").join([look.state_label(handoff.state), ends, about])


def texts(handoff: Handoff, evidence: Evidence | None) -> dict[str, str]:
    """What its two ends have written, by label, the latest first. `evidence` is None while it
    loads."""
    attached = evidence.attached if evidence else AttachedFacts()
    said: dict[str, str | None] = {}
    if attached.verdict_reason and handoff.verdict:
        said[handoff.verdict.title()] = _words(attached.verdict_reason)
    if handoff.result_fact_id and not handoff.ended_as:
        said["Result"] = _words(attached.result) if evidence else "…"
    elif attached.remark:
        said[_REMARK_LABELS.get(handoff.remark or "", "Reason")] = _words(attached.remark)
    if "Result" in said:
        said |= {"Done when": handoff.done_when}
    said |= {"Focus": handoff.focus, "Done when": handoff.done_when}
    return {label: text for label, text in said.items() if text}


def detail(
    handoff: Handoff, evidence: Evidence | None, timing: Content, width: int, height: int
) -> list[Content]:
    """Exactly `height` lines, so that the list above them never jumps."""
    lines = look.clipped(route(handoff), width, 1)
    warnings = evidence.warnings if evidence else []
    lines += [one for text in warnings for one in look.clipped(warning(text), width, 1)]
    fields = {label: inline(text) for label, text in texts(handoff, evidence).items()}
    if evidence and evidence.attached.result and "Result" in fields:
        fields["Result"] = look.badges(evidence.attached.result) + fields["Result"]
    note = handoff.note and f"note {handoff.note.partition(',')[0]}"
    enclosed = ", ".join(filter(None, (note, handoff.behaviors and "behaviors")))
    more = {"Timing": timing, "Enclosed": look.line(enclosed), "Session": look.line(handoff.title)}
    fields |= {label: text for label, text in more.items() if text}
    for place, (label, text) in enumerate(fields.items(), 1):
        spare = height - len(lines) - (len(fields) - place)
        lines += look.labelled(label, text, width, max(spare, 1))
    return (lines + [Content()] * height)[:height]


def timing(handoff: Handoff, now: int, zone: tzinfo) -> Content:
    """When open work is due, and when its worker was last heard from."""
    if handoff.status == HandoffStatus.COMPLETED:
        return Content()
    parts = [handoff.due_at and f"due {look.moment(handoff.due_at, zone)}"]
    if handoff.state == HandoffStatus.ACCEPTED and handoff.accepted_at and not handoff.held_by:
        beat = handoff.last_heartbeat_at
        parts.append(f"attempt {handoff.attempt_count}, {look.ago(now - handoff.accepted_at)}")
        parts.append(f"heartbeat {look.ago(now - beat)}" if beat else "no heartbeat")
    return Content(" · ".join(part for part in parts if part))


def next_step(
    card: HandoffCard, desk: Desk, me: str, started_here: bool, allows: Callable[[str], bool]
) -> Content:
    """Where a handoff stands for this person, and the likeliest steps that the machine allows."""
    handoff = card.handoff
    sentence, steps = _standing(card, desk, me)
    if started_here:
        running = handoff.state == HandoffStatus.ACCEPTED
        sentence, steps = "$holder is running here." if running else sentence, f"run {steps}"
    offers = [_OFFERS[step] for step in steps.split() if allows(step)][:3]
    names = {"holder": handoff.holder, "judge": handoff.judged_by or ""}
    return look.keyed("  ".join([sentence, *offers]), **names)


def is_asked(handoff: Handoff, me: str) -> bool:
    """Whether its open question is someone else's, which this person could answer."""
    return handoff.has_question and me not in (handoff.changed_by, handoff.holder)


def _standing(card: HandoffCard, desk: Desk, me: str) -> tuple[str, str]:
    """A sentence, and the steps that suit it."""
    handoff = card.handoff
    who = "You" if handoff.holder == me else "$holder"
    judge = "you" if handoff.judged_by == me else "$judge"
    match handoff.state:
        case "returned" if handoff.holder == me and handoff.from_actor != me:
            return "You returned it. Its sender has yet to verify it.", ""
        case "returned":
            return f"{who} returned it; not verified yet.", "verdict"
        case "approved":
            return f"{'Self-approved' if handoff.self_approved else 'Approved'} by {judge}.", ""
        case "rejected":
            return f"Rejected by {judge}.", "send-back reassign"
        case "declined":
            return f"{who} declined.", "reassign cancel"
        case "cancelled":
            return "Cancelled.", "reassign"
        case "completed":
            return f"{who} closed it without evidence.", ""
        case "failed":
            return f"{who} returned it as failed.", "accept reassign cancel"
    if card.undeliverable:
        return "$holder cannot see it.", "reassign cancel accept"
    if is_asked(handoff, me):
        return "$holder has a question.", "answer"
    if handoff.held_by == me:
        return "Yours.", "return ask decline"
    if handoff.status == HandoffStatus.ACCEPTED:
        doing = "has gone quiet" if card.stale else "is working on it"
        return f"$holder {doing}.", "release reassign"
    if desk.receives(handoff):
        return "Waiting for you.", "accept ask decline"
    return "Waiting for $holder.", "reassign cancel accept"


def _words(fact: Fact | None) -> str:
    return words_of(fact) if fact else "(this fact has been removed)"
