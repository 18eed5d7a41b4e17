"""The tools that change a stored fact. Its history keeps what it was."""

from dataclasses import replace

from aidememo_mcp import budget
from aidememo_mcp.parameters import REQUIRED, Arguments, flag, text, texts
from aidememo_mcp.tool import (
    Call,
    Json,
    Reply,
    destructive,
    following_handoffs,
    operation,
    tool,
    with_notices,
)
from aidememo_store.base.progress import Progress, unwatched
from aidememo_store.memory.facts.amendment import Amendment

ID = text(default=REQUIRED)
_PROGRESS_EVERY = 500


@following_handoffs
@tool(
    "Keep a fact in every context, or stop.", read_only=False, id=ID, pinned=flag(default=REQUIRED)
)
def fact_pin(call: Call, args: Arguments) -> Reply:
    fact = call.store.facts.pin(call.caller, args.id, args.pinned)
    return {"id": fact.id, "pinned": fact.pinned}


@destructive
@following_handoffs
@tool(
    "Retire an outdated fact in favour of a current one.",
    read_only=False,
    old_id=ID,
    new_id=ID,
    dry_run=flag(),
)
def fact_supersede(call: Call, args: Arguments) -> Reply:
    facts = call.store.facts
    with facts.atomically(dry_run=args.dry_run):
        old = facts.supersede(call.caller, args.old_id, args.new_id)
        new = facts.get(call.caller, args.new_id)
    reply = {"dry_run": args.dry_run, "old_id": old.id, "new_id": new.id}
    return _with_texts(call, reply, old_content=old.content, new_content=new.content)


@destructive
@following_handoffs
@tool(
    "Correct a fact's text with one of: append, prepend, find and replace, content.",
    read_only=False,
    id=ID,
    append=text(),
    prepend=text(),
    find=text(),
    replace=replace(text(), keeps_empty=True),
    content=text(),
    dry_run=flag(),
)
def fact_edit(call: Call, args: Arguments) -> Reply:
    # Some agents send "" for every argument that they do not use.
    replacement = args.replace if args.find else args.replace or None
    amendment = Amendment(args.append, args.prepend, args.find, replacement, args.content)
    with call.store.facts.atomically(dry_run=args.dry_run):
        before, (after, notices) = call.store.facts.amend(call.caller, args.id, amendment)
    reply = with_notices({"dry_run": args.dry_run, "id": after.id}, notices)
    return _with_texts(call, reply, before=before.content, after=after.content)


def _archive(
    call: Call,
    args: Arguments,
    older_than: str | None = None,
    fact_type: str | None = None,
    progress: Progress = unwatched,
) -> tuple[list[str], list[str]]:
    """Archive the facts, unless it is a dry run. Returns their ids, and notices."""
    facts = call.store.facts
    with facts.atomically():
        ids, notices = facts.archivable(call.caller, args.ids, older_than, fact_type)
        for done, fact_id in enumerate([] if args.dry_run else ids):
            if done and done % _PROGRESS_EVERY == 0:
                progress("Archiving", done, len(ids))
            facts.archive(call.caller, fact_id)
    return ids, notices


@destructive
@following_handoffs
@operation(
    "Take facts out of lists, searches and totals.",
    _archive,
    lambda _: (),
    read_only=False,
    ids=texts(default=REQUIRED),
    dry_run=flag(),
)
def fact_archive(call: Call, args: Arguments, archived: tuple[list[str], list[str]]) -> Reply:
    ids, notices = archived
    reply = {
        "moved": 0 if args.dry_run else len(ids),
        "candidates": len(ids),
        "dry_run": args.dry_run,
        "ids": ids,
    }
    lists = {"notices": notices, "ids": ids}
    return budget.fit(with_notices(reply, notices), lists, call.max_bytes, "The counts are whole.")


@following_handoffs
@tool(
    "Say whether a search hit was relevant. It moves up or down in later searches.",
    read_only=False,
    session_id=text("From the search's reply", REQUIRED),
    fact_id=ID,
    helpful=flag("It was relevant", REQUIRED, aliases=("relevant",)),
)
def feedback(call: Call, args: Arguments) -> Reply:
    fact = call.store.facts.give_feedback(call.caller, args.fact_id, args.helpful, args.session_id)
    return {"ok": True, "fact_id": fact.id, "helpful": args.helpful, "relevance": fact.relevance}


def _with_texts(call: Call, reply: Json, **contents: str) -> Json:
    reply |= contents | {"applied": not reply["dry_run"]}
    if call.max_bytes:
        # A character takes up to six bytes of JSON.
        budget.preview([reply], call.max_bytes // 16, tuple(contents))
    return reply
