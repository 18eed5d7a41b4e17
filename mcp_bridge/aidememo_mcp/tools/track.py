"""aidememo_track."""

from importlib import import_module

from aidememo_mcp.parameters import REQUIRED, Arguments, choice, count, flag, text
from aidememo_mcp.tool import FORMAT, Call, Json, Reply, ToolAction, chosen, tool
from aidememo_mcp.tools import progress, runs

NOTE_PARAMETERS = {
    "topic": text("Names a note. note_show without it gives a template"),
    "text": text(aliases=("content",), keeps_empty=True),
    "resume": flag("note_show: add what changed in git since"),
    "prev": flag(),
    "done": flag("note_save: unlist it"),
    "repo": text(listed=False),
    "version": count(listed=False),
    "all_repos": flag(aliases=("all",), listed=False),
    "include_removed": flag(listed=False),
}


def _in(module: str, *needs: str) -> ToolAction:
    """An action that is the function of its name in a module, which loads on first use."""

    def run(call: Call, args: Arguments) -> Json:
        reply: Json = getattr(import_module(f"{__package__}.{module}"), args.action)(call, args)
        return reply

    return ToolAction(run, needs)


_ACTIONS = {
    "session_list": _in("progress_actions"),
    "progress_create": _in("progress_actions", "name"),
    "progress_update": _in("progress_actions"),
    "progress_get": _in("progress_actions"),
    "feature_create": _in("progress_actions", "feature_id"),
    "feature_update": _in("progress_actions", "feature_id"),
    "feature_complete": _in("progress_actions", "feature_id", "verified_by"),
    "feature_list": _in("progress_actions"),
    **runs.ACTIONS,
    "note_save": _in("note_actions", "topic"),
    "note_show": _in("note_actions"),
    "note_list": _in("note_actions"),
}


@tool(
    "Track work: sessions, their progress checkpoints, features that are complete only once "
    "someone has verified them, runs, whose outcome votes on the facts that they used, and notes "
    "that carry a task to a later session.",
    read_only=False,
    action=choice(tuple(_ACTIONS), default=REQUIRED),
    **progress.PARAMETERS,
    **runs.PARAMETERS,
    **NOTE_PARAMETERS,
    file=text(listed=False),
    format=FORMAT,
)
def track(call: Call, args: Arguments) -> Reply:
    return chosen(_ACTIONS, args).run(call, args)
