"""How a session's progress and features read in the workbench."""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from textual.content import Content

from aidememo_store.work.tracking.values import Checklist, Checkpoint, Feature, StepState
from aidememo_tui import look
from aidememo_tui.checklist_symbols import MARKS, bar, marked

_STYLES = {
    "waiting": look.MUTED,
    "working": "$text-primary",
    "held": "$text-warning",
    "bad": "$text-error",
    "good": "$text-success",
}
_INDENT = 14
_BAR_WIDTH = 12
_ITEMS_SHOWN = 200
_LINES_IN_FULL = 12

Key = tuple[str, ...]


class ChecklistLine(NamedTuple):
    """One place for the cursor."""

    key: Key
    label: Content
    text: Content
    aside: Content = Content()
    below: Sequence[Content] = ()
    feature: Feature | None = None
    step: str | None = None
    in_full: bool = False

    @property
    def least_height(self) -> int:
        return 1 + len(self.below)


def state_label(state: str) -> Content:
    return Content.styled(marked(state), _STYLES[MARKS[state].tone])


def heading(checklist: Checklist, width: int) -> Content:
    """A bar for the items or, in a session without any, for the features."""
    now, page = checklist
    counts = (len(now.completed), now.out_of) if now.out_of else (page.complete, page.total)
    filled, rest = bar(*counts, _BAR_WIDTH)
    left = Content.assemble(" ", (filled, "$text-success"), (rest, look.MUTED), " ")
    left += Content.styled(now.tally if now.out_of or not page.total else page.tally, "bold")
    if now.revision and now.status != "active":
        left += Content("  ") + state_label(now.status)
    right = look.line(f"features {page.tally} " if now.out_of and page.total else "", look.MUTED)
    if left.cell_length + right.cell_length < width - 1:
        return look.spread(left, right, width - 1)
    return look.stack([left, right.pad_left(_BAR_WIDTH + 2)]) if right else left


def lines_of(checklist: Checklist, opened: Container[Key]) -> list[ChecklistLine]:
    """What needs attention comes first, since a small pane shows only the top."""
    now, page = checklist
    blocked = [(item, look.line(reason, "$text-warning")) for item, reason in now.blocked]
    lines = [
        *_items("in_progress", [(now.in_progress, Content())] if now.in_progress else []),
        *_items("blocked", blocked),
        *(line for feature in page.features for line in _feature(feature, opened)),
        *_more("features", page.total - len(page.features), "feature list"),
        *_items("next", [(item, Content()) for item in now.next]),
        *_items("done", [(item, Content()) for item in reversed(now.completed)]),
        *_notes(now),
    ]
    return [line._replace(in_full=True) if line.key in opened else line for line in lines]


def drawn(line: ChecklistLine, width: int) -> list[Content]:
    room = max(width - _INDENT, 8)
    if line.in_full:
        texts = filter(None, (line.text, line.aside, *line.below))
        parts = [part for text in texts for part in look.clipped(text, room, _LINES_IN_FULL)]
    else:
        aside = line.aside.truncate(room * 2 // 3, ellipsis=True)
        parts = [look.spread(line.text, aside, room) if aside else line.text, *line.below]
    first, *rest = parts or [Content()]
    return [line.label.truncate(_INDENT, pad=True) + first, *(p.pad_left(_INDENT) for p in rest)]


def _items(state: str, items: Sequence[tuple[str, Content]]) -> Iterator[ChecklistLine]:
    label, style = state_label(state), look.MUTED if state == "done" else ""
    for item, reason in items[:_ITEMS_SHOWN]:
        yield ChecklistLine(
            (state, item), label, look.line(item, style), below=[reason] if reason else ()
        )
    yield from _more(state, len(items) - _ITEMS_SHOWN, "session progress show")


def _more(name: str, count: int, command: str) -> Iterator[ChecklistLine]:
    if count > 0:
        yield ChecklistLine(
            ("more", name), Content(), look.muted(f"{count:,} more: aidememo {command}")
        )


def _notes(now: Checkpoint) -> Iterator[ChecklistLine]:
    for label, text in ("summary", now.summary), ("last action", now.last_action):
        if text:
            yield ChecklistLine((label,), Content.styled(f"  {label}", look.MUTED), _prose(text))


def _feature(feature: Feature, opened: Container[Key]) -> Iterator[ChecklistLine]:
    is_open = (key := ("feature", feature.id)) in opened
    text = Content.assemble(
        ("▾ " if is_open else "▸ ", look.MUTED),
        look.line(feature.id, "bold"),
        "  ",
        _prose(feature.description, look.MUTED),
    )
    if feature.self_verified:
        aside = Content.styled("! self-verified", "$text-warning")
    else:
        aside = look.muted(feature.verification or feature.passing)
    failing = [f"✗ {step.text}" for step in feature.steps_in(StepState.FAIL)]
    trouble = feature.failure_reason or ("" if is_open else " ".join(failing))
    below = [_prose(trouble, "$text-warning" if feature.status == "blocked" else "$text-error")]
    if is_open:
        builder = feature.implemented_by and f"implemented by {feature.implemented_by}"
        verdict = feature.verification if feature.self_verified else None
        below += [look.muted(feature.category, builder, verdict), _prose(feature.notes)]
    yield ChecklistLine(
        key, state_label(feature.status), text, aside, list(filter(None, below)), feature
    )
    for step, state, by in feature.steps if is_open else ():
        text = state_label(state).truncate(10, pad=True) + look.line(step)
        yield ChecklistLine((*key, step), Content(), text, look.muted(by), (), feature, step)


def _prose(text: str | None, style: str = "") -> Content:
    return look.passage(" ".join((text or "").split()), style)
