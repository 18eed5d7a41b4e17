"""The worker lane: runs Codex or Claude Code on a handoff, and returns what came of it."""

from aidememo_agent.lane.job import run_external_assignment
from aidememo_agent.lane.values import WorkerLaneConfig, WorkerLaneResult

__all__ = ["WorkerLaneConfig", "WorkerLaneResult", "run_external_assignment"]
