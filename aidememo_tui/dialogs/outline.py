"""A session's outline, to jump by."""

import re
from collections.abc import Iterator

from textual.content import Content

from aidememo_store.work.sessions.timeline import Timeline
from aidememo_tui import look
from aidememo_tui.dialogs.picker import Choice, Picker
from aidememo_tui.panes.canvas_blocks import chapter_key
from aidememo_tui.panes.canvas_lines import chapter_heading, chapter_size

_LANDMARKS = "decision", "lesson", "error", "question"
_HEADING = re.compile(r"\A\s*#{1,6} +(.+)")


def outline_picker(timeline: Timeline) -> Picker:
    """It gives the key of the chosen block."""
    return Picker("Outline", list(_choices(timeline))).add_class("-large")


def _choices(timeline: Timeline) -> Iterator[Choice]:
    """Each chapter, over its decisions, lessons, errors and questions, and what has a title."""
    yield Choice(next(iter(timeline.nodes)), Content.styled("Story", "bold"))
    for chapter in timeline.chapters:
        about = look.muted(chapter_size(chapter), look.moment(chapter.at, timeline.thread.zone))
        heading = Content("  ").join([chapter_heading(chapter), *map(look.line, chapter.remarks)])
        yield Choice(chapter_key(chapter), heading, about)
        for fact in (entry.fact for entry in chapter.entries if not entry.is_ticket):
            title = fact.title or ((found := _HEADING.match(fact.content)) and found[1])
            if title or fact.fact_type in _LANDMARKS:
                yield Choice(fact.id, look.fact_line(fact, look.line(title)).pad_left(2))
