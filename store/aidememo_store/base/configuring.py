"""Reads and changes config.toml by dotted key, and keeps its list of projects."""

import tomllib
from collections.abc import MutableMapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any, NamedTuple

from aidememo_store.base.errors import InvalidInput, NotFound
from aidememo_store.base.known_settings import KNOWN, Key, Setting, Value, setting_for
from aidememo_store.base.location import without_passwords
from aidememo_store.base.settings import REPOSITORY_STORE, Settings, editing_config, personal_store
from aidememo_store.base.sqlite_files import holds_facts
from aidememo_store.base.text import clean_name, quoted

Table = MutableMapping[str, Any]

_DEFAULT_PROJECT = ("default_project",)


class Project(NamedTuple):
    name: str
    path: str
    default: bool


def effective(settings: Settings) -> dict[str, Any]:
    """The file's values, and the default of each key that it leaves out."""
    merged: dict[str, Any] = {}
    for key, value in settings.entries().items():
        _put(merged, key, without_passwords(value) if isinstance(value, str) else value)
    for setting in KNOWN:
        key = tuple(setting.key.split("."))
        if "*" not in setting.key and _find(merged, key) is None:
            _put(merged, key, setting.default)
    return merged


def get_value(settings: Settings, dotted: str) -> Any:
    """A value or a whole table. None for a known key that has neither a value nor a default."""
    key = _key(dotted)
    if (value := _find(effective(settings), key)) is None:
        _setting(key)
    return value


def set_value(dotted: str, text: str) -> tuple[Setting, Value]:
    key = _key(dotted)
    setting = _setting(key)
    if key[0] == "installations":
        raise InvalidInput("change an agent with 'aidememo agent add'")
    if not clean_name(text, "the value"):
        raise InvalidInput(f"the value is blank; 'aidememo config unset {dotted}' removes a key")
    value = setting.parse(text)
    if setting.key in ("store.path", "projects.*.path"):
        value = _anchored(text) if Path(text) != REPOSITORY_STORE or len(key) > 2 else value
    with editing_config() as document:
        if key == _DEFAULT_PROJECT:
            project(Settings(document.unwrap()), str(value))
        _put(document, key, value)
    return setting, value


def unset_value(dotted: str) -> bool:
    """Remove a key, even an unknown one, and return whether the file had it."""
    key = _key(dotted)
    with editing_config() as document:
        if (value := _find(document, key)) is None:
            _setting(key)
            return False
        if isinstance(value, MutableMapping) and value:
            raise InvalidInput(f"{quoted(dotted)} is a table; unset its keys one by one")
        del _find(document, key[:-1])[key[-1]]
        if setting_for(key) == setting_for(("projects", "", "path")):
            _forget_default(document, key[1])
        return True


def projects(settings: Settings) -> list[Project]:
    default = settings.get(*_DEFAULT_PROJECT, default="")
    return [
        Project(name, without_passwords(path), name == default)
        for name in sorted(settings.get("projects", default=dict[str, Any]()))
        if (path := settings.get("projects", name, "path", default=""))
    ]


def project(settings: Settings, name: str) -> Project:
    known = {one.name: one for one in projects(settings)}
    if name not in known:
        others = f"there are {', '.join(known)}" if known else "'aidememo project create' adds one"
        raise NotFound(f"no project {quoted(name)}; {others}")
    return known[name]


def create_project(name: str, path: str) -> Project:
    """Name a store. The first becomes the default, unless that would take every repository's
    agents out of a personal store that is in use."""
    if not (name := clean_name(name, "project name") or ""):
        raise InvalidInput("the project's name is blank")
    path = _anchored(path)
    with editing_config() as document:
        known = {one.name: one.path for one in projects(Settings(document.unwrap()))}
        if known.get(name, path) != path:
            raise InvalidInput(f"project {quoted(name)} exists, with the store {known[name]}")
        _put(document, ("projects", name, "path"), path)
        if not (known or holds_facts(personal_store())):
            _put(document, _DEFAULT_PROJECT, name)
        return project(Settings(document.unwrap()), name)


def remove_project(name: str) -> Project:
    """Take a project off the list. Its store stays on disk."""
    with editing_config() as document:
        removed = project(Settings(document.unwrap()), name)
        del _find(document, ("projects",))[name]
        _forget_default(document, name)
        return removed


def _forget_default(document: Table, name: str) -> None:
    if document.get("default_project") == name:
        del document["default_project"]


def _anchored(path: str) -> str:
    """A store's path that means the same in every folder, or an address without its password."""
    if not (path := clean_name(path, "the path") or ""):
        raise InvalidInput("the path is blank")
    located = Settings().locate_store(path)
    if not isinstance(located, Path):
        return str(located)
    if located.is_dir():
        raise InvalidInput(f"{located} is a folder; name a file, such as {REPOSITORY_STORE} in it")
    return path if path.startswith("~") else str(located.resolve())


def _key(dotted: str) -> Key:
    """Split a dotted key as TOML does, so that a name with a dot in it can be quoted."""
    try:
        [key] = Settings(tomllib.loads(f"{dotted} = 0")).entries()
    except ValueError:
        raise InvalidInput(f"{quoted(dotted)} is not a key such as search.default_limit") from None
    return key


def _setting(key: Key) -> Setting:
    if setting := setting_for(key):
        return setting
    dotted = ".".join(key)
    close = get_close_matches(dotted.lower(), [setting.key for setting in KNOWN], 1)
    hint = f"did you mean {close[0]}?" if close else "'aidememo config list' shows the keys"
    raise InvalidInput(f"unknown key {quoted(dotted)}; {hint}")


def _find(table: Any, key: Key) -> Any:
    for name in key:
        table = table.get(name) if isinstance(table, MutableMapping) else None
    return table


def _put(table: Table, key: Key, value: object) -> None:
    name, *below = key
    if name in table and isinstance(table[name], MutableMapping) != bool(below):
        shape = "must be a table" if below else "is a table"
        raise InvalidInput(f"{quoted(name)} in config.toml {shape}")
    if below and name in table:
        _put(table[name], tuple(below), value)
        return
    for inner in reversed(below):
        value = {inner: value}
    table[name] = value
