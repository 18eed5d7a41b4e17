import shutil
from itertools import count

import pytest

from tests.store.machine.machine import Machine


@pytest.fixture
def on_files(tmp_path, empty_store):
    """Makes a machine with two new stores."""
    numbers = count()

    def machine(effects=None):
        folder = tmp_path / f"run-{next(numbers)}"
        for name in "AB":
            (folder / name).mkdir(parents=True)
            shutil.copy(empty_store, folder / name / "store.sqlite")
        return Machine([folder / name / "store.sqlite" for name in "AB"], folder, effects)

    return machine
