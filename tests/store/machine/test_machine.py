"""Runs the machine. A failure's note lists the writes that led to it."""

import shutil
from collections import Counter
from itertools import count

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis.stateful import run_state_machine_as_test

from tests.store.machine.machine import Machine
from tests.store.machine.world import STEPS

ENABLING = "add edit edit sync relate dispatch accept give_back judge".split()  # noqa: SIM905
"""These give the other rules something to act on."""


def explore(machine, runs, steps):
    # Shrinking replays a run hundreds of times, which takes far longer than reading its log.
    chosen = settings(
        max_examples=runs,
        stateful_step_count=steps,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(machine, settings=chosen)


def test_a_short_run(on_files):
    effects = Counter()
    explore(lambda: on_files(effects), runs=3, steps=12)
    assert effects.total() >= 10


@pytest.mark.slow
def test_a_long_run(on_files):
    effects = Counter()
    explore(lambda: on_files(effects), runs=20, steps=50)
    assert len(+effects) > len(STEPS) * 0.8, effects


@pytest.mark.slow
def test_postgres_and_a_file_that_sync(cluster, tmp_path, empty_store):
    numbers = count()

    def machine():
        (folder := tmp_path / f"run-{next(numbers)}" / "B").mkdir(parents=True)
        url, file = cluster.new_database(), shutil.copy(empty_store, folder / "store.sqlite")
        return Machine([url, file], folder.parent)

    explore(machine, runs=6, steps=40)


@pytest.mark.slow
def test_every_rule_does_its_write(on_files):
    """A rule that is always refused would check nothing."""
    machine = on_files()
    try:
        machine.begin(seed=1)
        for seed in range(12):
            idle = [name for name in STEPS if not machine.effects[name]]
            for name in [*idle, *(one for one in ENABLING if seed and idle)]:
                machine.play(name, seed)
                machine.all_hold()
        machine.finish()
    finally:
        machine.teardown()
    assert [name for name in STEPS if not machine.effects[name]] == []
