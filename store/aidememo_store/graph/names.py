"""Checks the names that a caller gives to the graph."""

from sqlalchemy import select

from aidememo_store.caller import Caller
from aidememo_store.db.transaction import Transaction
from aidememo_store.errors import InvalidInput, NotFound
from aidememo_store.graph.entities import entity_num, find_entities
from aidememo_store.graph.tables import entity_uses
from aidememo_store.redaction import Redactor
from aidememo_store.sessions.reading import names_a_session
from aidememo_store.text import clean_name, quoted

_TYPE_SPELLINGS = {"tech": "technology", "compare": "comparison", "question": "query"}


def required_name(name: str, what: str) -> str:
    if (cleaned := Redactor().name(name, what)) is None:
        raise InvalidInput(f"{what} is blank")
    if names_a_session(cleaned):
        raise InvalidInput(f"{what} {quoted(cleaned)} is a session's id")
    return cleaned


def type_name(entity_type: str) -> str:
    spelled = required_name(entity_type, "entity type").lower()
    return _TYPE_SPELLINGS.get(spelled, spelled)


def num_for(tx: Transaction, caller: Caller, name: str) -> int:
    name = clean_name(name, "entity") or ""
    if names_a_session(name):
        raise NotFound(f"{quoted(name)} is a session, not an entity; see 'aidememo session'")
    # Suggestions include aliases, which other sources may have given.
    if caller.bound and not find_entities(tx, caller.view, [name]):
        raise NotFound(f"no entity {quoted(name)}")
    return entity_num(tx, caller.view, name)


def guard_other_sources(tx: Transaction, caller: Caller, num: int, doing: str) -> None:
    """Only the operator changes what another source sees."""
    source_id = entity_uses.c.source_id
    others = source_id != (caller.source_id or "")
    if tx.first(select(source_id).where(entity_uses.c.entity_num == num, others)):
        caller.require_operator(f"{doing} an entity that another source uses")
