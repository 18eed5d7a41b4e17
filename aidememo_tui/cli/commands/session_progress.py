"""`aidememo session progress`."""

from dataclasses import asdict, dataclass
from typing import Annotated, Literal

from cyclopts import App, Parameter

from aidememo_mcp.tools import progress_shapes
from aidememo_mcp.tools.progress_actions import PROGRESS_UPDATE
from aidememo_store.base.limits import LARGEST_COUNT
from aidememo_store.base.text import one_line
from aidememo_store.work.tracking.values import HISTORY_LENGTH
from aidememo_tui.cli.calls import reply_of
from aidememo_tui.cli.options import ANY_SPELLING, DEFAULTS, Limit, Options, examples
from aidememo_tui.cli.output import Styled, print_json, say
from aidememo_tui.cli.views.tracking import checklist_lines, headline, print_history

app = App(
    name="progress", help="Keep a checkpoint of what is done, next and blocked.", help_epilogue=""
)

Named = Annotated[str | None, Parameter(help="Id or name. Default: AIDEMEMO_SESSION_ID.")]
_NOTHING = "No progress yet. Record some with 'aidememo session progress update'."


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class ProgressFlags:
    completed: Annotated[list[str] | None, Parameter(help="A finished item. Repeat it.")] = None
    in_progress: Annotated[str | None, Parameter(help="The item being worked on.")] = None
    next: Annotated[
        list[str] | None, Parameter(help="An item to come. Repeat it; they replace the list.")
    ] = None
    blocked: Annotated[
        list[str] | None, Parameter(help="'ITEM: REASON'. Repeat it; they replace the list.")
    ] = None
    summary: Annotated[str | None, Parameter(help="Where the work stands.")] = None
    last_action: Annotated[str | None, Parameter(help="What was just done.")] = None
    total: Annotated[int | None, Parameter(help="How many items there will be.")] = None
    status: Annotated[
        Literal["active", "paused", "completed", "failed"] | None,
        ANY_SPELLING,
        Parameter(help="Completed needs every feature to be verified."),
    ] = None


_UNCHANGED = ProgressFlags()


@app.command(
    help_epilogue=examples(
        'eval "$(aidememo session progress create auth --next login --next logout)"'
    )
)
def create(
    name: Annotated[str, Parameter(help="It works wherever a session's id does.")],
    /,
    *,
    fields: ProgressFlags = _UNCHANGED,
    options: Options = DEFAULTS,
) -> None:
    """Start a session with this name, and print the exports that put a shell in it."""
    reply = options.call("track", action="progress_create", name=name, **asdict(fields))
    options.report(
        reply, Styled(f"# aidememo session: {one_line(reply['name'])}", "muted"), reply["export"]
    )


@app.command(
    help_epilogue=examples(
        "session progress update auth --completed login --in-progress logout",
        "session progress update --blocked 'sso: no test tenant' --next ''",
    )
)
def update(
    session: Named = None, /, *, fields: ProgressFlags = _UNCHANGED, options: Options = DEFAULTS
) -> None:
    """Change a session's checkpoint. What you leave out stays, and '' clears a text or a list."""
    arguments = {"action": "progress_update", "session_id": session, **asdict(fields)}
    with options.connect() as memory:
        done = memory.perform(PROGRESS_UPDATE, arguments)
        reply, saved = reply_of(PROGRESS_UPDATE, done), done.value
    options.report(
        reply, f"{'Saved' if saved.changed else 'Unchanged'}: {headline(saved.checkpoint)}"
    )


@app.command(help_epilogue=examples("session progress show auth"))
def show(session: Named = None, /, *, options: Options = DEFAULTS) -> None:
    """Show a session's checkpoint and its features."""
    with options.connect() as memory:
        checklist = memory.store.work.checkpoints.checklist(memory.caller, session, LARGEST_COUNT)
    lines = checklist_lines(checklist) if checklist else [Styled(_NOTHING, "muted")]
    options.report(progress_shapes.progress(checklist), *lines)


@app.command(help_epilogue=examples("session progress history auth -l 5"))
def history(
    session: Named = None, /, *, limit: Limit = HISTORY_LENGTH, options: Options = DEFAULTS
) -> None:
    """List who changed what in a checkpoint, newest first."""
    with options.connect() as memory:
        updates = memory.store.work.checkpoints.history(memory.caller, session, limit)
    if options.json:
        print_json(progress_shapes.history(updates)["history"])
    elif updates:
        print_history(updates)
    else:
        say(Styled(_NOTHING, "muted"))
