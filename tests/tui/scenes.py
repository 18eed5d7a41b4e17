"""The workbench on the demo's week, standing still, for snapshots and screenshots."""

import itertools
import random
import time
from dataclasses import dataclass, replace
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from textual.widgets import Input, TextArea

from aidememo_store.base import ids
from aidememo_store.base.times import parse_time
from aidememo_store.store import Store
from aidememo_tui.app import Workbench
from aidememo_tui.demo.launch import demo_setup
from tests.helpers.support import Clock
from tests.tui.driving import NARROW, WIDE, Person
from tests.tui.night_shift import send_twelve

_EVENING = parse_time("2026-05-08T17:30:00Z", "evening", now=0)


@dataclass(frozen=True)
class Scene:
    keys: str = ""
    """Separated by spaces. `=text` types that text, with `_` for a space; `~text` waits for it."""
    size: tuple[int, int] = WIDE
    awaited: str = ""
    empty: bool = False
    colourless: bool = False
    night_shift: bool = False

    def app(self, folder):
        setup = replace(demo_setup(folder, Clock(_EVENING)), start_bridge=None, badge="demo")
        with _repeatable_ids():
            if self.empty or self.night_shift:
                store = Store(folder / "empty.sqlite", clock=Clock(_EVENING))
            else:
                store = setup.open_store(None)
            if self.night_shift:
                send_twelve(store)
        # Only shown, and must not vary with the temporary folder.
        store.location = Path("/srv/memory.sqlite")
        return Workbench(replace(setup, open_store=lambda _: store))

    async def play(self, pilot):
        person = Person(pilot)
        await person.settle()
        for key in self.keys.split():
            act = {"=": person.type, "~": person.sees}.get(key[0])
            await (act(key[1:].replace("_", " ")) if act else person.press(key))
        await person.sees(self.awaited)
        for box in [*pilot.app.screen.query(Input), *pilot.app.screen.query(TextArea)]:
            box.cursor_blink = False
        await person.settle()


def _repeatable_ids():
    ticks = itertools.count(_EVENING * 1_000_000, 1_000_000)
    return mock.patch.multiple(
        ids,
        time=mock.Mock(time, time_ns=lambda: next(ticks)),
        secrets=SimpleNamespace(
            randbits=random.Random(1).getrandbits, token_bytes=random.Random(2).randbytes
        ),
    )


_LIGHT = "T =aidememo-light enter "
# The second tab of Project makes the repository, whose stale fact is counted a little later.
_WITH_CODE = "6 6 ~Review_29"
# How to reach each screen, and what shows that it has loaded.
_SCREENS = {
    "home": ("3 slash =redis_downtime enter 1", "Σ"),
    "board": ("right right", "Attention"),
    "review": ("4", "approves the result"),
    "agents": ("5", "handoff"),
    "graph": ("6", "Neighbourhood"),
    "context": ("5 down right", "pinned"),
}
SCENES = {
    **{name: Scene(keys, WIDE, text) for name, (keys, text) in _SCREENS.items()},
    **{f"narrow-{name}": Scene(keys, NARROW) for name, (keys, _) in _SCREENS.items()},
    **{
        f"light-{name}": Scene(_LIGHT + keys, WIDE, text) for name, (keys, text) in _SCREENS.items()
    },
    **{
        f"empty-{name}": Scene(_SCREENS[name][0], NARROW, empty=True) for name in list(_SCREENS)[1:]
    },
    "empty-home": Scene(empty=True),
    "high-contrast": Scene("T =aidememo-high enter", NARROW),
    "colourless": Scene("right right", colourless=True),
    "narrow-canvas": Scene("2", NARROW),
    "narrow-facts": Scene("3 slash =type:lesson enter", NARROW, "Σ"),
    "return": Scene("a r =p99_held_at_140_ms_in_both_regions"),
    "hand-off": Scene("h =cl tab =Check_us-east", NARROW),
    "totals": Scene("3 slash =downtime enter ~Σ t", (110, 28), "Evidence"),
    "history": Scene("3 slash =keep_pool enter enter", NARROW),
    "sessions": Scene("o", NARROW),
    "revert": Scene("4 end B", NARROW, "to the bin"),
    "marked": Scene("3 space space", NARROW),
    "purge": Scene("3 X", NARROW),
    "badges": Scene("3 slash =dns enter down", awaited="Σ", colourless=True),
    "capsule": Scene("3 slash =slow_dns enter enter", awaited="Standing"),
    "readers": Scene("3 P", NARROW),
    "new-fact": Scene("n tab tab tab tab tab tab right right", NARROW),
    "runs": Scene("l", NARROW, "reflection"),
    "publish": Scene("4 slash =publish enter a", NARROW, "Every agent"),
    "flagged": Scene("4 slash =flagged enter", NARROW, "archives it"),
    "contradiction": Scene("4 slash =contradictions enter", NARROW, "both are true"),
    "stale": Scene(f"{_WITH_CODE} ~Trigger 4 slash =stale enter", NARROW, "total(lines)"),
    "digests": Scene(f"{_WITH_CODE} 6", awaited="patterns"),
    "narrow-digests": Scene(f"{_WITH_CODE} 6", NARROW),
    "behaviors": Scene(f"{_WITH_CODE} end", awaited="its files changed"),
    "narrow-behaviors": Scene(_WITH_CODE, NARROW, "Trigger"),
    "map-changes": Scene(f"{_WITH_CODE} right end", NARROW, "No area claims", colourless=True),
    "map-conflict": Scene(f"{_WITH_CODE} left left", NARROW, "Fork, before both"),
    "notes": Scene("left", awaited="redis-timeout"),
    "triage": Scene(size=(120, 35), night_shift=True),
    "narrow-triage": Scene("greater_than_sign " * 4, NARROW, night_shift=True),
    "handoff": Scene("enter", (120, 35)),
    "actions": Scene("full_stop", NARROW),
    "connect": Scene("5 left", NARROW),
    "help": Scene("question_mark", NARROW),
}
