"""Gives a fact to more readers, and keeps the requests to publish one. A fact's readers never
change. A wider copy supersedes it, so its earlier versions stay with those who could read them, and
a global copy leaves its entities and sessions behind."""

from dataclasses import replace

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
    """Supersede a fact with a copy that has these changes, and return the copy."""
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
    left_out = dict.fromkeys(("session_id", "source", "visibility", *UNPUBLISHED))
    changes = left_out | {"entities": (), "shared_with": (), "capsule": capsule}
    return reissue(tx, caller.in_source(GLOBAL), fact, **changes)


def changed_since_request(tx: Transaction, fact: Fact) -> bool:
    """Whether anything that would be published has changed while a request waited. Asking again
    does not renew a request, since the operator may have read the fact in between."""
    asked = tx.lookup(requests.c.num, fact_num=fact.num)
    history = revisions_of(tx, [fact.num])[fact.num] if asked else ()
    return any(one.seq > asked and not _PUBLISHED.isdisjoint(one.after) for one in history)


def request(tx: Transaction, caller: Caller, fact: Fact) -> None:
    if not tx.has(requests, fact_num=fact.num):
        writer = caller.in_source(fact.source_id)
        num = tx.log(writer, ChangeKind.PUBLISH, ChangeAction.REQUEST, fact.num)
        tx.insert(requests, num=num, fact_num=fact.num)


def settle(tx: Transaction, caller: Caller, fact: Fact, verdict: ChangeAction) -> bool:
    """Answer the request to publish a fact. Returns whether there was one."""
    if was_requested := tx.has(requests, fact_num=fact.num):
        tx.log(caller.in_source(fact.source_id), ChangeKind.PUBLISH, verdict, fact.num)
        tx.delete(requests, fact_num=fact.num)
    return was_requested


def offer_added(tx: Transaction, caller: Caller, added: Added) -> None:
    """Publish the added facts that asked to be global, or for an agent, request that."""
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
