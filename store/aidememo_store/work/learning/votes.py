"""`store.work.votes`."""

from sqlalchemy import func, select

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.limits import check_counts
from aidememo_store.base.redaction import Redactor
from aidememo_store.db.database import Database
from aidememo_store.db.tables import changes
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.service import Facts
from aidememo_store.memory.facts.values import Fact
from aidememo_store.work.learning.run_rows import find_run
from aidememo_store.work.learning.tables import votes
from aidememo_store.work.learning.tally import (
    NOT_TAKEN_BACK,
    cast_vote,
    live_copy,
    reset_votes,
    since_reset,
)
from aidememo_store.work.learning.values import REASON_LENGTH, Vote


class Votes:
    def __init__(self, db: Database, facts: Facts) -> None:
        self._db = db
        self._facts = facts

    def cast(
        self,
        caller: Caller,
        fact_id: str,
        helpful: bool,
        run_id: str | None = None,
        reason: str | None = None,
    ) -> Fact:
        """Vote on a fact, and return it with its new counts."""
        voter = caller.person or caller.require_actor("a vote")
        if reason and len(reason) > REASON_LENGTH:
            raise InvalidInput(
                f"reason is {len(reason):,} characters; the limit is {REASON_LENGTH:,}"
            )
        reason = Redactor().brief(reason, "reason")
        with self._db.write() as tx:
            fact = live_copy(tx, caller.view, self._facts.get(caller, fact_id))
            run_id = run_id and find_run(tx, caller.view, run_id).run_id
            cast_vote(tx, caller, fact, voter, (1, 0) if helpful else (0, 1), run_id, reason)
            return self._facts.get(caller, fact.id)

    def reset(self, caller: Caller, fact_id: str) -> Fact:
        """Start again from no votes, as after a correction. The earlier ones stay in exports."""
        caller.require_operator("resetting a fact's votes")
        with self._db.write() as tx:
            reset_votes(tx, caller, fact := self._facts.get(caller, fact_id))
            return self._facts.get(caller, fact.id)

    def on(self, caller: Caller, fact_id: str, limit: int = 50) -> list[Vote]:
        """A fact's votes that count, the latest first. Of a global fact, only the caller's
        source's."""
        check_counts(limit=limit)
        vote = votes.c
        found = (
            select(vote.voter, func.nullif(vote.run_id, ""), *vote["helpful", "harmful", "reason"])
            .add_columns(changes.c.at)
            .join_from(votes, changes, changes.c.seq == vote.num)
            .where(since_reset(), NOT_TAKEN_BACK, visible(votes, caller.view))
            .order_by(vote.id.desc())
        )
        with self._db.read() as tx:
            num = self._facts.get(caller, fact_id, binned_too=True).num
            return [Vote(*row) for row in tx.rows(found.limit(limit), fact_num=num)]
