"""The two handoff tools under a remote profile. The server has the handoff; the work is local."""

from dataclasses import asdict, replace

from aidememo_mcp.parameters import Arguments
from aidememo_mcp.remote import outbox, wire
from aidememo_mcp.remote.team_client import CommandReply, TeamClient
from aidememo_mcp.tool import Call, Json, with_notices
from aidememo_mcp.tools import handoff_shapes
from aidememo_store.base.errors import InvalidInput
from aidememo_store.team.remote.values import ProjectHandoff
from aidememo_store.work.handoffs.desk import board_of
from aidememo_store.work.handoffs.machine import ClaimHolder, held
from aidememo_store.work.handoffs.urgency import parse_new_due
from aidememo_store.work.handoffs.values import (
    BOARD_CARDS,
    Brief,
    Handoff,
    HandoffStatus,
    HandoffStep,
)
from aidememo_store.work.learning.values import Ending

_FROM_THE_TOKEN = "actor_id", "from_actor"
_NOT_TAKEN = "claim_id", "kanban_task", "kanban_board"


def refuse_overrides(args: Arguments) -> None:
    for name in (*_FROM_THE_TOKEN, *_NOT_TAKEN):
        if getattr(args, name, None) is not None:
            why = ": its token names the actor" if name in _FROM_THE_TOKEN else ""
            raise InvalidInput(f"a remote profile takes no {name}{why}")


def dispatch(call: Call, team: TeamClient, args: Arguments, brief: Brief) -> Json:
    sender = call.worker_on(args.session, None, args.source_id)
    sender = replace(sender, actor_id=team.known_actor)
    packet, shared = call.store.team.member.pack(sender, brief, args.limit, call.artifact_bytes)
    payload = wire.brief_json(replace(packet.brief, session_id=shared.session_id))
    payload |= {"session": wire.session_json(shared), "unless_open": True}
    entry, done = outbox.send(team, payload, call.store.location, call.store.clock())
    handoff_id = done.handoff.id if done else entry.handoff_id
    actor_id = done.handoff.from_actor if done else team.known_actor
    queued = (
        f"Not delivered ({entry.last_error}). It is queued until you send it again, or run: "
        f"aidememo replica publish --remote-profile {team.profile.name}"
    )
    reply = handoff_shapes.sent(packet) | {
        "remote_profile": team.profile.name,
        "actor_id": actor_id,
        "from_actor": actor_id,
        "operation_id": entry.operation_id,
        "recovered": bool(done and done.receipt.recovered),
        "handoff_id": handoff_id,
        "context_id": handoff_id,
        "status": entry.status,
        "dispatched": done is not None,
        "queued": done is None,
        "last_error": entry.last_error,
        "receipt": done and _receipt(done),
    }
    return with_notices(reply, packet.notices + (done.receipt.notices if done else [queued]))


def act(call: Call, team: TeamClient, args: Arguments) -> Json:
    match args.action:
        case "list" | "outbox":
            reply = _box(call, team, args)
        case "show" | "status":
            reply = _shown(call, team.get(args.handoff_id))
        case "board":
            reply = _board(call, team, args)
        case "accept":
            reply = _accept(call, team, args)
        case "complete":
            raise InvalidInput("a remote handoff needs a result: return it, or decline it")
        case _:
            reply = _stepped(call, _step(call, team, args))
    return {"remote_profile": team.profile.name, **reply}


def _box(call: Call, team: TeamClient, args: Arguments) -> Json:
    is_outbox = args.action == "outbox"
    found, next_seq = team.box(
        "outbox" if is_outbox else "inbox",
        order="urgency",
        include_completed=is_outbox if args.include_completed is None else args.include_completed,
        limit=args.limit,
        before_seq=args.before_seq,
    )
    shown = [_shown(call, record) for record in found]
    reply = handoff_shapes.listing(
        call, shown, actor_id=team.actor_id, source_id=team.profile.project_id
    )
    if is_outbox and len(shown) < len(found):
        next_seq = shown[-1]["project_seq"]
    if next_seq is not None:
        reply["next_before_seq"] = next_seq
    queued = len(outbox.waiting(team.profile.name)) if is_outbox else 0
    notice = f"Not listed, because not delivered: {queued}. See 'aidememo replica outbox'."
    return with_notices(reply, [notice] if queued else [])


def _board(call: Call, team: TeamClient, args: Arguments) -> Json:
    desk = team.desk()
    mine = {card.handoff.id: card.handoff for card in (*desk.inbox, *desk.outbox)}.values()
    listed = [one for one in mine if args.include_completed or one.completed_at is None]
    listed.sort(key=lambda handoff: -handoff.last_activity_at)
    return handoff_shapes.board(
        call,
        board_of(
            listed[: BOARD_CARDS if args.limit is None else args.limit], desk.now, args.stale_after
        ),
    )


def _accept(call: Call, team: TeamClient, args: Arguments) -> Json:
    _refuse_rival(call, team, team.get(args.handoff_id).handoff)
    done, claimant = (
        team.take(call.caller, [args.handoff_id], HandoffStep("accept")),
        call.accepted.claimant,
    )
    if claimant and not claimant.lock(done.handoff.claim_id or ""):
        raise _held_here(done.handoff)
    handoff, (_, shared) = done.handoff, team.packet(done.handoff.id)
    receiver = replace(call.caller, actor_id=call.caller.actor_id or handoff.to_actor)
    packet, note_id = call.store.team.member.arrive(
        receiver, done.records[0], shared, call.artifact_bytes
    )
    here = replace(handoff, session_id=packet.session.id, source_id=packet.session.source_id)
    call.accepted.remember_remote(here)
    return {
        "artifact": "remote_handoff_accept",
        **_stepped(call, done),
        "session_id": here.session_id,
        "source_id": here.source_id,
        "actor_id": handoff.to_actor,
        "claim_id": handoff.claim_id,
        "context_id": handoff.id,
        "local_context_fact_id": note_id,
        "resume": handoff_shapes.resume_as(packet, handoff.to_actor),
        "content": packet.markdown,
    }


def _step(call: Call, team: TeamClient, args: Arguments) -> CommandReply:
    step = HandoffStep(
        args.action,
        args.text,
        outcome=args.outcome,
        send_back=args.send_back,
        result_revision=args.result_revision,
        priority=args.priority,
        due_at=parse_new_due(args.due, call.store.clock(), call.store.zone()),
    )
    if args.action in ("heartbeat", "return", "decline", "release"):
        handoff = team.get(args.handoff_id).handoff
        _refuse_rival(call, team, handoff)
        if args.action != "release":
            # Another agent on this store may have taken the handoff since this one lost it.
            step = replace(step, claim_id=call.accepted.remote_claim(handoff))
            call.accepted.follow_remote(handoff)
    if args.action != "return":
        return team.take(call.caller, [args.handoff_id], step)
    team.require_held(handoff, step.claim_id)
    result = call.store.team.member.result(call.caller, handoff, args.result_fact_id)
    # The facts that it relied on are this store's, so this store gets the votes.
    used = [fact.id for fact in call.store.facts.get_many(call.caller, args.facts_used)]
    done = team.take(call.caller, [handoff.id], step, result)
    if used:
        receiver = replace(call.caller, actor_id=call.caller.actor_id or handoff.to_actor)
        ending = Ending(args.outcome, used, reflect=False)
        call.store.work.runs.record(receiver, f"remote-{handoff.id}/{result.fact_id}", ending)
    return done


def _refuse_rival(call: Call, team: TeamClient, handoff: Handoff) -> None:
    """Refuse a handoff that another connection to this store holds, as its lock shows."""
    is_anothers = (
        handoff.state == HandoffStatus.ACCEPTED
        and call.accepted.remote_claim(handoff) != handoff.claim_id
    )
    if (
        is_anothers
        and team.actor_id == handoff.to_actor
        and call.store.handoffs.claim_files.holder(handoff.claim_id) is ClaimHolder.RUNNING
    ):
        raise _held_here(handoff)


def _held_here(handoff: Handoff) -> InvalidInput:
    return InvalidInput(f"{held(handoff)}, in another connection on this machine that still runs")


def _stepped(call: Call, done: CommandReply) -> Json:
    shown = _shown(call, done.records[0])
    reply = {
        "handoff_id": done.handoff.id,
        "command_id": done.receipt.command_id,
        "result_fact_id": shown["record"]["result_fact_id"],
        "outcome": done.handoff.outcome,
        "recovered": done.receipt.recovered,
        "receipt": _receipt(done),
    }
    return with_notices(reply | shown, done.notices)


def _receipt(done: CommandReply) -> Json:
    return {key: value for key, value in asdict(done.receipt).items() if key != "notices"}


def _shown(call: Call, record: ProjectHandoff) -> Json:
    """Shape a handoff, with the ids that its session and result have in the members' own stores."""
    handoff = record.handoff
    call.accepted.follow_remote(handoff)
    shape = wire.contract_record(handoff) | handoff_shapes.evidence(call, handoff, record.attached)
    for key in ("session_id", "result_fact_id"):
        shape[key] = record.given_ids.get(shape[key], shape[key])
    if shape["result"]:
        shape["result"]["id"] = shape["result_fact_id"]
    return {"project_seq": handoff.num, "revision": handoff.revision, "record": shape}
