"""Writes one step of a handoff: its columns, its event, and the words that came with it."""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.ids import HANDOFF_PREFIX, new_id, short_id
from aidememo_store.base.limits import BRIEF_BYTES, check_text
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.adding import add_facts
from aidememo_store.memory.facts.reading import FACT_IDS
from aidememo_store.memory.facts.values import Draft
from aidememo_store.memory.sessions.values import Session
from aidememo_store.work.handoffs.machine import Columns
from aidememo_store.work.handoffs.reading import load_handoff
from aidememo_store.work.handoffs.remarks import REMARKS
from aidememo_store.work.handoffs.tables import handoff_events, handoffs
from aidememo_store.work.handoffs.values import Brief, Handoff, HandoffStatus
from aidememo_store.work.learning.attempts import follow_step


def create(
    tx: Transaction, caller: Caller, session: Session, brief: Brief, handoff_id: str | None = None
) -> Handoff:
    handoff_id = handoff_id or new_id(HANDOFF_PREFIX)
    num = tx.log(
        replace(caller, source_id=session.source_id), ChangeKind.HANDOFF, ChangeAction.DISPATCH
    )
    tx.insert(
        handoffs,
        num=num,
        id=handoff_id,
        short_id=short_id(handoff_id),
        session_num=session.num,
        source_id=session.source_id or "",
        from_actor=caller.actor_id,
        to_actor=brief.to_actor,
        from_agent=brief.from_route.agent,
        from_profile=brief.from_route.profile,
        to_agent=brief.to_route.agent,
        to_profile=brief.to_route.profile,
        focus=brief.focus,
        done_when=brief.done_when,
        note=brief.note,
        behaviors=brief.behaviors,
        upstream_task_id=brief.upstream_task_id,
        upstream_board_id=brief.upstream_board_id,
        created_at=tx.now,
        status=HandoffStatus.PENDING.value,
        revision=0,
        attempt_count=0,
        heartbeat_count=0,
        priority=brief.priority,
        due_at=brief.due_at,
        template=brief.template,
        offer_num=num,
        offered_at=tx.now,
        changed_by=caller.who,
    )
    tx.insert(handoff_events, num=num, handoff_num=num, to_actor=brief.to_actor)
    return load_handoff(tx, num)


def advance(
    tx: Transaction,
    caller: Caller,
    handoff: Handoff,
    action: StrEnum,
    step: Columns,
    fact_id: str | None = None,
    *,
    facts_used: Sequence[str] = (),
    aborted: bool = False,
) -> Handoff:
    """Write a step's columns and log it. Writers take turns, so `handoff` is still current."""
    if not step:
        return handoff
    writer = replace(caller, source_id=handoff.source_id)
    seq = tx.log(writer, ChangeKind.HANDOFF, action, handoff.num)
    if step.get("status") == HandoffStatus.PENDING:
        step = {"offer_num": seq, **step}
    if action != ChangeAction.HEARTBEAT:
        tx.insert(
            handoff_events,
            num=seq,
            handoff_num=handoff.num,
            fact_num=fact_id and FACT_IDS.num(tx, writer.view, fact_id),
            to_actor=step.get("to_actor", handoff.to_actor),
        )
        step = {**step, "changed_by": caller.who}
    tx.update(handoffs, handoff.num, revision=handoff.revision + 1, **step)
    handoff = load_handoff(tx, handoff.num)
    follow_step(tx, writer, handoff, action, facts_used, aborted)
    return handoff


def remark(
    tx: Transaction, caller: Caller, handoff: Handoff, action: str, text: str | None
) -> str | None:
    """Add a step's text to the session as a fact, for the next worker. Returns its id."""
    if not (text := (text or "").strip()):
        return None
    check_text(text, "text", BRIEF_BYTES)
    lead, fact_type = REMARKS[action]
    draft = Draft(f"{lead}: {text}", fact_type, session_id=handoff.session_id)
    writer = replace(caller, source_id=handoff.source_id)
    return add_facts(tx, writer, [draft], batch=False).receipts[0].id
