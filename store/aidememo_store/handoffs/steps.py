"""Writes one step of a handoff: its columns, its event, and the words that came with it."""

from dataclasses import replace

from aidememo_store.caller import Caller
from aidememo_store.db.transaction import Transaction
from aidememo_store.facts.adding import add_facts
from aidememo_store.facts.reading import FACT_IDS
from aidememo_store.facts.values import Draft
from aidememo_store.handoffs.machine import Columns
from aidememo_store.handoffs.reading import load_handoff
from aidememo_store.handoffs.tables import handoff_events, handoffs
from aidememo_store.handoffs.values import REMARKS, Handoff, Status
from aidememo_store.limits import BRIEF_BYTES, check_text


def advance(
    tx: Transaction,
    caller: Caller,
    handoff: Handoff,
    action: str,
    step: Columns,
    fact_id: str | None = None,
) -> Handoff:
    """Writers take turns, so the handoff cannot have changed since it was read."""
    if not step:
        return handoff
    writer = replace(caller, source_id=handoff.source_id)
    seq = tx.log(writer, "handoff", action, handoff.num)
    if step.get("status") == Status.PENDING:
        step = {**step, "offer_num": seq}
    if action != "heartbeat":
        tx.insert(
            handoff_events,
            num=seq,
            handoff_num=handoff.num,
            fact_num=fact_id and FACT_IDS.num(tx, writer.view, fact_id),
            to_actor=step.get("to_actor", handoff.to_actor),
        )
        step = {**step, "changed_by": caller.person or caller.actor_id}
    tx.update(handoffs, handoff.num, revision=handoff.revision + 1, **step)
    return load_handoff(tx, handoff.num)


def remark(
    tx: Transaction, caller: Caller, handoff: Handoff, action: str, text: str | None
) -> str | None:
    """Reasons and questions are facts on the session, so the next worker finds them there."""
    if not (text := (text or "").strip()):
        return None
    check_text(text, "text", BRIEF_BYTES)
    lead, fact_type = REMARKS[action]
    draft = Draft(f"{lead}: {text}", fact_type, session_id=handoff.session_id)
    writer = replace(caller, source_id=handoff.source_id)
    return add_facts(tx, writer, [draft], batch=False).receipts[0].id
