"""Stores votes, and keeps each fact's counts equal to them."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import ClauseElement, bindparam, case, func, select

from aidememo_store.base.caller import GLOBAL, Caller, View
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.ids import id_at
from aidememo_store.db.statements import among, listed, prepared
from aidememo_store.db.transaction import Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.tables import facts
from aidememo_store.memory.facts.values import Fact, effectiveness
from aidememo_store.work.learning.tables import votes
from aidememo_store.work.learning.values import CARRIED

VOTE_KEY = "fact_num", "source_id", "voter", "run_id"
RESET = ""
"""The voter of a reset. Only the votes after the latest one count."""

NOT_TAKEN_BACK = votes.c.helpful + votes.c.harmful > 0
_OF_THE_FACT = votes.c.fact_num == bindparam("fact_num")


def since_reset() -> Any:
    resets = votes.alias()
    latest = select(func.max(resets.c.id)).where(
        resets.c.fact_num == bindparam("fact_num"), resets.c.voter == RESET
    )
    return _OF_THE_FACT & (votes.c.id > func.coalesce(latest.scalar_subquery(), ""))


@prepared
def _present_vote() -> ClauseElement:
    same_voter = (votes.c[name] == bindparam(name) for name in VOTE_KEY)
    return select(*votes.c["helpful", "harmful", "reason"]).where(*same_voter, since_reset())


@prepared
def _latest() -> ClauseElement:
    return select(func.max(votes.c.id)).where(_OF_THE_FACT)


@prepared
def _totals() -> ClauseElement:
    critic = case((votes.c.harmful > 0, votes.c.voter))
    author = select(facts.c.actor_id).where(facts.c.num == bindparam("fact_num"))
    sums = map(func.sum, votes.c["helpful", "harmful"])
    critics = func.min(critic), func.max(critic)
    return select(*sums, *critics, author.scalar_subquery()).where(since_reset())


def cast_vote(
    tx: Transaction,
    caller: Caller,
    fact: Fact,
    voter: str,
    counts: tuple[int, int],
    run_id: str | None = None,
    reason: str | None = None,
) -> None:
    """Store a vote in place of the voter's earlier one in that run. A repeat writes nothing."""
    home = caller.source_id if fact.source_id == GLOBAL else fact.source_id
    key = dict(zip(VOTE_KEY, (fact.num, home or "", voter, run_id or ""), strict=True))
    if tuple(tx.first(_present_vote(), **key) or ()) == (*counts, reason):
        return
    action = ChangeAction.HELPFUL if counts[0] >= counts[1] else ChangeAction.HARMFUL
    record_vote(tx, caller, key, ChangeAction.RESET if voter == RESET else action, counts, reason)


def record_vote(
    tx: Transaction,
    caller: Caller,
    key: Mapping[str, Any],
    action: ChangeAction,
    counts: tuple[int, int],
    reason: str | None = None,
) -> None:
    """Log and store the latest word of the voter that a `VOTE_KEY` names."""
    num = key["fact_num"]
    seq = tx.log(caller.in_source(key["source_id"]), ChangeKind.VOTE, action, num)
    vote_id = id_at(tx.now, after=tx.value(_latest(), fact_num=num))
    said = {"helpful": counts[0], "harmful": counts[1], "reason": reason}
    put_vote(tx, {**key, **said, "num": seq, "id": vote_id})
    recount(tx, num)


def copy_votes(tx: Transaction, caller: Caller, old: Fact, new: Fact) -> None:
    """Give a fact's copy its votes. Reasons stay behind, since the copy has more readers."""
    standing = select(*votes.c["voter", "run_id", "helpful", "harmful"]).where(
        since_reset(), NOT_TAKEN_BACK
    )
    for voter, run_id, *counts in tx.rows(standing.order_by(votes.c.id), fact_num=old.num):
        cast_vote(tx, caller, new, voter, (counts[0], counts[1]), run_id)


def reset_votes(tx: Transaction, caller: Caller, fact: Fact) -> None:
    if fact.helpful or fact.harmful:
        cast_vote(tx, caller, fact, RESET, (fact.helpful, fact.harmful))


def take_back_reset(tx: Transaction, caller: Caller, fact: Fact, seqs: Sequence[int]) -> None:
    """If one of these changes made a reset, the fact gets the counts that it cleared."""
    reset = select(*votes.c["id", "helpful", "harmful"]).filter_by(fact_num=fact.num, voter=RESET)
    for vote_id, *counts in tx.rows(reset.where(among(votes.c.num, "seqs")), seqs=listed(seqs)):
        carry_votes(tx, caller, fact, (counts[0], counts[1]), vote_id)


def carry_votes(
    tx: Transaction, caller: Caller, fact: Fact, counts: tuple[int, int], origin: str
) -> None:
    if any(counts):
        cast_vote(tx, caller, fact, CARRIED, counts, origin)


def live_copy(tx: Transaction, view: View, fact: Fact) -> Fact:
    """The fact that a vote belongs to now. Sharing a fact supersedes it with the same text."""
    seen = {fact.id}
    while fact.superseded_by and fact.superseded_by not in seen:
        seen.add(fact.superseded_by)
        same = select(facts.c.num).filter_by(id=fact.superseded_by, content=fact.content)
        for num in tx.column(same.where(visible(facts, view), facts.c.deleted_at.is_(None))):
            [fact] = load_facts(tx, [num])
    return fact


def put_vote(tx: Transaction, row: Mapping[str, Any]) -> None:
    key, earlier = {name: row.get(name) for name in VOTE_KEY}, None
    for *vote, before_it in tx.select(votes, "num", "helpful", "harmful", "earlier", **key):
        earlier = json.dumps([*json.loads(before_it or "[]"), vote])
        tx.delete(votes, **key)
    tx.insert(votes, **row, earlier=earlier)


def recount(tx: Transaction, fact_num: int) -> None:
    tx.update(facts, fact_num, **counted(tx, fact_num))


def counted(tx: Transaction, fact_num: int) -> dict[str, float | None]:
    [(helpful, harmful, critic, last_critic, author)] = tx.rows(_totals(), fact_num=fact_num)
    # Carried counts stand for any number of voters.
    one_critic = critic == last_critic and critic not in (CARRIED, author)
    return count_columns(int(helpful or 0), int(harmful or 0), one_critic)


def count_columns(helpful: int, harmful: int, one_critic: bool) -> dict[str, float | None]:
    if not (helpful or harmful):
        return {"helpful": None, "harmful": None, "effectiveness": None}
    score = effectiveness(helpful, harmful, one_critic)
    return {"helpful": helpful, "harmful": harmful, "effectiveness": score}
