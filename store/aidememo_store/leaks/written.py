"""Remembers where exports, backups and the like were written, so that a purge can look there."""

import json
from contextlib import suppress
from pathlib import Path

from aidememo_store.files import PRIVATE
from aidememo_store.settings import home

_LIST = "written-paths.jsonl"


def note_written(path: Path) -> None:
    """For a file, or a folder of them. A list that cannot be kept does not fail the writing."""
    with suppress(OSError):
        if (path := path.expanduser().resolve()) not in written_paths():
            home().mkdir(mode=0o700, exist_ok=True)
            (home() / _LIST).touch(PRIVATE)
            with (home() / _LIST).open("a", encoding="utf-8") as file:
                file.write(json.dumps(str(path)) + "\n")


def written_paths() -> list[Path]:
    paths = []
    with suppress(OSError):
        for line in (home() / _LIST).read_bytes().splitlines():
            with suppress(ValueError, TypeError):
                paths.append(Path(json.loads(line)))
    return paths
