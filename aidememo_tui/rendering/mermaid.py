"""Draws Mermaid diagrams with termaid, in a process that can be ended if it takes too long."""

import json
import re
import subprocess
import sys
from collections import OrderedDict
from typing import NamedTuple

from rich.text import Text

from aidememo_store.base.text import one_line, printable

PATIENCE_SECONDS = 4
_LONGEST_SOURCE = 20_000
_MOST_ROWS = 1000
_KEPT = 256
# -P keeps a repository's own termaid.py from being run instead.
_COMMAND = sys.executable, "-P", "-X", "utf8", "-m", "termaid"
_OPTIONS = "--gap=3 --padding-x=2 --format=styled-json --diagnostics-format=json"
_SIDEWAYS = re.compile(r"^(\s*(?:flowchart|graph)\s+)(?:LR|RL)\b", re.MULTILINE)
_STYLES = {
    "node": "diagram.box",
    "class": "diagram.box",
    "nodestyle": "diagram.box",
    "section": "diagram.box",
    "edge": "diagram.line",
    "linkstyle": "diagram.line",
    "subgraph": "diagram.line",
    "subgraphstyle": "diagram.line",
    "arrow": "diagram.arrow",
    "bold_label": "text.strong",
    "subgraph_label": "text.strong",
    "italic_label": "text.em",
    "edge_label": "text.em",
}


class Drawing(NamedTuple):
    lines: list[Text]
    problem: str = ""
    """Why there are no lines."""

    @property
    def width(self) -> int:
        return max((line.cell_len for line in self.lines), default=0)


class Diagram(NamedTuple):
    source: str
    width: int
    """The room that it had."""
    drawing: Drawing | None

    @property
    def is_too_wide(self) -> bool:
        return bool(self.drawing and self.drawing.width > self.width)


_drawn: OrderedDict[tuple[str, int], Drawing] = OrderedDict()


def already_drawn(source: str, width: int) -> Drawing | None:
    """What `draw` gave, for a caller that must not wait."""
    return _drawn.get((source, width))


def draw(source: str, width: int) -> Drawing:
    """Draw a diagram within the width if it can be. It may come out wider."""
    if (drawing := already_drawn(source, width)) is None:
        drawing = _run(source, width)
        if drawing.width > width and (upright := _SIDEWAYS.sub(r"\1TD", source, 1)) != source:
            turned = _run(upright, width)
            drawing = turned if 0 < turned.width <= width else drawing
        _drawn[source, width] = drawing
        if len(_drawn) > _KEPT:
            _drawn.popitem(last=False)
    return drawing


def _run(source: str, width: int) -> Drawing:
    if len(source) > _LONGEST_SOURCE:
        return Drawing([], f"it is longer than {_LONGEST_SOURCE:,} characters")
    command = [*_COMMAND, *_OPTIONS.split(), f"--width={width}", f"--max-height={_MOST_ROWS}"]
    try:
        done = subprocess.run(
            command, input=source, capture_output=True, encoding="utf-8", timeout=PATIENCE_SECONDS
        )
    except subprocess.TimeoutExpired:
        return Drawing([], f"it took more than {PATIENCE_SECONDS} seconds")
    except OSError as error:
        return Drawing([], str(error.strerror))
    if done.returncode or not done.stdout:
        return Drawing([], _problem(done.stderr))
    lines = [
        Text.assemble(*((printable(chunk["text"]), _style(chunk["style"])) for chunk in chunks))
        for chunks in json.loads(done.stdout)["lines"]
    ]
    return Drawing(lines, "" if lines else "it is empty")


def _problem(diagnostics: str) -> str:
    last = diagnostics.strip().rpartition("\n")[2]
    message = json.loads(last)["message"] if last.startswith("{") else last or "it is empty"
    return one_line(message.partition(". ")[0].rstrip("."), 120)


def _style(key: str) -> str:
    return "" if key.endswith(":text") else _STYLES.get(key.partition(":")[0], "")
