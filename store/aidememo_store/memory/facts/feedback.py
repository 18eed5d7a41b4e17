"""Moves a fact up or down in searches."""

from aidememo_store.base.caller import GLOBAL, Caller
from aidememo_store.base.change_names import ChangeAction
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.redaction import Redactor
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.revising import revise
from aidememo_store.memory.facts.tables import feedback
from aidememo_store.memory.facts.values import Fact

_STEPS = {True: 0.10, False: -0.15}


def give_feedback(
    tx: Transaction, caller: Caller, fact: Fact, helpful: bool, search_id: str | None
) -> Fact:
    """Raise or lower a fact's relevance. A search's later verdict replaces its earlier one."""
    if fact.source_id == GLOBAL and not caller.operator:
        raise InvalidInput(f"fact {fact.id} is global and takes no search feedback; vote on it")
    if search_id is None:
        return _moved(tx, caller, fact, _STEPS[helpful])
    key = {"fact_num": fact.num, "search_id": Redactor().name(search_id, "the search's id")}
    if key["search_id"] is None:
        raise InvalidInput("the search's id is blank")
    earlier = tx.lookup(feedback.c.helpful, **key)
    if earlier == helpful:
        return fact
    fact = _moved(tx, caller, fact, _STEPS[helpful] - _STEPS.get(earlier, 0))
    tx.delete(feedback, **key)
    tx.insert(feedback, num=tx.last_seq(), helpful=helpful, **key)
    return fact


def _moved(tx: Transaction, caller: Caller, fact: Fact, step: float) -> Fact:
    relevance = min(max(round(fact.relevance + step, 2), 0.0), 1.0)
    return revise(tx, caller, fact, ChangeAction.FEEDBACK, relevance=relevance)
