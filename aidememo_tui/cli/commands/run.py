"""`aidememo run`."""

import json
from typing import Annotated

from cyclopts import App, Parameter

from aidememo_mcp import shapes
from aidememo_store.base.text import comma_separated, plural
from aidememo_store.work.learning.values import Ending, RunStatus
from aidememo_tui.cli.options import (
    ANY_SPELLING,
    DEFAULTS,
    FactsUsed,
    Limit,
    Options,
    OutcomeName,
    SessionId,
    examples,
    json_object,
)
from aidememo_tui.cli.output import Column, notify, print_fields, print_json
from aidememo_tui.cli.views.cells import time_writer

app = App(name="run", help_epilogue="")

RunId = Annotated[str, Parameter(name="ID", help="The run.")]
Object = Annotated[str | None, Parameter(metavar="JSON", help="An object to keep with it.")]
Error = Annotated[str | None, Parameter(help="What went wrong.")]
_COLUMNS = (
    Column("Run", "id", wraps=True),
    Column("Status"),
    Column("Actor"),
    Column("Task", from_width=80),
    Column("Facts", right=True),
    Column("Started", "muted"),
)


@app.command(help_epilogue=examples("run start deploy-41 --task-type deploy --facts-used 7K2M9Q"))
def start(
    run_id: Annotated[str | None, Parameter(name="ID", help="Default: a new one.")] = None,
    /,
    *,
    task_type: Annotated[str | None, Parameter(help="Such as deploy or review.")] = None,
    session: SessionId = None,
    facts_used: FactsUsed = (),
    options: Options = DEFAULTS,
) -> None:
    """Begin an attempt at a task."""
    with options.connect() as memory:
        run = memory.store.work.runs.start(
            memory.caller, run_id, task_type, session, comma_separated(facts_used)
        )
    options.report(shapes.run(run), f"Started run {run.run_id}")


@app.command(help_epilogue=examples("run complete deploy-41 --outcome failed --error 'No quota'"))
def complete(
    run_id: RunId,
    /,
    *,
    outcome: OutcomeName,
    facts_used: FactsUsed = (),
    error: Error = None,
    evaluation: Object = None,
    logs: Object = None,
    no_vote: Annotated[bool, Parameter(help="Leave the facts' votes alone.")] = False,
    no_reflect: Annotated[bool, Parameter(help="Write no lesson about a failure.")] = False,
    options: Options = DEFAULTS,
) -> None:
    """End a run. It votes on the facts that it used, and a failure leaves a lesson."""
    kept = json_object(evaluation, "--evaluation"), json_object(logs, "--logs")
    ending = Ending(outcome, comma_separated(facts_used), *kept, error, not no_vote, not no_reflect)
    _finish(options, run_id, ending)


@app.command(help_epilogue=examples("run abort deploy-41 --error 'Timed out'"))
def abort(run_id: RunId, /, *, error: Error = None, options: Options = DEFAULTS) -> None:
    """End a run that says nothing about its facts, such as one that timed out."""
    _finish(options, run_id, Ending("abort", error=error))


@app.command(help_epilogue=examples("run show deploy-41"))
def show(run_id: RunId, /, *, options: Options = DEFAULTS) -> None:
    """Show one run."""
    with options.connect() as memory:
        run, when = memory.store.work.runs.get(memory.caller, run_id), time_writer()
    if options.json:
        return print_json(shapes.run(run))
    kept = {"Evaluation": run.evaluation, "Logs": run.logs}
    return print_fields(
        {
            "Run": run.run_id,
            "Status": run.status,
            "Actor": run.actor_id,
            "Task": run.task_type,
            "Session": run.session_id,
            "Handoff": run.handoff_id,
            "Started": when(run.started_at),
            "Finished": None if run.finished_at is None else when(run.finished_at),
            "Facts used": ", ".join(run.facts_used),
            "Reflection": ", ".join(run.reflection_ids),
            **{label: json.dumps(v, ensure_ascii=False) for label, v in kept.items() if v},
        }
    )


@app.command(name="list", help_epilogue=examples("run list --status failed"))
def list_runs(
    *,
    status: Annotated[RunStatus | None, ANY_SPELLING, Parameter(help="Only these.")] = None,
    from_actor: Annotated[str | None, Parameter(help="Only this actor's.")] = None,
    session: Annotated[str | None, Parameter(help="Only this session's.")] = None,
    limit: Limit = 20,
    options: Options = DEFAULTS,
) -> None:
    """List runs, newest first."""
    with options.connect() as memory:
        runs, when = memory.store.work.runs, time_writer()
        found = runs.newest(
            memory.caller, limit, status=status, actor_id=from_actor, session_id=session
        )
    rows = [
        (
            r.run_id,
            r.status,
            r.actor_id,
            r.task_type or "",
            str(len(r.facts_used)),
            when(r.started_at),
        )
        for r in found
    ]
    empty = "No runs. Begin one with 'aidememo run start'."
    options.report_table(list(map(shapes.run, found)), _COLUMNS, rows, empty)


def _finish(options: Options, run_id: str, ending: Ending) -> None:
    with options.connect() as memory:
        run, votes, notices = memory.store.work.runs.finish(memory.caller, run_id, ending)
    notify(notices)

    voted = f"; voted on {plural(votes, 'fact')}" if votes else ""
    reflected = "".join(f"; its reflection is fact {one}" for one in run.reflection_ids)
    shape = shapes.run(run) | {"votes": votes}
    options.report(shape, f"Run {run.run_id} {run.status}{voted}{reflected}")
