"""The run actions of aidememo_track."""

from aidememo_mcp import shapes
from aidememo_mcp.parameters import Arguments, flag, mapping, text, texts
from aidememo_mcp.tool import Call, Json, ToolAction, with_notices
from aidememo_store.work.learning.values import Ending

PARAMETERS = {
    "run_id": text(),
    "task_type": text(),
    "facts_used": texts("Ids of the facts that you relied on"),
    "outcome": text("succeeded, failed or aborted"),
    "error": text("What went wrong"),
    "evaluation": mapping(listed=False),
    "logs": mapping(listed=False),
    "vote": flag(default=True, listed=False),
    "reflect": flag(default=True, listed=False),
}


def _start(call: Call, args: Arguments) -> Json:
    about = args.run_id, args.task_type, args.session_id, args.facts_used
    return {
        "run": shapes.run(call.store.work.runs.start(call.worker(args, args.session_id), *about))
    }


def _finish(call: Call, args: Arguments) -> Json:
    said = args.facts_used, args.evaluation, args.logs, args.error
    ending = Ending(args.outcome, *said, vote=args.vote, reflect=args.reflect)
    runs, caller = call.store.work.runs, call.caller
    # It may have begun under a handoff's role, or before that handoff was accepted.
    if runs.get(caller, args.run_id).actor_id != caller.actor_id:
        caller = call.worker(args, args.session_id)
    run, votes, notices = runs.finish(caller, args.run_id, ending)
    return with_notices({"run": shapes.run(run), "votes": votes}, notices)


ACTIONS = {
    "run_start": ToolAction(_start),
    "run_finish": ToolAction(_finish, ("run_id", "outcome")),
}
