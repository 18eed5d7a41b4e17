"""Chooses which facts a packet may show, and loads what it holds in addition to them."""

from collections import Counter
from collections.abc import Sequence
from math import fsum, log
from typing import TYPE_CHECKING, NamedTuple

from sqlalchemy import ClauseElement, bindparam

from aidememo_store.base.caller import GLOBAL, Caller, View
from aidememo_store.base.text import plural
from aidememo_store.db.statements import prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.counts import select_total
from aidememo_store.memory.facts.filters import Scope
from aidememo_store.memory.facts.tables import counts
from aidememo_store.memory.facts.values import CURRENT, FLAGGED, Fact
from aidememo_store.memory.keywords.index import terms_of
from aidememo_store.memory.sessions.values import Session, is_ticket
from aidememo_store.work.handoffs.remarks import is_remark
from aidememo_store.work.handoffs.values import Brief
from aidememo_store.work.learning.learned_lines import learned_lines
from aidememo_store.work.tracking.summary import markdown_sections

if TYPE_CHECKING:
    from aidememo_store.search.service import Search

_EARLIER_FACTS, _HITS_READ = 5, 50


class PacketExtras(NamedTuple):
    withheld: str
    """Says that the receiver cannot see some of the sender's evidence."""
    tracking: list[str]
    learned: list[str]
    earlier: Sequence[Fact] = ()


def receivers_view(caller: Caller, session: Session, brief: Brief) -> View:
    """The view that a packet is rendered with: what both its receiver and the caller may read."""
    looking = caller.view.actors
    if brief.to_actor is None or looking == ():
        return View(session.source_id)
    return View(session.source_id, tuple(sorted({brief.to_actor, *(looking or ())})))


def earlier_facts(search: "Search", caller: Caller, session: Session, brief: Brief) -> list[Fact]:
    """The few facts of other sessions that bear on the focus. Only those that the whole source
    reads, and by their words alone, so that every front end gives the same packet."""
    reader = Caller(
        session.source_id,
        no_global=caller.no_global,
        folder=caller.folder,
        checkout=caller.checkout,
    )
    text = f"{brief.focus or ''}\n{session.title}"
    [found] = search.related(reader, text, {CURRENT: _HITS_READ}, keywords_only=True)
    asked = [set(terms_of(one, (), ())) for one in (brief.focus, session.title) if one]
    any_asked = set[str]().union(*asked)

    def terms_held(fact: Fact) -> set[str]:
        return set(terms_of(fact.text[:2000], fact.entities, ())) & any_asked

    def bears_on_it(fact: Fact, held: set[str]) -> bool:
        is_about = any(terms and len(terms & held) >= min(len(terms), 2) for terms in asked)
        is_own = session.id in fact.sessions or is_ticket(fact) or is_remark(fact)
        # A reader without a source sees every source.
        is_at_home = fact.source_id in (session.source_id, GLOBAL)
        return is_at_home and not is_own and fact.effectiveness >= FLAGGED and is_about

    holding = ((hit.fact, terms_held(hit.fact)) for hit in found.hits)
    others = [one for one in holding if bears_on_it(*one)]
    holders = Counter(term for _, held in others for term in held)

    def worth(fact: Fact, held: set[str]) -> tuple[float, int, str]:
        # A search's scores would do, but a replica's differ slightly from its server's.
        return fsum(log(1 + _HITS_READ / holders[term]) for term in held), fact.time, fact.id

    others.sort(key=lambda one: worth(*one), reverse=True)
    return [fact for fact, _ in others[:_EARLIER_FACTS]]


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
