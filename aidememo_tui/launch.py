"""Starts the workbench on the user's store."""

import ctypes
import logging
import platform
import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Any

from textual.binding import Binding
from textual.logging import TextualHandler

from aidememo_mcp.addresses import DEFAULT_PORT, LOOPBACK, listen
from aidememo_mcp.daemon import client
from aidememo_mcp.tokens import bridge_token
from aidememo_store.base.caller import Caller
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.location import Location
from aidememo_store.base.progress import Progress
from aidememo_store.base.settings import Settings, ambient_caller, home
from aidememo_tui import housekeeping
from aidememo_tui.app import Workbench
from aidememo_tui.cli.main import DAEMON
from aidememo_tui.hangup import before_hangup
from aidememo_tui.seat import BridgeElsewhere, Setup

if TYPE_CHECKING:
    from aidememo_mcp.http import HttpBridge
    from aidememo_store.store import Store

_M_ARENA_MAX = -8


def workbench_setup(
    store_path: Location,
    settings: Settings,
    source_id: str | None = None,
    actor_id: str | None = None,
    port: int | None = None,
    bridge: bool = True,
    read_only: bool = False,
) -> Setup:
    def open_store(progress: Progress) -> "Store":
        from aidememo_store.store import Store

        store = Store(store_path, settings, progress=progress, if_missing="defer")
        if not read_only:
            store.create()
        return store

    person = ambient_caller(source_id, actor_id)
    if port is None:
        port = settings.get("workbench", "port", default=DEFAULT_PORT)
    return Setup(
        open_store,
        settings.person(person.actor_id),
        person.source_id,
        bridge_starter(port, home()) if bridge else None,
        None if read_only or client.why_unused() else partial(client.start_quietly, DAEMON),
        read_only=read_only,
        can_set_up=True,
        **preferences(settings),
    )


def preferences(settings: Settings) -> dict[str, Any]:
    """The parts of a `Setup` that are the person's, whichever store they open."""
    is_set = "bell" in settings.get("workbench", default=dict[str, Any]())
    return {
        "theme": settings.get("workbench", "theme", default=""),
        "bell": settings.get("workbench", "bell", default=False) if is_set else None,
        "keymap": _keymap(settings.get("keys", default={})),
        "home": home(),
    }


def _keymap(table: dict[str, Any], prefix: str = "") -> dict[str, str]:
    """TOML reads `home.accept = "A"` as a table within a table."""
    keymap: dict[str, str] = {}
    for name, value in table.items():
        if isinstance(value, dict):
            keymap |= _keymap(value, f"{prefix}{name}.")
        elif isinstance(value, str) and all(map(str.strip, value.split(","))):
            keymap[prefix + name] = ",".join(b.key for b in Binding.make_bindings([(value, "")]))
        else:
            raise InvalidInput(f"keys.{prefix}{name} in config.toml must name a key, in quotes")
    return keymap


def bridge_starter(port: int, token_folder: Path) -> Callable[["Store"], "HttpBridge"]:
    def start(store: "Store") -> "HttpBridge":
        from filelock import FileLock, Timeout

        token = bridge_token(token_folder)
        # Only a workbench on the same store may take the port over, or agents would change store.
        name = sha256(f"{port} {store.location}".encode(errors="replace")).hexdigest()[:16]
        lock = FileLock(token_folder / f"bridge-{name}.lock", thread_local=False)
        with ExitStack() as held:
            try:
                if port:
                    held.enter_context(lock.acquire(blocking=False))
            except Timeout:
                why = f"another workbench serves this store on port {port}, until it quits"
                raise BridgeElsewhere(why) from None
            from aidememo_mcp.http import HttpBridge

            # Agents say who they are. They do not inherit the person's name or session.
            bridge = HttpBridge(store, Caller(), *listen(LOOPBACK, port, token))
            bridge.start()
            bridge.on_stop = held.pop_all().close
        return bridge

    return start


def run(setup: Setup) -> None:
    # A library's warning on stderr would be drawn over the screen.
    logging.basicConfig(handlers=[TextualHandler(stderr=False)], force=True)
    # Store calls run in threads, and would wait 5 ms for the interpreter after every statement.
    sys.setswitchinterval(0.001)
    if sys.platform == "linux" and platform.libc_ver()[0] == "glibc":
        # Or each of a dozen threads keeps a heap as large as the most that it has ever needed.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
    housekeeping.put_off_garbage_collection()
    app = Workbench(setup)
    with before_hangup(app.save_what_is_open):
        failure = app.run()
    if failure:
        raise failure
    if app.return_code:
        raise SystemExit(app.return_code)
