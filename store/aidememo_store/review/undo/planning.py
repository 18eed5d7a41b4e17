"""Plans how to take back changes of any kind. What cannot be taken back is named."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from aidememo_store.base.caller import Caller
from aidememo_store.base.change_names import ChangeAction, ChangeKind
from aidememo_store.db.transaction import Change, Transaction
from aidememo_store.review.undo import learning_plans, work_plans
from aidememo_store.review.undo.entity_plans import EntityPlans
from aidememo_store.review.undo.fact_plans import plan_facts
from aidememo_store.review.undo.relation_plans import plan_relations
from aidememo_store.review.undo.values import Effect, UndoStep
from aidememo_store.work.handoffs.tables import handoffs

Planner = Callable[[Transaction, Caller, Sequence[Change]], Iterator[UndoStep]]

# The store's own bookkeeping, which changes nothing that anybody wrote.
_DERIVED_KINDS = (
    ChangeKind.CHECKOUT,
    ChangeKind.REPO,
    ChangeKind.RETRIEVAL,
    ChangeKind.FEEDBACK,
    ChangeKind.REPAIR,
)
_DERIVED = (
    (ChangeKind.FACT, ChangeAction.REINDEX),
    (ChangeKind.SESSION, ChangeAction.REINDEX),
    (ChangeKind.SESSION, ChangeAction.UNLINK),
    (ChangeKind.RELATION, ChangeAction.REDATE),
)


def _plan_handoffs(tx: Transaction, caller: Caller, made: Sequence[Change]) -> Iterator[UndoStep]:
    """Name each handoff as left: another actor may have acted on any of its steps."""
    actions = defaultdict[int, dict[str, None]](dict)
    for one in made:
        actions[one.num][one.action] = None
    for num in sorted(actions):
        for handoff_id, to_actor, focus in tx.select(handoffs, "id", "to_actor", "focus", num=num):
            name = f"to {to_actor}: {focus}" if focus else f"to {to_actor}"
            yield UndoStep(Effect("leave", "handoff", name, ", ".join(actions[num]), handoff_id))


def _plan_nothing(tx: Transaction, caller: Caller, made: Sequence[Change]) -> Iterator[UndoStep]:
    for action, count in Counter(one.action for one in made).items():
        name = action if count == 1 else f"{action}, {count:,} times"
        yield UndoStep(Effect("leave", made[0].kind, name, "cannot be taken back"))


_PLANNERS: dict[str, Planner] = {
    ChangeKind.RELATION: plan_relations,
    ChangeKind.FACT: plan_facts,
    ChangeKind.VOTE: learning_plans.plan_votes,
    ChangeKind.RUN: learning_plans.plan_runs,
    ChangeKind.PUBLISH: learning_plans.plan_requests,
    ChangeKind.CURATION: learning_plans.plan_passes,
    ChangeKind.SESSION: work_plans.plan_sessions,
    ChangeKind.PROGRESS: work_plans.plan_progress,
    ChangeKind.FEATURE: work_plans.plan_features,
    ChangeKind.NOTE: work_plans.plan_notes,
    ChangeKind.BEHAVIOR: work_plans.plan_behaviors,
    ChangeKind.HANDOFF: _plan_handoffs,
}


def plan_undo(tx: Transaction, caller: Caller, made: Sequence[Change]) -> list[UndoStep]:
    """The steps that would take these changes back. Nothing is written until `carry_out`."""
    by_kind: dict[str, list[Change]] = {kind: [] for kind in _PLANNERS}
    for one in made:
        if (
            one.kind not in (*_DERIVED_KINDS, ChangeKind.ENTITY)
            and (one.kind, one.action) not in _DERIVED
        ):
            by_kind.setdefault(one.kind, []).append(one)
    entities = EntityPlans(tx, caller, made)
    steps = list(entities.changes())
    if entities.restores_any:
        # What a deletion took from facts comes back with the entity, and needs no line for each.
        by_kind[ChangeKind.FACT] = [
            one for one in by_kind[ChangeKind.FACT] if one.action != ChangeAction.UNLINK
        ]
    for kind, of_kind in by_kind.items():
        if of_kind:
            steps += _PLANNERS.get(kind, _plan_nothing)(tx, caller, of_kind)
    planned = {one.result.num: one.result for one in steps if one.result}
    return [*steps, *entities.additions(planned)]


def carry_out(
    tx: Transaction, caller: Caller, made: Sequence[Change], steps: Sequence[UndoStep]
) -> None:
    """Apply a plan. An entity that it restores shows what was done to it before its deletion, so
    that is then planned and applied too."""
    for one in steps:
        if one.apply:
            one.apply()
    if any((one.kind, one.action) == (ChangeKind.ENTITY, ChangeAction.DELETE) for one in made):
        for one in plan_undo(tx, caller, made):
            if one.apply:
                one.apply()
