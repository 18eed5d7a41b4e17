"""Gives new, edited and confirmed facts the record of the code that they cite.

Making a record runs git, so it is done before the write begins.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.ids import short_id
from aidememo_store.base.limits import BATCH_ITEMS, FACT_BYTES
from aidememo_store.base.times import DAY, parse_time
from aidememo_store.db.database import Database
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.drafts import TextChecker
from aidememo_store.memory.facts.marking import Marker
from aidememo_store.memory.facts.mentions import citing_text
from aidememo_store.memory.facts.optional import CodeRecord
from aidememo_store.memory.facts.revising import revise
from aidememo_store.memory.facts.values import Draft, Edit, Fact


def drafts_with_code(
    db: Database, marker: Callable[[], Marker], writer: Caller, drafts: Sequence[Draft]
) -> Sequence[Draft]:
    if not writer.checkout or len(drafts) > BATCH_ITEMS:
        return drafts
    due = [place for place, one in enumerate(drafts) if _speaks_of_now(db, writer, one)]
    if not due:
        return drafts
    texts = [citing_text(d.content, d.source, d.capsule) for d in map(drafts.__getitem__, due)]
    records = dict(zip(due, marker().code_records(writer, texts), strict=True))
    return [
        replace(draft, code=code) if (code := records.get(place)) else draft
        for place, draft in enumerate(drafts)
    ]


def _speaks_of_now(db: Database, writer: Caller, draft: Draft) -> bool:
    """Whether a draft is about the writer's checkout as it is. An old one goes by its date."""
    if draft.code or draft.source_id not in (None, writer.source_id):
        return False
    if draft.observed_at is not None:
        now = db.clock()
        with suppress(InvalidInput):
            return parse_time(draft.observed_at, "", now, db.zone) > now - DAY
    return len(draft.content) <= FACT_BYTES


def may_cite_anew(edit: Edit) -> bool:
    return edit.code is None and (edit.content, edit.source, edit.capsule) != (None, None, None)


def edit_with_code(marker: Marker, caller: Caller, fact: Fact, edit: Edit) -> Edit:
    """An edit of what a fact says is about today's code."""
    given = {"content": edit.content, "source": edit.source, "capsule": edit.capsule}
    parts: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    new = replace(fact, **parts)
    texts = {citing_text(one.content, one.source, one.capsule) for one in (fact, new)}
    if len(texts) == 1 or len(new.content) > FACT_BYTES:
        return edit
    return replace(edit, code=marker.code_record_now(caller, new))


def codes_to_confirm(marker: Marker, caller: Caller, facts: list[Fact]) -> dict[str, CodeRecord]:
    """What each fact would record now, by its id. Refuses a fact that this would not help."""
    marker.mark(caller, facts)
    codes = {}
    for fact in facts:
        if fact.newer and not fact.stale:
            other = short_id(fact.newer.id)
            raise InvalidInput(
                f"fact {fact.id} is marked for the newer …{other}, and not for its code. If it "
                f"is right, store its text again with supersedes={other}. If both are true, a "
                "person can say so in Review"
            )
        if (code := marker.code_record_now(caller, fact)) is None:
            raise InvalidInput(f"no checkout is known here for the source of fact {fact.id}")
        codes[fact.id] = code
    return codes


def confirm(tx: Transaction, caller: Caller, fact: Fact, code: CodeRecord) -> None:
    checked = TextChecker(tx, caller).optional(Edit(code=code), ["code"])
    if fact.code != checked["code"]:
        revise(tx, caller, fact, ChangeAction.CONFIRM, **checked)
