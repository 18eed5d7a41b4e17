"""The user's configuration, and which store a command opens."""

import getpass
import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from zoneinfo import ZoneInfo

from aidememo_store.base.caller import Caller
from aidememo_store.base.documents import load_toml, read_file
from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.git.checkout import main_checkout
from aidememo_store.base.git.trust import HOW_TO_TRUST, untrusted_repository
from aidememo_store.base.known_settings import DEFAULT_MODEL, Key, meant_by, setting_for, time_zone
from aidememo_store.base.limits import KIB
from aidememo_store.base.location import Location, parse_location
from aidememo_store.base.text import quoted

if TYPE_CHECKING:
    from tomlkit import TOMLDocument

T = TypeVar("T")

REPOSITORY_STORE = Path("_meta", "wiki.sqlite")
_CONFIG_BYTES = KIB * KIB


def home() -> Path:
    return Path.home() / ".aidememo"


def personal_store() -> Path:
    return home() / "memory.sqlite"


def repository_stores(directory: Path) -> list[Path]:
    """The repository stores that exist here: the folder's own, then its main checkout's."""
    folders = dict.fromkeys(filter(None, (directory, main_checkout(directory))))
    return [path for folder in folders if (path := folder / REPOSITORY_STORE).is_file()]


def own_store(directory: Path) -> Path | None:
    """The first repository store here, unless it came with a repository that is not yet trusted."""
    return next((p for p in repository_stores(directory) if not untrusted_repository(p)), None)


def trust_notices(opened: Location) -> list[str]:
    """Why the personal store is in use in a working directory that has a store."""
    if opened != personal_store():
        return []
    return [
        f"{path} came with the repository (git tracks it, or cannot say), so your personal store "
        f"is used instead. {HOW_TO_TRUST}"
        for path in repository_stores(Path.cwd())
        if untrusted_repository(path)
    ]


def config_path() -> Path:
    return home() / "config.toml"


@contextmanager
def editing_config() -> Iterator["TOMLDocument"]:
    """The configuration, saved with its comments and order when the block ends."""
    import tomlkit
    from filelock import FileLock

    from aidememo_store.base.files import PRIVATE, replacing

    path = config_path()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(f"{path}.lock", mode=PRIVATE):
        # Refuses a file that cannot be read, which saving would destroy.
        Settings.load()
        document = tomlkit.parse(path.read_text(encoding="utf-8-sig") if path.exists() else "")
        yield document
        # Likewise, a change must not leave a file that no command could read.
        tomllib.loads(document.as_string())
        with replacing(path, PRIVATE) as file:
            file.write(document.as_string())


def environment(name: str) -> str | None:
    return os.environ.get(f"AIDEMEMO_{name}", "").strip() or None


def path_from(variable: str, default: str | Path) -> Path:
    """The path in another program's variable, such as CODEX_HOME, or else its default."""
    return Path(os.environ.get(variable, "").strip() or default).expanduser().absolute()


def ambient_caller(source_id: str | None = None, actor_id: str | None = None) -> Caller:
    """The caller that the environment describes, unless the arguments say otherwise."""
    ambient = Caller(environment("SOURCE_ID"), environment("ACTOR_ID"), environment("SESSION_ID"))
    return ambient.naming(source_id, actor_id)


@dataclass(frozen=True)
class Settings:
    """`~/.aidememo/config.toml`. Keys that this version does not know stay in the file."""

    values: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def load(cls) -> "Settings":
        path = config_path()
        try:
            return cls(load_toml(read_file(path, _CONFIG_BYTES).decode("utf-8-sig"), path))
        except (FileNotFoundError, NotADirectoryError):
            return cls()
        except UnicodeError:
            raise InvalidInput(f"{path} is not UTF-8 text; save it as UTF-8") from None
        except (OSError, ValueError) as error:
            raise InvalidInput(f"cannot read {path}: {error}") from None

    def get(self, *keys: str, default: T) -> T:
        """The value under a key path. It must have the type of the default."""
        value: Any = self.values
        for key in keys:
            if not isinstance(value, dict) or key not in value:
                return default
            value = value[key]
        if type(default) is float and type(value) is int:
            value = float(value)
        if not isinstance(value, type(default)):
            kind = type(default).__name__
            raise InvalidInput(f"{'.'.join(keys)} in config.toml must be of type {kind}")
        return value

    def entries(self) -> dict[Key, Any]:
        """Every value in the file that is not a table."""
        return dict(_leaves(self.values))

    def unknown_keys(self) -> list[str]:
        """Keys that neither we nor AideMemo know, which are probably misspelt."""
        from tomlkit import key as spelled

        return [spelled(key).as_string() for key in self.entries() if not setting_for(key)]

    def refuse_misspelt(self) -> None:
        """Refuse a misspelt key, whose default could silently be another store or time zone."""
        for key in self.entries():
            if not setting_for(key) and (meant := meant_by(key)):
                typed = ".".join(key)
                raise InvalidInput(
                    f"{quoted(typed)} in {config_path()} is not a setting; did you mean {meant}? "
                    "Correct it, or remove it with 'aidememo config unset'"
                )

    def bad_values(self) -> list[str]:
        """What is wrong with each value that `config set` would have refused."""
        faults = []
        for key, value in self.entries().items():
            if (setting := setting_for(key)) and setting.kind and not setting.ignored:
                try:
                    setting.checked(value)
                except InvalidInput as error:
                    faults.append(str(error))
        return faults

    def ignored_keys(self) -> dict[str, str]:
        """AideMemo's switches that were changed to no effect, each with what happens instead."""
        return {
            setting.key: setting.help
            for key, value in self.entries().items()
            if (setting := setting_for(key)) and setting.ignored
            if setting.default not in (None, value)
        }

    def zone(self) -> tzinfo:
        """The time zone in which dates are read and shown."""
        if name := self.get("store", "timezone", default=""):
            return time_zone(name)
        from babel.localtime import get_localzone

        try:
            found = get_localzone()
            # Where pytz is installed Babel returns its zones, which `datetime` reads wrongly.
            return ZoneInfo(name) if (name := getattr(found, "zone", "")) else found
        except LookupError:
            # TZ holds a rule such as JST-9, or the system names no zone.
            return datetime.now().astimezone().tzinfo or UTC

    def one_decision_per_entity(self) -> bool:
        return self.get("lifecycle", "auto_supersede_atomic_types", default=False)

    def min_trust(self) -> float:
        """The least confidence of a search's hits."""
        return self.get("search", "min_trust", default=0.0)

    def person(self, actor_id: str | None) -> str:
        """Who the operator is: the given actor, else the configured one, else the login name."""
        return actor_id or self.get("workbench", "actor_id", default="") or getpass.getuser()

    def model(self) -> str:
        """The embedding model: a name on the Hugging Face hub, or a folder. Empty when off."""
        name = environment("MODEL") or self.get("search", "model", default=DEFAULT_MODEL).strip()
        return "" if name.lower() == "off" else name

    def locate_store(
        self, store: str | Location | None = None, project: str | None = None
    ) -> Location:
        """Choose the store: the path, the project, AIDEMEMO_STORE, config, the repository's own
        store if it may be used, or else the personal store."""
        path = store or (not project and environment("STORE")) or self._configured_store(project)
        if path:
            return parse_location(path)
        return own_store(Path.cwd()) or personal_store()

    def project_in_use(self, named: str | None = None) -> str:
        return named or environment("PROJECT") or self.get("default_project", default="")

    def _configured_store(self, project: str | None) -> str:
        if not (project := self.project_in_use(project)):
            # AideMemo saves its default in every config. Obeying it would leave an empty store
            # in each folder that a command runs in.
            path = self.get("store", "path", default="")
            return "" if Path(path) == REPOSITORY_STORE else path
        if path := self.get("projects", project, "path", default=""):
            return path
        raise InvalidInput(f"project {quoted(project)} is not in {config_path()}")


def _leaves(table: dict[str, Any], above: Key = ()) -> Iterator[tuple[Key, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _leaves(value, (*above, name))
        else:
            yield (*above, name), value
