"""Every declared key of the workbench, from the press until nothing is loading or being drawn.

A key that opens a form is timed until the form is up. What saving it does is timed as a command.
"""

import asyncio
import contextvars
from functools import partial

from textual.events import Key
from textual.keys import key_to_character

from aidememo_store.store import Store
from aidememo_tui.app import Workbench
from aidememo_tui.keys import every_key
from aidememo_tui.seat import Setup
from tests.benchmarks.sweep.cases import Case, listed
from tests.tui.driving import WIDE

NOT_TIMED = {
    "app.quit": "ends the workbench",
    "app.setup": "changes the settings of agents",
    **dict.fromkeys(["facts.keep_turn", "facts.forget"], "needs a captured conversation"),
    **dict.fromkeys(
        ["facts.editor", "fact_form.editor", "behaviors.editor", "entry_form.editor"],
        "lasts as long as the editor",
    ),
    **dict.fromkeys(["agent.again", "agent.copy", "agent.stop"], "needs a running agent"),
}
_DOWNTIME = "3 slash d o w n t i m e space 4 5 enter"
# The keys that lead to a place, or to where one key of it applies. `@` names a tab of Project.
_WAYS = {
    **dict.fromkeys(["app", "home", "handoffs"], "1"),
    **dict.fromkeys(["facts", "list"], "3"),
    "canvas": "2",
    "review": "4",
    "agents": "5",
    "activity": "5 tab",
    "graph": "@graph",
    "bridge": "5 right tab",
    "digests": "@digests",
    "behaviors": "@behaviors",
    "fact_view": "3 enter",
    "totals": f"{_DOWNTIME} t",
    "notes": "1 left",
    "note": "1 left enter",
    "text": "3 enter",
    "handoff_page": "1 enter",
    "sources": "s down",
    "saved_searches": "asterisk",
}
_FURTHER = {
    "home.totals": (_DOWNTIME, "t"),
    "home.totals: of everything": ("3", "t"),
    "totals.next: of everything": ("3 t enter", "left"),
    "home.search: a letter": ("3 slash f i", "x"),
    "home.search: a filter": ("3 slash t y p e colon l e s s o", "n"),
    "home.search: the hub": ("3 slash R e d i", "s"),
    "home.search: completing": ("3 slash e n t i t y colon", "s"),
    "app.palette: a letter": ("ctrl+p f i", "x"),
    "graph.filter: a letter": ("@graph slash s", "e"),
    "list.open: a handoff's session": ("1", "down"),
    "list.open: an entity": ("@graph", "down"),
    "list.open: a much edited fact": ("3 slash z e b r a f i s h enter", "enter"),
    "handoffs.filter: a letter": ("1 slash f r o m colon", "c"),
    "handoffs.next_box: board": ("1 right", "right"),
    "app.handoffs: after a write": ("1", None),
    "app.review: after a write": ("4", None),
    "app.agents: after a write": ("5", None),
    "app.graph: after a write": ("@graph", None),
    "app.digests: after a write": ("@digests", None),
}
_BULK = {"totals.next: of everything", "review.compare", "review.apply"}


class _Workbench:
    """One workbench, on a loop that runs only while it is being driven."""

    def __init__(self, world, stack):
        self.world, self.loop = world, stack.enter_context(asyncio.Runner())
        self.app = Workbench(Setup(lambda _: Store(world.path), "alice"))
        self._started, self._over = asyncio.Event(), asyncio.Event()
        self._living = self.loop.get_loop().create_task(self._live())
        self.loop.run(self._started.wait())
        stack.callback(lambda: self._run(self._end()))

    async def _live(self):
        async with self.app.run_test(size=WIDE):
            self._context = contextvars.copy_context()
            await self._settle()
            self._started.set()
            await self._over.wait()

    async def _end(self):
        self._over.set()
        await self._living

    def _run(self, work):
        self.loop.run(work, context=self._context)

    def prepare(self, way, key):
        self._run(self._go(way))
        if key is None:
            self.world.fact()
        return lambda: self._run(self._press(key))

    async def _go(self, way):
        app = self.app
        while len(app.screen_stack) > 1:
            await app.pop_screen()
        if app.screen.maximized:
            app.screen.minimize()
        app.home.handoffs.action_box("inbox")
        app.home.show_pane("facts")
        for key in "escape", "escape", *way.split():
            await self._press(key)

    async def _press(self, key):
        if key is None:
            self.app.look_for_changes()
        elif key.startswith("@"):
            self.app.action_go(key[1:])
        else:
            self.app.post_message(Key(key, key_to_character(key)))
        await self._settle()

    async def _settle(self):
        """The pilot's own pauses would be most of the time."""
        app, quiet = self.app, 0
        while quiet < 5:
            await asyncio.sleep(0.002)
            loading = app.seat is None or any(not one.is_finished for one in app.workers)
            quiet = (
                0 if loading or app.typeahead.busy or app.screen.message_queue_size else quiet + 1
            )
            assert app.is_running


def cases(world, stack):
    world.topic()
    world.saved()
    workbench, declared = _Workbench(world, stack), every_key()
    for name, given in listed(declared, _FURTHER, None):
        if name not in NOT_TIMED:
            way, key = given or (_WAYS[name.partition(".")[0]], declared[name].key.split(",")[0])
            yield Case(name, partial(workbench.prepare, way, key), name in _BULK)
