"""A note for the demo's Redis incident."""

from aidememo_store.base.caller import Caller
from aidememo_store.repo.workspaces.values import Where
from aidememo_store.store import Store

_FIRST = """\
Goal: Stop the worker's Redis timeouts
Decisions: Measure DNS before touching the pool again
Approvals: none
State: A pool of 32 did not help
Remaining:
- Cache DNS in eu-west
- Cache DNS in us-east
Files: worker/redis_pool.py, worker/jobs.py
Verify: make replay REGION=eu-west"""
_SECOND = """\
Goal: Stop the worker's Redis timeouts
Decisions: Cache DNS in the pod, and put the pool back at 10
Approvals: "commit and push when the replay passes" (shop, fix/redis-dns)
State: eu-west is fixed; us-east is frozen until 20:00
Remaining:
- Cache DNS in us-east
- Write the incident review
Files: worker/redis_pool.py, worker/jobs.py
Verify: make replay REGION=us-east"""


def add_note(store: Store, writer: Caller, session_id: str | None = None) -> None:
    """Two versions. With a key and no directory, no working tree of the user's is read."""
    for text in (_FIRST, _SECOND):
        store.repo.notes.save(writer, Where(repo="shop"), "redis-timeout", text, session_id)
