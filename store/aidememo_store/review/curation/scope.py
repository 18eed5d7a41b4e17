"""Which facts curation covers."""

from dataclasses import replace

from sqlalchemy import ColumnElement, func, select

from aidememo_store.base.caller import Caller
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.filters import Scope, condition, resolve_filter
from aidememo_store.memory.facts.tables import fact_tags, facts
from aidememo_store.memory.facts.values import PACKET_TAG, FactFilter
from aidememo_store.memory.sessions.values import TICKET_PREFIX


def scope_of(tx: Transaction, caller: Caller, capsules: bool = False) -> Scope:
    """What a caller curates. Global facts are the operator's, and no part of any one source."""
    view = replace(caller, no_global=caller.no_global or not caller.operator).view.own
    return resolve_filter(tx, view, FactFilter(capsules=capsules))


def covered(scope: Scope, *, by_key: bool = False) -> ColumnElement[bool]:
    """Whether a fact is curated. Tickets and stored packets are not: they are meant to repeat."""
    is_ticket = func.substr(facts.c.content, 1, len(TICKET_PREFIX)) == TICKET_PREFIX
    packets = select(fact_tags.c.fact_num).where(fact_tags.c.key == PACKET_TAG)
    return condition(scope, by_key=by_key) & ~is_ticket & facts.c.num.not_in(packets)
