"""Who work can be sent to."""

from sqlalchemy import ClauseElement, select, union

from aidememo_store.base.caller import Caller, View
from aidememo_store.base.text import quoted
from aidememo_store.db.statements import prepared
from aidememo_store.db.tables import actors
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.work.handoffs.tables import covers, handoffs


@prepared
def _known(view: View, bound: bool) -> ClauseElement:
    # People cover an alias in every source at once, so a bound token is not told of those.
    return union(
        select(actors.c.actor_id).where(visible(actors, view)),
        select(handoffs.c.to_actor).where(
            visible(handoffs, view), handoffs.c.accepted_at.is_not(None)
        ),
        *(() if bound else (select(covers.c.alias),)),
    )


def known_recipients(tx: Transaction, caller: Caller) -> list[str]:
    return sorted(tx.column(_known(caller.view, caller.bound)))


def unknown_recipient_notices(tx: Transaction, caller: Caller, to_actor: str) -> list[str]:
    known = known_recipients(tx, caller)
    if to_actor in known:
        return []
    from rapidfuzz import fuzz, process

    notice = (
        f"Nobody has acted as {quoted(to_actor)} here yet; the handoff waits until someone does."
    )
    match = process.extractOne(
        to_actor, known, scorer=fuzz.ratio, processor=str.casefold, score_cutoff=75
    )
    return [notice + (f" Did you mean {quoted(match[0])}?" if match else "")]
