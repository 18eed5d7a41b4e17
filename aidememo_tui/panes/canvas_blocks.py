"""The blocks of a canvas that the cursor can rest on, and which of them are folded."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from aidememo_store.base.ids import short_id
from aidememo_store.memory.sessions.values import ThreadEntry
from aidememo_store.work.sessions.story import StoryNode, counted, who
from aidememo_store.work.sessions.timeline import Chapter, Timeline

LONG_FACT = 4000
"""Of a fact with more characters, only the start is shown until it is unfolded."""


class StoryBlock(NamedTuple):
    key: str
    node: StoryNode


class EarlierBlock(NamedTuple):
    key: str
    counted: str


class ChapterBlock(NamedTuple):
    key: str
    chapter: Chapter
    is_folded: bool


class FactBlock(NamedTuple):
    key: str
    entry: ThreadEntry
    is_folded: bool
    is_cut: bool


Block = StoryBlock | EarlierBlock | ChapterBlock | FactBlock


@dataclass
class Folds:
    """What the person has folded or unfolded, by the blocks' keys."""

    all_facts: bool = False
    chosen: dict[str, bool] = field(default_factory=dict)

    def toggle(self, block: ChapterBlock | FactBlock) -> None:
        is_whole = not (block.is_folded or (isinstance(block, FactBlock) and block.is_cut))
        self.chosen[block.key] = is_whole

    def toggle_all(self) -> None:
        self.all_facts, self.chosen = not self.all_facts, {}

    def reveal(self, timeline: Timeline, fact_id: str) -> None:
        for chapter in timeline.chapters:
            if any(entry.fact.id == fact_id for entry in chapter.entries):
                self.chosen |= {chapter_key(chapter): False, fact_id: False}


def chapter_key(chapter: Chapter) -> str:
    return f"chapter {chapter.num}"


def blocks_of(timeline: Timeline, folds: Folds) -> Iterator[Block]:
    yield from (StoryBlock(name, node) for name, node in timeline.nodes.items())
    if omitted := timeline.thread.omitted:
        of_turns = bool(timeline.thread.session.conversation)
        yield EarlierBlock("earlier", counted([], omitted, of_turns, "earlier"))
    for chapter in timeline.chapters:
        is_folded = folds.chosen.get(key := chapter_key(chapter), False)
        yield ChapterBlock(key, chapter, is_folded)
        for entry in () if is_folded else chapter.entries:
            chosen = folds.chosen.get(entry.fact.id)
            is_cut = chosen is None and len(entry.fact.content) > LONG_FACT
            yield FactBlock(
                entry.fact.id, entry, folds.all_facts if chosen is None else chosen, is_cut
            )


def matching(timeline: Timeline, words: list[str]) -> list[str]:
    """The ids of the facts that hold all of these casefolded words, in the canvas's order."""

    def holds_all(entry: ThreadEntry) -> bool:
        fact, written = entry
        author, ids = who(written.actor_id, written.person), (fact.id, short_id(fact.id))
        text = " ".join((fact.text, fact.label, author, *fact.entities, *fact.tags))
        held = text.casefold()
        return all(word in held or word.lstrip("…").upper() in ids for word in words)

    entries = (entry for chapter in timeline.chapters for entry in chapter.entries)
    return [entry.fact.id for entry in entries if holds_all(entry)] if words else []
