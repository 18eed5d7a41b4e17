"""aidememo_handoff."""

import os

from aidememo_mcp import shapes
from aidememo_mcp.parameters import Arguments, choice, count, flag, text
from aidememo_mcp.tool import Call, Reply, tool, with_notices
from aidememo_mcp.tools.sessions import SESSION
from aidememo_store.handoffs.templates import TEMPLATES
from aidememo_store.handoffs.urgency import Priority, parse_due
from aidememo_store.handoffs.values import (
    PACKET_FACTS,
    Brief,
    Route,
)


@tool(
    "Pass a session to another agent or a person. Previews the packet; dispatch=true sends it.",
    read_only=False,
    session=SESSION,
    to_actor=text("Recipient, such as oncall"),
    focus=text("What to do next"),
    done_when=text("How to tell that it is done"),
    dispatch=flag(),
    priority=choice(tuple(priority.value for priority in Priority)),
    due=text("Such as 2h"),
    template=text(" | ".join(TEMPLATES)),
    from_actor=text("Default: your actor"),
    from_route=text(aliases=("from",), listed=False),
    to_route=text(aliases=("to",), listed=False),
    from_agent=text(listed=False),
    from_profile=text(listed=False),
    to_agent=text(listed=False),
    to_profile=text(listed=False),
    kanban_task=text(listed=False),
    kanban_board=text(listed=False),
    limit=count(default=PACKET_FACTS),
    include_superseded=flag(listed=False),
)
def handoff(call: Call, args: Arguments) -> Reply:
    brief = Brief(
        args.session,
        args.to_actor,
        args.focus,
        args.done_when,
        Route.parse("from", args.from_route, args.from_agent, args.from_profile),
        Route.parse("to", args.to_route, args.to_agent, args.to_profile),
        args.kanban_task or os.environ.get("HERMES_KANBAN_TASK"),
        args.kanban_board or os.environ.get("HERMES_KANBAN_BOARD"),
        args.priority,
        args.due and parse_due(args.due, call.store.clock(), call.store.settings.zone()),
        args.template,
    )
    render = call.store.handoffs.dispatch if args.dispatch else call.store.handoffs.preview
    sender = args.from_actor or args.actor_id
    packet = render(
        call.accepted.worker(call.caller, args.session, sender, args.source_id),
        brief,
        limit=args.limit,
        include_superseded=args.include_superseded,
        max_bytes=call.artifact_bytes,
    )
    sent, session, brief = packet.handoff, packet.session, packet.brief
    reply = shapes.artifact(
        "agent_handoff",
        packet.markdown,
        handoff_id=sent and sent.id,
        status=sent and sent.status,
        dispatched=sent is not None,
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
    return with_notices(reply, packet.notices)
