"""Runs the machine. A failure's note lists the writes that led to it.

`MACHINE_SEEDS=100-400` gives the long run other seeds.
"""

import os
import shutil
from collections import Counter

import pytest

from tests.store.machine.machine import Machine
from tests.store.machine.world import STEPS

ENABLING = "add edit edit sync relate dispatch accept give_back judge".split()  # noqa: SIM905
"""These give the other rules something to act on."""
_GIVEN = os.environ.get("MACHINE_SEEDS")
# Each of the last three meets a rare case in merging entities.
SEEDS = range(*map(int, _GIVEN.split("-"))) if _GIVEN else [*range(17), 47, 82, 120]


def explore(machine, seed, steps):
    try:
        machine.run(seed, steps)
    except AssertionError as error:
        error.add_note("\n".join(["after:", *machine.log]))
        raise
    finally:
        machine.teardown()


def test_a_short_run(on_files):
    effects = Counter()
    for seed in range(3):
        explore(on_files(effects), seed, steps=12)
    assert effects.total() >= 10


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_a_long_run(on_files, seed):
    explore(machine := on_files(), seed, steps=50)
    assert machine.effects.total() >= 15


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_postgres_and_a_file_that_sync(postgres, tmp_path, empty_store, seed):
    (folder := tmp_path / "run" / "B").mkdir(parents=True)
    file = shutil.copy(empty_store, folder / "store.sqlite")
    explore(Machine([postgres, file], folder.parent), seed, steps=40)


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
