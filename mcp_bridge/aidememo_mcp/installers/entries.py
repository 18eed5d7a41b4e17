"""What an agent's `aidememo` entry says, whichever agent's spelling it is in."""

import argparse
import sys
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, Self
from urllib.parse import SplitResult, parse_qsl, urlsplit

from aidememo_mcp.addresses import LOOPBACK, SERVER_NAME
from aidememo_mcp.installers.variables import expanded, is_passed_on
from aidememo_store.base.location import Location
from aidememo_store.base.settings import Settings

TOKEN_VARIABLE = "AIDEMEMO_MCP_AUTH_TOKEN"


def own_command() -> Path:
    """Return this program's absolute path: agents started from a desktop lack the shell's PATH."""
    started = Path(sys.argv[0])
    beside_python = Path(sys.executable).with_name(SERVER_NAME)
    return started.absolute() if started.stem == SERVER_NAME else beside_python


@dataclass(frozen=True)
class ServerEntry:
    """How an agent reaches the server: a command or a URL, or neither if it is malformed."""

    command: str = ""
    args: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    url: str = ""
    headers: dict[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, written: Any) -> Self:
        match written:
            case {"command": [str(command), *args]} | {"command": str(command), "args": [*args]}:
                pass
            case {"command": str(command)} if "args" not in written:
                args = []
            case {"httpUrl": str(url)} | {"url": str(url)}:
                return cls(url=url, headers=_texts(written, "headers", "http_headers"))
            case _:
                return cls()
        return cls(command, list(map(str, args)), _texts(written, "env", "environment"))

    @property
    def is_ours(self) -> bool:
        """Whether this program or AideMemo wrote it, or a person in the same way."""
        if self.url:
            return self.is_local and self.address.path == "/mcp"
        return Path(self.command).stem == SERVER_NAME

    @property
    def address(self) -> SplitResult:
        try:
            address = urlsplit(self.url)
            _ = address.port
        except ValueError:
            return urlsplit("")
        return address

    @property
    def is_local(self) -> bool:
        return self.address.scheme == "http" and self.address.hostname in (LOOPBACK, "localhost")

    @property
    def source_id(self) -> str | None:
        return self._setting("source_id")

    @property
    def actor_id(self) -> str | None:
        return self._setting("actor_id")

    @property
    def remote_profile(self) -> str | None:
        return None if self.url else self._setting("remote_profile")

    @property
    def tools(self) -> str | None:
        return self._options.get("tools")

    @property
    def workspace(self) -> str | None:
        return self._options.get("workspace")

    @property
    def starts_server(self) -> bool:
        return self._options.get("command") == "mcp"

    @property
    def refused_words(self) -> list[str]:
        """The arguments that `aidememo mcp` would stop at."""
        backend = self._options.get("backend")
        return self._parsed[1] + (["--backend", backend] if backend == "redb" else [])

    @property
    def names_store(self) -> bool:
        return bool(self._store or self._setting("project"))

    def store(self, settings: Settings) -> Location:
        """Find the store that its server would open if it were started here."""
        return settings.locate_store(self._store, self._setting("project"))

    @property
    def _store(self) -> str | None:
        return self._options.get("store_file") or self._setting("store")

    def _setting(self, name: str) -> str | None:
        given = dict(parse_qsl(self.address.query)) if self.url else self._options
        value = self.env.get(variable := f"AIDEMEMO_{name.upper()}", "")
        return given.get(name) or (not is_passed_on(variable, value) and expanded(value)) or None

    @property
    def _options(self) -> dict[str, str]:
        return self._parsed[0]

    @property
    def _parsed(self) -> tuple[dict[str, str], list[str]]:
        return _parse(tuple(self.args))


@lru_cache(maxsize=32)
def _parse(args: tuple[str, ...]) -> tuple[dict[str, str], list[str]]:
    """Read the options of `aidememo mcp`, and the words that are none."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    for names in ("--store -s", "--project -P", "--backend", "--source-id", "--actor-id"):
        parser.add_argument(*names.split())
    parser.add_argument("--tools")
    parser.add_argument("--workspace")
    parser.add_argument("--remote-profile")
    parser.add_argument("--all-sources", "--json", "-j", action="store_true")
    parser.add_argument("command", nargs="?")
    parser.add_argument("store_file", nargs="?")
    try:
        options, unknown = parser.parse_known_intermixed_args(args)
    except argparse.ArgumentError:
        return {}, list(args)
    return vars(options), unknown


def _texts(written: dict[str, Any], *spellings: str) -> dict[str, str]:
    tables = (table for key in spellings if isinstance(table := written.get(key), dict))
    return {name: str(value) for table in tables for name, value in table.items()}
