"""Finds the folder in which a chat of Gemini CLI ran. The chat has only the hash of its path."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from aidememo_store.activity.history.drafts import TurnDraft
from aidememo_store.base.store_files import read_text


def project_folder(chat: Path, project_hash: str, turns: list[TurnDraft]) -> str:
    """Return the folder, or "" if no path that is known has the hash."""
    project = next((one.parent for one in chat.parents if one.name == "chats"), chat.parent)
    with suppress(OSError, UnicodeError):
        return read_text(project / ".project_root").strip()
    for folder in _known_folders(project.parent.parent, turns):
        if hashlib.sha256(folder.encode(errors="replace")).hexdigest() == project_hash:
            return folder
    return ""


def _known_folders(home: Path, turns: list[TurnDraft]) -> Iterator[str]:
    """Older versions leave no note of it. Try what the chat touched, and what the client lists."""
    touched = {Path(step.text) for turn in turns for step in turn.steps if step.is_file}
    yield from {str(folder) for path in touched for folder in path.parents}
    with suppress(OSError, ValueError, LookupError, TypeError):
        yield from map(str, json.loads(read_text(home / "projects.json"))["projects"])
    with suppress(OSError, ValueError, TypeError):
        yield from map(str, json.loads(read_text(home / "trustedFolders.json")))
    with suppress(OSError):
        yield from map(str, [Path.cwd(), *Path.cwd().parents])
