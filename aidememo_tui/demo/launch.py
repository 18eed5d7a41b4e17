"""`aidememo demo`. Everything lives in a temporary folder, the bridge's token included."""

import os
import shutil
import signal
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from aidememo_store.base.progress import Progress
from aidememo_store.base.times import Clock, system_clock
from aidememo_tui.demo import PERSON
from aidememo_tui.launch import bridge_starter, run
from aidememo_tui.seat import Seat, Setup

if TYPE_CHECKING:
    from aidememo_mcp.http import HttpBridge
    from aidememo_store.store import Store
    from aidememo_tui.app import Workbench

_ANY_FREE_PORT = 0


def open_demo() -> None:
    with TemporaryDirectory(prefix="aidememo-demo-", ignore_cleanup_errors=True) as folder:

        def clean_up(number: int, _: object) -> None:
            # With the terminal gone, there is nothing to shut down in good order.
            shutil.rmtree(folder, ignore_errors=True)
            os._exit(128 + number)

        if hasattr(signal, "SIGHUP"):
            signal.signal(signal.SIGHUP, clean_up)
        run(demo_setup(Path(folder), system_clock()))


@dataclass(frozen=True, kw_only=True)
class _DemoSetup(Setup):
    find_directory: Callable[[], Path]
    checkout: Path

    def seat_at(self, store: "Store") -> Seat:
        seat = super().seat_at(store)
        return replace(seat, caller=replace(seat.caller, checkout=str(self.checkout)))

    def connect(self, app: "Workbench", seat: Seat) -> None:
        app.find_directory = self.find_directory


def demo_setup(folder: Path, clock: Clock, agent_pause: float = 1.5) -> Setup:
    turn = threading.Lock()

    @cache
    def make_repository() -> Path:
        from aidememo_tui.demo.repository import seed_map

        return seed_map(folder / "shop", folder / "demo.sqlite", clock())

    def find_directory() -> Path:
        """Git is slow, so the repository waits until the first screen is up or it is wanted."""
        with turn:
            return make_repository()

    def open_store(_: Progress) -> "Store":
        from aidememo_store.store import Store
        from aidememo_tui.demo.week import seed

        seed(folder / "demo.sqlite", clock())
        return Store(folder / "demo.sqlite", clock=clock)

    def start_bridge(store: "Store") -> "HttpBridge":
        from aidememo_tui.demo.agent import ScriptedAgent

        bridge = bridge_starter(_ANY_FREE_PORT, folder)(store)
        ScriptedAgent(bridge.address, agent_pause).start()
        find_directory()
        return bridge

    return _DemoSetup(
        open_store,
        PERSON,
        start_bridge=start_bridge,
        badge="demo: scripted agent",
        find_directory=find_directory,
        checkout=(folder / "shop").resolve(),
    )
