"""Makes prompts and steps of the parts of OpenCode's messages."""

import re

from aidememo_store.activity.history.drafts import ConversationDraft
from aidememo_store.activity.history.readers.reader import Record
from aidememo_store.activity.history.readers.texts import exit_status, turn_key
from aidememo_store.base.times import is_in_calendar

# `opencode run` puts quotes round an argument that has a space.
_QUOTED = re.compile(r'"((?:\\"|[^"])*+)"')
_EDITORS = "edit", "write", "multiedit"


def add_prompt(draft: ConversationDraft, message: Record, parts: list[Record]) -> None:
    typed = [one["text"] for one in parts if one["type"] == "text" and not one.get("synthetic")]
    typed += [one["prompt"] for one in parts if one["type"] == "subtask"]
    text = "\n\n".join(typed).strip()
    if (quoted := _QUOTED.fullmatch(text)) and " " in text:
        text = quoted[1].replace('\\"', '"')
    if text:
        # A fork gives its copies new ids, but keeps their times. It does not copy subagents.
        key = message["id"] if draft.parent_id else turn_key(message["at"], text)
        draft.prompt(key, message["at"], text)


def add_step(draft: ConversationDraft, at: int, part: Record) -> None:
    if part["type"] == "text" and not part.get("synthetic"):
        draft.message(time_of(part, "end") or at, part["text"])
    elif part["type"] == "tool" and (state := part["state"])["status"] == "completed":
        tool, given, told = part["tool"], state["input"], state.get("metadata") or {}
        at = time_of(state, "end") or at
        if tool == "bash":
            # Plugins may add to the output that the model gets, but not to this one.
            output = told.get("output") or state["output"]
            draft.command(at, given["command"], exit_status(told.get("exit")), output)
        elif tool == "read" or tool in _EDITORS:
            draft.file(at, given["filePath"], edited=tool in _EDITORS)
        elif tool == "apply_patch":
            for file in told["files"]:
                for path in filter(None, [file["filePath"], file.get("movePath")]):
                    draft.file(at, path, edited=True)


def has_ended(part: Record) -> bool:
    match part:
        case {"type": "tool", "state": {"status": status}}:
            return status in ("completed", "error")
    return part.get("type") != "text" or bool(time_of(part, "end"))


def time_of(record: Record, name: str) -> int:
    return valid_time(times.get(name)) if isinstance(times := record.get("time"), dict) else 0


def valid_time(value: object) -> int:
    return value if isinstance(value, int) and value > 0 and is_in_calendar(value) else 0
