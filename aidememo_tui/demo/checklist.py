"""A checkpoint and features for the demo's Redis incident."""

from dataclasses import replace

from aidememo_store.base.caller import Caller
from aidememo_store.store import Store
from aidememo_store.work.tracking.values import Blocked, FeatureChange, ProgressChange

_FEATURES = {
    "dns-cache": FeatureChange(
        description="Workers resolve Redis from a cache in the pod",
        test_steps=[
            "Lookups take under 5 ms in eu-west",
            "A failover is noticed within 30 s",
            "No job times out in an hour of replayed traffic",
            "p99 stays under 200 ms through the evening peak",
            "The same holds in us-east",
        ],
        results=[(number, "pass") for number in "123"],
        status="testing",
    ),
    "pool-size": FeatureChange(
        description="The Redis pool is back at 10",
        test_steps=["No worker waits for a connection"],
        status="testing",
    ),
    "dns-alert": FeatureChange(
        description="On-call is paged when lookups are slow",
        test_steps=["A delay of 500 ms fires the alert"],
        status="testing",
    ),
}


def add_checklist(store: Store, worker: Caller, session_id: str) -> None:
    """`worker` did the work. It verifies one feature itself, and codex another."""
    for feature_id, fields in _FEATURES.items():
        store.work.features.create(worker, feature_id, fields, session_id)
    store.work.features.complete(replace(worker, actor_id="codex"), "pool-size", "codex")
    store.work.features.complete(worker, "dns-alert", worker.require_actor("the demo"))
    state = ProgressChange(
        completed=["Find the cause", "Put the pool back at 10", "Cache DNS in eu-west"],
        in_progress="Watch p99 through the evening peak",
        blocked=[Blocked("Cache DNS in us-east", "deploy freeze until 20:00")],
        next=["Write the incident review"],
        summary="The timeouts were DNS lookups. eu-west is fixed; us-east waits for the freeze.",
    )
    store.work.checkpoints.update(worker, session_id, state)
