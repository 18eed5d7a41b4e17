"""Drives a workbench as a person would."""

import asyncio
import time
from contextlib import asynccontextmanager

from rich.cells import cell_len

from aidememo_store.store import Store
from aidememo_tui.app import Workbench
from aidememo_tui.seat import Setup

WIDE, NARROW = (140, 40), (80, 24)
_PATIENCE_SECONDS = 30


def setup_for(store, **options):
    """The workbench closes its store, so it gets one of its own."""
    return Setup(lambda _: Store(store.location, clock=store.clock), "alice", **options)


def screen_text(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


def toasts(app):
    return "\n".join(notification.message for notification in app._notifications)


class Person:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    async def settle(self):
        """Until nothing is loading. One load often starts another."""
        quiet = 0
        while quiet < 2:
            await self.pilot.pause()
            busy = [worker for worker in self.app.workers if not worker.is_finished]
            quiet = 0 if busy or self.app.typeahead.busy or self.app.seat is None else quiet + 1
            assert self.app.is_running

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.settle()

    async def type(self, text):
        await self.pilot.press(*text)
        await self.settle()

    async def sees(self, *texts):
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while missing := [text for text in texts if text not in self.shown]:
            assert time.monotonic() < deadline, f"{missing} never appeared:\n{self.shown}"
            await asyncio.sleep(0.05)
        await self.settle()

    async def click(self, text, button=1):
        """Clicks the start of the last place where the screen shows this text."""
        await self.sees(text)
        lines = screen_text(self.app).splitlines()
        y = max(y for y, line in enumerate(lines) if text in line)
        await self.pilot.click(offset=(cell_len(lines[y].partition(text)[0]), y), button=button)
        await self.settle()

    @property
    def shown(self):
        return screen_text(self.app) + toasts(self.app)


@asynccontextmanager
async def at_the_workbench(setup, size=WIDE):
    async with Workbench(setup).run_test(size=size, notifications=True) as pilot:
        person = Person(pilot)
        await person.settle()
        yield person
