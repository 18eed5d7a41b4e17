"""`aidememo demo`. Everything lives in a temporary folder, the bridge's token included."""

import os
import shutil
import signal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from aidememo_store.progress import Progress
from aidememo_store.times import Clock, system_clock
from aidememo_tui.demo import PERSON
from aidememo_tui.launch import bridge_starter, run
from aidememo_tui.seat import Setup

if TYPE_CHECKING:
    from aidememo_mcp.http import HttpBridge
    from aidememo_store.store import Store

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


def demo_setup(folder: Path, clock: Clock, agent_pause: float = 1.5) -> Setup:
    def open_store(_: Progress) -> "Store":
        from aidememo_store.store import Store
        from aidememo_tui.demo.week import seed

        seed(folder / "demo.sqlite", clock())
        return Store(folder / "demo.sqlite", clock=clock)

    def start_bridge(store: "Store") -> "HttpBridge":
        from aidememo_tui.demo.agent import ScriptedAgent

        bridge = bridge_starter(_ANY_FREE_PORT, folder)(store)
        ScriptedAgent(bridge.address, agent_pause).start()
        return bridge

    return Setup(open_store, PERSON, start_bridge=start_bridge, badge="demo: scripted agent")
