"""Writes a turn as Markdown, and gives it the shape of a fact, in which front ends show it."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from aidememo_store.base import markdown
from aidememo_store.base.text import first_few, plural, shorten
from aidememo_store.memory.facts.types import FactType
from aidememo_store.memory.facts.values import (
    DEFAULT_CONFIDENCE,
    DEFAULT_RELEVANCE,
    Fact,
    TurnSummary,
)
from aidememo_store.memory.turns.headlines import headline
from aidememo_store.memory.turns.values import Turn, TurnStep

_FILES_NAMED = 12


def as_fact(turn: Turn, content: str) -> Fact:
    conversation = turn.conversation
    return Fact(
        num=turn.num,
        id=turn.id,
        content=content,
        fact_type=FactType.NOTE,
        source_id=conversation.source_id,
        actor_id=conversation.client,
        source=conversation.citation,
        confidence=DEFAULT_CONFIDENCE,
        relevance=DEFAULT_RELEVANCE,
        pinned=False,
        revision=1,
        created_at=turn.at,
        updated_at=turn.at,
        observed_at=turn.at,
        superseded_at=None,
        superseded_by=None,
        archived_at=None,
        deleted_at=None,
        entities={},
        tags=[],
        sessions=[conversation.id],
        turn=TurnSummary(
            conversation.title,
            turn.position,
            headline(turn.prompt),
            headline(turn.answer),
            turn.files("edited"),
        ),
    )


def whole_text(turn: Turn, longest: int | None = None) -> str:
    """The prompt and the outcome, then the steps: as many of the last as there is room for."""
    share = longest and longest // 3
    prompt, answer = (shorten(one, share) if share else one for one in (turn.prompt, turn.answer))
    edited = first_few(list(map(markdown.code, turn.files("edited"))), _FILES_NAMED)
    fixes = dict.fromkeys(f"**Mended** {fix_text(step)}" for step in turn.steps if step.mended)
    lead = markdown.document(
        "\n".join(f"> {line}".rstrip() for line in prompt.splitlines()),
        answer,
        edited and f"**Edited** {edited}",
        *list(fixes)[:_FILES_NAMED],
    ).rstrip()
    steps = [step for step in turn.steps if step.text is not turn.answer]
    lines = list(_step_lines(steps))
    room, first = (longest or 0) - len(lead), len(lines) if longest else 0
    while first and (room := room - len(lines[first - 1]) - 1) > 0:
        first -= 1
    left_out = [f"- {plural(first, 'earlier step')}: `aidememo fact get {turn.id}`"] * bool(first)
    listed = markdown.section("**Steps**", [*left_out, *lines[first:]])
    return markdown.document(lead, listed).rstrip()


def fix_text(step: TurnStep) -> str:
    """Say with which error a command had failed, and what made it pass."""
    error = markdown.code(" ".join(step.mended.split()))
    how = (
        step.failed_as and f"as {markdown.code(step.text)}",
        step.mended_by and f"after {step.mended_by}",
    )
    passed = " ".join(filter(None, how)) or "when run again"
    return f"{markdown.code(step.failed_as or step.text)} failed with {error}. It passed {passed}."


def _step_lines(steps: Sequence[TurnStep]) -> Iterator[str]:
    for kind, run in groupby(steps, lambda step: step.kind):
        if kind in ("read", "edited"):
            yield f"- {kind} {', '.join(dict.fromkeys(markdown.code(step.text) for step in run))}"
        elif kind == "said":
            yield from ("- " + step.text.replace("\n", "\n  ") for step in run)
        else:
            yield from map(_command_line, run)


def _command_line(step: TurnStep) -> str:
    line = f"- ran {markdown.code(step.text)}"
    error = step.error and f": {markdown.code(' '.join(step.error.split()))}"
    return f"{line} ✗ exit {step.status}{error}" if step.status else line
