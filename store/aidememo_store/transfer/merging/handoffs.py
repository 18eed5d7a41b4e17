"""Adds arriving handoffs, and brings known ones up to date.

A handoff's state comes from one line of steps. Where two stores' lines have parted, the one that
got further holds, and the other's steps are kept as overruled.
"""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import select

from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.ids import short_id
from aidememo_store.db.transaction import Transaction
from aidememo_store.memory.facts.history import versions_of
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.tables import facts
from aidememo_store.memory.sessions.tables import sessions
from aidememo_store.transfer.import_writer import ImportWriter, ids_by_num, matched, nums_by_id
from aidememo_store.transfer.loading import HANDOFF_COLUMNS, handoff_records
from aidememo_store.transfer.merging.sessions import insert_session
from aidememo_store.transfer.records import HandoffRecord, SessionRecord, Stamp, StepRecord
from aidememo_store.transfer.staging import Located
from aidememo_store.work.handoffs.results import text_digest
from aidememo_store.work.handoffs.tables import handoff_events, handoffs
from aidememo_store.work.handoffs.undone_steps import without_undone
from aidememo_store.work.handoffs.values import Outcome, Verdict

_OFFERS = ChangeAction.DISPATCH, ChangeAction.RELEASE, ChangeAction.REASSIGN, ChangeAction.SEND_BACK
_FINISHES = ChangeAction.SUCCEEDED, ChangeAction.COMPLETE
_KEEP_THE_STATE = ChangeAction.ASK, ChangeAction.ANSWER, ChangeAction.PRIORITIZE
_FACT_COLUMNS = "result_fact_id", "verdict_fact_id", "remark_fact_id"


def handoff_row(handoff: HandoffRecord, num: int, seqs: Sequence[int | None]) -> dict[str, Any]:
    """`seqs` are the numbers of its steps here."""
    line = (one for one in zip(seqs, handoff.steps, strict=True) if not one[1].overruled)
    standing = without_undone(line, lambda numbered: numbered[1].action)
    offers = (seq for seq, step in standing if step.action in _OFFERS)
    return {name: getattr(handoff, name) for name in HANDOFF_COLUMNS} | {
        "id": handoff.handoff_id,
        "short_id": short_id(handoff.handoff_id),
        "source_id": handoff.source_id or "",
        "offer_num": [num, *offers][-1],
    }


def merge_handoffs(import_writer: ImportWriter, located: Sequence[Located[HandoffRecord]]) -> None:
    for _, theirs in located:
        _merge(import_writer, theirs)
        import_writer.flush()


def _merge(import_writer: ImportWriter, theirs: HandoffRecord) -> None:
    tx = import_writer.tx
    session_num, theirs.source_id = _session_of(import_writer, theirs)
    fact_nums = _resolve_facts(tx, theirs)
    num = nums_by_id(tx, handoffs, [theirs.handoff_id]).get(theirs.handoff_id)
    mine = handoff_records(tx, [num])[num] if num else None
    known = {step.seq or 0: step for step in mine.steps} if mine else {}
    arrived: dict[int, StepRecord] = {}
    for seq, step in zip(matched([*known.values()], theirs.steps), theirs.steps, strict=True):
        logged = seq or import_writer.log(step, theirs.source_id, ChangeKind.HANDOFF, num)
        arrived[logged] = step
        num = num or logged
    assert num
    row = handoff_row(theirs, num, [*arrived])
    is_further = mine is None or _progress(theirs) > _progress(mine)
    if mine is None:
        tx.insert(handoffs, num=num, session_num=session_num, **row)
    elif is_further:
        tx.update(handoffs, num, **row)
    holding = arrived if is_further else known
    if is_further and not theirs.has_every_step:
        holding = known | arrived
    is_changed, is_torn = is_further, False
    for seq, step in (arrived | known).items():
        overruled = seq not in holding or holding[seq].overruled
        reviewed = step.reviewed or arrived.get(seq, step).reviewed
        marks = {"overruled": overruled or None, "reviewed": reviewed or None}
        is_torn |= overruled and not reviewed
        if seq not in known:
            said = {"fact_num": fact_nums.get(step.fact_id), "to_actor": step.to_actor}
            tx.insert(handoff_events, num=seq, handoff_num=num, **said, **marks)
        elif (overruled, reviewed) != (step.overruled, step.reviewed):
            tx.update(handoff_events, seq, **marks)
        else:
            continue
        is_changed = True
    if is_changed:
        import_writer.torn_handoffs[num] = is_torn
    if mine is None:
        import_writer.report.added["handoff"] += 1
        return
    import_writer.tally("handoff", is_changed)
    if is_changed:
        import_writer.log(
            Stamp(tx.now, ChangeAction.HEARTBEAT), theirs.source_id, ChangeKind.HANDOFF, num
        )


def _progress(handoff: HandoffRecord) -> tuple[Any, ...]:
    """Approved work comes first, then work with a result, then other finished work, then the
    latest step. A state that followed from another is never the lesser, whatever the clocks did.
    """
    steps = [step for step in handoff.steps if not step.overruled]
    return (
        sum(step.action == Verdict.APPROVED for step in steps),
        sum(step.action == Outcome.SUCCEEDED for step in steps),
        sum(step.action in _FINISHES for step in steps),
        max((step.at for step in steps if step.action not in _KEEP_THE_STATE), default=0),
        max((step.at for step in steps), default=0),
        handoff.revision,
        [str(getattr(handoff, name)) for name in HANDOFF_COLUMNS if name != "result_digest"],
        sorted(str(step.key) for step in steps),
    )


def _resolve_facts(tx: Transaction, handoff: HandoffRecord) -> dict[Any, int]:
    """Gives it our ids for the facts that it cites, and returns their numbers by its ids."""
    cited = [*(getattr(handoff, c) for c in _FACT_COLUMNS), *(s.fact_id for s in handoff.steps)]
    nums: dict[Any, int] = nums_by_id(tx, facts, cited)
    ids, result_num = ids_by_num(tx, facts, nums.values()), nums.get(handoff.result_fact_id)
    for column in _FACT_COLUMNS:
        fact_id = getattr(handoff, column)
        setattr(handoff, column, ids.get(nums.get(fact_id), fact_id))
    if result_num and handoff.outcome == Outcome.SUCCEEDED and not handoff.result_digest:
        # A record that does not say is of the text that the result had at the time.
        [result], moment = load_facts(tx, [result_num]), handoff.judged_at or handoff.returned_at
        first, *later = versions_of(tx, result)
        then = [first, *(version for version in later if version.at <= (moment or 0))][-1]
        handoff.result_digest = text_digest(then.content, result.title)
    return nums


def _session_of(import_writer: ImportWriter, handoff: HandoffRecord) -> tuple[int, str | None]:
    """A handoff shares its session's source. AideMemo lets a session be deleted under one."""
    found = select(*sessions.c["num", "source_id"]).filter_by(id=handoff.session_id)
    if row := import_writer.tx.first(found):
        num, source_id = row
        if handoff.source_id and not source_id and num >= import_writer.first_num:
            import_writer.tx.update(sessions, num, source_id=handoff.source_id)
            return num, handoff.source_id
        return num, source_id or None
    stand_in = SessionRecord(
        id=handoff.session_id,
        source_id=handoff.source_id,
        title=handoff.focus or handoff.session_id,
        started=Stamp(handoff.created_at, ChangeAction.START, handoff.from_actor),
    )
    return insert_session(import_writer, stand_in), handoff.source_id
