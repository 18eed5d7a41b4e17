"""What the handoff tools say of a handoff, wherever it is kept."""

from collections import Counter

from aidememo_mcp import budget, shapes
from aidememo_mcp.tool import Call, Json
from aidememo_store.base.text import shorten
from aidememo_store.memory.facts.values import Fact
from aidememo_store.work.handoffs.remarks import words_of
from aidememo_store.work.handoffs.values import (
    HIDDEN_RESULT,
    AttachedFacts,
    Board,
    Handoff,
    Lane,
    Packet,
)

_RESULT_PREVIEW = 2000
_SHOW_THE_REST = "Use action=show for one whole handoff."


def evidence(call: Call, handoff: Handoff, attached: AttachedFacts) -> Json:
    """The result itself, which is what a sender comes back for, and what was said."""

    def words(fact: Fact | None) -> str | None:
        if fact is None:
            return None
        return shorten(words_of(fact), _RESULT_PREVIEW) if call.max_bytes else words_of(fact)

    result = attached.result and shapes.slim_fact(attached.result, call.store.clock())
    if result and call.max_bytes:
        budget.preview([result], _RESULT_PREVIEW)
    return {
        "result": result,
        "result_revision": attached.result and attached.result.revision,
        **({"result_hidden": HIDDEN_RESULT} if attached.result_is_hidden else {}),
        "verdict_reason": words(attached.verdict_reason),
        "remark": attached.remark and {"action": handoff.remark, "text": words(attached.remark)},
    }


def undeliverable(why: str | None) -> Json:
    return {"undeliverable": why} if why else {}


def listing(call: Call, assignments: list[Json], **keys: object) -> Json:
    reply = {**keys, "assignments": assignments}
    return budget.fit(reply, {"assignments": assignments}, call.max_bytes, _SHOW_THE_REST)


def board(call: Call, board: Board) -> Json:
    lanes = Counter(card.lane for card in board.cards)
    cards: list[Json] = [
        {
            "assignment": shapes.assignment(card.handoff) | undeliverable(card.undeliverable),
            "lane": card.lane.value,
            "stale": card.stale,
            "overdue": card.overdue,
            "age_ms": card.age_ms,
            "last_activity_at": card.handoff.last_activity_at,
            "next_action": card.next_action,
            "lifecycle_owner": shapes.upstream_system(card.handoff) or "caller",
        }
        for card in board.cards
    ]
    return listing(
        call,
        cards,
        generated_at=board.generated_at,
        stale_after_ms=board.stale_after_ms,
        lifecycle_owner="upstream_orchestrator",
        lanes={lane.value: lanes[lane] for lane in Lane},
    )


def resume_as(packet: Packet, actor_id: str) -> Json:
    resume = packet.session.resume
    return {"command": resume.command, "env": resume.env | {"AIDEMEMO_ACTOR_ID": actor_id}}


def sent(packet: Packet) -> Json:
    handoff, session, brief = packet.handoff, packet.session, packet.brief
    return shapes.artifact(
        "agent_handoff",
        packet.markdown,
        handoff_id=handoff and handoff.id,
        status=handoff and handoff.status,
        dispatched=handoff is not None,
        session_id=session.id,
        topic=session.topic,
        source_id=session.source_id,
        from_actor=packet.from_actor,
        from_agent=brief.from_route.agent,
        from_profile=brief.from_route.profile,
        to_actor=brief.to_actor,
        to_agent=brief.to_route.agent,
        to_profile=brief.to_route.profile,
        focus=brief.focus,
        done_when=brief.done_when,
        priority=brief.priority,
        due_at=brief.due_at,
        template=brief.template,
        fact_count=packet.fact_count,
        omitted_facts=packet.omitted,
        resume={"command": session.resume.command, "env": session.resume.env},
    )
