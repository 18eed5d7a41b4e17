"""Checks an edit, and makes a revision of the parts that differ."""

from dataclasses import replace
from itertools import filterfalse

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.drafts import TextChecker, confidence, refuse_global_entities
from aidememo_store.memory.facts.duplicates import refuse_twin
from aidememo_store.memory.facts.optional import EDITABLE
from aidememo_store.memory.facts.revising import State, revise, state_of
from aidememo_store.memory.facts.types import parse_type
from aidememo_store.memory.facts.values import Edit, Edited, Fact
from aidememo_store.memory.sessions.reading import names_a_session


def edit_fact(tx: Transaction, caller: Caller, fact: Fact, edit: Edit) -> Edited:
    checker, present = TextChecker(tx, caller), state_of(fact)
    given = _checked(checker, fact, edit)
    if wanted := {name: value for name, value in given.items() if value != present[name]}:
        if worded := {name: wanted[name] for name in ("content", "title") if name in wanted}:
            refuse_twin(tx, replace(fact, **worded))
        if wanted.get("entities"):
            refuse_global_entities(fact.source_id)
        fact = revise(tx, caller, fact, ChangeAction.EDIT, **wanted)
    return Edited(fact, checker.notices)


def _checked(checker: TextChecker, fact: Fact, edit: Edit) -> State:
    given: State = {}
    if edit.content not in (None, fact.content):
        given["content"] = checker.content(edit.content or "")
    if edit.fact_type:
        given["fact_type"] = parse_type(edit.fact_type).value
    if edit.entities is not None:
        # A fact's sessions are listed among its entities, but only a write links one.
        names = checker.labels(edit.entities, "entity")
        given["entities"] = list(filterfalse(names_a_session, names))
    if edit.tags is not None:
        given["tags"] = checker.labels(edit.tags, "tag")
    given |= checker.optional(edit, EDITABLE, fact.title)
    if edit.source is not None:
        given["source"] = checker.citation(edit.source)
    if edit.confidence is not None:
        given["confidence"] = confidence(edit.confidence)
    return given
