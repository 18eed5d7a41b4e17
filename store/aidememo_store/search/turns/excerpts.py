"""Finds the lines of a turn that answer a query."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from aidememo_store.base.text import shorten
from aidememo_store.memory.keywords.analyzer import indexed_terms
from aidememo_store.memory.turns.headlines import headline
from aidememo_store.memory.turns.values import Turn
from aidememo_store.memory.turns.wording import fix_text

_LONGEST_LINE, _LINES_READ = 280, 600
_BETWEEN_SENTENCES = re.compile(r"(?<=[.?!。])\s+")
# An error is worth most with what mended it, and a command says less than a sentence.
_OF_A_FIX, _OF_A_COMMAND = 1.25, 0.7

Weights = Mapping[str, float]
"""What each of the query's terms is worth."""


class Line(NamedTuple):
    weight: float
    text: str


class Excerpt(NamedTuple):
    text: str
    best: float
    """The weight of the terms in its best line."""


def weight_in(text: str, weights: Weights) -> float:
    return sum(weights[term] for term in weights.keys() & indexed_terms(text).split())


def excerpt_of(turn: Turn, weights: Weights) -> Excerpt:
    """What the turn was about, and what in it fits best. Without such a line, how it ended."""
    about = headline(turn.prompt) or turn.conversation.title
    said = [step.text for step in reversed(turn.steps) if step.kind == "said"]
    done = [f"{step.text} {step.error}" for step in turn.steps if step.kind != "said"]
    fixes = [fix_text(step) for step in turn.steps if step.mended]
    asked, told = _best(_lines([turn.prompt]), weights), _best(_lines(said), weights)
    found = max(
        told,
        _best(fixes, weights, _OF_A_FIX),
        _best(dict.fromkeys(done), weights, _OF_A_COMMAND),
        key=lambda line: line.weight,
    )
    parts = [about]
    if asked.weight > max(found.weight, weight_in(about, weights)):
        parts.append(shorten(asked.text, _LONGEST_LINE // 2))
    parts.append(found.text if found.weight else " ".join(turn.answer[: 2 * _LONGEST_LINE].split()))
    shown = (shorten(" ".join(part.split()), 2 * _LONGEST_LINE) for part in parts if part)
    return Excerpt(" … ".join(shown), max(asked.weight, told.weight, found.weight))


def _lines(texts: Iterable[str]) -> list[str]:
    """The lines of these texts. A long one is taken two sentences at a time."""
    found: list[str] = []
    for line in (line for text in texts for line in text.splitlines() if line.strip()):
        sentences = _BETWEEN_SENTENCES.split(line) if len(line) > _LONGEST_LINE else [line]
        found += (" ".join(sentences[n : n + 2]) for n in range(max(len(sentences) - 1, 1)))
        if len(found) > _LINES_READ:
            break
    return found


def _best(lines: Iterable[str], weights: Weights, factor: float = 1) -> Line:
    weighed = (Line(weight_in(line, weights) * factor, line) for line in lines)
    return max(weighed, key=lambda line: line.weight, default=Line(0, ""))
