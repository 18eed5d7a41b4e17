"""aidememo_handoff_inbox."""

from contextlib import suppress
from dataclasses import replace

from aidememo_mcp import shapes
from aidememo_mcp.parameters import Arguments, choice, count, flag, text, texts
from aidememo_mcp.tool import FORMAT, Call, Json, Reply, ToolAction, chosen, tool, with_notices
from aidememo_mcp.tools import handoff_shapes
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import NotFound
from aidememo_store.work.handoffs.urgency import Priority, parse_new_due
from aidememo_store.work.handoffs.values import (
    STALE_AFTER,
    Handoff,
    HandoffStatus,
    HandoffStep,
    Outcome,
)


def assignment(call: Call, handoff: Handoff) -> Json:
    attached = call.store.handoffs.attached(call.caller, handoff)
    shape = shapes.assignment(handoff) | handoff_shapes.evidence(call, handoff, attached)
    stuck = call.store.handoffs.undeliverable(call.caller, [handoff])
    shape |= handoff_shapes.undeliverable(stuck.get(handoff.id))
    unverified = call.store.handoffs.unverified_features(handoff)
    return shape | {"unverified_features": unverified} if unverified else shape


def _given(args: Arguments, *names: str) -> Json:
    """The arguments that were set. The store has each action's defaults for the rest."""
    return {name: value for name in names if (value := getattr(args, name)) is not None}


def _box(call: Call, args: Arguments) -> Json:
    handoffs = call.store.handoffs
    box = handoffs.outbox if args.action == "outbox" else handoffs.inbox
    listed = box(call.caller, **_given(args, "include_completed", "limit"))
    assignments = [assignment(call, handoff) for handoff in listed]
    whose = {"actor_id": call.caller.actor_id, "source_id": call.caller.view.source_id}
    return handoff_shapes.listing(call, assignments, **whose)


def _board(call: Call, args: Arguments) -> Json:
    given = _given(args, "stale_after", "include_completed", "limit")
    return handoff_shapes.board(call, call.store.handoffs.board(call.caller, **given))


def _accept(call: Call, args: Arguments) -> Json:
    taken = call.store.work.steps.accept_for(
        call.caller, args.handoff_id, args.claim_id, call.accepted.claimant
    )
    call.accepted.remember(accepted := taken.handoff)
    packet = call.store.handoffs.packet(call.caller, accepted.id, call.artifact_bytes)
    reply = {
        "assignment": assignment(call, accepted),
        "content": packet.markdown,
        "resume": handoff_shapes.resume_as(packet, accepted.to_actor),
    }
    return with_notices(reply, taken.notices)


def _holder(call: Call, args: Arguments) -> tuple[Caller, Handoff | None]:
    """The source and actor default to those with which this connection accepted."""
    if accepted := call.accepted.as_accepted(args.handoff_id):
        holder = call.caller.naming(accepted.source_id, accepted.to_actor)
        return holder.naming(args.source_id, args.actor_id), accepted
    return call.caller, None


def _look(call: Call, args: Arguments) -> Json:
    handoffs, (caller, accepted) = call.store.handoffs, _holder(call, args)
    read = handoffs.get if args.action == "show" or accepted else handoffs.status
    return {"assignment": assignment(call, read(caller, args.handoff_id))}


def _own_claim(call: Call, caller: Caller, args: Arguments) -> str | None:
    """The claim with which this connection accepted, or was refused."""
    if claimant := call.accepted.claimant:
        return claimant.claims.get(call.store.handoffs.get(caller, args.handoff_id).id)
    return None


def _as_receiver(call: Call, args: Arguments) -> Json:
    caller, accepted = _holder(call, args)
    claim_id = args.claim_id or _own_claim(call, caller, args)
    # A claim other than this connection's own was taken elsewhere, and speaks for itself.
    if accepted is None or claim_id != accepted.claim_id or args.action == "ask":
        return _step(call, args, caller, claim_id)
    with call.store.work.steps.as_accepted(accepted, on_loss=call.accepted.finish):
        return _step(call, args, caller, claim_id)


def _step(call: Call, args: Arguments, caller: Caller, claim_id: str | None = None) -> Json:
    given = args.text, claim_id, args.result_fact_id, args.outcome
    step = HandoffStep(
        args.action,
        *given,
        send_back=args.send_back,
        facts_used=args.facts_used,
        result_revision=args.result_revision,
        priority=args.priority,
        due_at=parse_new_due(args.due, call.store.clock(), call.store.zone()),
    )
    taken = call.store.work.steps.take(caller, [args.handoff_id], step)
    handoff = taken.handoff
    if handoff.status == HandoffStatus.COMPLETED and call.accepted.as_accepted(handoff.id):
        call.accepted.finish(handoff)
        call.store.work.steps.remove_old_claim_files()
    shown = assignment(replace(call, caller=caller), handoff)
    return with_notices({"assignment": shown}, taken.notices)


def _as_sender(call: Call, args: Arguments) -> Json:
    """A worker may have sent the handoff in the role of one that it is working on."""

    def step(caller: Caller) -> Json:
        return _step(call, args, caller, args.claim_id or _own_claim(call, caller, args))

    for receiver in call.accepted.receivers(call.caller, args.actor_id, args.source_id):
        with suppress(NotFound):
            if call.store.handoffs.get(receiver, args.handoff_id).from_actor == receiver.actor_id:
                return step(receiver)
    return step(call.caller)


def _at_either_end(call: Call, args: Arguments) -> Json:
    caller, accepted = _holder(call, args)
    return _step(call, args, caller) if accepted else _as_sender(call, args)


_ACTIONS = {
    "list": ToolAction(_box),
    "outbox": ToolAction(_box),
    "show": ToolAction(_look, ("handoff_id",)),
    "status": ToolAction(_look, ("handoff_id",)),
    "accept": ToolAction(_accept, ("handoff_id",)),
    "heartbeat": ToolAction(_as_receiver, ("handoff_id",)),
    "return": ToolAction(_as_receiver, ("handoff_id", "outcome", "result_fact_id")),
    "complete": ToolAction(_as_receiver, ("handoff_id",)),
    "board": ToolAction(_board),
    "decline": ToolAction(_as_receiver, ("handoff_id", "text")),
    "ask": ToolAction(_as_receiver, ("handoff_id", "text")),
    "answer": ToolAction(_as_sender, ("handoff_id", "text")),
    "approve": ToolAction(_as_sender, ("handoff_id",)),
    "reject": ToolAction(_as_sender, ("handoff_id", "text")),
    "cancel": ToolAction(_as_sender, ("handoff_id",)),
    "release": ToolAction(_as_sender, ("handoff_id",)),
    "prioritize": ToolAction(_at_either_end, ("handoff_id",)),
}


@tool(
    "Handoffs sent to you (list) or by you (outbox, with their results). To do one: accept, add "
    "your result as a fact on its session, then return with that fact's id. Its sender then "
    "approves or rejects it.",
    read_only=False,
    action=choice(tuple(_ACTIONS), default="list"),
    actor_id=text("Default: your actor"),
    handoff_id=text(),
    claim_id=text("Keeps others out. Automatic on stdio"),
    result_fact_id=text(),
    outcome=replace(choice(tuple(Outcome)), read=lambda given: Outcome.parse(str(given))),
    facts_used=texts("With return: ids of the facts that you relied on"),
    text=text("Reason, question or answer", aliases=("reason", "question", "answer")),
    send_back=flag("With reject"),
    priority=choice(tuple(Priority)),
    due=text("With prioritize: 2h, 17:30, a date, or none"),
    result_revision=count(listed=False),
    include_completed=flag(default=None),
    stale_after=text(default=STALE_AFTER, listed=False),
    limit=count(),
    before_seq=count(listed=False),
    format=FORMAT,
)
def handoff_inbox(call: Call, args: Arguments) -> Reply:
    action = chosen(_ACTIONS, args)
    if call.team:
        from aidememo_mcp.remote import tools as remote

        remote.refuse_overrides(args)
        return remote.act(call, call.team, args)
    return action.run(call, args)
