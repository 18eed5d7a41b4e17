"""Lets each key finish before the next one starts.

Textual routes a burst of keys all at once. Over a slow link, "/" and "cache" would then arrive
before the search has the focus and run as commands, and Backspace would lose its place among
the letters.
"""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from textual import events
from textual.app import App
from textual.message_pump import MessagePump

# A locked store must not lock the keyboard.
_LONGEST_WAIT_SECONDS = 1


class Typeahead:
    def __init__(self, app: App[Any]) -> None:
        self._app = app
        self._waiting: asyncio.Queue[events.Event] = asyncio.Queue()
        self._released: events.Event | None = None
        self._started: list[asyncio.Future[None]] = []

    @property
    def busy(self) -> bool:
        return self._released is not None or not self._waiting.empty()

    def holds(self, event: events.Event) -> bool:
        """Take a key that has just come in, to be given back in its turn."""
        fresh = isinstance(event, events.Key | events.Paste) and not event.is_forwarded
        if held := fresh and event is not self._released:
            self._waiting.put_nowait(event)
        return held

    def wait_for_this(self) -> asyncio.Future[None]:
        """For work that this key has started, which may yet open or close a dialog."""
        self._started.append(asyncio.Future())
        return self._started[-1]

    async def run(self) -> None:
        app = self._app
        while True:
            self._released = event = await self._waiting.get()
            self._started.clear()
            screen, focused = app.screen, app.focused
            with suppress(TimeoutError):
                async with asyncio.timeout(_LONGEST_WAIT_SECONDS):
                    # The key goes up the chain, and then what its action posts: one frame for both.
                    chain = (focused or screen).ancestors_with_self
                    with _one_frame(app):
                        app.post_message(event)
                        for node in (app, *chain, *chain[:-2]):
                            await _drained(node)
                    while self._started:
                        await asyncio.shield(self._started.pop())
                    if app.screen is not screen or app.focused is not focused:
                        for node in (app.screen, app.focused or app.screen):
                            await _drained(node)
            self._released = None


@contextmanager
def _one_frame(app: App[Any]) -> Iterator[None]:
    try:
        with app.batch_update():
            yield
    finally:
        # A screen that was due to draw during the batch has given up, and must be told again.
        for screen in app.screen_stack[-1:]:
            screen.check_idle()


async def _drained(node: MessagePump) -> None:
    done = asyncio.Event()
    if node.call_later(done.set):
        await done.wait()
