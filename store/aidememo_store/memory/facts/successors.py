"""Superseding: what a successor inherits from the fact whose place it takes."""

from dataclasses import replace
from typing import cast

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction
from aidememo_store.base.errors import InvalidInput
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.audience import Visibility, reaches
from aidememo_store.memory.facts.filling import fill_in
from aidememo_store.memory.facts.kinds import parse_kind
from aidememo_store.memory.facts.optional import DETAILS, OPTIONAL, Capsule, fields_of
from aidememo_store.memory.facts.revising import State, mark_superseded, revise
from aidememo_store.memory.facts.types import FactType, infer_type
from aidememo_store.memory.facts.values import Draft, Fact

_RESTATED = "fact_type", "entities", "tags", "source", "confidence", "observed_at", *DETAILS


def writer_like(fact: Fact, caller: Caller) -> Caller:
    """The writer of a fact's successor. An operator stands in, so as not to become a reader."""
    if fact.readers and caller.actor_id not in fact.readers:
        caller = replace(caller, actor_id=fact.actor_id, person=caller.who)
    return caller.in_source(fact.source_id)


def draft_like(fact: Fact, content: str, writer: Caller) -> Draft:
    """A draft of another text for a fact's place, with its labels and readers."""
    others = [reader for reader in fact.readers if reader != writer.actor_id]
    return Draft(
        content,
        fact.fact_type,
        list(fact.entities),
        fact.tags,
        session_id=fact.sessions[-1] if fact.sessions else None,
        visibility=Visibility.PRIVATE if fact.readers and not others else None,
        shared_with=others,
        **fields_of(fact),
    )


def correction_of(old: Fact, caller: Caller, draft: Draft) -> tuple[Caller, Draft]:
    """The writer and the draft of a correction, with the old fact's parts wherever it gives none.

    A citation, a confidence, a date and a commit vouch for one text, so they are not inherited.
    """
    asked = Visibility.parse(draft.visibility) if draft.visibility else None
    if old.visibility is Visibility.GLOBAL and asked not in (None, Visibility.GLOBAL):
        raise InvalidInput(f"fact {old.id} is global, so its successor is too")
    caller = caller.naming(actor_id=draft.actor_id)
    writer = caller.in_source(old.source_id)
    # One that is to become global keeps its readers until it is published.
    keeps_readers = not draft.shared_with and asked in (None, Visibility.GLOBAL, old.visibility)
    if keeps_readers:
        writer = writer_like(old, caller)
    like = draft_like(old, draft.content, writer)
    if keeps_readers and old.readers:
        draft = replace(draft, visibility=like.visibility, shared_with=like.shared_with)
    keeps_kind = not draft.kind or parse_kind(draft.kind) == old.kind
    # What answers a question is seldom a question.
    is_answer = old.fact_type is FactType.QUESTION and infer_type(draft.content)
    inherited = fields_of(old, (name for name in OPTIONAL if getattr(draft, name) in (None, "")))
    inherited["code"] = draft.code
    inherited["capsule"] = (old.capsule or {}) | given_parts(draft)
    return replace(writer, session_id=writer.session_id or like.session_id), replace(
        draft,
        actor_id=None,
        fact_type=draft.fact_type or (like.fact_type if keeps_kind and not is_answer else None),
        entities=like.entities if draft.entities is None else draft.entities,
        tags=like.tags if draft.tags is None else draft.tags,
        **inherited,
    )


def restates(old: Fact, draft: Draft) -> bool:
    """Whether a correction keeps the old text and readers, and gives other parts anew."""
    is_same = (draft.content, draft.title or old.title) == (old.content, old.title)
    is_for_others = (
        draft.visibility or draft.shared_with or draft.user_id not in (None, old.user_id)
    )
    gives_parts = any(getattr(draft, name) is not None for name in _RESTATED)
    return is_same and gives_parts and not is_for_others


def given_parts(draft: Draft) -> Capsule:
    """Those of a capsule's parts that are not empty."""
    return cast(Capsule, {name: value for name, value in (draft.capsule or {}).items() if value})


def supersede(tx: Transaction, caller: Caller, old: Fact, new: Fact) -> Fact:
    """Retire a fact in favour of a current one, which takes its pin. Returns the retired fact."""
    if old.id == new.id:
        raise InvalidInput(f"fact {old.id} cannot supersede itself")
    for fact in (old, new):
        if not fact.current:
            raise InvalidInput(f"fact {fact.id} is already superseded")
    if old.source_id != new.source_id:
        raise InvalidInput("a fact can only be superseded by one in the same source")
    if not reaches(new.readers, old.readers):
        raise InvalidInput(f"some who read fact {old.id} could not read its successor")
    if old.pinned and not new.pinned:
        revise(tx, caller, new, ChangeAction.PIN, pinned=True)
    return mark_superseded(tx, caller, old, new.id)


def hand_down(tx: Transaction, caller: Caller, old: Fact, new: Fact) -> None:
    """Give a stored successor what the old fact was found by."""
    # Labels would tell wider readers something of a fact that they cannot read.
    if old.readers != new.readers:
        return
    offered: State = {"entities": list(old.entities), "tags": old.tags, "kind": old.kind}
    if old.fact_type not in (FactType.QUESTION, FactType.UNKNOWN):
        offered["fact_type"] = old.fact_type.value
    if new.title and old.capsule:
        offered["capsule"] = {k: v for k, v in old.capsule.items() if k != "verified_by"}
    fill_in(tx, caller, new, offered)
