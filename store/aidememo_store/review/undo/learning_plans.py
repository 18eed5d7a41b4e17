"""Plans how to take back votes, the outcomes of runs, decay and requests to publish."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from sqlalchemy import select

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.base.text import plural
from aidememo_store.db.statements import among, listed
from aidememo_store.db.tables import changes
from aidememo_store.db.transaction import Change, Transaction
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.values import Fact
from aidememo_store.review.curation import decay, passes
from aidememo_store.review.curation.tables import passes as pass_rows
from aidememo_store.review.publishing import offering
from aidememo_store.review.publishing.tables import requests
from aidememo_store.review.undo.log import logged_actions
from aidememo_store.review.undo.values import Effect, UndoStep
from aidememo_store.review.undo.versions import value_rolled_back
from aidememo_store.work.learning.tables import runs, votes
from aidememo_store.work.learning.tally import RESET, VOTE_KEY, live_copy, record_vote, since_reset
from aidememo_store.work.learning.values import RunStatus

_NO_VOTE = 0, 0


def plan_votes(tx: Transaction, caller: Caller, made: Sequence[Change]) -> Iterator[UndoStep]:
    chosen = {one.seq for one in made}
    for fact in load_facts(tx, list(dict.fromkeys(one.num for one in made))):
        is_reset = any(one.num == fact.num and one.action == ChangeAction.RESET for one in made)
        if is_reset and not fact.title:
            yield UndoStep(Effect("leave", "reset of votes on", _name(caller, fact), id=fact.id))
        # Sharing a fact has copied its votes.
        live = live_copy(tx, caller.view, fact)
        copies = {
            (v["voter"], v["run_id"]): v for v in _votes_since_reset(tx, live) if live.id != fact.id
        }
        for vote in _votes_since_reset(tx, fact):
            said = [*json.loads(vote["earlier"] or "[]"), (vote["num"], *_counts(vote))]
            versions = ((seq, (helpful, harmful)) for seq, helpful, harmful in said)
            _, wanted, _ = value_rolled_back(_NO_VOTE, versions, chosen)
            if wanted == _counts(vote):
                continue
            yield _vote_step(tx, caller, fact, vote, wanted)
            copy = copies.get((vote["voter"], vote["run_id"]))
            if copy and copy["num"] not in chosen and _counts(copy) == _counts(vote):
                yield _vote_step(tx, caller, live, copy, wanted)
            elif live.source_id != fact.source_id:
                name = _name(caller, live)
                yield UndoStep(Effect("leave", "vote on", name, "published with it", live.id))


def _votes_since_reset(tx: Transaction, fact: Fact) -> list[dict[str, Any]]:
    found = select(votes).where(since_reset(), votes.c.voter != RESET).order_by(votes.c.id)
    return tx.dicts(found, fact_num=fact.num)


def _counts(vote: dict[str, Any]) -> tuple[int, int]:
    return vote["helpful"], vote["harmful"]


def _vote_step(
    tx: Transaction, caller: Caller, fact: Fact, vote: dict[str, Any], counts: tuple[int, int]
) -> UndoStep:
    key = {name: vote[name] for name in VOTE_KEY}
    # The reason stays with a vote that is taken back, for an undo. It is not shown meanwhile.
    reason = vote["reason"] if _NO_VOTE in (counts, _counts(vote)) else None
    word = "harmful" if vote["harmful"] > vote["helpful"] else "helpful"
    detail = f"{word} in run {vote['run_id']}" if vote["run_id"] else word
    effect = Effect("restore", "vote on", _name(caller, fact), detail, fact.id)
    apply = partial(record_vote, tx, caller, key, ChangeAction.REVERT, counts, reason)
    return UndoStep(effect, apply)


def _name(caller: Caller, fact: Fact) -> str:
    is_in_view = caller.view.source_id in (None, fact.source_id) or fact.visibility == "global"
    return fact.text if caller.operator or (is_in_view and fact.deleted_at is None) else ""


def plan_runs(tx: Transaction, caller: Caller, made: Sequence[Change]) -> Iterator[UndoStep]:
    """Take back the outcomes of runs, which stay on record as aborted. Not those of handoffs."""
    chosen, logs = {one.seq for one in made}, logged_actions(tx, made)
    own = select(*runs.c["num", "run_id", "source_id", "status"]).where(
        among(runs.c.num, "nums"), runs.c.handoff_id.is_(None)
    )
    for num, run_id, source_id, status in tx.rows(own.order_by(runs.c.num), nums=listed(logs)):
        ends = ((seq, action) for seq, action in logs[num] if action in tuple(RunStatus))
        _, wanted, _ = value_rolled_back(RunStatus.ABORTED.value, ends, chosen)
        if status == RunStatus.RUNNING:
            yield UndoStep(Effect("leave", "run", run_id, "still running"))
        elif wanted != status:
            apply = partial(_end_run, tx, caller.in_source(source_id), num, RunStatus(wanted))
            yield UndoStep(Effect("restore", "run", run_id, f"{status} to {wanted}"), apply)


def _end_run(tx: Transaction, writer: Caller, num: int, status: RunStatus) -> None:
    tx.log(writer, ChangeKind.RUN, status, num)
    tx.update(runs, num, status=status)


def plan_requests(tx: Transaction, caller: Caller, made: Sequence[Change]) -> Iterator[UndoStep]:
    chosen, logs = {one.seq for one in made}, logged_actions(tx, made)
    for fact in load_facts(tx, list(logs)):
        versions = [(seq, action == ChangeAction.REQUEST) for seq, action in logs[fact.num]]
        is_waiting, should_wait, _ = value_rolled_back(False, versions, chosen)
        if not fact.content or is_waiting == should_wait:
            continue
        apply: Callable[[], object]
        if is_waiting:
            apply = partial(offering.settle, tx, caller, fact, ChangeAction.WITHDRAW)
        else:
            asked = min((seq for seq, waits in versions if waits), default=None)
            apply = partial(_ask_again, tx, caller, fact, asked)
        effect = Effect("restore", "request to publish", _name(caller, fact), id=fact.id)
        yield UndoStep(effect, apply)


def _ask_again(tx: Transaction, caller: Caller, fact: Fact, asked: int | None) -> None:
    """Renew a request to publish, in the name of whoever asked and for the revision of then."""
    writer = caller.in_source(fact.source_id)
    seq = tx.log(writer, ChangeKind.PUBLISH, ChangeAction.REQUEST, fact.num)
    if not tx.has(requests, fact_num=fact.num):
        tx.insert(requests, num=asked or seq, fact_num=fact.num)


def plan_passes(tx: Transaction, caller: Caller, made: Sequence[Change]) -> Iterator[UndoStep]:
    """Take back the decay of curation passes. Their merges are changes to facts."""
    actions = {one.num: one.action for one in made}
    known = select(*pass_rows.c["num", "decayed", "undone"], changes.c.at).where(
        among(pass_rows.c.num, "nums"), changes.c.seq == pass_rows.c.num
    )
    for num, decayed, undone, at in tx.rows(known, nums=listed(actions)):
        if (nums := json.loads(decayed)) and bool(undone) == (actions[num] == ChangeAction.REVERT):
            detail = f"decay of {plural(len(nums), 'fact')}"
            apply = partial(_undo_or_redo_decay, tx, caller, num, nums, at, not undone)
            yield UndoStep(Effect("restore", "curation pass", str(num), detail), apply)


def _undo_or_redo_decay(
    tx: Transaction, caller: Caller, num: int, nums: list[int], at: int, undone: bool
) -> None:
    moved = decay.step_back(tx, nums, at) if undone else decay.step_again(tx, nums, at)
    passes.record_turn(tx, caller, num, moved, undone)
