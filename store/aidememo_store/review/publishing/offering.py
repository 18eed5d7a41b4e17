"""A fact's readers never change. A wider copy supersedes it, so its earlier versions stay with
those who could read them, and a global copy leaves its entities and sessions behind."""

from dataclasses import replace

from sqlalchemy import delete, select

from aidememo_store.base.caller import GLOBAL, Caller, all_of
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.adding import add_facts
from aidememo_store.memory.facts.editors import set_editors
from aidememo_store.memory.facts.optional import EDITABLE, UNPUBLISHED
from aidememo_store.memory.facts.reading import FACT_IDS, load_facts
from aidememo_store.memory.facts.revising import revise, revisions_of
from aidememo_store.memory.facts.successors import draft_like
from aidememo_store.memory.facts.values import Added, Draft, Fact
from aidememo_store.review.publishing.tables import requests
from aidememo_store.work.learning.tally import carry_votes, copy_votes

REQUESTED = (
    "Only a person can make a fact global. Until then it keeps its readers, and waits in Review."
)
_PUBLISHED = {"content", "fact_type", "tags", *EDITABLE}.difference(UNPUBLISHED)


def reissue(tx: Transaction, writer: Caller, fact: Fact, **changes: object) -> Fact:
    like = draft_like(fact, fact.content, writer)
    kept = replace(like, source=fact.source, confidence=fact.confidence, observed_at=fact.time)
    draft: Draft = replace(kept, **changes)  # type: ignore[arg-type]
    writer = replace(writer, session_id=None)
    [receipt] = add_facts(tx, writer, [draft], batch=False).receipts
    [new] = load_facts(tx, [FACT_IDS.num(tx, writer.view, receipt.id)])
    # A global fact is the operator's, and its author and voters stay behind.
    is_global = new.source_id == GLOBAL
    if fact.editors and not (receipt.repeated or is_global):
        set_editors(tx, new.num, fact.editors)
        new.editors = fact.editors
    revise(tx, writer, fact, ChangeAction.SUPERSEDE, superseded_at=tx.now, superseded_by=new.id)
    if fact.pinned and not new.pinned and not is_global:
        revise(tx, writer, new, ChangeAction.PIN, pinned=True)
    if is_global:
        carry_votes(tx, writer, new, (fact.helpful, fact.harmful), fact.id)
    else:
        copy_votes(tx, writer, fact, new)
    return load_facts(tx, [new.num])[0]


def publish(tx: Transaction, caller: Caller, fact: Fact) -> Fact:
    settle(tx, caller, fact, ChangeAction.APPROVE)
    # Names, links and paths are its source's business.
    capsule = fact.capsule and {"scope": "universal", "domains": fact.capsule.get("domains", [])}
    behind = dict.fromkeys(("session_id", "source", *UNPUBLISHED)) | {
        "entities": (),
        "capsule": capsule,
    }
    writer = caller.in_source(GLOBAL)
    return reissue(tx, writer, fact, visibility=None, shared_with=(), **behind)


def changed_since_request(tx: Transaction, fact: Fact) -> bool:
    """Whether anything that would be published has changed while a request waited. Asking again
    does not renew a request, since the operator may have read the fact in between."""
    asked = tx.value(select(requests.c.num).filter_by(fact_num=fact.num))
    history = revisions_of(tx, [fact.num])[fact.num] if asked else ()
    return any(one.seq > asked and not _PUBLISHED.isdisjoint(one.after) for one in history)


def request(tx: Transaction, caller: Caller, fact: Fact) -> None:
    if not _is_requested(tx, fact):
        num = tx.log(
            caller.in_source(fact.source_id),
            ChangeKind.PUBLISH,
            ChangeAction.REQUEST,
            fact.num,
        )
        tx.insert(requests, num=num, fact_num=fact.num)


def settle(tx: Transaction, caller: Caller, fact: Fact, verdict: ChangeAction) -> bool:
    """Whether there was a request to answer."""
    if was_requested := _is_requested(tx, fact):
        tx.log(caller.in_source(fact.source_id), ChangeKind.PUBLISH, verdict, fact.num)
        tx.run(delete(requests).filter_by(fact_num=fact.num))
    return was_requested


def offer_added(tx: Transaction, caller: Caller, added: Added) -> None:
    """For the drafts that asked to be global: the operator's are, and the others wait."""
    published: dict[str, str] = {}
    for receipt in added.receipts:
        if receipt.for_everyone and receipt.id not in published:
            [fact] = load_facts(tx, [FACT_IDS.num(tx, all_of(None), receipt.id)])
            if not caller.operator:
                request(tx, replace(caller, actor_id=caller.actor_id or fact.actor_id), fact)
            elif fact.source_id != GLOBAL:
                published[receipt.id] = publish(tx, caller, fact).id
        receipt.id = published.get(receipt.id, receipt.id)
    added.notices += [] if caller.operator else [REQUESTED]


def _is_requested(tx: Transaction, fact: Fact) -> bool:
    return tx.first(select(requests.c.num).filter_by(fact_num=fact.num)) is not None
