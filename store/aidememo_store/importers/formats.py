"""The formats of `import --from`. This module imports no database code."""

import os
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, BinaryIO

from aidememo_store.caller import Caller
from aidememo_store.errors import InvalidInput, NotFound, Unavailable
from aidememo_store.exchange.values import Imported
from aidememo_store.progress import Progress, unwatched
from aidememo_store.text import quoted

if TYPE_CHECKING:
    from aidememo_store.store import Store


@dataclass(frozen=True, kw_only=True)
class Request:
    stream: BinaryIO | None = None
    """Read in place of a path."""
    as_global: bool = False
    owner: str | None = None
    """Gets the private records that name no writer."""
    repo: str | None = None
    """The key of the repository that gets the notes or the map."""
    directory: Path | None = None
    """Where the importer is working."""
    dry_run: bool = False
    progress: Progress = unwatched


@dataclass(frozen=True, kw_only=True)
class Format:
    tool: str
    importer: str
    """A function in this package, which takes the store, the caller, a path and the request."""
    default_path: Callable[[], Path]
    takes: Collection[str] = ()
    """Of `_OPTIONS`."""
    files: Collection[str] = ()
    """Patterns for what its folder holds. These, `table` and `line` tell a plain import of it."""
    table: str | None = None
    line: bytes | None = None


def _data_folder(variable: str, name: str) -> Path:
    data = os.environ.get("XDG_DATA_HOME") or "~/.local/share"
    return Path(os.environ.get(variable) or Path(data, name))


def _home_folder(variable: str, name: str) -> Path:
    return Path(os.environ.get(variable) or f"~/.local/share/{name}")


FORMATS = {
    "aegis": Format(
        tool="Aegis Memory",
        importer="aegis:import_aegis",
        default_path=lambda: Path("~/.aegis/memory.db"),
        takes=("stream", "as_global", "owner"),
        files=("memory.db",),
        table="memories",
        line=rb'"memories"\s*:\s*\[|"(?:namespace|memory_type|bullet_helpful)"\s*:|"agent-private"',
    ),
    "ai-kb": Format(
        tool="ai-kb",
        importer="ai_kb:import_ai_kb",
        default_path=lambda: _data_folder("AI_KB_HOME", "ai-kb"),
        files=("capsules/*.md", "kb.sqlite3", "../kb.sqlite3"),
        table="capsules",
        line=rb"^(?:domain_tags|workspace_path):",
    ),
    "notes": Format(
        tool="the handoff skill",
        importer="notes:import_notes",
        default_path=lambda: _home_folder("AGENT_HANDOFF_DIR", "agent-handoffs"),
        takes=("repo",),
        files=("*/*.prev.md",),
    ),
    "behavior-map": Format(
        tool="the behavior map",
        importer="behavior_map:import_behavior_map",
        default_path=lambda: _home_folder("AGENT_BEHAVIOR_MAP_DIR", "k-ai-behavior-map"),
        takes=("repo",),
        files=("*/base/*/*.md", "base/*/*.md"),
    ),
    "helix": Format(
        tool="Helix",
        importer="helix:import_helix",
        default_path=Path.cwd,
        files=(".aide", "cipher-state.jsonl", "memory/days"),
        line=rb'"type"\s*:\s*"(?:ship|approval|rejection|abort)"|"(?:intent|rejection_count)"\s*:',
    ),
}
_OPTIONS = {
    "stream": "standard input",
    "as_global": "--as-global",
    "owner": "--owner",
    "repo": "--repo",
}


def import_from(
    store: "Store", caller: Caller, name: str, path: Path | None, request: Request
) -> Imported:
    """Without a path, from where that tool keeps its data."""
    if not (chosen := FORMATS.get(name := name.strip().lower().replace("_", "-"))):
        raise InvalidInput(f"unknown format {quoted(name)}; use one of {', '.join(FORMATS)}")
    for option, spelled in _OPTIONS.items():
        if getattr(request, option) and option not in chosen.takes:
            raise InvalidInput(f"--from {name} does not take {spelled}")
    if caller.bound or caller.read_only:
        raise InvalidInput("this caller cannot import")
    place = Path("standard input") if request.stream else path or chosen.default_path()
    place, importer = place.expanduser(), resolve_name(f"{__package__}.{chosen.importer}")
    try:
        if not (request.stream or place.exists()):
            raise NotFound(f"{place} does not exist; give the path of {chosen.tool}'s data")
        if not request.stream and store.exchange.is_own_file(place):
            raise InvalidInput(f"{place} is the store itself")
        report: Imported = importer(store, replace(caller, session_id=None), place, request)
    except OSError as error:
        raise Unavailable(f"cannot read {error.filename or place}: {error.strerror}") from None
    if not (path or request.stream):
        report.notices.insert(0, f"Read {place}.")
    return report


def refuse_foreign_folder(path: Path) -> None:
    _refuse(path, lambda one: path.is_dir() and any(any(path.glob(f)) for f in one.files))


def refuse_foreign_tables(tables: Collection[str], path: Path) -> None:
    _refuse(path, lambda one: one.table in tables)


def refuse_foreign_line(line: bytes, name: str) -> None:
    """For a line that is no record. One of ours that is damaged may hold anything."""
    if b'"data"' not in line[:100]:
        _refuse(name, lambda one: one.line and re.search(one.line, line))


def _refuse(place: object, fits: Callable[[Format], object]) -> None:
    for name, one in FORMATS.items():
        if fits(one):
            raise InvalidInput(f"{place} looks like {one.tool}'s; import it with --from {name}")
