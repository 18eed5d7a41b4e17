"""Turns an agent's output, as it arrives, into lines that are safe to show."""

import time
from collections.abc import Callable, Iterator
from typing import Any

from aidememo_agent.lane.process import KEPT_BYTES, Stream
from aidememo_agent.lane.report import parsed, plain
from aidememo_store.text import one_line, shorten

Watcher = Callable[[list[str]], None]

LINES_KEPT = 2000
STEP, ANSWER = "▸ ", "  └ "
_LONGEST_LINE = 2000
_SUBJECTS = "command", "file_path", "pattern", "query", "description"
_BREATH_SECONDS = 0.02


class Transcript:
    def __init__(self, watcher: Watcher, events: bool) -> None:
        """With `events`, stdout is Claude Code's stream of JSON."""
        self._watcher, self._events = watcher, events
        self._unfinished = {"stdout": b"", "stderr": b""}

    def feed(self, stream: Stream, chunk: bytes) -> None:
        """An empty chunk ends the stream."""
        *whole, rest = (self._unfinished[stream] + chunk).split(b"\n")
        if rest and (not chunk or len(rest) > KEPT_BYTES):
            whole, rest = [*whole, rest], b""
        self._unfinished[stream] = rest
        lines: list[str] = []
        for raw in whole[-LINES_KEPT:]:
            text = raw.decode(errors="replace")
            event = parsed(text) if self._events and stream == "stdout" else None
            lines += _told(event) if isinstance(event, dict) and "type" in event else [text]
        if lines:
            self._watcher([_shown(line) for line in lines[-LINES_KEPT:]])
            # A flood of output must leave the watcher time to draw.
            time.sleep(_BREATH_SECONDS)


def _shown(line: str) -> str:
    """Of a line that redraws itself, such as a progress bar, only the last state."""
    last = line.rstrip().rpartition("\r")[2]
    return plain(shorten(last, _LONGEST_LINE)).expandtabs(4)


def _told(event: dict[str, Any]) -> Iterator[str]:
    message = event.get("message")
    for block in _blocks(message.get("content") if isinstance(message, dict) else None):
        match block:
            case {"type": "text", "text": str(text)}:
                yield from text.split("\n")
            case {"type": "tool_use", "name": str(name), "input": dict(given)}:
                subject = next((given[key] for key in _SUBJECTS if key in given), "")
                yield f"{STEP}{name} {one_line(str(subject), 300)}"
            case {"type": "tool_result", "content": content}:
                parts = (str(part.get("text", "")) for part in _blocks(content))
                if said := content if isinstance(content, str) else " ".join(parts):
                    yield ANSWER + one_line(plain(said), 200)


def _blocks(content: object) -> list[dict[str, Any]]:
    return [one for one in content if isinstance(one, dict)] if isinstance(content, list) else []
