"""Chooses which facts a packet may show, and loads what it holds in addition to them."""

from typing import NamedTuple

from sqlalchemy import ClauseElement, bindparam

from aidememo_store.base.caller import Caller, View
from aidememo_store.base.text import plural
from aidememo_store.db.statements import prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.counts import select_total
from aidememo_store.memory.facts.filters import Scope
from aidememo_store.memory.facts.tables import counts
from aidememo_store.memory.sessions.values import Session
from aidememo_store.work.handoffs.values import Brief
from aidememo_store.work.learning.learned_lines import learned_lines
from aidememo_store.work.tracking.summary import markdown_sections


class PacketExtras(NamedTuple):
    withheld: str
    """Says that the receiver cannot see some of the sender's evidence."""
    tracking: list[str]
    learned: list[str]


def receivers_view(caller: Caller, session: Session, brief: Brief) -> View:
    """The view that a packet is rendered with: what both its receiver and the caller may read."""
    looking = caller.view.actors
    if brief.to_actor is None or looking == ():
        return View(session.source_id)
    return View(session.source_id, tuple(sorted({brief.to_actor, *(looking or ())})))


@prepared
def _withheld(senders: Scope, receivers: View) -> ClauseElement:
    return select_total(senders, bindparam("session")).where(~visible(counts, receivers))


def load_extras(
    tx: Transaction, view: View, session: Session, from_actor: str | None, to_actor: str | None
) -> PacketExtras:
    senders, receivers = (Caller(session.source_id, a).view.own for a in (from_actor, to_actor))
    unseen = _withheld(Scope(senders), receivers)
    withheld = ""
    if count := tx.value(unseen, session=session.num):
        withheld = (
            f"The receiver cannot see {plural(count, 'fact')} that the sender has on this session. "
            "The writer can open one with `aidememo fact share`."
        )
    return PacketExtras(withheld, markdown_sections(tx, session.id), learned_lines(tx, view))
