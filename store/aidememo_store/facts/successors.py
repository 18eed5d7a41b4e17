"""Who writes, and what, when another text takes a fact's place."""

from dataclasses import replace

from aidememo_store.caller import Caller
from aidememo_store.facts.audience import Visibility
from aidememo_store.facts.values import Draft, Fact


def writer_like(fact: Fact, caller: Caller) -> Caller:
    """In the fact's source. An operator stands in for its writer rather than become a reader."""
    if fact.readers and caller.actor_id not in fact.readers:
        caller = replace(caller, actor_id=fact.actor_id, person=caller.who)
    return replace(caller, source_id=fact.source_id)


def draft_like(fact: Fact, content: str, writer: Caller) -> Draft:
    """Another text in a fact's place, for the same readers."""
    others = [reader for reader in fact.readers if reader != writer.actor_id]
    return Draft(
        content,
        fact.fact_type,
        list(fact.entities),
        fact.tags,
        session_id=fact.sessions[-1] if fact.sessions else None,
        kind=fact.kind,
        user_id=fact.user_id,
        visibility=Visibility.PRIVATE if fact.readers and not others else None,
        shared_with=others,
        metadata=fact.metadata,
        title=fact.title,
        capsule=fact.capsule,
    )
