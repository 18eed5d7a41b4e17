"""Progress and features, for a person."""

import sys
from collections.abc import Iterator, Sequence

from aidememo_store.base.text import one_line
from aidememo_store.work.tracking.values import (
    Checklist,
    Checkpoint,
    CheckpointUpdate,
    Feature,
    FeaturePage,
    ProgressChange,
    tally,
)
from aidememo_tui.checklist_symbols import MARKS, bar, marked
from aidememo_tui.cli.output import (
    Cell,
    Column,
    Styled,
    indented,
    on_terminal,
    print_fields,
    print_table,
    say,
    text_of,
)
from aidememo_tui.cli.views.cells import listed_id, time_writer

BRIEFLY = 5
_BAR_WIDTH = 20
_STYLES = {
    "waiting": "",
    "working": "state.accepted",
    "held": "state.pending",
    "bad": "state.failed",
    "good": "state.succeeded",
}


def headline(now: Checkpoint) -> str:
    drawn = "".join(bar(len(now.completed), now.out_of, _BAR_WIDTH)) + " " if now.out_of else ""
    return f"{drawn}{now.tally} · {now.status}"


def checklist_lines(checklist: Checklist, most: int | None = None) -> Iterator[Cell]:
    """Word a checklist. With `most`, only that many of each list, and the start of each text."""
    now, page = checklist
    length = most and 200
    if now.revision:
        yield Styled(f"Progress  {headline(now)}", "heading")
        for label, text in ("Summary", now.summary), ("Last action", now.last_action):
            if text:
                yield f"  {label}: {one_line(text, length)}"
        lists = {
            "in_progress": list(filter(None, [now.in_progress])),
            "blocked": [": ".join(filter(None, one)) for one in now.blocked],
            "next": now.next,
            "done": now.completed[::-1],
        }
        for state, items in lists.items():
            yield from (_item(state, one_line(item, length)) for item in items[:most])
            yield from _more(len(items) - len(items[:most]))
    if page.total:
        yield Styled(f"Features  {page.tally}", "heading")
        for feature in (shown := page.features[:most]):
            yield _item(feature.status, one_line(brief(feature), length))
        yield from _more(page.total - len(shown))


def print_aside(checklist: Checklist) -> None:
    """Print a checklist to stderr, as comments: a shell may evaluate it, after `2>&1`."""
    for line in checklist_lines(checklist, BRIEFLY):
        print(f"# {text_of(line)}", file=sys.stderr)


def brief(feature: Feature) -> str:
    parts = feature.id, feature.passing, feature.verification, feature.failure_reason
    return one_line(" · ".join(filter(None, parts)))


def print_history(updates: Sequence[CheckpointUpdate]) -> None:
    when = time_writer()
    for at, actor_id, done, out_of, changed in updates:
        parts = when(at), actor_id, tally(done, out_of)
        say(Styled(one_line(" · ".join(filter(None, parts))), "heading"))
        say(*(f"  {label}: {one_line(text) or '(cleared)'}" for label, text in _changes(changed)))


def print_features(page: FeaturePage) -> None:
    columns = (
        Column("Feature", "id", wraps=True),
        Column("Status"),
        Column("Steps"),
        Column("Verdict", wraps=True),
        Column("Description", wraps=True, from_width=100),
        Column("Session", "muted", from_width=120),
    )
    rows = [
        (
            one.id,
            _state(one.status),
            one.passing,
            one.verification or one.failure_reason or "",
            one.description or "",
            listed_id(one.session_id or ""),
        )
        for one in page.features
    ]
    print_table(columns, rows, "No features. Add one with 'aidememo feature create ID'.")
    if rows and on_terminal():
        more = f"; showing {len(rows):,}, so raise --limit" if len(rows) < page.total else ""
        say(Styled(page.tally + more, "muted"))


def print_feature(states: Sequence[Feature]) -> None:
    """Print a feature and its history, from its states, newest first."""
    now, when = states[0], time_writer()
    print_fields(
        {
            "feature": Styled(now.id, "id"),
            "status": _state(now.status),
            "reason": now.failure_reason,
            "verdict": now.verification,
            "description": now.description,
            "category": now.category,
            "implemented by": now.implemented_by,
            "session": now.session_id,
            "comment": now.notes,
        }
    )
    if now.steps:
        say("", Styled(f"Steps  {now.passing}", "heading"))
    for number, (text, state, by) in enumerate(now.steps, 1):
        say(_item(state, one_line(f"{number}. {text}{f' ({by})' if by else ''}")))
    say("", Styled("History", "heading"))
    for one in states:
        parts = when(one.updated_at), one.updated_by, one.status, one.passing, one.verification
        say(indented(one_line(" · ".join(filter(None, (*parts, one.failure_reason))))))


def _state(state: str) -> Styled:
    return Styled(marked(state) if on_terminal() else state, _STYLES[MARKS[state].tone])


def _item(state: str, text: str) -> Styled:
    return Styled(f"  {marked(state):<14} {text}", _STYLES[MARKS[state].tone])


def _more(count: int) -> list[Styled]:
    return [Styled(f"{'':17}and {count:,} more", "muted")] if count else []


def _changes(changed: ProgressChange) -> Iterator[tuple[str, str]]:
    yield from (("done", item) for item in changed.completed)
    blocked = [": ".join(filter(None, one)) for one in changed.blocked or ()]
    given = {
        "status": changed.status,
        "in progress": changed.in_progress,
        "next": None if changed.next is None else "; ".join(changed.next),
        "blocked": None if changed.blocked is None else "; ".join(blocked),
        "total": None if changed.total is None else str(changed.total or ""),
        "summary": changed.summary,
        "last action": changed.last_action,
    }
    for label, text in given.items():
        # An item in progress that was finished needs no second line.
        if text is not None and (text or label != "in progress" or not changed.completed):
            yield label, text
