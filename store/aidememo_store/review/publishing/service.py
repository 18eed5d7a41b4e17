"""`store.review.publishing`."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import func, select

from aidememo_store.base.caller import GLOBAL, Caller
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.errors import Conflict, InvalidInput
from aidememo_store.base.limits import check_counts
from aidememo_store.base.text import clean_name, quoted
from aidememo_store.db.database import Database
from aidememo_store.db.tables import changes, without_global
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.adding import strangers_among
from aidememo_store.memory.facts.audience import Visibility, audience, reaches
from aidememo_store.memory.facts.binning import reinstate_predecessors
from aidememo_store.memory.facts.duplicates import refuse_twin
from aidememo_store.memory.facts.filters import condition, resolve_filter
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.revising import revise
from aidememo_store.memory.facts.service import Facts
from aidememo_store.memory.facts.tables import facts, successions
from aidememo_store.memory.facts.values import CURRENT, Edited, Fact
from aidememo_store.review.publishing import offering
from aidememo_store.review.publishing.tables import requests
from aidememo_store.review.publishing.values import PublishRequest
from aidememo_store.work.learning.tally import carry_votes


class Publishing:
    def __init__(self, db: Database, facts: Facts) -> None:
        self._db = db
        self._facts = facts

    def share(
        self,
        caller: Caller,
        fact_id: str,
        visibility: str | None = None,
        shared_with: Sequence[str] = (),
        revision: int | None = None,
    ) -> Edited:
        """Give a fact to more readers, or take a global one back. Returns the current fact.

        With `revision`, only if the fact is as it was read. Without, a request to publish is
        granted only if the fact is as it was asked for."""
        if not (visibility or shared_with):
            raise InvalidInput("name a visibility, or the actors to share it with")
        with self._db.write() as tx:
            fact = self._current(caller, fact_id)
            if revision not in (None, fact.revision):
                raise Conflict(f"fact {fact.id} has changed since it was shown; read it again")
            wanted, readers = audience(fact.actor_id, visibility, shared_with)
            if fact.source_id == GLOBAL and wanted in (Visibility.GLOBAL, Visibility.SOURCE):
                stays = wanted is Visibility.GLOBAL
                return Edited(fact if stays else self._withdraw(tx, caller, fact), [])
            if fact.readers and caller.actor_id != fact.actor_id:
                caller.require_operator(f"sharing a fact of {quoted(fact.actor_id or '')}")
            if wanted is Visibility.GLOBAL:
                if caller.operator:
                    if revision is None and offering.changed_since_request(tx, fact):
                        raise Conflict(
                            f"fact {fact.id} was edited after the request to publish it; read it "
                            "in 'aidememo fact requests', and approve it with its --revision"
                        )
                    return Edited(offering.publish(tx, caller, fact), [])
                offering.request(tx, caller, fact)
                return Edited(fact, [offering.REQUESTED])
            if wanted is Visibility.SHARED and fact.readers:
                readers = tuple(sorted({*readers, *fact.readers}))
            if not reaches(readers, fact.readers):
                raise InvalidInput(
                    f"others may have read fact {fact.id}, so it cannot become {wanted}; "
                    "add a new fact, and delete or purge this one"
                )
            if readers != fact.readers:
                person = caller.actor_id if caller.actor_id != fact.actor_id else None
                author = replace(
                    caller, source_id=fact.source_id, actor_id=fact.actor_id, person=person
                )
                fact = offering.reissue(tx, author, fact, visibility=None, shared_with=readers)
            return Edited(fact, strangers_among(tx, fact.source_id, fact.shared_with))

    def pending(self, caller: Caller, limit: int = 200) -> list[PublishRequest]:
        """The requests to publish, oldest first."""
        check_counts(limit=limit)
        with self._db.read() as tx:
            who = func.coalesce(changes.c.person, changes.c.actor_id)
            rows = tx.rows(
                select(requests.c.fact_num, who, changes.c.at)
                .join_from(requests, facts)
                .join(changes, changes.c.seq == requests.c.num)
                .where(condition(resolve_filter(tx, caller.view, CURRENT), by_key=True))
                .order_by(requests.c.num)
                .limit(limit)
            )
            asked = load_facts(tx, [num for num, _, _ in rows])
            return [
                PublishRequest(fact, by, at, offering.changed_since_request(tx, fact))
                for fact, (_, by, at) in zip(asked, rows, strict=True)
            ]

    def approve(self, caller: Caller, fact_id: str, revision: int | None = None) -> Fact:
        """Publish a fact, and return the global one. With `revision`, only as it was read."""
        caller.require_operator("publishing a fact")
        return self.share(caller, fact_id, Visibility.GLOBAL, revision=revision).fact

    def reject(self, caller: Caller, fact_id: str) -> Fact:
        """Turn down a request to publish. The fact stays in its source."""
        caller.require_operator("turning down a request to publish")
        with self._db.write() as tx:
            fact = self._facts.get(caller, fact_id)
            if not offering.settle(tx, caller, fact, ChangeAction.REJECT):
                raise InvalidInput(f"nobody is asking to publish fact {fact.id}")
            return fact

    def reads_global(self, source_id: str) -> bool:
        with self._db.read() as tx:
            return not tx.has(without_global, source_id=source_id)

    def set_reads_global(self, caller: Caller, source_id: str, reads: bool) -> None:
        caller.require_operator("changing what a source reads")
        if (name := clean_name(source_id, "source")) in (None, GLOBAL):
            raise InvalidInput("name the source to change")
        with self._db.write() as tx:
            if self.reads_global(name or "") != reads:
                action = ChangeAction.READ_GLOBAL if reads else ChangeAction.SKIP_GLOBAL
                tx.log(caller.in_source(name), ChangeKind.SOURCE_SETTING, action)
                if reads:
                    tx.delete(without_global, source_id=name)
                else:
                    tx.insert(without_global, source_id=name)

    def _current(self, caller: Caller, fact_id: str) -> Fact:
        if (fact := self._facts.get(caller, fact_id)).retired:
            raise InvalidInput(f"fact {fact.id} is {'archived' if fact.current else 'superseded'}")
        return fact

    def _withdraw(self, tx: Transaction, caller: Caller, fact: Fact) -> Fact:
        """Put a global fact in the bin, and make those that it was published from current again."""
        revise(tx, caller, fact, ChangeAction.DELETE, deleted_at=tx.now)
        origins = select(facts.c.num).where(
            facts.c.superseded_by == fact.id, successions, facts.c.source_id != GLOBAL
        )
        if not (nums := tx.column(origins.where(facts.c.deleted_at.is_(None)))):
            raise InvalidInput(f"fact {fact.id} came from no source; delete it instead")
        for origin in load_facts(tx, nums):
            back = revise(
                tx, caller, origin, ChangeAction.REINSTATE, superseded_at=None, superseded_by=None
            )
            refuse_twin(tx, back)
            gained = max(fact.helpful - back.helpful, 0), max(fact.harmful - back.harmful, 0)
            carry_votes(tx, caller, back, gained, fact.id)
        # It may also have replaced other global facts.
        reinstate_predecessors(tx, caller, [fact.id])
        return load_facts(tx, nums)[0]
