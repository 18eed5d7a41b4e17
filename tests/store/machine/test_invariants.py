"""Each invariant can fail: with one part of the store broken, the machine names it."""

from typing import NamedTuple

import pytest

from aidememo_store.memory.facts.service import Facts
from aidememo_store.memory.facts.successors import correction_of
from aidememo_store.memory.graph.service import Graph
from tests.store.machine.site import PERSON


class Fault(NamedTuple):
    broken: str
    replacement: object
    rules: str
    complaint: str


def nothing(*_, **__):
    return []


def as_the_operator(method):
    return lambda self, caller, *arguments: method(self, PERSON, *arguments)


def public_correction(old, caller, draft):
    writer, draft = correction_of(old, caller, draft)
    draft.visibility, draft.shared_with = None, ()
    return writer, draft


def latest_step(handoff):
    return max(step.at for step in handoff.steps)


FAULTS = [
    Fault("memory.facts.service.correction_of", public_correction, "add correct", "lists wrongly"),
    Fault(
        "memory.facts.service.Facts.history", as_the_operator(Facts.history), "edit", "reads .* by"
    ),
    Fault("memory.graph.service.Graph.get", as_the_operator(Graph.get), "describe", "reads .* by"),
    Fault("db.database.Database.scrub", lambda _: True, "edit purge_text", "still in a file"),
    Fault(
        "transfer.purges.following.PurgeFollower._erase",
        nothing,
        "save_note import_export purge_text",
        "a file",
    ),
    Fault("memory.facts.service.reinstate_predecessors", nothing, "correct delete", "a dead end"),
    Fault(
        "transfer.merging.handoffs._progress",
        latest_step,
        "dispatch accept accept settle give_back release sync",
        " again|lost its result",
    ),
    Fault("review.undo.fact_plans._apply", nothing, "rampage", "left a trace"),
    Fault("transfer.merging.facts.merge_votes", lambda *_: False, "vote settle", "disagree"),
    Fault("upkeep.purge.facts.count_out", nothing, "purge_fact", "damage"),
]


@pytest.mark.slow
@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.broken)
def test_a_fault_is_caught(fault, on_files, monkeypatch):
    machine = on_files()
    try:
        machine.begin(seed=1)
        monkeypatch.setattr(f"aidememo_store.{fault.broken}", fault.replacement)
        with pytest.raises(AssertionError, match=fault.complaint):
            play(machine, fault.rules.split())
    finally:
        machine.teardown()


def play(machine, rules):
    for seed in range(40):
        for name in rules:
            machine.play(name, seed)
            machine.all_hold()
