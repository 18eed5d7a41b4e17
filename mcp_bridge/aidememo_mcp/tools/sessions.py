"""aidememo_workflow_start and aidememo_session_canvas."""

from dataclasses import replace

from aidememo_mcp import shapes
from aidememo_mcp.briefing import RULES_IN_JSON, briefing_parameters, in_json, in_text, per_type
from aidememo_mcp.parameters import REQUIRED, Arguments, count, flag, text
from aidememo_mcp.tool import Call, Json, Reply, tool, with_notices
from aidememo_mcp.tools.recall import query_lists
from aidememo_store.activity.recall.values import CONTRACT
from aidememo_store.base import markdown
from aidememo_store.base.caller import Caller
from aidememo_store.base.limits import LARGEST_COUNT
from aidememo_store.memory.sessions.values import CANVAS_FACTS, Session
from aidememo_store.work.handoffs.values import HandoffStatus

_TEXT_BYTES = 3400
SESSION = text("Default: the active session", aliases=("session_id",))


def activate(call: Call, starter: Caller, session: Session) -> Json:
    """Make a new session the connection's active one. Says where writes go that name none."""
    if call.active is None:
        return {"active": False, "hint": "Give this session_id with each write that belongs to it."}
    if not _resumed_a_handoff(call, starter):
        call.active.start(session)
        if not call.accepted.receivers(starter, None, session.source_id):
            return {"active": True, "hint": "Writes that name no session now go to this one."}
    advice = "Writes that name no session still go to the accepted handoff's."
    return {"active": False, "hint": advice}


def _resumed_a_handoff(call: Call, caller: Caller) -> bool:
    """Whether the environment's session is that of a handoff which a shell or a lane accepted."""
    if not (caller.session_id and caller.actor_id):
        return False
    inbox = call.store.handoffs.inbox(caller, limit=LARGEST_COUNT)
    return any(
        h.state == HandoffStatus.ACCEPTED and h.session_id == caller.session_id for h in inbox
    )


@tool(
    "Begin a ticket or task: opens or resumes its session, and returns its context.",
    read_only=False,
    title=text(default=REQUIRED),
    body=text(),
    source=text("Citation of the ticket", aliases=("citation",)),
    parent_session_id=text("Session that this continues"),
    limit=count(default=8),
    depth=count(default=2, listed=False),
    recent_limit=count(default=5, listed=False),
    bm25_only=flag(listed=False),
    new=flag(),
    **briefing_parameters(),
)
def workflow_start(call: Call, args: Arguments) -> Reply:
    workflow = call.store.activity.recall.start_workflow(
        starter := call.receiver(args.actor_id, args.source_id),
        args.title,
        args.body,
        source=args.source,
        parent_id=args.parent_session_id,
        limit=args.limit,
        depth=args.depth,
        recent_limit=args.recent_limit,
        keywords_only=args.bm25_only,
        new=args.new,
        per_type=per_type(args, CONTRACT._replace(personal=0)),
        client=call.client,
    )
    session = workflow.session
    activated, starts = activate(call, starter, session), call.store.repo.starts_in(call.directory)
    if starts and not workflow.resumed:
        starts.record_soon(starter, session, call.directory)
    call = replace(call, caller=starter)
    if args.format == "text":
        said = (f"> {markdown.paragraph(one)}" for one in (*workflow.notices, activated["hint"]))
        heading = "\n".join(("# workflow start", f"session_id: {session.id}", *said))
        return in_text(call, args, workflow.known, heading, _TEXT_BYTES)
    context = shapes.query_result(workflow.context)
    prior = {
        "relevant_decisions": list(map(shapes.hit, workflow.decisions)),
        "prior_errors": list(map(shapes.hit, workflow.errors)),
        "prior_lessons": list(map(shapes.hit, workflow.lessons)),
    }
    reply: Json = {
        "session_id": session.id,
        "export": session.resume.exports,
        "title": session.title,
        "source": session.source,
        "source_id": session.source_id,
        "actor_id": session.actor_id,
        "parent_session_id": session.parent_id,
        "ticket_fact_id": workflow.ticket_id,
        "resumed": workflow.resumed,
        **activated,
        "context": context,
        **prior,
        **shapes.briefed(workflow.known, RULES_IN_JSON),
    }
    reply = with_notices(reply, workflow.notices + workflow.context.notices)
    return in_json(call, reply, ("learned", "rules"), query_lists(context) | prior, args.max_chars)


@tool(
    "A session's story as Markdown: a diagram of who did what, then its facts in order.",
    read_only=True,
    session=SESSION,
    limit=count(default=CANVAS_FACTS),
    include_superseded=flag(),
)
def session_canvas(call: Call, args: Arguments) -> Reply:
    canvas = call.store.sessions.canvas(
        call.worker(args, args.session),
        args.session,
        limit=args.limit,
        include_superseded=args.include_superseded,
        max_bytes=call.artifact_bytes,
    )
    return shapes.artifact(
        "session_canvas",
        canvas.markdown,
        session_id=canvas.session.id,
        topic=canvas.session.topic,
        fact_count=len(canvas.facts),
        omitted_facts=canvas.omitted,
    )
