"""The active patterns, as agents are told them."""

from collections import Counter

from sqlalchemy import ClauseElement, bindparam, select

from aidememo_store.base.caller import View
from aidememo_store.base.times import MINUTE
from aidememo_store.db.statements import prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.work.learning.tables import learned, looks

LINES_PER_RULE = 5
# Patterns take days to form, so most one-shot commands are spared the look.
_BETWEEN_LOOKS = 15 * MINUTE


@prepared
def _current(view: View) -> ClauseElement:
    found = select(learned.c.rule, learned.c.line)
    found = found.where(visible(learned, view), learned.c.expires_at > bindparam("now"))
    if view.source_id is None:
        found = found.order_by(learned.c.strength.desc())
    return found.order_by(learned.c.source_id, learned.c.place)


def learned_lines(tx: Transaction, view: View) -> list[str]:
    """The patterns' lines, strongest first. Each is printable, but Markdown must still escape
    it."""
    rows = tx.rows(_current(view), now=tx.now)
    if view.source_id is not None or not rows:
        return [line for _, line in rows]
    told, lines = Counter[str](), []
    for rule, line in rows:
        if told[rule] < LINES_PER_RULE and line not in lines:
            told[rule] += 1
            lines.append(line)
    return lines


def is_look_due(tx: Transaction, view: View) -> bool:
    last = tx.lookup(looks.c.at, view=view.source_id or "")
    return last is None or not 0 <= tx.now - last < _BETWEEN_LOOKS


def note_look(tx: Transaction, view: View) -> None:
    tx.delete(looks, view=view.source_id or "")
    tx.insert(looks, view=view.source_id or "", at=tx.now)
