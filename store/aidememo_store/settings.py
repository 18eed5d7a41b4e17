"""The user's configuration, and which store a command opens."""

import getpass
import os
import tomllib
from dataclasses import dataclass, field
from datetime import tzinfo
from pathlib import Path
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

from aidememo_store.caller import Caller
from aidememo_store.errors import InvalidInput
from aidememo_store.scopes.checkout import main_checkout
from aidememo_store.text import quoted

T = TypeVar("T")

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
REPOSITORY_STORE = Path("_meta", "wiki.sqlite")


def home() -> Path:
    return Path.home() / ".aidememo"


def personal_store() -> Path:
    return home() / "memory.sqlite"


def environment(name: str) -> str | None:
    return os.environ.get(f"AIDEMEMO_{name}", "").strip() or None


def ambient_caller(source_id: str | None = None, actor_id: str | None = None) -> Caller:
    """The caller that the environment describes, unless the arguments say otherwise."""
    ambient = Caller(environment("SOURCE_ID"), environment("ACTOR_ID"), environment("SESSION_ID"))
    return ambient.naming(source_id, actor_id)


@dataclass(frozen=True)
class Settings:
    """`~/.aidememo/config.toml`. Keys that this version does not know are left alone."""

    values: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def load(cls) -> "Settings":
        path = home() / "config.toml"
        try:
            return cls(tomllib.loads(path.read_text(encoding="utf-8-sig")))
        except (FileNotFoundError, NotADirectoryError):
            return cls()
        except (OSError, ValueError) as error:
            raise InvalidInput(f"cannot read {path}: {error}") from None

    def get(self, *keys: str, default: T) -> T:
        """The value under a key path. It must have the type of the default."""
        value: Any = self.values
        for key in keys:
            if not isinstance(value, dict) or key not in value:
                return default
            value = value[key]
        if not isinstance(value, type(default)):
            kind = type(default).__name__
            raise InvalidInput(f"{'.'.join(keys)} in config.toml must be of type {kind}")
        return value

    def zone(self) -> tzinfo:
        """The time zone in which a moment becomes a date."""
        if name := self.get("store", "timezone", default=""):
            try:
                return ZoneInfo(name)
            except (KeyError, ValueError, OSError):
                raise InvalidInput(f"store.timezone {quoted(name)} is not a time zone") from None
        from babel.localtime import get_localzone

        return get_localzone()

    def person(self, actor_id: str | None) -> str:
        """Who the operator is: the given actor, else the configured one, else the login name."""
        return actor_id or self.get("workbench", "actor_id", default="") or getpass.getuser()

    def model(self) -> str:
        """The embedding model: a name on the Hugging Face hub, or a folder. Empty when off."""
        name = environment("MODEL") or self.get("search", "model", default=DEFAULT_MODEL).strip()
        return "" if name.lower() == "off" else name

    def locate_store(self, store: str | Path | None = None, project: str | None = None) -> Path:
        """The first of: the path, AIDEMEMO_STORE, the project, config, the repository's own
        store, the personal store."""
        path = store or environment("STORE") or self._configured_store(project)
        if path:
            try:
                return Path(path).expanduser().absolute()
            except RuntimeError:
                raise InvalidInput(f"there is no home folder for {quoted(str(path))}") from None
        if REPOSITORY_STORE.is_file():
            return REPOSITORY_STORE.absolute()
        checkout = main_checkout(Path.cwd())
        if checkout and (checkout / REPOSITORY_STORE).is_file():
            return checkout / REPOSITORY_STORE
        return personal_store()

    def _configured_store(self, project: str | None) -> str:
        project = project or environment("PROJECT") or self.get("default_project", default="")
        if not project:
            return self.get("store", "path", default="")
        if path := self.get("projects", project, "path", default=""):
            return path
        raise InvalidInput(f"project {quoted(project)} is not in {home() / 'config.toml'}")
