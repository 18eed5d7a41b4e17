"""What a change does to a feature, and the gate that it passes to be complete."""

from dataclasses import replace
from typing import Any

from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import Impersonation, InvalidInput
from aidememo_store.base.redaction import Redactor
from aidememo_store.base.spellings import one_of
from aidememo_store.base.text import clean_name, plural, quoted
from aidememo_store.work.tracking.lists import clean_item, clean_items
from aidememo_store.work.tracking.values import (
    FEATURE_ID_LENGTH,
    STEPS_PER_FEATURE,
    Feature,
    FeatureChange,
    FeatureStatus,
    FeatureStep,
    StepState,
)

_WITH_A_REASON = FeatureStatus.FAILED, FeatureStatus.BLOCKED
_BEING_BUILT = FeatureStatus.IN_PROGRESS, FeatureStatus.TESTING


def clean_feature_id(feature_id: str) -> str:
    if not (cleaned := clean_name(feature_id, "the feature id")):
        raise InvalidInput("the feature id is blank")
    if len(cleaned) > FEATURE_ID_LENGTH:
        raise InvalidInput(
            f"the feature id is {len(cleaned):,} characters; the limit is {FEATURE_ID_LENGTH}"
        )
    if Redactor().name(cleaned, "the feature id") != cleaned:
        raise InvalidInput("that feature id holds a credential; choose another")
    return cleaned


def changed(old: Feature, change: FeatureChange, caller: Caller, redactor: Redactor) -> Feature:
    new: dict[str, Any] = {"steps": _steps(old, change, caller.who, redactor)}
    for name in ("description", "notes"):
        if (text := getattr(change, name)) is not None:
            new[name] = redactor.brief(text, name)
    if change.category is not None:
        new["category"] = redactor.name(change.category, "category")
    reason = redactor.brief(change.reason, "reason")
    new["status"] = status = _status(old, change.status, reason, new["steps"])
    new["failure_reason"] = reason or (old.failure_reason if status is old.status else None)
    if status is FeatureStatus.FAILED and not new["failure_reason"]:
        raise InvalidInput("a failed feature needs a reason")
    if status is not FeatureStatus.COMPLETE:
        new |= {"verified_by": None, "recorded_by": None}
    if implementer := _named(caller, change.implemented_by, "implemented_by", redactor):
        new["implemented_by"] = implementer
    elif not old.implemented_by and change.status and status in _BEING_BUILT:
        new["implemented_by"] = caller.who
    return replace(old, **new)


def verified(old: Feature, verified_by: str, caller: Caller, redactor: Redactor) -> Feature:
    """The feature as complete. Its pending steps pass in the verifier's name."""
    if not (verifier := _named(caller, verified_by, "verified_by", redactor)):
        raise InvalidInput("a feature is complete only with a verifier: give verified_by")
    if failing := old.steps_in(StepState.FAIL):
        raise InvalidInput(
            f"{quoted(old.id)} has {plural(len(failing), 'failing step')}, such as "
            f"{quoted(failing[0].text)}; it cannot be complete until none fails"
        )
    return replace(
        old,
        status=FeatureStatus.COMPLETE,
        steps=tuple(
            FeatureStep(step.text, StepState.PASS, verifier)
            if step.state is StepState.PENDING
            else step
            for step in old.steps
        ),
        verified_by=verifier,
        recorded_by=None if verifier in (caller.actor_id, caller.person) else caller.who,
        failure_reason=None,
    )


def _named(caller: Caller, name: str | None, what: str, redactor: Redactor) -> str | None:
    name = redactor.name(name, what)
    if name and caller.bound and name not in (caller.actor_id, caller.person):
        raise Impersonation(f"a bound token may name only itself as {what}")
    return name


def _status(
    old: Feature, given: str | None, reason: str | None, steps: tuple[FeatureStep, ...]
) -> FeatureStatus:
    if given is None:
        if reason:
            return old.status if old.status in _WITH_A_REASON else FeatureStatus.FAILED
        return FeatureStatus.TESTING if old.is_complete and steps != old.steps else old.status
    status = FeatureStatus.parse(given)
    if status is FeatureStatus.COMPLETE:
        raise InvalidInput("only a verifier makes a feature complete: complete it with verified_by")
    if status is FeatureStatus.NOT_STARTED and old.status is not status:
        raise InvalidInput(f"{quoted(old.id)} has been started; it cannot be not_started again")
    if reason and status not in _WITH_A_REASON:
        raise InvalidInput(
            f"a reason goes with failed or blocked, not with {status}; add a comment"
        )
    return status


def _steps(
    old: Feature, change: FeatureChange, who: str | None, redactor: Redactor
) -> tuple[FeatureStep, ...]:
    steps = {step.text: step for step in old.steps}
    for text in clean_items(redactor, change.test_steps, "a step"):
        steps.setdefault(text, FeatureStep(text))
    if len(steps) > max(STEPS_PER_FEATURE, len(old.steps)):
        raise InvalidInput(f"that makes {len(steps):,} steps; the limit is {STEPS_PER_FEATURE}")
    numbered = {str(number): text for number, text in enumerate(steps, 1)}
    results: dict[str, StepState] = {}
    for reference, given in change.results:
        wanted = clean_item(redactor, reference, "a step")
        state = one_of(list(StepState), given, "a step")
        if (found := wanted if wanted in steps else numbered.get(wanted)) is None:
            known = f"give its text, or a number up to {len(steps)}" if steps else "add it first"
            raise InvalidInput(f"{quoted(old.id)} has no step {quoted(wanted)}; {known}")
        if results.setdefault(found, state) is not state:
            raise InvalidInput(f"the step {quoted(found)} is given two results")
        if steps[found].state is not state:
            steps[found] = FeatureStep(found, state, None if state is StepState.PENDING else who)
    return tuple(steps.values())
