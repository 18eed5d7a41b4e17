"""The instruction files that each agent's client loads by itself when it starts."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from aidememo_store.activity.recall.values import Client
from aidememo_store.base.git.checkout import top_of
from aidememo_store.base.limits import FACT_BYTES, KIB
from aidememo_store.base.store_files import read_text


class _Habits(NamedTuple):
    first_of: tuple[str, ...]
    """In each folder from the top of the checkout down to its own, it loads one of these."""
    also: tuple[str, ...] = ()
    follows_imports: bool = False
    most_bytes: int = FACT_BYTES


_HABITS = {
    "claude": _Habits(
        ("CLAUDE.md",), (".claude/CLAUDE.md", "CLAUDE.local.md", ".claude/rules/**/*.md"), True
    ),
    "codex": _Habits(("AGENTS.override.md", "AGENTS.md"), most_bytes=32 * KIB),
    "cursor": _Habits(("AGENTS.md",), (".cursor/rules/**/*.mdc",)),
    "gemini": _Habits(("GEMINI.md",), follows_imports=True),
    "opencode": _Habits(("AGENTS.md", "CLAUDE.md")),
}
_CODE_OR_IMPORT = re.compile(r"^ *```(?s:.*?)^ *```|`[^`\n]*`|(?<!\S)@([\w.~/][^\s,;)]*)", re.M)
_DEEPEST_IMPORT = 4
_FRONT_MATTER = re.compile(r"---\n.*?\n---", re.DOTALL)


class LoadedFile(NamedTuple):
    path: Path
    text: str
    is_whole: bool
    """False if the client stops reading before its end."""


def files_loaded_by(client: Client) -> list[LoadedFile]:
    if (habits := _HABITS.get(client.name)) is None:
        return []
    here = client.directory.resolve()
    top = top_of(here) or here
    texts: dict[Path, str] = {}
    for folder in reversed([one for one in (here, *here.parents) if one.is_relative_to(top)]):
        first = [file for name in habits.first_of if (file := folder / name).is_file()][:1]
        others = [file for pattern in habits.also for file in sorted(folder.glob(pattern))]
        texts |= {file: text for file, text in _read(first + others) if _always_applies(file, text)}
    latest = texts
    for _ in range(_DEEPEST_IMPORT * habits.follows_imports):
        imported = [one for file, text in latest.items() for one in _imports(file, text)]
        latest = dict(_read(one for one in imported if one not in texts))
        texts |= latest
    loaded, room = [], habits.most_bytes
    for file, text in texts.items():
        data = text.encode()
        loaded.append(LoadedFile(file, data[:room].decode(errors="ignore"), len(data) <= room))
        room = max(room - len(data), 0)
    return loaded


def _read(files: Iterable[Path]) -> Iterator[tuple[Path, str]]:
    for file in files:
        with suppress(OSError, ValueError):
            if file.is_file() and file.stat().st_size <= FACT_BYTES:
                yield file.resolve(), read_text(file)


def _always_applies(file: Path, text: str) -> bool:
    """False for a rule that is loaded only for some paths, or when asked for."""
    front = found[0] if (found := _FRONT_MATTER.match(text)) else ""
    if file.suffix == ".mdc":
        return bool(re.search(r"^alwaysApply: *true", front, re.MULTILINE))
    return "\npaths:" not in front


def _imports(file: Path, text: str) -> Iterator[Path]:
    for name in filter(None, _CODE_OR_IMPORT.findall(text) if "@" in text else ()):
        yield file.parent / name.rstrip(".")
