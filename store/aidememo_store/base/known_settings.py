"""Every key of config.toml. Checking, listing and the manual's table all read this list."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple
from zoneinfo import ZoneInfo

from aidememo_store.base.errors import InvalidInput
from aidememo_store.base.limits import LARGEST_COUNT
from aidememo_store.base.text import quoted

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"

Key = tuple[str, ...]
Value = str | int | float | bool

_TRUTH = dict.fromkeys(("true", "yes", "on", "1"), True)
_TRUTH |= dict.fromkeys(("false", "no", "off", "0"), False)


class Setting(NamedTuple):
    key: str
    """A last `*` stands for one name or more, and any other `*` for one name or part of one."""
    kind: type[Value] | None
    """None takes any value."""
    default: Value | None
    help: str
    ignored: bool = False
    """It is AideMemo's: accepted, and without effect. `help` says what happens instead."""
    choices: Sequence[str] = ()
    most: int = LARGEST_COUNT

    def covers(self, key: Key) -> bool:
        parts = self.key.split(".")
        if parts[-1].endswith("*"):
            key = key[: len(parts)]
        return len(key) == len(parts) and all(map(fnmatchcase, key, parts))

    def parse(self, text: str) -> Value:
        """The value that someone means by typing this."""
        word = text.strip()
        if self.kind is str:
            value: object = word.lower() if self.choices else word
        elif self.kind is bool:
            value = _TRUTH.get(word.lower(), word)
        else:
            value = _number(word, {"true": True, "false": False}.get(word, word))
        return self.checked(value)

    def checked(self, value: object) -> Value:
        if not isinstance(value, Value) or not self._fits(value):
            given = f"the text {quoted(value)}" if isinstance(value, str) else value
            raise InvalidInput(f"{self.key} must be {self.expected}, not {given}")
        if self.key == "store.timezone" and value:
            time_zone(str(value))
        return value

    @property
    def expected(self) -> str:
        words = {int: f"a whole number from 0 to {self.most:,}", float: "a number"}
        words |= {bool: "true or false", str: " or ".join(self.choices) or "text"}
        return words[self.kind] if self.kind else "one value"

    def _fits(self, value: Value) -> bool:
        if self.kind is int:
            return type(value) is int and 0 <= value <= self.most
        if self.kind is float:
            return type(value) in (int, float)
        return self.kind in (None, type(value)) and (not self.choices or value in self.choices)


def _number(word: str, otherwise: Value) -> Value:
    try:
        return float(word) if "." in word else int(word)
    except ValueError:
        return otherwise


def time_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise InvalidInput(f"store.timezone {quoted(name)} is not a time zone") from None


def _ignored(
    key: str,
    instead: str,
    kind: type[Value] | None = None,
    default: Value | None = None,
    choices: Sequence[str] = (),
) -> Setting:
    return Setting(key, kind, default, instead, ignored=True, choices=choices)


_ONE_RANKING = "The ranking has no settings"

KNOWN = (
    Setting("default_project", str, None, "The project whose store commands open"),
    Setting("projects.*.path", str, None, "A project's store"),
    Setting(
        "lifecycle.auto_supersede_atomic_types",
        bool,
        False,
        "A new decision or convention retires the others of its type on its entities",
    ),
    Setting("store.path", str, None, "The store to open when there is no project"),
    Setting(
        "store.timezone", str, None, "Where dates are read and shown; unset, the system's zone"
    ),
    Setting("store.lock_retry_ms", int, 30_000, "How long a write waits; 0 means the default"),
    Setting("search.model", str, DEFAULT_MODEL, "The embedding model, a folder with one, or `off`"),
    Setting("search.default_limit", int, 10, "How many hits `aidememo search` shows"),
    Setting("search.min_trust", float, 0, "Searches leave out facts of a lower confidence"),
    Setting(
        "history.exclude",
        str,
        None,
        "Folders whose conversations are never read, such as `~/clients, ~/code/secret-*`",
    ),
    Setting("workbench.actor_id", str, None, "Who you are; unset, your login name"),
    Setting("workbench.port", int, 3000, "The bridge's port", most=65_535),
    Setting("workbench.theme", str, "aidememo-dark", "`T` in the workbench previews the themes"),
    Setting(
        "workbench.bell",
        bool,
        None,
        "Ring and notify for all news, or none. Unset: for urgent work",
    ),
    Setting("guard.skip", str, None, "More files that need no area, such as `vendor/, *.lock`"),
    Setting("guard.temp_repositories", bool, False, "Those in temporary folders need areas too"),
    Setting("keys.*", str, None, "Rebinds a key of the workbench"),
    Setting("installations.*", None, None, "Agents, as `aidememo agent add` writes them"),
    _ignored("store.backend", "A store file is SQLite", str, "sqlite", ("sqlite", "libsqlite")),
    _ignored(
        "store.durability",
        "Every write is on disk before it is acknowledged",
        str,
        "immediate",
        ("immediate", "eventual"),
    ),
    _ignored("search.auto_hybrid", "Search uses meaning unless `search.model` is off", bool, True),
    _ignored("search.auto_hybrid_*", _ONE_RANKING),
    _ignored("search.*weight*", _ONE_RANKING),
    _ignored("search.*decay*", _ONE_RANKING),
    _ignored("search.semantic_*", _ONE_RANKING),
    _ignored("search.graph_*", _ONE_RANKING),
    _ignored("model.*", "`search.model` names the embedding model"),
    _ignored("lint.*", "`aidememo lint` has no settings"),
    _ignored("rerank.*", _ONE_RANKING),
    _ignored("extract.*", "`aidememo extract` uses no language model"),
    _ignored("privacy.*", "Credentials are always redacted; other personal data is not"),
)


def setting_for(key: Key) -> Setting | None:
    return next((setting for setting in KNOWN if setting.covers(key)), None)


def meant_by(key: Key) -> str | None:
    """The setting that an unknown key misspells, or puts in the wrong table."""
    from difflib import get_close_matches

    names = [one.key for one in KNOWN if not one.ignored and "*" not in one.key]
    misplaced = [name for name in names if name.split(".")[-1] == key[-1] and len(key) < 3]
    return next(iter(get_close_matches(".".join(key), names, 1, 0.85) + misplaced), None)
