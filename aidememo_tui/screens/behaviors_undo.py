"""Lets `u` take back a change to a map, by putting back the revisions that it replaced."""

from collections.abc import Callable, Collection

from textual.dom import DOMNode

from aidememo_store.base.errors import Conflict
from aidememo_store.repo.behavior.values import EntryRevision
from aidememo_tui.background import workbench
from aidememo_tui.screens.behaviors_loading import LoadedMap
from aidememo_tui.seat import Seat
from aidememo_tui.undo import Work


def reversible(
    node: DOMNode,
    found: LoadedMap,
    label: str,
    entry_ids: Collection[str],
    work: Work,
    undone: Callable[[], object],
) -> Work:
    stack = workbench(node).undo_stack

    def latest(seat: Seat) -> dict[tuple[str, str], EntryRevision]:
        oldest_first = reversed(seat.store.repo.behavior.history(found.caller, found.where))
        return {(one.layer, one.entry_id): one for one in oldest_first if one.entry_id in entry_ids}

    def run(seat: Seat) -> list[str]:
        before, sentences, after = latest(seat), work(seat), latest(seat)
        changed = [place for place in after if after[place] != before.get(place)]

        @seat.store.facts.atomically()
        def take_back() -> None:
            behavior, now = seat.store.repo.behavior, latest(seat)
            if any(_held(now[place]) != _held(after[place]) for place in changed):
                raise Conflict("it has changed since; the History list has every version")
            for layer, entry_id in changed:
                if (old := before.get((layer, entry_id))) and old.text is not None:
                    behavior.restore(found.caller, found.where, old.id)
                elif layer:
                    behavior.drop(found.caller, found.where, layer, entry_id)
                else:
                    behavior.remove(
                        found.caller, found.where, entry_id, branch=found.default_branch
                    )
            undone()

        if changed:
            stack.remember(label, take_back)
        return sentences

    return run


def _held(revision: EntryRevision) -> tuple[str | None, ...]:
    """Not its id: undoing a later step writes the same again, as a new revision."""
    return revision.text, revision.fork, revision.merge
