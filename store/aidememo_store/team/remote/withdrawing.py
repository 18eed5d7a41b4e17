"""Takes back the copy of a fact that its sender no longer stands by."""

from collections.abc import Sequence

from sqlalchemy import ClauseElement, bindparam, or_, select

from aidememo_store.base.caller import Caller, View
from aidememo_store.base.change_names import ChangeAction
from aidememo_store.base.limits import BATCH_ITEMS
from aidememo_store.db.statements import prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.binning import reinstate_predecessors, retire_predecessors
from aidememo_store.memory.facts.duplicates import twin_of
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.revising import revise, writings_of
from aidememo_store.memory.facts.tables import facts, occurrences
from aidememo_store.memory.facts.values import Fact
from aidememo_store.memory.sessions.values import Session
from aidememo_store.team.remote import given_ids
from aidememo_store.team.remote.values import digest

_WITHDRAWN = "withdrawn"


@prepared
def _retired(view: View) -> ClauseElement:
    held = select(occurrences.c.fact_num).where(occurrences.c.session_num == bindparam("session"))
    ended = (when.is_not(None) for when in facts.c["superseded_at", "archived_at", "deleted_at"])
    return (
        select(facts.c.id)
        .where(facts.c.num.in_(held), or_(*ended, ~visible(facts, view)))
        .order_by(facts.c.num.desc())
        .limit(BATCH_ITEMS)
    )


def withdrawn_from(tx: Transaction, session: Session) -> list[str]:
    """The session's facts that must not be passed on. Digests keep private ids private."""
    return list(map(digest, tx.column(_retired(View(session.source_id)), session=session.num)))


def withdraw(
    tx: Transaction, writer: Caller, on_session: Sequence[Fact], withdrawn: Sequence[str]
) -> None:
    """Bin the current copies of these facts. What somebody else has also stated stays."""
    given, wanted = given_ids.given_for(tx, writer, (f.id for f in on_session)), set(withdrawn)
    copies = [f.num for f in on_session if f.id in given and digest(given[f.id]) in wanted]
    nums = [num for num in copies if len(writings_of(tx, num)) == 1]
    # Binning one may make an earlier one current again.
    while current := [f for f in load_facts(tx, nums) if not f.retired]:
        for fact in current:
            revise(tx, writer, fact, ChangeAction.DELETE, deleted_at=tx.now)
            given_ids.remember(tx, writer, _WITHDRAWN, given[fact.id], fact.id)
        reinstate_predecessors(tx, writer, [fact.id for fact in current])


def restore_withdrawn(tx: Transaction, writer: Caller, given_id: str) -> None:
    """Restore the copy of a fact that was withdrawn and has now been sent again."""
    if fact_id := given_ids.forget(tx, writer, _WITHDRAWN, given_id):
        binned = select(facts.c.num).filter_by(id=fact_id, purged_at=None)
        for fact in load_facts(tx, tx.column(binned.where(facts.c.deleted_at.is_not(None)))):
            if not twin_of(tx, fact):
                restored = revise(tx, writer, fact, ChangeAction.RESTORE, deleted_at=None)
                retire_predecessors(tx, writer, restored)
