"""The note actions of aidememo_track."""

from aidememo_mcp.parameters import Arguments, Parameter, count, flag, text
from aidememo_mcp.tool import Call, Json, ToolAction

PARAMETERS: dict[str, Parameter] = {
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


def _run(call: Call, args: Arguments) -> Json:
    # Loaded on use, because every command that calls any tool imports this module.
    from aidememo_mcp.tools import note_actions

    reply: Json = getattr(note_actions, args.action)(call, args)
    return reply


ACTIONS: dict[str, ToolAction] = {
    "note_save": ToolAction(_run, ("topic",)),
    "note_show": ToolAction(_run),
    "note_list": ToolAction(_run),
}
