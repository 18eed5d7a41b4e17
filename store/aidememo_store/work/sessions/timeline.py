"""Puts a session's facts and handoff steps in order, in chapters."""

from datetime import tzinfo
from typing import NamedTuple

from aidememo_store.base.times import MINUTE, to_datetime
from aidememo_store.memory.sessions.values import Thread, ThreadEntry
from aidememo_store.work.handoffs.values import HandoffEvent
from aidememo_store.work.sessions import story

_PAUSE = 30 * MINUTE


class Chapter(NamedTuple):
    """One actor's unbroken stretch of work, or one step of a handoff with what was said."""

    num: int
    """The change that began it."""
    role: str
    """As for a node of the story."""
    heading: str
    at: int
    entries: list[ThreadEntry]
    remarks: tuple[str, ...] = ()
    """A handoff's focus, or what to bear in mind about a step."""


class Timeline(NamedTuple):
    thread: Thread
    nodes: dict[str, story.StoryNode]
    chapters: list[Chapter]


def timeline_of(thread: Thread, events: list[HandoffEvent]) -> Timeline:
    unplaced = {entry.fact.id: entry for entry in thread.entries}
    # Steps from before the first fact that was loaded belong with the facts that were not.
    since = thread.entries[0].occurrence.num if thread.omitted and thread.entries else 0
    steps = []
    for event in events:
        for node in story.handoff_nodes([event]) if event.num > since else ():
            said = [unplaced.pop(fact.id) for fact in node.facts if fact.id in unplaced]
            heading, *remarks = node.lines[: len(node.lines) - len(said)]
            steps.append(Chapter(event.num, node.role, heading, event.at, said, tuple(remarks)))
    chapters: list[Chapter] = []
    for one in sorted([*steps, *map(_chapter_of, unplaced.values())], key=lambda one: one.num):
        if chapters and _continues(chapters[-1], one, thread.zone):
            chapters[-1].entries.extend(one.entries)
        else:
            chapters.append(one)
    return Timeline(thread, story.tell(thread, events), chapters)


def _chapter_of(entry: ThreadEntry) -> Chapter:
    written = entry.occurrence
    author = story.who(written.actor_id, written.person)
    return Chapter(written.num, "work", author, written.at, [entry])


def _continues(chapter: Chapter, one: Chapter, zone: tzinfo) -> bool:
    if not (chapter.role == one.role == "work" and chapter.heading == one.heading):
        return False
    last = chapter.entries[-1].occurrence.at
    if last // MINUTE == one.at // MINUTE:
        return True
    days = {to_datetime(at).astimezone(zone).date() for at in (last, one.at)}
    return one.at - last < _PAUSE and len(days) == 1
