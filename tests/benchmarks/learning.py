"""Does the loop close? Agents follow the top hit, and a harmful fact makes their run fail.

python -m tests.benchmarks.learning
"""

import random
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from aidememo_store.base.caller import Caller
from aidememo_store.base.settings import Settings
from aidememo_store.memory.facts.values import Draft, FactFilter
from aidememo_store.store import Store
from aidememo_store.work.learning.values import Ending

LEARNING_RUNS, MEASURED_RUNS = 50, 50
SYSTEMS = "billing search checkout mailer ledger gateway catalog scheduler".split()  # noqa: SIM905
JOBS = "deploy migrate restart scale rollback".split()  # noqa: SIM905
STEPS = "drain snapshot flush pause reindex notify lock warm verify throttle".split()  # noqa: SIM905
TASKS, ADVICE, HARMFUL = 12, 4, 2
# Good advice sometimes fails for other reasons, and bad advice sometimes gets away with it.
FAILS = {False: 0.05, True: 0.9}


def failure_rate(store, source, seed, vote):
    """Over the runs that follow the first 50. One seed gives the same facts, tasks and luck."""
    chance, harmful = random.Random(seed), {}
    tasks = chance.sample([f"{job} {system}" for job in JOBS for system in SYSTEMS], TASKS)
    for task in tasks:
        for is_harmful in chance.sample([n < HARMFUL for n in range(ADVICE)], ADVICE):
            steps = " then ".join(chance.sample(STEPS, chance.randint(2, 5)))
            draft = Draft(f"To {task}, {steps}", kind="strategy")
            harmful[store.facts.add(Caller(source), draft).receipts[0].id] = is_harmful
    failures = []
    for _ in range(LEARNING_RUNS + MEASURED_RUNS):
        agent, task = Caller(source, f"agent-{chance.randrange(3)}"), chance.choice(tasks)
        [hit] = store.search.find(agent, task, FactFilter(kinds=("strategy",)), limit=1).hits
        run = store.work.runs.start(agent, task_type=task, facts_used=[hit.fact.id])
        # Advice for another task does no good.
        is_bad = harmful[hit.fact.id] or task not in hit.fact.content
        failures.append(failed := chance.random() < FAILS[is_bad])
        store.work.runs.finish(
            agent, run.run_id, Ending("failure" if failed else "success", vote=vote)
        )
    return mean(failures[LEARNING_RUNS:])


if __name__ == "__main__":
    settings = Settings({"search": {"model": "off"}})
    with TemporaryDirectory() as folder, Store(Path(folder, "store.sqlite"), settings) as store:
        rates = [
            [failure_rate(store, f"{seed} {vote}", seed, vote) for vote in (True, False)]
            for seed in range(30)
        ]
    on, off = map(mean, zip(*rates, strict=True))
    halved = sum(with_votes < without / 2 for with_votes, without in rates)
    print(f"Failure rate after 50 runs: {on:.1%} with votes, {off:.1%} without.")
    print(f"Under half with {halved} of {len(rates)} seeds.")
