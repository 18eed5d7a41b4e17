"""Workers and a sender act on one handoff at the same moment, each through its own connection.

After each round, some order of the steps must explain, on a model, which of them were refused and
how the handoff stands.
"""

import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import permutations
from typing import NamedTuple

import pytest

from aidememo_store.base.errors import InvalidInput
from aidememo_store.store import Store
from aidememo_store.work.handoffs.values import Brief
from tests.helpers import steps
from tests.helpers.support import add

WORKERS = "ann", "bob", "cat"
WORKER_STEPS = {"accept": 8, "heartbeat": 2, "succeeded": 3, "failed": 3, "decline": 0.3}
SENDER_STEPS = {"release": 2, "send_back": 6, "cancel": 0.3}
ROUNDS = 60


class Model(NamedTuple):
    status: str = "pending"
    claim_id: str | None = None
    outcome: str | None = None
    attempt_count: int = 0
    ended_as: str | None = None

    def after(self, who, step):
        """None if the step must be refused."""
        pending, accepted = self.status == "pending", self.status == "accepted"
        holds = accepted and self.claim_id == who
        match step:
            case "accept" | "heartbeat" if holds:
                return self
            case "accept" if pending or (accepted and self.outcome == "failed"):
                return Model("accepted", who, None, self.attempt_count + 1)
            case "succeeded" if holds:
                return self._replace(status="completed", outcome=step)
            case "failed" if holds:
                return self._replace(outcome=step)
            case "decline" if holds or pending:
                return self._replace(status="completed", outcome="failed", ended_as="declined")
            case "release" if accepted:
                return Model(attempt_count=self.attempt_count)
            case "send_back" if self.outcome == "succeeded":
                return Model(attempt_count=self.attempt_count)
            case "cancel" if pending or accepted or self.ended_as == "declined":
                return self._replace(status="completed", ended_as="cancelled")
        return None


def explains(model, order, end):
    for who, step, was_taken in order:
        following = model.after(who, step)
        if (following is not None) != was_taken:
            return False
        model = following or model
    return model == end


@pytest.mark.parametrize("seed", [1, 2])
def test_every_race_ends_as_some_order_of_its_steps_would(store, agent, oncall, seed):
    chance, taken = random.Random(seed), Counter()
    together = threading.Barrier(len(WORKERS) + 1, timeout=30)

    def attempt(own, who, step, handoff_id, turn):
        if step in ("succeeded", "failed"):
            evidence = add(own, oncall, f"{who} found this in round {turn}")
        together.wait()
        try:
            match step:
                case "accept" | "heartbeat":
                    getattr(steps, step)(own, oncall, handoff_id, who)
                case "succeeded" | "failed":
                    steps.give_back(own, oncall, handoff_id, evidence, step, who)
                case "decline":
                    steps.decline(own, oncall, handoff_id, "Not mine", who)
                case "send_back":
                    steps.judge(own, agent, handoff_id, False, "Not yet", send_back=True)
                case _:
                    getattr(steps, step)(own, agent, [handoff_id])
        except InvalidInput:
            return who, step, False
        return who, step, True

    with ExitStack() as stack:
        stores = {
            who: stack.enter_context(Store(store.location, clock=store.clock))
            for who in (*WORKERS, "sender")
        }
        pool, model = stack.enter_context(ThreadPoolExecutor(len(stores))), None
        for turn in range(ROUNDS):
            if model is None or model.ended_as:
                sent = store.handoffs.dispatch(agent, Brief(oncall.session_id, "oncall"))
                model, handoff_id = Model(), sent.handoff.id
            racing = []
            for who, own in stores.items():
                odds = WORKER_STEPS if who in WORKERS else SENDER_STEPS
                [step] = chance.choices(list(odds), list(odds.values()))
                racing.append(pool.submit(attempt, own, who, step, handoff_id, turn))
            results = [one.result() for one in racing]
            handoff = store.handoffs.get(agent, handoff_id)
            end = Model(*(getattr(handoff, field) for field in Model._fields))
            orders = permutations(results)
            assert any(explains(model, order, end) for order in orders), (model, results, end)
            if handoff.outcome == "succeeded":
                assert store.facts.get(agent, handoff.result_fact_id).content[:3] == end.claim_id
            model = end
            taken.update(was_taken for _, _, was_taken in results)
    assert min(taken[True], taken[False]) > ROUNDS // 3
