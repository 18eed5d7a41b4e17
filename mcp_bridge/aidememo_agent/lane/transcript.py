"""Turns an agent's output, as it arrives, into lines that are safe to show.

On stdout, both agents print an event in JSON on each line.
"""

import time
from collections.abc import Callable, Iterator
from typing import Any

from aidememo_agent.lane.memory_calls import MemoryCalls
from aidememo_agent.lane.process import KEPT_BYTES, Stream
from aidememo_agent.lane.report import parsed, plain
from aidememo_store.base.text import one_line, shorten

Watcher = Callable[[list[str]], None]

LINES_KEPT = 2000
STEP, ANSWER = "▸ ", "  └ "
_LONGEST_LINE = 2000
_SUBJECTS = "command", "file_path", "pattern", "query", "description"
_PAUSE_SECONDS = 0.02


class Transcript:
    def __init__(self, watcher: Watcher | None, memory_calls: MemoryCalls) -> None:
        self._watcher, self._memory_calls = watcher, memory_calls
        self._unfinished = {"stdout": b"", "stderr": b""}

    def feed(self, stream: Stream, chunk: bytes) -> None:
        """Take the next piece of output. An empty one ends the stream."""
        *whole, rest = (self._unfinished[stream] + chunk).split(b"\n")
        if rest and (not chunk or len(rest) > KEPT_BYTES):
            whole, rest = [*whole, rest], b""
        self._unfinished[stream] = rest
        lines: list[str] = []
        for raw in whole[-LINES_KEPT:]:
            text = raw.decode(errors="replace")
            if event := _event_in(text) if stream == "stdout" else None:
                self._memory_calls.see(event)
            lines += _lines_of(event) if event else [text]
        if lines and self._watcher:
            self._watcher([_shown(line) for line in lines[-LINES_KEPT:]])
            # A flood of output must leave the watcher time to draw.
            time.sleep(_PAUSE_SECONDS)


def readable(stdout: str) -> str:
    """Put the events in an agent's output into words."""
    lines = ((line, _event_in(line)) for line in stdout.split("\n"))
    return "\n".join(
        told for line, event in lines for told in (_lines_of(event) if event else [line])
    )


def _event_in(line: str) -> dict[str, Any] | None:
    event = parsed(line) if line.startswith("{") else None
    return event if isinstance(event, dict) and "type" in event else None


def _shown(line: str) -> str:
    """Make a line safe to show. Of one that redraws itself, such as a bar, the last state stays."""
    last = line.rstrip().rpartition("\r")[2]
    return plain(shorten(last, _LONGEST_LINE)).expandtabs(4)


def _lines_of(event: dict[str, Any]) -> Iterator[str]:
    yield from _claude_lines(event)
    yield from _codex_lines(event)


def _codex_lines(event: dict[str, Any]) -> Iterator[str]:
    match event["type"], event.get("item", event):
        case "item.started", {"command": command}:
            yield STEP + one_line(str(command), 300)
        case "item.started", {"tool": str(tool), "arguments": given}:
            yield _step(tool, given if isinstance(given, dict) else {})
        case "item.completed", {"changes": changes}:
            yield from (_step("edit", {"file_path": one.get("path")}) for one in _blocks(changes))
        case "item.completed", {"aggregated_output": said} | {"result": {"content": said}}:
            yield from _answer(said)
        case "item.completed", {"error": {"message": said}}:
            yield from _answer(said)
        case "item.completed" | "error", {"text": str(text)} | {"message": str(text)}:
            yield from text.split("\n")


def _claude_lines(event: dict[str, Any]) -> Iterator[str]:
    message = event.get("message")
    for block in _blocks(message.get("content") if isinstance(message, dict) else None):
        match block:
            case {"type": "text", "text": str(text)}:
                yield from text.split("\n")
            case {"type": "tool_use", "name": str(name), "input": dict(given)}:
                yield _step(name, given)
            case {"type": "tool_result", "content": content}:
                yield from _answer(content)


def _step(tool: str, given: dict[str, Any]) -> str:
    subject = next((given[key] for key in _SUBJECTS if key in given), "")
    return f"{STEP}{tool} {one_line(str(subject), 300)}"


def _answer(content: object) -> Iterator[str]:
    parts = (str(part.get("text", "")) for part in _blocks(content))
    if said := content if isinstance(content, str) else " ".join(parts):
        yield ANSWER + one_line(plain(said), 200)


def _blocks(content: object) -> list[dict[str, Any]]:
    return [one for one in content if isinstance(one, dict)] if isinstance(content, list) else []
