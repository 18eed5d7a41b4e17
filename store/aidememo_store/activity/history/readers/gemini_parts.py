"""Takes apart the texts in Gemini CLI's messages, where it mixes its own with the others."""

import re
from collections.abc import Iterator
from typing import Any

from aidememo_store.activity.history.readers.reader import Record

_ADDED_BY_THE_CLIENT = re.compile(r"<(hook_context|session_context|loaded_context)>.*?</\1>", re.S)
_REFERENCED_FILES = "--- Content from referenced files ---"
_WRITTEN_BY_THE_CLIENT = re.compile(
    r"(?:System: )?Please continue\.$|System: Potential loop|This is the Gemini CLI\."
    r"|Here is (?:a summary of changes in )?the user's editor context|Background execution update:"
    r"|I ran the following shell command:|.*<state_snapshot>",
    re.DOTALL,
)
_STEERING = re.compile(r"User (?:steering update|hints):\n<user_input>(.*)</user_input>", re.DOTALL)
_OUTPUT = re.compile(r"^(?:Output|Stdout): ", re.MULTILINE)
_EXIT_CODE = re.compile(
    r"(?:\nError: \(none\))?\n(?:Exit Code: (?:(-?\d{1,10})|\(none\))|Signal: \w+)"
    r"(?=\n(?:Signal|Background PIDs|Process Group PGID): |\s*(?:</untrusted_context>\s*)?\Z)"
)


def texts(content: object) -> list[str]:
    """Return the texts of a message's parts, without the model's thoughts."""
    given: list[Any] = content if isinstance(content, list) else [content or ""]
    parts = [{"text": part} if isinstance(part, str) else part for part in given]
    return [part["text"] for part in parts if "text" in part and not part.get("thought")]


def typed_parts(content: object) -> list[str]:
    """Return the parts of a user's message that a person wrote."""
    typed = []
    for part in texts(content):
        part, files, _ = _ADDED_BY_THE_CLIENT.sub("", part).partition(_REFERENCED_FILES)
        if steering := _STEERING.match(part):
            part = steering[1]
        if (part := part.strip()) and not _WRITTEN_BY_THE_CLIENT.match(part):
            typed.append(part)
        if files:
            break
    return typed


def strings_in(report: object) -> Iterator[str]:
    """Give the texts of a subagent's report, whose shape is its own."""
    if isinstance(report, str):
        yield report
    elif isinstance(report, dict | list):
        for inner in report.values() if isinstance(report, dict) else report:
            yield from strings_in(inner)


def command_end(result: list[Record]) -> tuple[int | None, str] | None:
    """Return a command's exit status and output, or None if it was refused."""
    answers = [part["functionResponse"] for part in result if "functionResponse" in part]
    text = "\n".join(str(value) for answer in answers for value in answer["response"].values())
    if not (start := _OUTPUT.search(text)):
        return (None, "") if "Command moved to background" in text else None
    output = _ADDED_BY_THE_CLIENT.sub("", text[start.end() :])
    if end := _EXIT_CODE.search(output):
        return int(end[1]) if end[1] else None, output[: end.start()]
    # Newer versions name a code only if it is not 0.
    return 0, output
