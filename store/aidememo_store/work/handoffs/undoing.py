"""Takes a person's step of a handoff back, as a new step, while nobody has acted on it since."""

from collections.abc import Sequence

from sqlalchemy import select

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.errors import Conflict
from aidememo_store.base.text import quoted
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.work.handoffs.machine import Columns
from aidememo_store.work.handoffs.people import set_cover
from aidememo_store.work.handoffs.reading import load_handoff
from aidememo_store.work.handoffs.tables import handoff_events, handoffs
from aidememo_store.work.handoffs.values import Handoff, TakenStep
from aidememo_store.work.handoffs.writing import advance
from aidememo_store.work.learning.attempts import abort_attempts

# An undo changes these too, so they cannot tell whether the step before it still stands.
_BOOKKEEPING = "revision", "changed_by"


def rows_of(tx: Transaction, found: Sequence[Handoff]) -> list[Columns]:
    return [_row(tx, handoff.num) for handoff in found]


def undo_step(tx: Transaction, caller: Caller, taken: TakenStep) -> None:
    """Put each handoff back as it was. A run or a cover that the step began ends too."""
    for before, after in zip(taken.before, taken.after, strict=True):
        if _row(tx, num := after["num"]) != after:
            who = load_handoff(tx, num).changed_by
            raise Conflict(
                f"{quoted(who or '') if who != caller.who else 'its worker'} has acted on it since"
            )
        earlier = {name: value for name, value in before.items() if value != after[name]}
        earlier["offer_num"] = before["offer_num"]
        events = select(handoff_events.c.num).filter_by(handoff_num=num)
        # One for each event, as `without_undone` expects. A rejection may also have sent it back.
        for _ in set(tx.column(events)).intersection(taken.seqs):
            advance(tx, caller, load_handoff(tx, num), ChangeAction.UNDO, earlier)
    abort_attempts(tx, caller, taken.seqs)
    began = changes.c.kind == ChangeKind.COVER, changes.c.seq.between(taken.seqs[0], taken.seqs[-1])
    for alias in tx.column(select(changes.c.actor_id).where(*began)):
        set_cover(tx, caller, alias, covering=False)


def _row(tx: Transaction, num: int) -> Columns:
    [row] = tx.dicts(select(handoffs).filter_by(num=num))
    return {name: value for name, value in row.items() if name not in _BOOKKEEPING}
