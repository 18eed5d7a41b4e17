import subprocess
import sys

import pytest

from tests.benchmarks.measuring import CHECKOUT
from tests.faults.crashes import KINDS


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_kill_9_loses_nothing_and_leaves_nothing_half_done(kind):
    # In a process of its own, since one with threads cannot be forked safely.
    command = [sys.executable, "-m", "tests.faults.crashes", kind]
    done = subprocess.run(command, cwd=CHECKOUT, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    _, _, _, holding_the_lock, *_ = done.stdout.splitlines()[-1].split("|")
    assert int(holding_the_lock) > 0
