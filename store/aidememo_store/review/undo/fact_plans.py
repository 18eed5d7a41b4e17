"""Plans how to take one actor's changes to facts back, leaving what others have done since."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from sqlalchemy import select

from aidememo_store.base.caller import Caller, all_of
from aidememo_store.base.change_names import ChangeAction
from aidememo_store.db.statements import among, listed
from aidememo_store.db.transaction import Change, Transaction
from aidememo_store.db.visibility import visible
from aidememo_store.memory.facts.binning import replaced_by
from aidememo_store.memory.facts.columns import digest_of
from aidememo_store.memory.facts.duplicates import TwinKey, find_twins, twin_key
from aidememo_store.memory.facts.editors import WORDS
from aidememo_store.memory.facts.reading import load_facts
from aidememo_store.memory.facts.revising import Revision, State, revisions_of
from aidememo_store.memory.facts.tables import facts
from aidememo_store.memory.facts.values import Fact
from aidememo_store.memory.graph.entities import find_entities
from aidememo_store.memory.sessions.values import TICKET_PREFIX
from aidememo_store.review.undo.reverting import put_back, whole_state
from aidememo_store.review.undo.values import Effect, UndoStep
from aidememo_store.review.undo.versions import Alteration, rolled_back

_NOW = -1
"""Stands for the time at which a plan is carried out."""
_SUPERSEDING = "superseded_at", "superseded_by"
_PARTS = {
    "content": "text",
    "fact_type": "type",
    "source": "citation",
    "source_id": "source",
    "pinned": "pin",
    "relevance": "feedback",
    "observed_at": "date",
    "superseded_at": "supersede",
    "superseded_by": "supersede",
    "archived_at": "archive",
    "deleted_at": "bin",
    "writings": "repeats",
}
# A change to one of these does not stand behind a fact that somebody else added.
_NOT_AN_ENDORSEMENT = (
    "relevance",
    "entities",
    "writings",
    "archived_at",
    "deleted_at",
    *_SUPERSEDING,
)


@dataclass
class _Plan:
    fact: Fact
    present: State
    state: State
    undone: list[Revision] = field(default_factory=list)
    added: bool = False
    """The actor added it."""
    left: list[str] = field(default_factory=list)
    """Why something of the actor's stays."""

    @property
    def result(self) -> Fact:
        return replace(self.fact, **{k: v for k, v in self.state.items() if k != "writings"})

    @property
    def is_binned(self) -> bool:
        return bool(self.state["deleted_at"] == _NOW)

    def keep(self, *names: str) -> None:
        self.state |= {name: self.present[name] for name in names}


def plan_facts(tx: Transaction, caller: Caller, made: Sequence[Change]) -> Iterator[UndoStep]:
    chosen, nums = {one.seq for one in made}, list(dict.fromkeys(one.num for one in made))
    histories, plans = revisions_of(tx, nums), dict[str, _Plan]()
    purges = {one.num for one in made if one.action == ChangeAction.PURGE}
    for fact in load_facts(tx, nums):
        if fact.content:
            plans[fact.id] = _plan(tx, fact, histories[fact.num], chosen)
        elif fact.num in purges:
            yield UndoStep(Effect("leave", "fact", "", "a purge cannot be taken back", fact.id))
    _mend_chains(tx, plans)
    _avoid_twins(tx, plans.values())
    readable = _readable(tx, caller, [plan.fact.num for plan in plans.values()])
    # What goes to the bin comes first, so that restoring it finds what was reinstated.
    for plan in sorted(plans.values(), key=lambda one: not one.added):
        yield from _steps(tx, caller, plan, plan.fact.num in readable)


def _plan(tx: Transaction, fact: Fact, history: list[Revision], chosen: Collection[int]) -> _Plan:
    present = whole_state(tx, fact)
    steps = []
    for one in history:
        before = present | one.before
        steps.append(Alteration(one.seq, _joined(before), _joined(before | one.after)))
    if any("entities" in one.after for one in history):
        steps = _under_present_names(tx, fact, steps)
    state, overwritten = rolled_back(_joined(present), steps, chosen, ("entities", "tags"))
    state.update(zip(_SUPERSEDING, state["superseded_by"], strict=True))
    first, *repeats = state["writings"]
    state["writings"] = [first, *(one for one in repeats if one[0] not in chosen)]
    state["relevance"] = _without_feedback(fact.relevance, history, chosen)
    plan = _Plan(fact, present, state, [one for one in history if one.seq in chosen])
    if fact.num in chosen:
        _plan_removal(plan, history[0].before if history else state)
        if plan.left:
            # What others stand behind is the wording that they last saw.
            made = [*(one.seq for one in history), *(one[0] for one in present["writings"])]
            last_seen = max((seq for seq in made if seq not in chosen), default=0)
            since = {seq for seq in made if seq > last_seen}
            seen, _ = rolled_back(_joined(present), steps, since)
            plan.state |= {name: seen[name] for name in WORDS}
    elif parts := _named(set(overwritten) - {"writings", "relevance"}):
        plan.left.append(f"changed again since: {parts}")
    return plan


def _under_present_names(tx: Transaction, fact: Fact, steps: list[Alteration]) -> list[Alteration]:
    """The steps with entities under today's names, which a rename or merge may have changed."""
    names = {name for _, *states in steps for state in states for name in state["entities"]}
    found = find_entities(tx, all_of(fact.source_id), list(names))

    def renamed(state: Mapping[str, Any]) -> State:
        known = ((name, found.get(name.casefold())) for name in state["entities"])
        return {**state, "entities": [*dict.fromkeys(now.name if now else n for n, now in known)]}

    return [Alteration(seq, renamed(before), renamed(after)) for seq, before, after in steps]


def _joined(state: State) -> State:
    """The state with the time and the successor as one part, since they go back together."""
    rest = {name: value for name, value in state.items() if name != "superseded_at"}
    return rest | {"superseded_by": tuple(state[name] for name in _SUPERSEDING)}


def _without_feedback(relevance: float, history: list[Revision], chosen: Collection[int]) -> float:
    """The relevance without the chosen feedback. It adds up, so each step is taken off again."""
    undone = set[str]()
    for one in reversed(history):
        if one.id not in undone:
            undone.update(one.before.get("undoes", ()))
            is_feedback = one.after.keys() == {"relevance"} and "undoes" not in one.before
            if is_feedback and one.seq in chosen:
                relevance -= one.after["relevance"] - one.before["relevance"]
                relevance = min(max(round(relevance, 2), 0.0), 1.0)
    return relevance


def _plan_removal(plan: _Plan, original: State) -> None:
    """A fact that the actor added goes to the bin, unless others stand behind it."""
    plan.added, state = True, plan.state
    plan.keep("entities")
    changed = [
        name for name in state if name not in _NOT_AN_ENDORSEMENT and state[name] != original[name]
    ]
    if plan.fact.deleted_at is not None:
        plan.state = dict(plan.present)
    elif len(state["writings"]) > 1:
        plan.left.append("stated again since")
    elif changed:
        plan.left.append(f"changed since: {_named(changed)}")
    else:
        state["deleted_at"] = _NOW


def _mend_chains(tx: Transaction, plans: dict[str, _Plan]) -> None:
    """Keep chains of successors sound. No fact comes back beside a successor that stays, and none
    stays behind one that goes."""
    _include_neighbours(tx, plans)
    successors = {id_: plan.state["superseded_by"] for id_, plan in plans.items()}

    def chain(fact_id: str | None) -> list[str]:
        """From that fact on, those that will be outside the bin."""
        passed: list[str] = []
        while fact_id and fact_id not in passed:
            passed.append(fact_id)
            fact_id = successors.get(fact_id)
        return [id_ for id_ in passed if id_ not in plans or plans[id_].state["deleted_at"] is None]

    for id_, plan in plans.items():
        was, will = plan.fact.superseded_by, plan.state["superseded_by"]
        successor = plans.get(was or "")
        is_affected = successor and successor.added and (was != will or successor.is_binned)
        heirs = chain(was) if is_affected and plan.state["deleted_at"] is None else []
        if heirs and id_ not in heirs:
            plan.keep(*_SUPERSEDING)
            plan.state["superseded_by"] = heirs[0]
            plan.left.append(f"it stays superseded, by {heirs[0]}")
        elif will and (id_ in chain(will) or not chain(will)):
            plan.state |= dict.fromkeys(_SUPERSEDING)
        successors[id_] = plan.state["superseded_by"]


def _include_neighbours(tx: Transaction, plans: dict[str, _Plan]) -> None:
    """Add empty plans for what a fact in the bin has replaced, and for every successor."""

    def include(found: Iterable[Fact]) -> list[_Plan]:
        new = [(fact, whole_state(tx, fact)) for fact in found if fact.id not in plans]
        plans.update((fact.id, _Plan(fact, state, dict(state))) for fact, state in new)
        return [plans[fact.id] for fact, _ in new]

    level = list(plans.values())
    while binned := [plan.fact.id for plan in level if plan.state["deleted_at"] is not None]:
        level = include(replaced_by(tx, binned))
    level, numbered = list(plans.values()), select(facts.c.num).where(among(facts.c.id, "ids"))
    while named := {one["superseded_by"] for p in level for one in (p.present, p.state)} - {None}:
        found = load_facts(tx, tx.column(numbered, ids=listed(named)))
        level = include(fact for fact in found if fact.content)


def _avoid_twins(tx: Transaction, plans: Collection[_Plan]) -> None:
    """Stop a text from coming back if another fact has stated it since."""
    keyed = [(p, _key(p.fact), _key(p.result)) for p in plans]
    moving = [(plan, key) for plan, was, key in keyed if key and key != was]
    digests = [digest_of(source_id, text, title) for _, (source_id, text, title, *_) in moving]
    leaving = {plan.fact.id for plan, was, key in keyed if key != was}
    holders = {
        key: id_ for key, (_, id_, _) in find_twins(tx, digests).items() if id_ not in leaving
    }
    for plan, key in moving:
        if (holder := holders.setdefault(key, plan.fact.id)) != plan.fact.id:
            if plan.fact.current:
                plan.keep(*WORDS, "source_id", "writings", "archived_at", "deleted_at")
            else:
                plan.state |= {"superseded_at": plan.fact.superseded_at, "superseded_by": holder}
            plan.left.append(f"fact {holder} has its earlier text")


def _key(fact: Fact) -> TwinKey | None:
    is_unique = not (fact.retired or fact.content.startswith(TICKET_PREFIX))
    return twin_key(fact.source_id, fact) if is_unique else None


def _readable(tx: Transaction, caller: Caller, nums: list[int]) -> set[int]:
    """The facts that a preview may quote. It needs no operator, so not the bin or another
    source."""
    if caller.operator:
        return set(nums)
    in_view = visible(facts, caller.view, by_key=True), facts.c.deleted_at.is_(None)
    found = select(facts.c.num).where(among(facts.c.num, "nums"), *in_view)
    return set(tx.column(found, nums=listed(nums)))


def _steps(tx: Transaction, caller: Caller, plan: _Plan, readable: bool) -> Iterator[UndoStep]:
    fact, state = plan.fact, plan.state
    effect = Effect("restore", "fact", fact.text if readable else "", id=fact.id)
    apply = partial(_apply, tx, caller, plan)
    if plan.is_binned:
        yield UndoStep(effect._replace(fate="bin"), apply, plan.result)
    elif parts := _named([name for name in state if state[name] != plan.present[name]]):
        restored = plan.result.text if readable and plan.result.text != fact.text else ""
        yield UndoStep(effect._replace(detail=parts, restored=restored), apply, plan.result)
    if plan.left:
        yield effect.left("; ".join(plan.left))


def _apply(tx: Transaction, caller: Caller, plan: _Plan) -> None:
    wanted = {name: value for name, value in plan.state.items() if value != plan.present[name]}
    if plan.is_binned:
        wanted["deleted_at"] = tx.now
    [fact] = load_facts(tx, [plan.fact.num])
    put_back(tx, caller, fact, whole_state(tx, fact) | wanted, plan.undone)


def _named(parts: Collection[str]) -> str:
    return ", ".join(sorted({_PARTS.get(name, name) for name in parts}))
