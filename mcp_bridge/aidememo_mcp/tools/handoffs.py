"""aidememo_handoff."""

import os

from aidememo_mcp.parameters import Arguments, choice, count, flag, text
from aidememo_mcp.tool import Call, Reply, tool, with_notices
from aidememo_mcp.tools import handoff_shapes
from aidememo_mcp.tools.sessions import SESSION
from aidememo_store.repo.workspaces.values import Where
from aidememo_store.work.handoffs.templates import TEMPLATES
from aidememo_store.work.handoffs.urgency import Priority, parse_due
from aidememo_store.work.handoffs.values import PACKET_FACTS, AgentRoute, Brief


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
    note=text("Topic of a note to enclose"),
    behaviors=flag("Enclose those touched"),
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
        AgentRoute.parse("from", args.from_route, args.from_agent, args.from_profile),
        AgentRoute.parse("to", args.to_route, args.to_agent, args.to_profile),
        args.kanban_task or os.environ.get("HERMES_KANBAN_TASK"),
        args.kanban_board or os.environ.get("HERMES_KANBAN_BOARD"),
        args.priority,
        args.due and parse_due(args.due, call.store.clock(), call.store.settings.zone()),
        args.template,
    )
    actor_id = args.from_actor or args.actor_id
    team = call.team if args.dispatch else None
    if team:
        from aidememo_mcp.remote import tools as remote

        remote.refuse_overrides(args)
    sender = call.worker_on(args.session, actor_id, args.source_id)
    notices: list[str] = []
    if args.note or args.behaviors:
        wanted = args.note, args.behaviors, args.dispatch
        brief, notices = call.store.repo.enclosures.enclose(
            sender, Where(call.directory), brief, *wanted
        )
    if team:
        return with_notices(remote.dispatch(call, team, args, brief), notices)
    render = call.store.handoffs.dispatch if args.dispatch else call.store.handoffs.preview
    packet = render(
        sender,
        brief,
        limit=args.limit,
        include_superseded=args.include_superseded,
        max_bytes=call.artifact_bytes,
    )
    return with_notices(handoff_shapes.sent(packet), packet.notices + notices)
