"""`store.review.capsules`."""

from dataclasses import replace

from sqlalchemy import select

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.db.database import Database
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.drafts import CheckedDraft, TextChecker
from aidememo_store.memory.facts.filters import condition, resolve_filter
from aidememo_store.memory.facts.optional import EDITABLE, Capsule, fields_of
from aidememo_store.memory.facts.service import Facts
from aidememo_store.memory.facts.successors import (
    correction_of,
    draft_like,
    given_parts,
    writer_like,
)
from aidememo_store.memory.facts.tables import facts
from aidememo_store.memory.facts.types import FactType
from aidememo_store.memory.facts.values import CURRENT, Added, Draft, Edit, Fact, FactFilter
from aidememo_store.review.capsules.clashes import comparable_capsules, refuse_repeat
from aidememo_store.review.capsules.values import DEFAULT_KIND
from aidememo_store.search.meaning.service import Meaning
from aidememo_store.search.service import Search
from aidememo_store.search.values import SearchResult
from aidememo_store.work.learning.tally import reset_votes

_DEFAULTS = Capsule(scope="universal")


class Capsules:
    def __init__(self, db: Database, facts: Facts, search: Search, meaning: Meaning) -> None:
        self._db = db
        self._facts = facts
        self._search = search
        self._meaning = meaning

    def remember(
        self, caller: Caller, draft: Draft, supersedes: str | None = None, force: bool = False
    ) -> Added:
        """Add a capsule, unless it repeats another and is not forced. One that it `supersedes` is
        amended in place, and keeps whatever the draft leaves out. An ordinary fact is superseded as
        usual."""
        if not (draft.title and draft.title.strip()):
            raise InvalidInput("a capsule needs a title")
        draft, notices = _clamped(draft)
        self._embed_capsules(caller)
        with self._db.write() as tx:
            caller = caller.naming(draft.source_id, draft.actor_id)
            old = self._facts.get(caller, supersedes) if supersedes else None
            amended = old if old and old.title else None
            if not (draft.kind or (old and old.kind)):
                # A kind gives a type, and a default must not override the inherited one.
                inherited = old and not amended and old.fact_type is not FactType.NOTE
                fact_type = draft.fact_type or (old.fact_type if old and inherited else None)
                draft = replace(draft, kind=DEFAULT_KIND, fact_type=fact_type)
            if amended:
                draft = replace(draft, kind=draft.kind or amended.kind)
                new = TextChecker(tx, caller).draft(draft)
                _take_the_place_of(amended, new, draft)
            else:
                writer, whole = correction_of(old, caller, draft) if old else (caller, draft)
                new = TextChecker(tx, writer).draft(whole)
            if not force:
                rivals = [c for c in comparable_capsules(tx, new) if not old or c.num != old.num]
                notices += refuse_repeat(tx, self._meaning, new, rivals)
            if amended:
                added = self._amend(tx, caller, amended, new, draft)
            else:
                draft = replace(draft, capsule=_DEFAULTS | given_parts(draft))
                added = self._facts.add(caller, draft, supersedes)
            [capsule] = self._facts.get_added(added)
            self._meaning.top_up([capsule.num])
            added.notices += notices + _advice(capsule)
            return added

    def search(
        self,
        caller: Caller,
        query: str,
        where: FactFilter = CURRENT,
        *,
        limit: int = 5,
        keywords_only: bool = False,
        workspace: str | None = None,
    ) -> SearchResult:
        """Search the capsules. Those of a `workspace` get a bonus."""
        where = where._replace(capsules=True)
        return self._search.find(
            caller, query, where, limit=limit, keywords_only=keywords_only, workspace=workspace
        )

    def get(self, caller: Caller, capsule_id: str) -> Fact:
        if (fact := self._facts.get(caller, capsule_id)).title is None:
            raise NotFound(f"fact {fact.id} has no title, so it is not a capsule")
        return fact

    def newest(self, caller: Caller, where: FactFilter = CURRENT, limit: int = 20) -> list[Fact]:
        return self._facts.newest(caller, where._replace(capsules=True), limit)

    def _embed_capsules(self, caller: Caller) -> None:
        """Load the model and embed what is behind now, so that other writers do not wait for it."""
        if self._meaning.at_hand():
            with self._db.read() as tx:
                scope = resolve_filter(tx, caller.view.own, FactFilter(capsules=True))
                nums = tx.column(select(facts.c.num).where(condition(scope)))
            self._meaning.top_up(nums)

    def _amend(
        self, tx: Transaction, caller: Caller, old: Fact, new: CheckedDraft, draft: Draft
    ) -> Added:
        parts = fields_of(draft, EDITABLE)
        parts.update(kind=new.kind, capsule=(old.capsule or {}) | given_parts(draft))
        edit = Edit(
            content=draft.content,
            fact_type=new.receipt.fact_type if draft.fact_type or new.kind != old.kind else None,
            entities=draft.entities,
            tags=draft.tags,
            source=draft.source,
            confidence=draft.confidence,
            **parts,
        )
        fact, notices = self._facts.edit(caller, old.id, edit)
        # The votes were on what it said, so saying it again does not clear them.
        if fact.content != old.content:
            reset_votes(tx, caller, old)
        if fact.revision != old.revision:
            tx.update(facts, old.num, decay=None)
        if new.session_num:
            # As a repeat of its new text, which shows who wrote that on the session, and when.
            writer = writer_like(fact, new.writer)
            told = draft_like(fact, fact.content, writer)
            told.session_id = draft.session_id or caller.session_id
            self._facts.add(writer, told)
        receipt = replace(new.receipt, id=old.id, fact_type=fact.fact_type, replaced=old)
        if edit.fact_type is None:
            receipt.type_source = "inherited"
        return Added([receipt], notices=notices)


def _clamped(draft: Draft) -> tuple[Draft, list[str]]:
    if draft.confidence is None or not (draft.confidence < 0 or draft.confidence > 1):
        return draft, []
    confidence = float(draft.confidence > 1)
    notice = f"Confidence runs from 0 to 1, so {draft.confidence:g} became {confidence:g}."
    return replace(draft, confidence=confidence), [notice]


def _take_the_place_of(old: Fact, new: CheckedDraft, draft: Draft) -> None:
    """Give an amendment the source and readers of its capsule, so that it is checked there."""
    if old.retired:
        raise InvalidInput(f"capsule {old.id} is retired, so it cannot be amended")
    names_readers = draft.visibility or draft.shared_with
    moves = names_readers and (new.readers != old.readers or new.receipt.for_everyone)
    if moves or new.user_id not in (None, old.user_id):
        raise InvalidInput(f"an amendment cannot change whom capsule {old.id} is for")
    new.writer = new.writer.in_source(old.source_id)
    new.readers, new.user_id = old.readers, old.user_id


def _advice(capsule: Fact) -> list[str]:
    lacking = {
        "It has no citation; name the file, command or page that shows it.": not capsule.source,
        "It has no domain, so no domain filter finds it.": "domains" not in (capsule.capsule or {}),
    }
    return [advice for advice, applies in lacking.items() if applies]
