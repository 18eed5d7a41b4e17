"""A pattern's state, the feedback that bears on it, and which patterns agents are told."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date, timedelta
from typing import NamedTuple

from sqlalchemy import ColumnElement, Table, select

from aidememo_store.activity.digests.calendar import Calendar
from aidememo_store.activity.digests.tables import pattern_feedback, patterns
from aidememo_store.activity.digests.values import REJECTIONS_TO_DEMOTE, Pattern, PatternState
from aidememo_store.base.caller import View
from aidememo_store.base.ids import new_id
from aidememo_store.base.text import one_line
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.work.learning.learned_lines import LINES_PER_RULE
from aidememo_store.work.learning.tables import learned

_LIFETIME = timedelta(days=30)
_LINE_LENGTH = 260


class Feedback(NamedTuple):
    """A person's answer to a pattern."""

    pattern_id: str
    origin: str
    at: int
    accepted: bool
    actor_id: str | None = None


def patterns_in(
    tx: Transaction, view: View, today: date, *where: ColumnElement[bool]
) -> list[Pattern]:
    """The patterns in view: the active ones first, and in each state the strongest first."""
    return _load(tx, today, visible(pattern_feedback, view), visible(patterns, view), *where)


def _load(
    tx: Transaction, today: date, heard: ColumnElement[bool], *where: ColumnElement[bool]
) -> list[Pattern]:
    said: dict[tuple[str, str], list[bool]] = defaultdict(list)
    feedback = select(*pattern_feedback.c["source_id", "pattern_id", "accepted"]).where(heard)
    for source_id, its_id, accepted in tx.rows(feedback.order_by(*pattern_feedback.c["at", "num"])):
        said[source_id, its_id].append(bool(accepted))
    oldest, found = (today - _LIFETIME).isoformat(), []
    for row in tx.dicts(select(patterns).where(*where)):
        row["holds"], answers = bool(row["holds"]), said.get((row["source_id"], row["id"]), [])
        row["state"] = _state(row["holds"] and row["last_seen"] >= oldest, answers)
        found.append(Pattern(**row, accepted=answers.count(True), rejected=answers.count(False)))
    order = list(PatternState)
    found.sort(key=lambda one: (one.rule, one.subject, one.source_id))
    found.sort(key=lambda one: (-order.index(one.state), one.strength, one.last_seen), reverse=True)
    return found


def _state(is_current: bool, answers: list[bool]) -> PatternState:
    if not is_current:
        return PatternState.ARCHIVED
    is_refused = answers.count(False) >= REJECTIONS_TO_DEMOTE and not answers[-1]
    return PatternState.DEMOTED if is_refused else PatternState.ACTIVE


def add_answer(tx: Transaction, pattern: Pattern, accept: bool, by: str | None) -> None:
    earlier = tx.select(pattern_feedback, "at", source_id=pattern.source_id, pattern_id=pattern.id)
    # The latest answer decides, even if the clock has gone back since an earlier one.
    at = max([tx.now, *(at for (at,) in earlier)])
    add_feedback(tx, pattern.source_id, Feedback(pattern.id, new_id(), at, accept, by))


def add_feedback(tx: Transaction, source_id: str, feedback: Feedback) -> None:
    num = tx.last_num(pattern_feedback) + 1
    tx.insert(pattern_feedback, num=num, source_id=source_id, **feedback._asdict())


def relearn(tx: Transaction, source_id: str, calendar: Calendar) -> None:
    tx.delete(learned, source_id=source_id)
    for row in lines_to_learn(tx, source_id, calendar):
        tx.insert(learned, source_id=source_id, **row)


def lines_to_learn(tx: Transaction, source_id: str, calendar: Calendar) -> list[dict[str, object]]:
    """Choose the lines that agents are told. Each lapses by itself when its pattern is archived."""

    def own(table: Table) -> ColumnElement[bool]:
        return table.c.source_id == source_id

    today = calendar.date_of(tx.now)
    recent = patterns.c.last_seen >= (today - _LIFETIME).isoformat()
    chosen = _strongest(_load(tx, today, own(pattern_feedback), own(patterns), recent))
    return [
        {
            "place": place,
            "rule": pattern.rule,
            "strength": pattern.strength,
            "line": f"[learned] {one_line(pattern.text, _LINE_LENGTH)}",
            "expires_at": calendar.end_of(date.fromisoformat(pattern.last_seen) + _LIFETIME),
        }
        for place, pattern in enumerate(chosen)
    ]


def _strongest(found: Iterable[Pattern]) -> Iterable[Pattern]:
    taken = Counter[str]()
    for pattern in found:
        if pattern.state is PatternState.ACTIVE and taken[pattern.rule] < LINES_PER_RULE:
            taken[pattern.rule] += 1
            yield pattern
