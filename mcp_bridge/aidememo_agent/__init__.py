"""The Python SDK. It works on the store in this process, through the tools that agents call.

from aidememo_agent import Memory

memory = Memory.open(actor_id="codex")
memory.remember([{"content": "We chose Postgres for the ledger", "entities": ["Ledger"]}])
memory.search_rows(["ledger database"])
"""

from aidememo_agent.client import AideMemoClient
from aidememo_agent.errors import CLIENT_ERRORS, AideMemoUnavailable
from aidememo_agent.lane import WorkerLaneConfig, WorkerLaneResult, run_external_assignment
from aidememo_agent.memory import Memory
from aidememo_agent.windows import parse_window_ms

AideMemoMemorySDK = Memory

__all__ = [
    "CLIENT_ERRORS",
    "AideMemoClient",
    "AideMemoMemorySDK",
    "AideMemoUnavailable",
    "Memory",
    "WorkerLaneConfig",
    "WorkerLaneResult",
    "parse_window_ms",
    "run_external_assignment",
]
