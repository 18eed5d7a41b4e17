"""Records each attempt at a handoff as a run."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import ClauseElement, bindparam, select

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.db.statements import prepared
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Transaction
from aidememo_store.work.handoffs.values import Handoff
from aidememo_store.work.learning.run_rows import close_run, load_runs, open_run, whole_ids
from aidememo_store.work.learning.tables import runs
from aidememo_store.work.learning.values import Run, RunStatus

_ENDINGS: dict[str, RunStatus] = {
    **dict.fromkeys((ChangeAction.SUCCEEDED, ChangeAction.COMPLETE), RunStatus.COMPLETED),
    ChangeAction.FAILED: RunStatus.FAILED,
    **dict.fromkeys(
        (
            ChangeAction.ACCEPT,
            ChangeAction.DECLINE,
            ChangeAction.CANCEL,
            ChangeAction.RELEASE,
            ChangeAction.REASSIGN,
        ),
        RunStatus.ABORTED,
    ),
}
_RETURNS = ChangeAction.SUCCEEDED, ChangeAction.FAILED


@prepared
def _attempts() -> ClauseElement:
    return select(runs).where(runs.c.handoff_id == bindparam("id")).order_by(runs.c.num)


def follow_step(
    tx: Transaction,
    writer: Caller,
    handoff: Handoff,
    action: str,
    facts_used: Sequence[str] = (),
    aborted: bool = False,
) -> None:
    """Start or end the run of a handoff, given as a step left it. The facts cited get votes."""
    if action not in _ENDINGS:
        return
    earlier = load_runs(tx, _attempts(), id=handoff.id)
    run = earlier[-1] if earlier and earlier[-1].status is RunStatus.RUNNING else None
    reflections = [handoff.result_fact_id or ""] if action == ChangeAction.FAILED else []
    if run is None and action in _RETURNS:
        # A receiver may go on after a failure, or say the same again.
        if reflections and earlier and earlier[-1].reflection_ids == reflections:
            return
        run = _open(tx, writer, handoff, len(earlier))
    if run:
        status = RunStatus.ABORTED if aborted else _ENDINGS[action]
        used = whole_ids(tx, writer.view, facts_used)
        close_run(
            tx, writer, replace(run, status=status, facts_used=used, reflection_ids=reflections)
        )
    if action == ChangeAction.ACCEPT:
        _open(tx, writer, handoff, len(earlier))


def _open(tx: Transaction, writer: Caller, handoff: Handoff, earlier: int) -> Run:
    about = {"session_id": handoff.session_id, "handoff_id": handoff.id}
    task_type = handoff.template or "handoff"
    return open_run(tx, writer, f"{handoff.id}/{earlier + 1}", task_type=task_type, **about)


def abort_attempts(tx: Transaction, caller: Caller, seqs: range) -> None:
    """Abort the runs that these changes began or ended, since their step has been undone."""
    made = changes.c.kind == ChangeKind.RUN, changes.c.seq.between(seqs[0], seqs[-1])
    touched = select(runs).where(runs.c.num.in_(select(changes.c.num).where(*made)))
    for run in load_runs(tx, touched):
        if run.status is not RunStatus.ABORTED:
            close_run(tx, caller, replace(run, status=RunStatus.ABORTED, reflection_ids=[]))
