"""aidememo_handoff_inbox."""

from collections import Counter
from collections.abc import Callable

from aidememo_mcp import budget, shapes
from aidememo_mcp.parameters import Arguments, choice, count, flag, text
from aidememo_mcp.tool import Call, Json, Reply, tool, with_notices
from aidememo_store.caller import Caller
from aidememo_store.errors import InvalidInput
from aidememo_store.facts.values import Fact
from aidememo_store.handoffs.remarks import remark_notices, words_of
from aidememo_store.handoffs.values import (
    STALE_AFTER,
    Handoff,
    Lane,
)
from aidememo_store.text import shorten

_RESULT_PREVIEW = 2000
_SHOW_THE_REST = "Use action=show for one whole handoff."


def _assignment(call: Call, handoff: Handoff) -> Json:
    """With the evidence itself, which is what a sender comes back for, and what was said."""

    def words(fact: Fact | None) -> str | None:
        if fact is None:
            return None
        return shorten(words_of(fact), _RESULT_PREVIEW) if call.max_bytes else words_of(fact)

    attached = call.store.handoffs.attached(handoff)
    result = attached.result and shapes.slim_fact(attached.result, call.store.clock())
    if result and call.max_bytes:
        budget.preview([result], _RESULT_PREVIEW)
    return shapes.assignment(handoff) | {
        "result": result,
        "verdict_reason": words(attached.verdict_reason),
        "remark": attached.remark and {"action": handoff.remark, "text": words(attached.remark)},
    }


def _given(args: Arguments, *names: str) -> Json:
    """The arguments that were set. The store has each action's defaults for the rest."""
    return {name: value for name in names if (value := getattr(args, name)) is not None}


def _box(call: Call, args: Arguments) -> Json:
    handoffs = call.store.handoffs
    box = handoffs.outbox if args.action == "outbox" else handoffs.inbox
    listed = box(call.caller, **_given(args, "include_completed", "limit"))
    assignments = [_assignment(call, handoff) for handoff in listed]
    reply = {
        "actor_id": call.caller.actor_id,
        "source_id": call.caller.view.source_id,
        "assignments": assignments,
    }
    return budget.fit(reply, {"assignments": assignments}, call.max_bytes, _SHOW_THE_REST)


def _board(call: Call, args: Arguments) -> Json:
    board = call.store.handoffs.board(
        call.caller, **_given(args, "stale_after", "include_completed", "limit")
    )
    lanes = Counter(card.lane for card in board.cards)
    cards: list[Json] = [
        {
            "assignment": shapes.assignment(card.handoff),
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
    reply = {
        "generated_at": board.generated_at,
        "stale_after_ms": board.stale_after_ms,
        "lifecycle_owner": "upstream_orchestrator",
        "lanes": {lane.value: lanes[lane] for lane in Lane},
        "assignments": cards,
    }
    return budget.fit(reply, {"assignments": cards}, call.max_bytes, _SHOW_THE_REST)


def _accept(call: Call, args: Arguments) -> Json:
    accepted = call.store.handoffs.accept(call.caller, args.handoff_id, args.claim_id)
    call.accepted.remember(accepted)
    packet = call.store.handoffs.packet(call.caller, accepted.id, call.artifact_bytes)
    resume = packet.session.resume
    env = resume.env | {"AIDEMEMO_ACTOR_ID": accepted.to_actor}
    return {
        "assignment": _assignment(call, accepted),
        "content": packet.markdown,
        "resume": {"command": resume.command, "env": env},
    }


def _holder(call: Call, args: Arguments) -> tuple[Caller, Handoff | None]:
    """The source and actor default to those with which this connection accepted."""
    if accepted := call.accepted.as_accepted(args.handoff_id):
        holder = call.caller.naming(accepted.source_id, accepted.to_actor)
        return holder.naming(args.source_id, args.actor_id), accepted
    return call.caller, None


def _look(call: Call, args: Arguments) -> Json:
    handoffs, (caller, accepted) = call.store.handoffs, _holder(call, args)
    read = handoffs.get if args.action == "show" or accepted else handoffs.status
    return {"assignment": _assignment(call, read(caller, args.handoff_id))}


def _as_receiver(call: Call, args: Arguments) -> Json:
    caller, accepted = _holder(call, args)
    claim_id = args.claim_id or (accepted.claim_id if accepted else None)
    # A claim other than this connection's own was taken elsewhere, and speaks for itself.
    if accepted is None or claim_id != accepted.claim_id or args.action == "ask":
        return {"assignment": _assignment(call, _step(call, args, caller, claim_id))}
    with call.store.handoffs.as_accepted(accepted, on_loss=call.accepted.finish):
        stepped = _step(call, args, caller, claim_id)
    return {"assignment": _assignment(call, stepped)}


def _step(call: Call, args: Arguments, caller: Caller, claim_id: str | None) -> Handoff:
    handoffs, handoff_id = call.store.handoffs, args.handoff_id
    match args.action:
        case "heartbeat":
            return handoffs.heartbeat(caller, handoff_id, claim_id)
        case "complete":
            return handoffs.complete(caller, handoff_id, claim_id)
        case "decline":
            return handoffs.decline(caller, handoff_id, args.text, claim_id)
        case "ask":
            return handoffs.ask(caller, handoff_id, args.text)
    return handoffs.give_back(caller, handoff_id, args.result_fact_id, args.outcome, claim_id)


def _as_sender(call: Call, args: Arguments) -> Json:
    handoffs, caller, handoff_id = call.store.handoffs, call.caller, args.handoff_id
    match args.action:
        case "answer":
            changed = handoffs.answer(caller, handoff_id, args.text)
        case "cancel":
            [changed] = handoffs.cancel(caller, [handoff_id], args.text)
        case "release":
            [changed] = handoffs.release(caller, [handoff_id], args.text)
        case _:
            approved = args.action == "approve"
            changed = handoffs.judge(
                caller, handoff_id, approved, args.text, send_back=args.send_back
            )
    return {"assignment": _assignment(call, changed)}


# Each action, and the arguments that it cannot do without.
_ACTIONS: dict[str, tuple[Callable[[Call, Arguments], Json], tuple[str, ...]]] = {
    "list": (_box, ()),
    "outbox": (_box, ()),
    "show": (_look, ("handoff_id",)),
    "status": (_look, ("handoff_id",)),
    "accept": (_accept, ("handoff_id",)),
    "heartbeat": (_as_receiver, ("handoff_id",)),
    "return": (_as_receiver, ("handoff_id", "outcome", "result_fact_id")),
    "complete": (_as_receiver, ("handoff_id",)),
    "board": (_board, ()),
    "decline": (_as_receiver, ("handoff_id", "text")),
    "ask": (_as_receiver, ("handoff_id", "text")),
    "answer": (_as_sender, ("handoff_id", "text")),
    "approve": (_as_sender, ("handoff_id",)),
    "reject": (_as_sender, ("handoff_id", "text")),
    "cancel": (_as_sender, ("handoff_id",)),
    "release": (_as_sender, ("handoff_id",)),
}


@tool(
    "Handoffs sent to you (list) or by you (outbox, with their results). To do one: accept, add "
    "your result as a fact on its session, then return with that fact's id. Its sender then "
    "approves or rejects it.",
    read_only=False,
    action=choice(tuple(_ACTIONS), default="list"),
    actor_id=text("Default: your actor"),
    handoff_id=text(),
    claim_id=text("Unique to this worker; keeps others out"),
    result_fact_id=text(),
    outcome=choice(("succeeded", "failed")),
    text=text("Reason, question or answer", aliases=("reason", "question", "answer")),
    send_back=flag("With reject"),
    include_completed=flag(default=None),
    stale_after=text(default=STALE_AFTER, listed=False),
    limit=count(),
)
def handoff_inbox(call: Call, args: Arguments) -> Reply:
    run, needed = _ACTIONS[args.action]
    if missing := [name for name in needed if getattr(args, name) is None]:
        raise InvalidInput(f"{args.action} needs {' and '.join(missing)}")
    return with_notices(run(call, args), remark_notices(args.text))
