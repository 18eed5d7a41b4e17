"""Checks the names that a caller gives to the graph."""

from dataclasses import replace

from aidememo_store.base.caller import Caller, all_of
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.redaction import Redactor
from aidememo_store.base.text import clean_name, quoted
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.graph.entities import entity_num, find_entities, users_of
from aidememo_store.memory.sessions.reading import names_a_session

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
    # In AideMemo's contract a bound token gets no suggestions.
    if caller.bound and not find_entities(tx, caller.view, [name]):
        raise NotFound(f"no entity {quoted(name)}")
    return entity_num(tx, caller.view, name)


def num_to_change(tx: Transaction, caller: Caller, name: str) -> int:
    """Find an entity in the caller's own source, where changes go however widely it reads."""
    return num_for(tx, replace(caller, all_sources=False), name)


def guard_other_sources(tx: Transaction, caller: Caller, num: int, doing: str) -> None:
    """Let only the operator change an entity in every source, as a caller without one does."""
    if caller.source_id is None and any(users_of(tx, num, all_of(None))):
        caller.require_operator(f"{doing} an entity that another source uses")
