"""The edit guard in the words of Claude Code's hooks. No answer grants a permission."""

from pathlib import Path
from typing import Any, NamedTuple, Self

from aidememo_store.base.documents import load_json
from aidememo_store.base.errors import InvalidInput
from aidememo_store.repo.guard.rules import Guard

BEFORE, AFTER, AFTER_FAILURE = "PreToolUse", "PostToolUse", "PostToolUseFailure"
SHELL = "Bash"
# Each tool that edits, and its argument that names the file.
EDITORS = dict.fromkeys(("Edit", "Write", "MultiEdit"), "file_path")
EDITORS["NotebookEdit"] = "notebook_path"


class ToolEvent(NamedTuple):
    name: str
    session_id: str
    call_id: str
    tool: str
    directory: Path
    file: Path | None

    @classmethod
    def read(cls, given: bytes) -> Self:
        try:
            event = load_json(given, "the hook's input")
            name, session_id = event["hook_event_name"], event["session_id"]
            tool = event["tool_name"]
            directory, file = Path(event.get("cwd") or Path.cwd()), None
            if tool in EDITORS:
                file = directory / Path(event["tool_input"][EDITORS[tool]]).expanduser()
        except KeyError as error:
            raise InvalidInput(f"the hook's input lacks {error}") from None
        except (ValueError, TypeError):
            raise InvalidInput("the input is not the JSON of a Claude Code tool hook") from None
        return cls(name, session_id, event.get("tool_use_id") or str(file), tool, directory, file)


def answer(guard: Guard, event: ToolEvent) -> dict[str, Any] | None:
    """Return the guard's answer to an event. None leaves it to the agent's own permission rules."""
    reason = notice = None
    if event.file and event.name == BEFORE:
        reason = guard.before_edit(event.call_id, event.file)
    elif event.file and event.name == AFTER:
        notice = guard.after_edit(event.call_id, event.file)
    elif event.tool == SHELL and event.name == BEFORE:
        guard.before_command(event.call_id, event.directory)
    elif event.tool == SHELL and event.name in (AFTER, AFTER_FAILURE):
        notice = guard.after_command(event.call_id)
    if reason:
        output = {"permissionDecision": "deny", "permissionDecisionReason": reason}
    elif notice:
        output = {"additionalContext": notice}
    else:
        return None
    return {"hookSpecificOutput": {"hookEventName": event.name, **output}}
