"""Runs a tool's call in a thread, in its turn. A long one reports progress and can be cancelled."""

import asyncio
import time
from collections.abc import Callable
from contextvars import copy_context
from typing import Any, TypeVar

import anyio
from mcp.server import ServerRequestContext

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.watching import Watcher, watcher

T = TypeVar("T")

REPORT_SECONDS = 0.25


class RunningCall(Watcher):
    def __init__(self, context: ServerRequestContext[Any, Any], read_only: bool) -> None:
        self.read_only = read_only
        self.is_cancelled = False
        self.on_long: Callable[[], object] = lambda: None
        """Called in the event loop with each report of progress."""
        self._context, self._above = context, watcher.get()
        self._loop = asyncio.get_running_loop()
        self._reported_at, self._reports = 0.0, 0

    def watching(self, work: Callable[[], T]) -> T:
        watcher.set(self)
        return work()

    def progress(self, stage: str, done: int, total: int | None) -> None:
        if self.is_cancelled:
            raise InvalidInput("the call was cancelled")
        now = time.monotonic()
        self._reported_at = self._reported_at or now
        if now >= self._reported_at + REPORT_SECONDS:
            self._reported_at, self._reports = now, self._reports + 1
            self._above.progress(stage, done, total)
            self._loop.call_soon_threadsafe(self.on_long)
            # Each stage counts from nought, and MCP's number has to rise throughout.
            message = f"{stage}: {done:,} of {total:,}" if total else stage
            report = self._context.session.report_progress(self._reports, message=message)
            asyncio.run_coroutine_threadsafe(report, self._loop)

    def before_commit(self, call_id: object = None) -> None:
        self._above.before_commit(self._context.request_id)


class SideBySide:
    """For many clients. Writers wait for one another, and must leave readers their threads."""

    def __init__(self, threads: int) -> None:
        self._readers, self._writers = (anyio.CapacityLimiter(threads) for _ in range(2))

    async def run(self, call: RunningCall, work: Callable[[], T]) -> T:
        limiter = self._readers if call.read_only else self._writers
        return await anyio.to_thread.run_sync(call.watching, work, limiter=limiter)


class InOrder:
    """For one client, whose search must see the write that was sent before it. Later calls pass
    only one that reports progress: such work stores nothing that they could be waiting for."""

    def __init__(self) -> None:
        self._turn = asyncio.Lock()
        self._holder: RunningCall | None = None

    async def run(self, call: RunningCall, work: Callable[[], T]) -> T:
        await self._turn.acquire()
        self._holder, call.on_long = call, lambda: self._end_turn(call)
        # The loop waits for its executor when it ends, so the store outlasts a cancelled call.
        loop = asyncio.get_running_loop()
        running = loop.run_in_executor(None, copy_context().run, call.watching, work)
        running.add_done_callback(lambda _: self._end_turn(call))
        try:
            return await asyncio.shield(running)
        finally:
            call.is_cancelled = True

    def _end_turn(self, call: RunningCall) -> None:
        if self._holder is call:
            self._holder = None
            self._turn.release()
