"""Starts the workbench on the user's store."""

import getpass
import logging
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from textual.logging import TextualHandler

from aidememo_mcp.addresses import DEFAULT_PORT, LOOPBACK, listen
from aidememo_mcp.tokens import bridge_token
from aidememo_store.caller import Caller
from aidememo_store.settings import Settings, ambient_caller, home
from aidememo_tui.app import Workbench
from aidememo_tui.seat import Setup

if TYPE_CHECKING:
    from aidememo_mcp.http import HttpBridge
    from aidememo_store.store import Store


def open_workbench(
    store_path: Path,
    settings: Settings,
    *,
    source_id: str | None,
    actor_id: str | None,
    port: int | None,
    bridge: bool,
) -> None:
    run(workbench_setup(store_path, settings, source_id, actor_id, port, bridge))


def workbench_setup(
    store_path: Path,
    settings: Settings,
    source_id: str | None = None,
    actor_id: str | None = None,
    port: int | None = None,
    bridge: bool = True,
) -> Setup:
    def open_store() -> "Store":
        from aidememo_store.store import Store

        return Store(store_path, settings)

    person = ambient_caller(source_id, actor_id)
    if port is None:
        port = settings.get("workbench", "port", default=DEFAULT_PORT)
    return Setup(
        open_store,
        person.actor_id or settings.get("workbench", "actor_id", default="") or getpass.getuser(),
        person.source_id,
        bridge_starter(port, home()) if bridge else None,
        settings.get("workbench", "theme", default=""),
    )


def bridge_starter(port: int, token_folder: Path) -> Callable[["Store"], "HttpBridge"]:
    def start(store: "Store") -> "HttpBridge":
        from aidememo_mcp.http import HttpBridge

        # Agents say who they are. They do not inherit the person's name or session.
        bridge = HttpBridge(store, Caller(), *listen(LOOPBACK, port, bridge_token(token_folder)))
        bridge.start()
        return bridge

    return start


def run(setup: Setup) -> None:
    # A library's warning on stderr would be drawn over the screen.
    logging.basicConfig(handlers=[TextualHandler(stderr=False)], force=True)
    app = Workbench(setup)
    if failure := app.run():
        raise failure
    if app.return_code:
        raise SystemExit(app.return_code)
