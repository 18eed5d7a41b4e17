"""Remembers where exports, backups and sessions went, so that a purge can look or point there."""

import json
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from aidememo_store.base.files import PRIVATE
from aidememo_store.base.settings import home

PURGED_TITLE = "(purged)"


ELSEWHERE = "backups, exports and copies kept elsewhere, and whatever agents were already told"


NOT_SCRUBBED = "the store's own files, which were busy or could not be rewritten: purge it again"

_PATHS, _SENDS = "written-paths.jsonl", "sent-sessions.jsonl"


def note_written(path: Path) -> None:
    """Remember a file, or a folder of them."""
    _append(_PATHS, str(path.expanduser().resolve()))


def written_paths() -> list[Path]:
    return list(map(Path, _read(_PATHS)))


def note_sent(session_id: str, url: str) -> None:
    """Remember that a session's facts went to a team's server."""
    _append(_SENDS, f"{session_id} {url}")


def servers_holding(session_ids: Collection[str]) -> list[str]:
    """Name the servers that these sessions were sent to."""
    sends = (line.partition(" ") for line in _read(_SENDS))
    return [
        f"the team's server {url}, which was sent {session_id}: purge it there too"
        for session_id, _, url in sends
        if session_id in session_ids
    ]


def _append(name: str, line: str) -> None:
    # A list that cannot be kept does not fail the writing.
    with suppress(OSError):
        if line not in _read(name):
            home().mkdir(mode=0o700, exist_ok=True)
            (home() / name).touch(PRIVATE)
            with (home() / name).open("a", encoding="utf-8") as file:
                file.write(json.dumps(line) + "\n")


def _read(name: str) -> list[str]:
    lines = []
    with suppress(OSError):
        for line in (home() / name).read_bytes().splitlines():
            with suppress(ValueError):
                lines.append(str(json.loads(line)))
    return lines
