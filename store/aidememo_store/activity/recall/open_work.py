"""What is unfinished: handoffs in and out, sessions with their checkpoints, and notes."""

from collections.abc import Iterator

from aidememo_store.activity.recall.values import OpenWork
from aidememo_store.base.caller import Caller
from aidememo_store.base.times import DAY
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.values import Fact
from aidememo_store.memory.sessions.values import Session, is_ticket
from aidememo_store.repo.notes import rows as notes
from aidememo_store.repo.notes.sections import headline, in_a_line, sections
from aidememo_store.work.handoffs.remarks import is_remark, words_of
from aidememo_store.work.handoffs.service import Handoffs
from aidememo_store.work.handoffs.values import Handoff, HandoffStatus
from aidememo_store.work.sessions.unfinished import OPEN_FOR, unfinished
from aidememo_store.work.tracking.values import Checkpoint

LISTED = 20
"""Of each kind."""
# A session with no checkpoint may simply never have been closed.
_BARE_FOR, _BARE_SESSIONS = 7 * DAY, 3
_NEEDS_THE_SENDER = "returned", "failed", "declined"


def open_work(
    tx: Transaction, caller: Caller, handoffs: Handoffs, questions: list[Fact]
) -> list[OpenWork]:
    """The most pressing first, and of each kind the first before the second of any other."""
    received = handoffs.inbox(caller, limit=LISTED) if caller.actor_id else []
    sent = [one for one in handoffs.sent(caller, LISTED) if one not in received]
    answered = [one for one in sent if _needs_the_sender(one, tx.now)]
    waiting = [one for one in sent if one not in answered and one.status != HandoffStatus.COMPLETED]
    sessions = unfinished(tx, caller.view, LISTED)
    handed = {one.session_id for one in (*received, *answered, *waiting)}
    bare = [
        (session, checkpoint)
        for session, checkpoint in sessions
        if not checkpoint.revision and session.id not in handed
        if session.active_at > tx.now - _BARE_FOR
    ]
    kinds = [
        [_handoff(caller, handoffs, one, "from", one.from_actor) for one in received],
        [_handoff(caller, handoffs, one, "to", one.to_actor) for one in answered],
        [_session(*one) for one in sessions if one[1].revision],
        list(_notes(tx, caller)),
        [_session(*one) for one in bare[:_BARE_SESSIONS]],
        [_question(fact) for fact in questions if not (is_ticket(fact) or is_remark(fact))],
        [_handoff(caller, handoffs, one, "to", one.to_actor) for one in waiting],
    ]
    # Three of a kind go together, so that a long inbox hides nothing else.
    turns = ((place // 3, one) for kind in kinds for place, one in enumerate(kind))
    return [one for _, one in sorted(turns, key=lambda turn: turn[0])]


def _needs_the_sender(handoff: Handoff, now: int) -> bool:
    is_recent = handoff.last_activity_at > now - (_BARE_FOR if handoff.ended_as else OPEN_FOR)
    return handoff.has_question or (handoff.state in _NEEDS_THE_SENDER and is_recent)


def _handoff(caller: Caller, handoffs: Handoffs, one: Handoff, side: str, other: str) -> OpenWork:
    details = {side: other}
    attached = handoffs.attached(caller, one)
    said = {"ask": "asks", "answer": "answer", "decline": "reason"}.get(one.remark or "")
    if said and attached.remark and (one.has_question or said != "asks"):
        details[said] = words_of(attached.remark)
    if attached.verdict_reason and side == "from":
        details["sent back"] = words_of(attached.verdict_reason)
    elif attached.result and one.outcome:
        details["result"] = words_of(attached.result)
    state = one.state if one.priority == "normal" else f"{one.priority} {one.state}"
    return OpenWork(
        "handoff", one.id, state, one.subject, details, one.changed_by, one.last_activity_at
    )


def _session(session: Session, now: Checkpoint) -> OpenWork:
    details = {
        "progress": now.tally if now.out_of else None,
        "in progress": now.in_progress,
        "next": "; ".join(now.next[:3]),
        "blocked": "; ".join(": ".join(filter(None, one)) for one in now.blocked[:2]),
        "summary": now.summary or now.last_action,
    }
    given = {key: text for key, text in details.items() if text}
    state, who = now.status if now.revision else "open", now.updated_by or session.actor_id
    at = max(session.active_at, now.updated_at or 0)
    return OpenWork("session", session.id, state, session.title, given, who, at)


def _notes(tx: Transaction, caller: Caller) -> Iterator[OpenWork]:
    kept = [h for h in notes.find_histories(tx, caller.view) if h.versions and not h.removed]
    newest = sorted(kept, key=lambda one: one.versions[-1], reverse=True)[:LISTED]
    for note in notes.load(tx, [(one, len(one.versions)) for one in newest]) if newest else ():
        if note.saved_at > tx.now - OPEN_FOR:
            remaining = in_a_line(sections(note.text).get("remaining", ""))
            details = {"remaining": remaining} if remaining else {}
            name, title = note.address.name, headline(note.text)
            yield OpenWork("note", name, "", title, details, note.actor_id, note.saved_at)


def _question(fact: Fact) -> OpenWork:
    return OpenWork("question", fact.id, "", fact.text, {}, fact.actor_id, fact.time)
