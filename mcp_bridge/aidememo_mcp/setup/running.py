"""Plans a set-up, carries a plan out, and says what to try next."""

from collections.abc import Callable, Iterator
from functools import partial

from aidememo_mcp.setup.agents import AgentSteps, find_agents, title_of
from aidememo_mcp.setup.filling import documents_step, history_step
from aidememo_mcp.setup.values import (
    THIS_REPOSITORY,
    SetupOutcome,
    SetupPlace,
    SetupPlan,
    SetupStep,
)
from aidememo_store.base.errors import StoreError
from aidememo_store.base.progress import Progress
from aidememo_store.base.text import one_line
from aidememo_store.memory.turns.values import CLIENT_TITLES

_NO_AGENTS = "No agent was found. Install one, or name it with --target."
_ON_A_SERVER = "Conversations are not read, since this store is on a server."
_WHAT_IS_KEPT = (
    "Of a conversation it keeps the prompts, replies, commands and file names, with credentials "
    "redacted. They stay on this machine. The setting history.exclude leaves folders out."
)


def plan_setup(place: SetupPlace, targets: list[str], with_history: bool) -> SetupPlan:
    """Find what is missing. It writes nothing, and passes over what it would have to replace."""
    plan, agents = SetupPlan(), find_agents(targets)

    def add(subject: str, steps: Callable[[], Iterator[SetupStep]]) -> list[SetupStep]:
        try:
            found = list(steps())
        except StoreError as error:
            plan.remarks.append(f"Left as it is in {subject}: {error}")
            return []
        plan.steps += found
        return found

    can_read, is_first_reading = place.store.activity.history.can_be_kept, False
    for agent in agents:
        for steps in AgentSteps(place, agent).each():
            add(title_of(agent.name), steps)
        if with_history and can_read and agent.name in CLIENT_TITLES:
            reading = add(title_of(agent.name), partial(history_step, place, agent.name))
            is_first_reading |= any(step.is_new for step in reading)
    add(THIS_REPOSITORY.lower(), partial(documents_step, place))
    remarks = {
        _NO_AGENTS: not agents,
        _ON_A_SERVER: with_history and not can_read,
        _WHAT_IS_KEPT: is_first_reading,
    }
    plan.remarks = [*dict.fromkeys(plan.remarks), *filter(remarks.get, remarks)]
    return plan


def carry_out(plan: SetupPlan, progress: Progress) -> SetupOutcome:
    """Take every step, even after one has failed."""
    outcome = SetupOutcome()
    for step in plan.steps:
        try:
            if done := step.run(outcome, progress):
                outcome.done.setdefault(step.subject, []).append(done)
        except (StoreError, OSError) as error:
            outcome.failures.append(f"{step.subject}: could not {step.what}: {error}")
    return outcome


def question_to_try(place: SetupPlace) -> str:
    """Something to ask an agent here, which it can now answer from the memory."""
    sessions = place.store.sessions.recent(place.store.following(place.caller), 5)
    if title := next((one.title for one in sessions if one.conversation), None):
        return f'What came of "{one_line(title, 60)}"?'
    return "What do you know about this project?"
