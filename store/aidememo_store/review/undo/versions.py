"""Works out what a record would be without some of its changes.

It goes by values, so a later change that was undone stands in nobody's way, and taking the same
changes back twice does nothing, in this store or in one that it syncs with.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import groupby, pairwise
from typing import Any, NamedTuple, TypeVar

State = Mapping[str, Any]
T = TypeVar("T")


class Alteration(NamedTuple):
    seq: int
    before: State
    after: State
    """It may hold only the parts that were set."""


class RolledBack(NamedTuple):
    state: dict[str, Any]
    overwritten: list[str]
    """The parts that stay as they are, because another change has been made on top."""


def rolled_back(
    present: State,
    history: Sequence[Alteration],
    chosen: Collection[int],
    lists: Collection[str] = (),
) -> RolledBack:
    """The present state without the chosen changes. Of the parts that are `lists`, only the items
    that were added or removed go back."""
    state, overwritten = dict(present), []
    for name in present if history else ():
        stretches = list(_stretches(name, history, chosen))
        for before, after in reversed(stretches):
            if state[name] == after:
                state[name] = before
            elif name in lists:
                state[name] = _without(state[name], before, after)
        if stretches and name not in lists and state[name] not in [one[0] for one in stretches]:
            overwritten.append(name)
    return RolledBack(state, overwritten)


def alterations(blank: State, versions: Iterable[tuple[int, State]]) -> list[Alteration]:
    """The history of a record whose whole state is known after each change."""
    states = pairwise([(0, blank), *versions])
    return [Alteration(seq, before, after) for (_, before), (seq, after) in states]


def value_rolled_back(
    blank: T, versions: Iterable[tuple[int, T]], chosen: Collection[int]
) -> tuple[T, T, bool]:
    """For one value that is known after each change: the latest, what it would be without the
    chosen changes, and whether it stays because another change has been made on top."""
    history = alterations({"value": blank}, ((seq, {"value": value}) for seq, value in versions))
    latest = history[-1].after["value"] if history else blank
    state, overwritten = rolled_back({"value": latest}, history, chosen)
    return latest, state["value"], bool(overwritten)


def _stretches(
    name: str, history: Sequence[Alteration], chosen: Collection[int]
) -> Iterator[tuple[Any, Any]]:
    """A part's value before and after each unbroken run of chosen changes that altered it."""
    altering = (one for one in history if one.after.get(name, one.before[name]) != one.before[name])
    for is_chosen, together in groupby(altering, lambda one: one.seq in chosen):
        run = list(together)
        if is_chosen and run[0].before[name] != run[-1].after[name]:
            yield run[0].before[name], run[-1].after[name]


def _without(items: Sequence[Any], before: Sequence[Any], after: Sequence[Any]) -> Sequence[Any]:
    kept = [item for item in items if item in before or item not in after]
    removed = [item for item in before if item not in after and item not in items]
    return tuple(kept + removed) if isinstance(items, tuple) else kept + removed
