"""The person at the workbench: their store, who they are and what they are looking at."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING

from aidememo_store.caller import Caller
from aidememo_store.search.query_line import QueryLine, parse_query_line
from aidememo_store.times import to_datetime

if TYPE_CHECKING:
    from aidememo_mcp.http import HttpBridge
    from aidememo_store.store import Store


@dataclass(frozen=True)
class Setup:
    """How to get a seat. The slow parts are functions, because the workbench paints first."""

    open_store: Callable[[], "Store"]
    actor_id: str
    source_id: str | None = None
    start_bridge: Callable[["Store"], "HttpBridge"] | None = None
    theme: str | None = None
    badge: str = ""
    """Shown in the status bar, such as "demo"."""
    read_only: bool = False
    bell: bool = False
    keymap: Mapping[str, str] = field(default_factory=dict)
    home: Path | None = None
    """The folder with the user's themes and config.toml. The demo has none."""


@dataclass(frozen=True)
class Seat:
    store: "Store"
    caller: Caller
    zone: tzinfo
    home_source: str | None
    """The source of the directory that the workbench was started in, if it has one."""

    @property
    def now(self) -> datetime:
        return to_datetime(self.store.clock()).astimezone(self.zone)

    def read(self, line: str) -> QueryLine:
        return parse_query_line(line, self.now)

    def viewing(self, source_id: str | None) -> "Seat":
        return replace(self, caller=replace(self.caller, source_id=source_id))
