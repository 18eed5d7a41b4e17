"""Real processes on one file."""

import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing

import pytest

from aidememo_store.base.caller import Caller
from aidememo_store.base.location import for_a_child
from aidememo_store.store import Store
from aidememo_store.work.handoffs.values import Brief

# Each process imports everything, then waits for the word, so that they really collide.
PRELUDE = """
import sys
import alembic.command
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from aidememo_store.memory.facts.values import Draft
from aidememo_store.base.location import parse_location
from aidememo_store.store import Store
from aidememo_store.work.handoffs.values import HandoffStep
name, caller = sys.argv[2], Caller("shop", "oncall")
print("ready", flush=True)
word = input()
store = Store(parse_location(sys.argv[1]))
"""
WRITE_200 = """
for n in range(200):
    store.facts.add(caller, Draft(f"Fact {n} of {name}", entities=["Shared", f"E{n}"]))
"""
ACCEPT = """
try:
    taken = store.work.steps.take(caller, [word], HandoffStep("accept", claim_id=name))
    print("won", taken.handoff.claim_id)
except InvalidInput as error:
    print(error)
"""


@pytest.fixture
def race():
    with ExitStack() as stack:

        def start(script, path, names, word=""):
            workers = []
            for name in names:
                command = [sys.executable, "-c", PRELUDE + script, path, str(name)]
                pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
                workers.append(stack.enter_context(subprocess.Popen(command, text=True, **pipes)))
                stack.callback(workers[-1].kill)
            for worker in workers:
                assert worker.stdout.readline() == "ready\n"
            for worker in workers:
                print(word, file=worker.stdin, flush=True)
            return workers

        yield start


def assert_sound(path):
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert connection.execute("PRAGMA foreign_key_check").fetchall() == []
        connection.execute("INSERT INTO am_terms(am_terms) VALUES ('integrity-check')")


def test_eight_processes_fill_a_store_that_does_not_exist_yet(tmp_path, race):
    path = tmp_path / "new" / "memory.sqlite"
    assert [worker.wait(120) for worker in race(WRITE_200, path, range(8))] == [0] * 8
    with Store(path) as store:
        assert store.facts.count(Caller()) == 1600
        assert store.graph.get(Caller(), "Shared").fact_count == 1600
    assert_sound(path)


def test_of_four_workers_one_gets_the_handoff_and_the_rest_learn_who(store, agent, race):
    session_id = store.sessions.start(agent, "Work").session.id
    handoff_id = store.handoffs.dispatch(agent, Brief(session_id, "oncall")).handoff.id
    said = sorted(
        worker.stdout.read()
        for worker in race(ACCEPT, for_a_child(store.location), "abcd", handoff_id)
    )
    held = store.handoffs.get(agent, handoff_id)
    refusal = f"{handoff_id} is already claimed by 'oncall' under claim '{held.claim_id}'\n"
    assert said == [refusal] * 3 + [f"won {held.claim_id}\n"]
    assert held.attempt_count == 1
