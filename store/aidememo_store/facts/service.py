"""`store.facts`."""

from collections.abc import Sequence
from itertools import filterfalse
from typing import Any

from sqlalchemy import ClauseElement, bindparam, func, select

from aidememo_store.bulk import collector_paused
from aidememo_store.caller import Caller
from aidememo_store.db.database import Database
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.errors import Conflict, InvalidInput
from aidememo_store.facts.adding import add_facts, find_twins
from aidememo_store.facts.drafts import Checker, digest_of
from aidememo_store.facts.filters import Scope, condition, resolve_filter
from aidememo_store.facts.history import history_of
from aidememo_store.facts.reading import FACT_IDS, load_facts
from aidememo_store.facts.revising import revise
from aidememo_store.facts.tables import facts
from aidememo_store.facts.types import parse_type
from aidememo_store.facts.values import (
    CURRENT,
    Added,
    Draft,
    Edit,
    Edited,
    Fact,
    FactFilter,
    Version,
)
from aidememo_store.limits import LARGEST_COUNT, check_counts
from aidememo_store.sessions.reading import names_a_session

_HELPFUL_STEP, _UNHELPFUL_STEP = 0.10, -0.15


@prepared
def _newest(scope: Scope) -> ClauseElement:
    return (
        select(facts.c.num)
        .where(condition(scope))
        .order_by(facts.c.time.desc(), facts.c.num.desc())
        .limit(bindparam("limit", 0))
        .offset(bindparam("offset", 0))
    )


@prepared
def _count(scope: Scope) -> ClauseElement:
    return select(func.count()).select_from(facts).where(condition(scope))


@prepared
def _numbered() -> ClauseElement:
    return select(facts.c.id, facts.c.num).where(among(facts.c.id, "ids"))


class Facts:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, caller: Caller, draft: Draft, supersedes: str | None = None) -> Added:
        """With `supersedes`, the new fact replaces that one in the same transaction."""
        with self._db.write() as tx:
            added = add_facts(tx, caller, [draft], batch=False)
            if supersedes:
                self.supersede(caller, supersedes, added.receipts[0].id)
            return added

    @collector_paused()
    def add_many(self, caller: Caller, drafts: Sequence[Draft]) -> Added:
        """All of them or none. Receipts come in the order of the drafts."""
        with self._db.write() as tx:
            return add_facts(tx, caller, drafts, batch=True)

    def get(self, caller: Caller, fact_id: str) -> Fact:
        with self._db.read() as tx:
            return load_facts(tx, [FACT_IDS.num(tx, caller.view, fact_id)])[0]

    def get_added(self, added: Added) -> list[Fact]:
        """The facts behind a write's receipts, in their order. Their writer may see them."""
        ids = [receipt.id for receipt in added.receipts]
        with self._db.read() as tx:
            nums = {row[0]: row[1] for row in tx.rows(_numbered(), ids=listed(ids))}
            return load_facts(tx, [nums[fact_id] for fact_id in ids])

    def newest(
        self, caller: Caller, where: FactFilter = CURRENT, limit: int | None = None, offset: int = 0
    ) -> list[Fact]:
        check_counts(limit=limit, offset=offset)
        with self._db.read() as tx:
            statement = _newest(resolve_filter(tx, caller.view, where))
            limit = LARGEST_COUNT if limit is None else limit
            return load_facts(tx, tx.column(statement, limit=limit, offset=offset))

    def count(self, caller: Caller, where: FactFilter = CURRENT) -> int:
        with self._db.read() as tx:
            return int(tx.value(_count(resolve_filter(tx, caller.view, where))))

    def history(self, caller: Caller, fact_id: str) -> list[Version]:
        with self._db.read() as tx:
            return history_of(tx, self.get(caller, fact_id))

    def edit(self, caller: Caller, fact_id: str, edit: Edit, revision: int | None = None) -> Edited:
        """With `revision`, refuses to overwrite a change that the editor has not seen."""
        with self._db.write() as tx:
            fact = self.get(caller, fact_id)
            if revision not in (None, fact.revision):
                raise Conflict(f"fact {fact.id} was changed by someone else during this edit")
            checker = Checker(tx, caller)
            wanted: dict[str, Any] = {}
            if edit.content not in (None, fact.content):
                wanted["content"] = checker.content(edit.content or "")
                self._refuse_twin(fact, wanted["content"])
            if edit.fact_type and (fact_type := parse_type(edit.fact_type)) != fact.fact_type:
                wanted["fact_type"] = fact_type.value
            if edit.entities is not None:
                # A fact's sessions are listed among its entities, but only a write links one.
                names = list(filterfalse(names_a_session, checker.labels(edit.entities, "entity")))
                if names != list(fact.entities):
                    wanted["entities"] = names
            if edit.tags is not None and (tags := checker.labels(edit.tags, "tag")) != fact.tags:
                wanted["tags"] = tags
            if wanted:
                fact = revise(tx, caller, fact, "edit", **wanted)
            return Edited(fact, checker.notices)

    def pin(self, caller: Caller, fact_id: str, pinned: bool = True) -> Fact:
        with self._db.write() as tx:
            fact = self.get(caller, fact_id)
            if fact.pinned == pinned:
                return fact
            return revise(tx, caller, fact, "pin" if pinned else "unpin", pinned=pinned)

    def supersede(self, caller: Caller, old_id: str, new_id: str) -> Fact:
        """Retire a fact in favour of a current one, and return the retired fact."""
        with self._db.write() as tx:
            old, new = self.get(caller, old_id), self.get(caller, new_id)
            if old.id == new.id:
                raise InvalidInput("a fact cannot supersede itself")
            for fact in (old, new):
                if not fact.current:
                    raise InvalidInput(f"fact {fact.id} is already superseded")
            if old.source_id != new.source_id:
                raise InvalidInput("a fact can only be superseded by one in the same source")
            return revise(tx, caller, old, "supersede", superseded_at=tx.now, superseded_by=new.id)

    def archive(self, caller: Caller, fact_id: str, archived: bool = True) -> Fact:
        """An archived fact keeps its id, and leaves lists, searches and totals unless asked for."""
        with self._db.write() as tx:
            fact = self.get(caller, fact_id)
            if (fact.archived_at is not None) == archived:
                return fact
            if archived:
                return revise(tx, caller, fact, "archive", archived_at=tx.now)
            self._refuse_twin(fact, fact.content)
            return revise(tx, caller, fact, "unarchive", archived_at=None)

    def give_feedback(self, caller: Caller, fact_id: str, helpful: bool) -> Fact:
        """Move a fact up or down in later searches."""
        with self._db.write() as tx:
            fact = self.get(caller, fact_id)
            relevance = round(fact.relevance + (_HELPFUL_STEP if helpful else _UNHELPFUL_STEP), 2)
            return revise(tx, caller, fact, "feedback", relevance=min(max(relevance, 0.0), 1.0))

    def _refuse_twin(self, fact: Fact, content: str) -> None:
        with self._db.read() as tx:
            twins = find_twins(tx, [digest_of(fact.source_id, content)])
        twin = twins.get((fact.source_id or "", content))
        if twin and twin[0] != fact.num and fact.current:
            raise InvalidInput(f"fact {twin[1]} already has this text")
