"""aidememo_fact_add, aidememo_fact_add_many and aidememo_fact_get."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import NamedTuple, cast

from aidememo_mcp import budget, outlines, shapes
from aidememo_mcp.parameters import (
    REQUIRED,
    Arguments,
    flag,
    mapping,
    moment,
    number,
    read_call,
    records,
    text,
    texts,
)
from aidememo_mcp.tool import (
    FORMAT,
    IDENTITY,
    Call,
    Json,
    Reply,
    following_handoffs,
    operation,
    tool,
    with_notices,
)
from aidememo_store.base.bulk import collector_paused
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, StoreError
from aidememo_store.memory.facts.describing import code_of
from aidememo_store.memory.facts.optional import Capsule, fields_of
from aidememo_store.memory.facts.types import FactType
from aidememo_store.memory.facts.values import Added, BatchItem, Draft, Receipt
from aidememo_store.search.values import Hit, Similar

_PREVIEW = 400
_CAPSULE = tuple(Capsule.__annotations__)
_RECEIPT_EXTRAS = "entity_name_alternatives", "auto_created_entities", "notices"

DRAFT = {
    "content": text(default=REQUIRED),
    "fact_type": text(f"{', '.join(FactType)}. Default: inferred"),
    "entities": texts("What it is about", None),
    "tags": texts(default=None),
    "session_id": text(),
    "source": text("Citation: a file, commit or ticket", aliases=("citation",)),
    "observed_at": moment("When it happened"),
    "confidence": number(listed=False),
    "visibility": text("private, shared, source (default), or global once a person approves"),
    "shared_with": texts("Actors"),
    "kind": text("Such as strategy, recipe, gotcha"),
    "user_id": text("Whom it is about", aliases=("user",)),
    "metadata": mapping(listed=False),
    "title": text("Makes it a capsule: verified, reusable knowledge"),
    "domains": texts("A capsule's subjects"),
    "refs": texts(listed=False),
    **dict.fromkeys(("scope", "workspace", "project", "verified_by"), text(listed=False)),
    "supersedes": text("Id of the fact that this replaces. Parts left out are inherited"),
    "force": flag(listed=False),
    "dedup_check": flag(default=True, listed=False),
}
# The same fields, which the batch tool does not describe a second time.
ITEM = IDENTITY | {
    name: replace(field, schema={k: v for k, v in field.schema.items() if k != "description"})
    for name, field in DRAFT.items()
}
_OF_A_DRAFT = [name for name in ITEM if name in Draft.__dataclass_fields__]


class WrittenFact(NamedTuple):
    writer: Caller
    added: Added
    similar: Hit | None
    """A fact that was there before, if `dedup_check` asked for one."""


def _write(call: Call, args: Arguments, as_capsule: bool = False) -> WrittenFact:
    """Store one fact. A title makes it a capsule, and `as_capsule` insists on one."""
    writer, similar = call.worker(args, args.session_id), Similar([], None)
    if args.dedup_check:
        # Text that cannot be searched cannot be stored either, and the write says why.
        with suppress(InvalidInput):
            similar = call.store.search.similar(writer, args.content)
    remember = call.store.review.capsules.remember if as_capsule else call.store.remember
    added = remember(writer, _draft(call, args), args.supersedes, args.force)
    call.store.review.changed_values.check(
        writer, added, similar.facts if args.dedup_check else None
    )
    differing = (hit for hit in similar.hits if hit.fact == added.receipts[0].differs_from)
    return WrittenFact(writer, added, next(differing, similar.closest))


@operation(
    "Remember one self-contained statement. Repeating a stored text returns its id.",
    _write,
    lambda written: [one.replaced.id for one in written.added.receipts if one.replaced],
    read_only=False,
    **DRAFT,
)
def fact_add(call: Call, args: Arguments, written: WrittenFact) -> Reply:
    writer, added, similar = written
    [receipt], [fact] = added.receipts, call.store.facts.get_added(added)
    reply: Json = {
        **_receipt(receipt),
        "content": fact.content,
        "created_at": fact.created_at,
        "source_id": fact.source_id,
        "actor_id": fact.actor_id,
        "entity_names": fact.entity_names,
        **shapes.labels(fact),
        **_entities(call, added),
        "existing_similar": similar
        and {"fact_id": similar.fact.id, "content": similar.fact.content, "score": similar.score},
    }
    if similar and similar.fact == receipt.differs_from:
        reply["existing_similar"]["hint"] = (
            f"To replace it, repeat this call with supersedes={similar.fact.id}"
        )
    if not args.session_id and writer.session_id in fact.sessions:
        reply["active_session_id"] = writer.session_id
    if call.max_bytes:
        budget.preview([reply], call.max_bytes // 8)
        budget.preview([reply["existing_similar"] or {}], _PREVIEW)
    return with_notices(reply, added.notices)


@tool(
    "Remember several facts at once, all or none.",
    read_only=False,
    items=records(ITEM, "items", read_item=read_call),
    session_id=text(),
)
def fact_add_many(call: Call, args: Arguments) -> Reply:
    added = add_items(call, args.items, args.session_id, args.actor_id, args.source_id)
    stored = zip(added.receipts, call.store.facts.get_added(added), strict=True)
    facts = [_receipt(receipt) | {"entity_names": fact.entity_names} for receipt, fact in stored]
    reply: Json = {"count": len(facts), "facts": facts, **_entities(call, added)}
    reply = with_notices(reply, added.notices)
    return budget.fit_receipts(reply, "facts", _RECEIPT_EXTRAS, call.max_bytes)


@following_handoffs
@tool("One whole fact or turn.", read_only=True, id=text(default=REQUIRED), format=FORMAT)
def fact_get(call: Call, args: Arguments) -> Reply:
    fact = call.store.fact_or_turn(call.caller, args.id, call.max_bytes and call.max_bytes // 2)
    if args.format == "text":
        return outlines.whole_fact(fact, call.store.zone())
    return shapes.slim_fact(fact, call.store.clock()) | code_of(fact)


@collector_paused()
def add_items(
    call: Call,
    items: Sequence[Arguments],
    session_id: str | None,
    actor_id: str | None,
    source_id: str | None = None,
) -> Added:
    """Add a batch whose items default to these three, then to where `fact_add` would write."""
    worker_on = cache(call.worker_on)
    batch: list[BatchItem] = []
    for item in items:
        draft = _draft(call, item)
        draft.session_id = draft.session_id or session_id
        try:
            writer = worker_on(draft.session_id, actor_id, draft.source_id or source_id)
        except StoreError as error:
            raise type(error)(f"items[{len(batch)}]: {error}") from None
        batch.append(BatchItem(writer, draft, item.supersedes, item.force))
    added = call.store.remember_many(batch)
    call.store.review.changed_values.check(call.caller, added)
    return added


def _draft(call: Call, args: Arguments) -> Draft:
    capsule = {name: value for name in _CAPSULE if (value := getattr(args, name))}
    if args.workspace:
        capsule["workspace"] = call.workspace(args.workspace)
    return Draft(**fields_of(args, _OF_A_DRAFT), capsule=cast(Capsule, capsule))


def _receipt(receipt: Receipt) -> Json:
    suggested = receipt.suggested_type
    return {
        "id": receipt.id,
        "fact_type": receipt.fact_type.value,
        "fact_type_source": receipt.type_source,
        "fact_type_hint": suggested
        and {
            "suggested_fact_type": suggested.value,
            "message": f"This reads like the type {suggested}, which is found and kept better.",
        },
        "deduplicated": receipt.repeated,
        **shapes.replaced(receipt.replaced),
        **({"differs_from": receipt.differs_from.id} if receipt.differs_from else {}),
        **({"not_applied": list(receipt.not_applied)} if receipt.not_applied else {}),
    }


def _entities(call: Call, added: Added) -> Json:
    similar = call.store.graph.similar(call.caller, added.new_entities)
    alternatives = [{"requested": name, "suggestions": names} for name, names in similar.items()]
    return {
        "auto_created_entities": added.new_entities,
        "entity_name_alternatives": alternatives or None,
        "shadow_corpus": None,
    }
