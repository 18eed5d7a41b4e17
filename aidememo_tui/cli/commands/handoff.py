"""`aidememo handoff`."""

import shlex
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated

from cyclopts import App, Parameter

from aidememo_mcp import shapes
from aidememo_mcp.told import facts_in
from aidememo_mcp.tool import Json
from aidememo_mcp.tools.handoff_inbox import assignment
from aidememo_store.base.agents import find_profile, refuse_misspelt
from aidememo_store.base.settings import Settings
from aidememo_store.base.text import comma_separated
from aidememo_store.memory.sessions.values import Resume
from aidememo_store.work.handoffs.values import STALE_AFTER, HandoffStep
from aidememo_tui.cli.calls import call_tool
from aidememo_tui.cli.commands import handoff_note
from aidememo_tui.cli.commands.handoff_options import DEFAULTS, HandoffFlags
from aidememo_tui.cli.commands.handoff_oversight import (
    COMMANDS,
    HandoffId,
    Reason,
    confirm_delivery,
    take_step,
)
from aidememo_tui.cli.commands.handoff_run import run
from aidememo_tui.cli.commands.handoff_watch import watch
from aidememo_tui.cli.options import FactsUsed, Limit, OutcomeName, SessionId, examples
from aidememo_tui.cli.output import print_json, print_markdown, say
from aidememo_tui.cli.views import handoffs as view

app = App(name="handoff", help_epilogue="")
for overseeing in COMMANDS:
    app.command(overseeing)
app.command(watch, help_epilogue=examples("handoff watch --actor-id oncall --notify ./page-me"))
app.command(handoff_note.app)
app.command(run, help_epilogue=examples("handoff run codex-one", "handoff run codex-one 7K2M9Q"))

Claim = Annotated[str | None, Parameter(help="Unique to this worker; keeps others out.")]
IncludeCompleted = Annotated[bool, Parameter(help="Completed ones too.")]


@app.command(
    help_epilogue=examples("handoff send oncall --focus 'Watch p99' --done-when 'Under 200 ms'")
)
def send(
    alias: str,
    session: SessionId = None,
    /,
    *,
    from_actor: Annotated[str | None, Parameter(name="--from")] = None,
    focus: str | None = None,
    done_when: str | None = None,
    priority: str | None = None,
    due: str | None = None,
    template: str | None = None,
    note: Annotated[str | None, Parameter(metavar="TOPIC")] = None,
    behaviors: bool = False,
    kanban_task: str | None = None,
    kanban_board: str | None = None,
    options: HandoffFlags = DEFAULTS,
) -> None:
    """Send a session to an agent or a person.

    Args:
        alias: The recipient: a registered agent, or any actor, such as oncall.
        from_actor: The sender. Default: your actor.
        focus: What to do next.
        done_when: How to tell that it is done.
        priority: urgent, high, normal or low.
        due: Such as 2h, 17:30 or a date.
        template: shift-change, review or research-to-implementation.
        note: Enclose this note. If you are in no session, its session is sent.
        behaviors: Enclose the behaviors that the session's changes touch.
        kanban_task: The card that this work belongs to.
        kanban_board: That card's board.
    """
    profile = find_profile(Settings.load(), alias)
    if profile and not options.caller().source_id:
        options = replace(options, source_id=profile.source_id)
    with options.connect() as memory:
        if not (profile or memory.team):
            store = memory.store
            refuse_misspelt(store.settings, alias, store.work.people.recipients(memory.caller))
            # With --note, the session may be the note's, which is in the caller's source.
            named = session or (not note and memory.caller.session_id)
            home = (store.sessions.get(memory.caller, named) if named else memory.caller).source_id
            confirm_delivery(
                options, store.handoffs.delivery_warnings(memory.caller, alias, [home])
            )
        packet = call_tool(
            memory,
            "handoff",
            dispatch=True,
            to_actor=alias,
            to_agent=profile and profile.agent,
            session=session,
            from_actor=from_actor,
            focus=focus,
            done_when=done_when,
            priority=priority,
            due=due,
            template=template,
            note=note,
            behaviors=behaviors,
            kanban_task=kanban_task,
            kanban_board=kanban_board,
        )
        sent, receiver = packet["handoff_id"], packet["to_actor"]
        if memory.team:
            (print_json if options.json else view.print_sent_remotely)(packet)
            return
        if options.json:
            handoff = memory.store.handoffs.get(memory.caller.naming(packet["source_id"]), sent)
            print_json(assignment(memory.context(), handoff))
            return
    scope = Resume(packet["session_id"], packet["source_id"]).source_option
    taking_up = f"accept {scope}--actor-id={shlex.quote(receiver)}"
    if profile and profile.runnable:
        taking_up = f"run {scope}{shlex.quote(receiver)}"
    say(
        f"Sent handoff {sent} to {receiver} [{packet['status']}]",
        f"Session: {packet['session_id']}",
        f"Run: aidememo handoff {taking_up} {sent}",
        f"Show: aidememo handoff show {scope}{sent}",
    )


@app.command(help_epilogue=examples("handoff inbox --actor-id oncall"))
def inbox(
    *,
    include_completed: IncludeCompleted = False,
    limit: Limit = 20,
    options: HandoffFlags = DEFAULTS,
) -> None:
    """List the handoffs sent to you."""
    _act(options, "list", view.print_inbox, include_completed=include_completed, limit=limit)


@app.command
def outbox(
    *,
    include_completed: Annotated[
        bool,
        Parameter(negative="--pending-only", show_default=False, help="Default: completed too."),
    ] = True,
    limit: Limit = 20,
    options: HandoffFlags = DEFAULTS,
) -> None:
    """List the handoffs that you sent, with their results."""
    _act(options, "outbox", view.print_outbox, include_completed=include_completed, limit=limit)


@app.command
def show(handoff_id: HandoffId, /, *, options: HandoffFlags = DEFAULTS) -> None:
    """Show a handoff and its result."""
    _act(options, "show", view.print_handoff, handoff_id=handoff_id)


@app.command
def status(handoff_id: HandoffId, /, *, options: HandoffFlags = DEFAULTS) -> None:
    """Show a handoff that you sent or received."""
    _act(options, "status", view.print_handoff, handoff_id=handoff_id)


@app.command(help_epilogue=examples("handoff accept 7K2M9Q --actor-id oncall"))
def accept(
    handoff_id: HandoffId, /, *, claim_id: Claim = None, options: HandoffFlags = DEFAULTS
) -> None:
    """Take on a handoff, and read its packet. With --operator, you cover its alias."""
    if options.operator:
        return take_step(options, "Accepted", handoff_id, HandoffStep("accept"))
    return _act(options, "accept", view.print_accepted, handoff_id=handoff_id, claim_id=claim_id)


@app.command
def heartbeat(
    handoff_id: HandoffId, /, *, claim_id: Claim = None, options: HandoffFlags = DEFAULTS
) -> None:
    """Say that you are still working on a handoff."""
    present = view.confirmation("Heartbeat", "count", "at")
    _act(options, "heartbeat", present, handoff_id=handoff_id, claim_id=claim_id)


@app.command(
    name="return",
    help_epilogue=examples("handoff return 7K2M9Q --outcome succeeded --result-fact-id 4XW8TB"),
)
def give_back(
    handoff_id: HandoffId,
    /,
    *,
    outcome: OutcomeName,
    result_fact_id: Annotated[str, Parameter(help="A fact that you added to its session.")],
    facts_used: FactsUsed = (),
    claim_id: Claim = None,
    options: HandoffFlags = DEFAULTS,
) -> None:
    """Return a handoff with the fact that shows how it went."""
    if options.operator:
        used = comma_separated(facts_used)
        step = HandoffStep(
            "return", result_fact_id=result_fact_id, outcome=outcome, facts_used=used
        )
        return take_step(options, "Returned", handoff_id, step)
    return _act(
        options,
        "return",
        view.confirmation("Returned handoff", "outcome", "status", "result"),
        handoff_id=handoff_id,
        outcome=outcome,
        result_fact_id=result_fact_id,
        facts_used=comma_separated(facts_used),
        claim_id=claim_id,
    )


@app.command
def complete(
    handoff_id: HandoffId, /, *, claim_id: Claim = None, options: HandoffFlags = DEFAULTS
) -> None:
    """Close a handoff without evidence."""
    present = view.confirmation("Completed handoff", "status")
    _act(options, "complete", present, handoff_id=handoff_id, claim_id=claim_id)


@app.command
def decline(
    handoff_id: HandoffId,
    /,
    *,
    reason: Reason,
    claim_id: Claim = None,
    options: HandoffFlags = DEFAULTS,
) -> None:
    """Turn a handoff down."""
    if options.operator:
        return take_step(options, "Declined", handoff_id, HandoffStep("decline", reason))
    present = view.confirmation("Declined handoff", "status", "to")
    return _act(options, "decline", present, handoff_id=handoff_id, text=reason, claim_id=claim_id)


@app.command
def ask(handoff_id: HandoffId, question: Reason, /, *, options: HandoffFlags = DEFAULTS) -> None:
    """Ask a handoff's sender a question."""
    if options.operator:
        return take_step(options, "Asked about", handoff_id, HandoffStep("ask", question))
    present = view.confirmation("Asked about handoff", "status", "to")
    return _act(options, "ask", present, handoff_id=handoff_id, text=question)


@app.command(name="packet")
def read_packet(handoff_id: HandoffId, /, *, options: HandoffFlags = DEFAULTS) -> None:
    """Read a handoff's packet without accepting it."""
    with options.connect() as memory:
        if memory.team:
            text, _ = memory.team.packet(handoff_id)
        else:
            text = memory.store.handoffs.packet(memory.caller, handoff_id).markdown
            memory.record("handoff_packet", told=facts_in({"content": text}))
    if options.json:
        print_json(shapes.artifact("agent_handoff", text))
    else:
        print_markdown(text)


@app.command(help_epilogue=examples("handoff cover oncall --operator"))
def cover(
    alias: str,
    /,
    *,
    stop: Annotated[bool, Parameter(help="Stop covering it.")] = False,
    options: HandoffFlags = DEFAULTS,
) -> None:
    """Answer for an alias such as oncall. Needs --operator."""
    options.require_local("covering an alias")
    with options.connect() as memory:
        memory.caller.require_operator("covering an alias")
        memory.store.work.people.cover(memory.caller, alias, not stop)
        covered = memory.store.work.people.covered(memory.caller)
    options.report({"covered": covered}, f"You cover {', '.join(covered) or 'no alias'}.")


@app.command
def board(
    *,
    stale_after: Annotated[str, Parameter(help="Silence that needs attention.")] = STALE_AFTER,
    include_completed: IncludeCompleted = False,
    limit: Limit = 50,
    options: HandoffFlags = DEFAULTS,
) -> None:
    """Show handoffs by lane: your own, or everyone's if you have no actor."""
    arguments = {"stale_after": stale_after, "include_completed": include_completed, "limit": limit}
    _act(options, "board", view.print_board, **arguments)


def _act(
    options: HandoffFlags, action: str, present: Callable[[Json], None], **arguments: object
) -> None:
    with options.connect() as memory:
        reply = call_tool(memory, "handoff_inbox", action=action, **arguments)
    # The tool wraps a lone assignment; the command does not.
    if reply.keys() <= {"assignment", "notices"}:
        reply = reply["assignment"]
    if options.json:
        print_json(reply)
    else:
        present(view.as_if_local(reply) if memory.team else reply)
