"""The formats of `import --from`. This module imports no database code."""

import os
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path

from aidememo_store.base.errors import InvalidInput


@dataclass(frozen=True, kw_only=True)
class ForeignFormat:
    tool: str
    importer: str
    """A function in `importers`, which takes the store, the caller, a path and the request."""
    default_path: Callable[[], Path]
    takes: Collection[str] = ()
    """The fields of a `Request` that it honours."""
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
    "aegis": ForeignFormat(
        tool="Aegis Memory",
        importer="aegis:import_aegis",
        default_path=lambda: Path("~/.aegis/memory.db"),
        takes=("stream", "as_global", "owner"),
        files=("memory.db",),
        table="memories",
        line=rb'"memories"\s*:\s*\[|"(?:namespace|memory_type|bullet_helpful)"\s*:|"agent-private"',
    ),
    "ai-kb": ForeignFormat(
        tool="ai-kb",
        importer="ai_kb:import_ai_kb",
        default_path=lambda: _data_folder("AI_KB_HOME", "ai-kb"),
        files=("capsules/*.md", "kb.sqlite3", "../kb.sqlite3"),
        table="capsules",
        line=rb"^(?:domain_tags|workspace_path):",
    ),
    "notes": ForeignFormat(
        tool="the handoff skill",
        importer="notes:import_notes",
        default_path=lambda: _home_folder("AGENT_HANDOFF_DIR", "agent-handoffs"),
        takes=("repo",),
        files=("*/*.prev.md",),
    ),
    "behavior-map": ForeignFormat(
        tool="the behavior map",
        importer="behavior_map:import_behavior_map",
        default_path=lambda: _home_folder("AGENT_BEHAVIOR_MAP_DIR", "k-ai-behavior-map"),
        takes=("repo",),
        files=("*/base/*/*.md", "base/*/*.md"),
    ),
    "helix": ForeignFormat(
        tool="Helix",
        importer="helix:import_helix",
        default_path=Path.cwd,
        files=(".aide", "cipher-state.jsonl", "memory/days"),
        line=rb'"type"\s*:\s*"(?:ship|approval|rejection|abort)"|"(?:intent|rejection_count)"\s*:',
    ),
}


def refuse_foreign_folder(path: Path) -> None:
    _refuse(path, lambda one: path.is_dir() and any(any(path.glob(f)) for f in one.files))


def refuse_foreign_tables(tables: Collection[str], path: Path) -> None:
    _refuse(path, lambda one: one.table in tables)


def refuse_foreign_line(line: bytes, name: str) -> None:
    """Name the tool that a bad line comes from, unless it is a damaged one of ours."""
    if b'"data"' not in line[:100]:
        _refuse(name, lambda one: one.line and re.search(one.line, line))


def _refuse(place: object, fits: Callable[[ForeignFormat], object]) -> None:
    for name, one in FORMATS.items():
        if fits(one):
            raise InvalidInput(f"{place} looks like {one.tool}'s; import it with --from {name}")
