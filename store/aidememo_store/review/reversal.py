"""Works out what taking back an actor's writes would do."""

from sqlalchemy import or_, select

from aidememo_store.caller import View
from aidememo_store.db.statements import among, listed
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.errors import InvalidInput
from aidememo_store.facts.filters import condition, resolve_filter
from aidememo_store.facts.reading import load_facts
from aidememo_store.facts.tables import facts, occurrences
from aidememo_store.facts.values import FactFilter
from aidememo_store.review.values import Culprit, Reversal
from aidememo_store.text import clean_name
from aidememo_store.times import parse_time
from aidememo_store.undo.service import OF_A_FACT


def plan_reversal(tx: Transaction, view: View, culprit: Culprit) -> Reversal:
    if (actor_id := clean_name(culprit.actor_id, "actor")) is None:
        raise InvalidInput("name the actor whose writes to take back")
    if not culprit.session_id and culprit.since is None:
        raise InvalidInput("name a session, or the time from which to take writes back")
    among_facts = FactFilter(session=culprit.session_id, current_only=False, include_archived=True)
    scope = resolve_filter(tx, view, among_facts)
    written = occurrences.alias()
    statement = (
        select(changes.c.seq, changes.c.num)
        .join(facts, facts.c.num == changes.c.num)
        .outerjoin(
            written,
            (written.c.fact_num == facts.c.num) & (written.c.num == changes.c.seq),
        )
        .where(OF_A_FACT, condition(scope, by_key=True))
        .where(or_(changes.c.actor_id == actor_id, changes.c.person == actor_id))
        .order_by(changes.c.seq)
    )
    for session_num in scope.session_nums:
        # The log has no index by fact, so this spares its scan a lookup for each change.
        members = select(occurrences.c.fact_num).where(occurrences.c.session_num == session_num)
        statement = statement.where((changes.c.num + 0).in_(members))
        # A text that is on this session may also have been written on another.
        statement = statement.where(
            or_(written.c.num.is_(None), written.c.session_num == session_num)
        )
    if culprit.since is not None:
        since = parse_time(culprit.since, "since", tx.now, tx.zone)
        statement = statement.where(changes.c.at >= since)
    if culprit.until is not None:
        until = parse_time(culprit.until, "until", tx.now, tx.zone, end=True)
        statement = statement.where(changes.c.at <= until)
    by_fact: dict[int, list[int]] = {}
    for seq, num in tx.rows(statement):
        by_fact.setdefault(num, []).append(seq)
    disturbed = _disturbed(tx, by_fact)
    plan = Reversal([], [], [], [])
    for fact in load_facts(tx, list(by_fact)):
        seqs = by_fact[fact.num]
        if fact.num in disturbed:
            plan.kept.append(fact)
        else:
            (plan.added if seqs[0] == fact.num else plan.changed).append(fact)
            plan.seqs.extend(seqs)
    plan.seqs.sort()
    return plan


def _disturbed(tx: Transaction, by_fact: dict[int, list[int]]) -> set[int]:
    """The facts that have a later change which is not among those to take back."""
    chosen = {seq for seqs in by_fact.values() for seq in seqs}
    later = select(changes.c.seq, changes.c.num).where(
        changes.c.seq > min(chosen, default=tx.last_seq()),
        OF_A_FACT,
        among(changes.c.num, "nums"),
    )
    rows = tx.rows(later, nums=listed(by_fact))
    return {num for seq, num in rows if seq > by_fact[num][0] and seq not in chosen}
