"""aidememo_track."""

from aidememo_mcp.parameters import REQUIRED, Arguments, choice
from aidememo_mcp.tool import Call, Reply, chosen, tool
from aidememo_mcp.tools import notes, progress, runs

_ACTIONS = progress.ACTIONS | runs.ACTIONS | notes.ACTIONS


@tool(
    "Track work: a session's progress checkpoint, features that are complete only once someone "
    "has verified them, runs, whose outcome votes on the facts that they used, and notes that "
    "carry a task to a later session.",
    read_only=False,
    action=choice(tuple(_ACTIONS), default=REQUIRED),
    **progress.PARAMETERS,
    **runs.PARAMETERS,
    **notes.PARAMETERS,
)
def track(call: Call, args: Arguments) -> Reply:
    return chosen(_ACTIONS, args).run(call, args)
