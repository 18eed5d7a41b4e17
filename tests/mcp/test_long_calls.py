"""A long call reports its progress, lets later calls pass, and ends when it is cancelled."""

import asyncio
import threading
import time
from contextvars import copy_context

import pytest

from aidememo_mcp import running_calls
from aidememo_mcp.connection import Connection
from aidememo_mcp.server import build_server
from aidememo_mcp.tools.aggregate import aggregate
from aidememo_store.base.watching import Watcher, watcher
from aidememo_store.review.curation.service import Curation
from tests.helpers.support import add
from tests.mcp.agents import Agent


@pytest.fixture
def ended(monkeypatch):
    """Makes curation's comparison last until it is abandoned."""

    def endless(self, scope, progress):
        try:
            for done in range(3000):
                progress("Comparing", done, 3000)
                time.sleep(0.01)
        except Exception:
            event.set()
            raise

    event = threading.Event()
    monkeypatch.setattr(Curation, "_compare", endless)
    monkeypatch.setattr(running_calls, "REPORT_SECONDS", 0.02)
    return event


async def test_progress_passing_and_cancelling(store, agent, ended):
    reports = asyncio.Queue()

    async def report(*told):
        reports.put_nowait(told)

    server = build_server(lambda *_: Connection(store, agent), running_calls.InOrder())
    async with Agent(server) as client, asyncio.timeout(20):
        await client.fact_add(content="Redis times out")
        curating = client.client.call_tool("aidememo_curate", {}, progress_callback=report)
        task = asyncio.create_task(curating)
        first, second = await reports.get(), await reports.get()
        assert first[0] < second[0]
        assert second[2].startswith("Comparing: ")
        assert (await client.search(query="redis"))["total"] == 1
        assert not ended.is_set()
        task.cancel()
        assert await asyncio.to_thread(ended.wait, 10)


def test_a_total_ends_when_its_watcher_says_so(store, agent):
    class Impatient(Watcher):
        def progress(self, stage, done, total):
            raise InterruptedError(stage)

    def total():
        watcher.set(Impatient())
        Connection(store, agent).call(aggregate, {"query": "costs", "op": "sum_currency"})

    add(store, agent, "Redis costs $20")
    with pytest.raises(InterruptedError, match="Loading facts"):
        copy_context().run(total)
