"""`aidememo session`."""

from dataclasses import asdict, dataclass
from typing import Annotated

from cyclopts import App, Parameter

from aidememo_mcp import shapes
from aidememo_mcp.connection import Connection
from aidememo_mcp.tool import Json
from aidememo_mcp.tools import progress_shapes
from aidememo_store.base.ids import SESSION_PREFIX
from aidememo_store.base.text import one_line
from aidememo_store.memory.sessions.values import CANVAS_FACTS, Session
from aidememo_store.work.handoffs.values import PACKET_FACTS
from aidememo_store.work.sessions.tree import as_tree
from aidememo_tui.cli.commands import handoff_options, session_progress
from aidememo_tui.cli.commands.session_forget import forget
from aidememo_tui.cli.commands.session_start import start
from aidememo_tui.cli.files import Output, deliver, deliver_made
from aidememo_tui.cli.options import DEFAULTS, Limit, Options, SessionId, examples
from aidememo_tui.cli.output import (
    Column,
    Styled,
    notify,
    on_terminal,
    print_json,
    print_table,
    say,
)
from aidememo_tui.cli.views.cells import listed_id, time_writer
from aidememo_tui.cli.views.tracking import print_aside

app = App(name="session", help_epilogue="")
app.command(start, help_epilogue=examples("session start --recent-days 3"))
app.command(session_progress.app)
app.command(forget, help_epilogue=examples("session forget 7K2M9Q"))

IncludeSuperseded = Annotated[bool, Parameter(help="Superseded facts too.")]


@app.command(help_epilogue=examples("""eval "$(aidememo session new 'Fix Redis timeout')\""""))
def new(
    topic: Annotated[str, Parameter(help="What the work is about.")],
    /,
    *,
    options: Options = DEFAULTS,
) -> None:
    """Start a session, and print the exports that put a shell in it."""
    with options.connect() as memory:
        session, _, notices, _ = memory.store.sessions.start(memory.caller, topic)
        if starts := memory.store.repo.starts_in(memory.directory):
            starts.record_soon(memory.caller, session, memory.directory)
            starts.wait()
    notify(notices)
    _print_exports(options, "session", session, {})


@app.command(help_epilogue=examples('eval "$(aidememo session resume 7K2M9Q)"'))
def resume(
    session: Annotated[str, Parameter(help="Whole id, short id, a unique prefix, or name.")],
    /,
    *,
    options: Options = DEFAULTS,
) -> None:
    """Print the exports that put a shell in a session. Its progress goes to stderr."""
    with options.connect() as memory:
        found = memory.store.sessions.get(memory.caller, session)
        checklist = memory.store.work.checkpoints.checklist(memory.caller, found.id)
    env = {"AIDEMEMO_SESSION_ID": found.id, "AIDEMEMO_SOURCE_ID": found.source_id}
    progress = progress_shapes.progress(checklist) if checklist else None
    _print_exports(options, "resume", found, {"env": env, "progress": progress})
    if checklist and not options.json:
        print_aside(checklist)


def _print_exports(options: Options, label: str, session: Session, more: Json) -> None:
    exports = session.resume.exports
    if options.json:
        keys = {"session_id": session.id, "topic": session.topic, "source_id": session.source_id}
        print_json({**keys, **more, "export": exports})
    else:
        # Only a line break could end the comment, and `one_line` leaves none.
        comment = f"# aidememo {label}: {one_line(session.topic)}\n# id: {session.id}"
        say(Styled(comment, "muted"), exports)


@app.command(help_epilogue=examples("session current"))
def current(*, options: Options = DEFAULTS) -> None:
    """Show the session that this shell is in."""
    with options.connect() as memory:
        session = memory.store.sessions.get(memory.caller) if memory.caller.session_id else None
    if options.json:
        print_json(session and {"session_id": session.id, **_summary(session)})
    elif session:
        topic = one_line(session.topic)
        say(f"session: {session.id}", f"topic: {topic}", f"facts: {session.fact_count}")
    else:
        say('No current session. Start one with: eval "$(aidememo session new TOPIC)"')


@app.command(
    name="list", help_epilogue=examples("session list -l 5", "session list --file pool.py")
)
def list_sessions(
    *,
    limit: Limit = 20,
    file: Annotated[
        str | None, Parameter(metavar="PATH", help="Those that touched or cite this file.")
    ] = None,
    options: Options = DEFAULTS,
) -> None:
    """List sessions and agents' conversations, the latest first, children under their parents."""
    with options.connect() as memory:
        sessions = memory.store.sessions.recent(memory.caller, limit, file)
    if options.json:
        print_json(list(map(_as_entity, sessions)))
    elif on_terminal():
        when = time_writer()
        columns = (
            Column("ID", "id"),
            Column("Title", wraps=True),
            Column("Holds", right=True),
            Column("By", from_width=100),
            Column("Source", "muted", from_width=100),
            Column("Active", "muted"),
            Column("State"),
        )
        rows = [
            (
                listed_id(s.id),
                # A table's cell loses its leading spaces.
                branch.replace("  ", "· ") + s.title,
                s.size,
                s.actor_id or "",
                s.source_id or "",
                when(s.active_at),
                Styled("closed", "muted") if s.closed else "" if s.conversation else "open",
            )
            for branch, s in as_tree(sessions)
        ]
        print_table(columns, rows, "No sessions yet. Start one with 'aidememo workflow start'.")
    else:
        for s in sessions:
            size = s.size if s.conversation else f"{s.fact_count} facts"
            say(f"{s.id} ({size}){' closed' * s.closed}\t{one_line(s.title)}")


@app.command(help_epilogue=examples("session close 7K2M9Q"))
def close(session: SessionId = None, /, *, options: Options = DEFAULTS) -> None:
    """Mark a session's work as over. A new fact reopens it."""
    _set_closed(options, session, closed=True)


@app.command(help_epilogue=examples("session reopen 7K2M9Q"))
def reopen(session: SessionId = None, /, *, options: Options = DEFAULTS) -> None:
    """Mark a closed session as open again."""
    _set_closed(options, session, closed=False)


def _set_closed(options: Options, session_id: str | None, closed: bool) -> None:
    with options.connect() as memory:
        session = memory.store.sessions.close(memory.caller, session_id, closed)
    options.report(
        {"session_id": session.id, **_summary(session)},
        f"{'Closed' if closed else 'Reopened'} {session.id}",
    )


def _summary(session: Session) -> Json:
    return {
        "topic": session.topic,
        "fact_count": session.fact_count,
        "created_at": session.created_at,
        "active_at": session.active_at,
        "source_id": session.source_id,
        "parent_id": session.parent_id,
        "closed": session.closed,
        **shapes.conversation(session),
    }


def _as_entity(session: Session) -> Json:
    """Shape a session as an entity, which is how AideMemo lists it."""
    entity_id = session.id.removeprefix(SESSION_PREFIX)
    entity = {"id": entity_id, "name": session.id, "entity_type": "session", "tags": []}
    return {**entity, **_summary(session)}


@app.command(help_epilogue=examples("session canvas", "session canvas 7K2M9Q -o canvas.md"))
def canvas(
    session: SessionId = None,
    /,
    *,
    limit: Limit = CANVAS_FACTS,
    include_superseded: IncludeSuperseded = False,
    output: Output = None,
    options: Options = DEFAULTS,
) -> None:
    """Show a session's story: who did what, then its facts in order."""
    arguments = {"session": session, "limit": limit, "include_superseded": include_superseded}
    deliver(options, output, "session_canvas", **arguments)


@app.command(help_epilogue=examples("session export 7K2M9Q -o review.md"))
def export(
    session: SessionId = None, /, *, output: Output = None, options: Options = DEFAULTS
) -> None:
    """Write a whole session as one Markdown report, such as for an incident review."""

    def make(memory: Connection) -> Json:
        report = memory.store.sessions.report(memory.caller, session)
        return {"content": report, "bytes": len(report.encode())}

    deliver_made(options, output, make)


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class PacketFlags:
    """What goes into a packet, named as aidememo_handoff names it."""

    to_actor: Annotated[str | None, Parameter(help="The recipient, such as oncall.")] = None
    from_actor: Annotated[str | None, Parameter(help="The sender. Default: your actor.")] = None
    focus: Annotated[str | None, Parameter(help="What to do next.")] = None
    done_when: Annotated[str | None, Parameter(help="How to tell that it is done.")] = None
    note: Annotated[str | None, Parameter(metavar="TOPIC", help="Enclose this note.")] = None
    behaviors: Annotated[
        bool, Parameter(help="Enclose the behaviors that the session's changes touch.")
    ] = False
    dispatch: Annotated[bool, Parameter(help="Send it.")] = False
    from_route: Annotated[
        str | None, Parameter(name="--from", help="The sender's kind, as AGENT or AGENT/PROFILE.")
    ] = None
    to_route: Annotated[
        str | None, Parameter(name="--to", help="The recipient's kind, as AGENT or AGENT/PROFILE.")
    ] = None
    from_agent: Annotated[str | None, Parameter(help="The AGENT of --from.")] = None
    from_profile: Annotated[str | None, Parameter(help="The PROFILE of --from.")] = None
    to_agent: Annotated[str | None, Parameter(help="The AGENT of --to.")] = None
    to_profile: Annotated[str | None, Parameter(help="The PROFILE of --to.")] = None
    limit: Limit = PACKET_FACTS
    include_superseded: IncludeSuperseded = False


_NO_FLAGS = PacketFlags()


@app.command(
    help_epilogue=examples("session handoff --to-actor oncall --focus 'Watch p99' --dispatch")
)
def handoff(
    session: SessionId = None,
    /,
    *,
    flags: PacketFlags = _NO_FLAGS,
    output: Output = None,
    options: handoff_options.HandoffFlags = handoff_options.DEFAULTS,
) -> None:
    """Show the packet that a receiver would get; --dispatch sends it."""
    packet = deliver(options, output, "handoff", session=session, **asdict(flags))
    if output and not options.json:
        say(f"Resume: {packet['resume']['command']}")
    if flags.dispatch and not options.json:
        route = f"{packet['from_actor'] or 'you'} -> {packet['to_actor']}"
        lead = "Queued" if packet.get("queued") else "Assignment"
        say(f"{lead}: {route} [{packet['handoff_id']}]")
