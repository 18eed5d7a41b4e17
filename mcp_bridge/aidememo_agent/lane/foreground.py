"""A run from a command line: signals stop it in good order, and a terminal sees it live."""

import signal
import sys
from contextlib import ExitStack, suppress

from aidememo_agent.lane.job import Job
from aidememo_agent.lane.values import ENDING_SIGNALS, WorkerLaneConfig, WorkerLaneResult
from aidememo_store.base.caller import Caller
from aidememo_store.base.settings import environment
from aidememo_store.store import Store


def run_in_foreground(
    store: Store, source_id: str | None, config: WorkerLaneConfig
) -> WorkerLaneResult:
    config = config.checked()
    # By the workspace, so that an agent is not given another project's work.
    scope = store.at_home(Caller(source_id or environment("SOURCE_ID")), config.workspace)
    job = Job(store, scope.source_id, config)

    def stop(number: int, _: object) -> None:
        job.stop(f"the run was stopped by {signal.Signals(number).name}")

    with ExitStack() as restore:
        for number in (signal.SIGINT, *ENDING_SIGNALS):
            # As under nohup.
            if signal.getsignal(number) != signal.SIG_IGN:
                restore.callback(signal.signal, number, signal.signal(number, stop))
        if not sys.stderr.isatty():
            return job.run()
        print(f"Running {config.agent} on {job.handoff.id}. Ctrl-C stops it.", file=sys.stderr)
        return job.run(_show)


def _show(lines: list[str]) -> None:
    # The terminal may have gone.
    with suppress(OSError):
        print(*(f"│ {line}" for line in lines), sep="\n", file=sys.stderr)
