"""Moves what was written in some folders out of a source that other folders go on using."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from sqlalchemy import ColumnElement, Table, select, update

from aidememo_store.activity.digests.progress import start_over
from aidememo_store.activity.digests.tables import events
from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.db.schema import declarations
from aidememo_store.db.statements import among, listed
from aidememo_store.db.tables import changes, written_in
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.adding import add_facts
from aidememo_store.memory.facts.columns import digest_of
from aidememo_store.memory.facts.duplicates import find_twins, twin_key
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.revising import mark_superseded, revise, writings_of
from aidememo_store.memory.facts.successors import draft_like
from aidememo_store.memory.facts.tables import facts, occurrences
from aidememo_store.memory.facts.values import Fact
from aidememo_store.memory.sessions.tables import sessions
from aidememo_store.upkeep.sources.gathering_entities import move_entities
from aidememo_store.work.handoffs.tables import handoffs
from aidememo_store.work.learning.tables import votes


def move_written(
    tx: Transaction, caller: Caller, folders: ColumnElement[bool], **given: str
) -> int:
    """Move records to the caller's source. Returns how many current facts arrived.

    `folders` picks rows of `written_in`. A record belongs to the folder in which it was begun.
    """
    caller = replace(caller, folder=None, session_id=None)
    chosen = folders & (written_in.c.source_id != caller.source_id)
    spans = select(*written_in.c["source_id", "seq", "last_seq"]).where(chosen)
    by_source = defaultdict[str, set[int]](set)
    for old, first, last in tx.rows(spans, **given):
        by_source[old].update(range(first, last + 1))
    tx.run(update(written_in).where(chosen).values(source_id=caller.source_id), **given)
    return sum(_move(tx, caller, old, seqs) for old, seqs in by_source.items())


def _move(tx: Transaction, caller: Caller, old: str, seqs: set[int]) -> int:
    written = select(occurrences.c.fact_num).join(facts, facts.c.num == occurrences.c.fact_num)
    written = written.where(facts.c.source_id == old, among(occurrences.c.num, "seqs"))
    nums = sorted(set(tx.column(written.where(facts.c.purged_at.is_(None)), seqs=listed(seqs))))
    own = {num for num in nums if all(seq in seqs for seq, *_ in writings_of(tx, num))}
    _move_sessions(tx, caller, old, seqs, own)
    found = load_facts(tx, nums)
    for fact in found:
        if fact.num in own:
            _move_fact(tx, caller, fact)
        elif not fact.retired:
            _copy_fact(tx, caller, fact, seqs)
    _revive_split_corrections(tx, caller, old, [fact for fact in found if fact.num in own])
    for table, declared in declarations().items():
        if declared.record_key:
            _move_records(tx, caller, table, declared.record_key, old, seqs)
    move_entities(tx, caller, old, seqs, nums)
    _move_events(tx, caller.source_id or "", old, seqs)
    return sum(not fact.retired for fact in found)


def _move_fact(tx: Transaction, caller: Caller, fact: Fact) -> None:
    new = caller.source_id
    twins = {} if fact.retired else find_twins(tx, [digest_of(new, fact.content, fact.title)])
    twin = twins.get(twin_key(new, fact))
    # It leaves the sessions that stay.
    there = select(sessions.c.num).where(sessions.c.source_id == new, among(sessions.c.num, "nums"))
    writings = writings_of(tx, fact.num)
    kept = tx.column(there, nums=listed(session for _, session, _ in writings if session))
    writings = [[num, session if session in kept else None, at] for num, session, at in writings]
    moved = revise(tx, caller, fact, ChangeAction.MOVE, source_id=new, writings=writings)
    if twin:
        mark_superseded(tx, caller, moved, twin[1])
    cast_there = update(votes).filter_by(fact_num=fact.num, source_id=fact.source_id)
    tx.run(cast_there.values(source_id=new))
    if twin and fact.pinned:
        revise(tx, caller, load_facts(tx, [twin[0]])[0], ChangeAction.PIN, pinned=True)


def _copy_fact(tx: Transaction, caller: Caller, fact: Fact, seqs: set[int]) -> None:
    """Copy a fact that was also written in a folder that stays. Each keeps its own occurrences."""
    writer, (first, *later) = replace(caller, actor_id=fact.actor_id), writings_of(tx, fact.num)
    like = replace(draft_like(fact, fact.content, writer), session_id=None, source=fact.source)
    drafts = [replace(like, observed_at=at) for num, _, at in (first, *later) if num in seqs]
    add_facts(tx, writer, drafts, batch=False)
    if (staying := [one for one in later if one[0] not in seqs]) != later:
        revise(tx, caller, fact, ChangeAction.MOVE, writings=[first, *staying])


def _revive_split_corrections(
    tx: Transaction, caller: Caller, old: str, moved: Sequence[Fact]
) -> None:
    """Make a fact current again if its successor is now in the other source."""
    successor = facts.alias()
    split = select(facts.c.num).join(successor, successor.c.id == facts.c.superseded_by)
    split = split.where(
        among(facts.c.source_id, "both"),
        among(successor.c.source_id, "both"),
        facts.c.source_id != successor.c.source_id,
        among(facts.c.num, "nums") | among(successor.c.num, "nums"),
    )
    given = {"both": listed([old, caller.source_id or ""]), "nums": listed(f.num for f in moved)}
    for fact in load_facts(tx, tx.column(split, **given)):
        twins = find_twins(tx, [digest_of(fact.source_id, fact.content, fact.title)])
        if fact.content and twin_key(fact.source_id, fact) not in twins:
            revise(tx, caller, fact, ChangeAction.REINSTATE, superseded_at=None, superseded_by=None)


def _move_sessions(
    tx: Transaction, caller: Caller, old: str, seqs: Collection[int], leaving: set[int]
) -> None:
    """Move sessions with their handoffs and progress, unless they hold facts that stay."""
    new, tables = caller.source_id, [t for t, one in declarations().items() if one.of_session]
    begun = select(*sessions.c["num", "id"]).filter_by(source_id=old)
    for num, session_id in tx.rows(begun.where(among(sessions.c.num, "seqs")), seqs=listed(seqs)):
        held = select(occurrences.c.fact_num).join(facts, facts.c.num == occurrences.c.fact_num)
        held = held.where(occurrences.c.session_num == num, facts.c.source_id == old)
        if not leaving.issuperset(tx.column(held.where(facts.c.purged_at.is_(None)))):
            continue
        tx.log(caller, ChangeKind.SESSION, ChangeAction.MOVE, num)
        tx.update(sessions, num, source_id=new)
        for handoff_num in tx.column(select(handoffs.c.num).filter_by(session_num=num)):
            tx.update(handoffs, handoff_num, source_id=new)
        for table in tables:
            tx.run(update(table).filter_by(session_id=session_id).values(source_id=new))


def _move_records(
    tx: Transaction, caller: Caller, table: Table, key: Sequence[str], old: str, seqs: set[int]
) -> None:
    """Move a table's records, except those whose name the new source already has."""

    def rows_in(source_id: str | None) -> list[tuple[int, tuple[object, ...]]]:
        found = select(*table.c[("num", *key)]).filter_by(source_id=source_id)
        return [(num, tuple(name)) for num, *name in tx.rows(found.order_by(table.c.num))]

    rows, taken = rows_in(old), {name for _, name in rows_in(caller.source_id)}
    begun = {name: num for num, name in reversed(rows)}
    for num, name in rows:
        if begun[name] in seqs and name not in taken:
            tx.update(table, num, source_id=caller.source_id)


def _move_events(tx: Transaction, new: str, old: str, seqs: set[int]) -> None:
    """Move the events that were reported by hand. Digests are then made again."""
    reported = select(changes.c.num).filter_by(kind=ChangeKind.EVENT, action=ChangeAction.RECORD)
    taken = events.alias()
    moving = (
        events.c.source_id == old,
        events.c.num.in_(reported.where(among(changes.c.seq, "seqs"))),
        events.c.origin.not_in(select(taken.c.origin).where(taken.c.source_id == new)),
    )
    if tx.first(select(events.c.num).where(*moving).limit(1), seqs=listed(seqs)):
        tx.run(update(events).where(*moving).values(source_id=new), seqs=listed(seqs))
        for source_id in (old, new):
            start_over(tx, source_id)
