"""When the guard stops an edit, and what it says after one. It imports no database code."""

import os
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from aidememo_store.base.git.checkout import top_of
from aidememo_store.base.settings import Settings
from aidememo_store.repo.behavior.values import Touched
from aidememo_store.repo.guard import trees, wording
from aidememo_store.repo.guard.exemptions import is_exempt, is_ignored, is_scratch
from aidememo_store.repo.guard.memory import GuardMemory

ReadMap = Callable[[Path, Sequence[str]], Touched | None]
"""What these paths touch in the map of this working tree. None if it has no map."""

LINES_TOLD = 10


class Findings(NamedTuple):
    """Lines to tell, by what each is about."""

    touched: dict[str, str]
    unclaimed: dict[str, str]


class Guard:
    """One agent session's guard. A `call_id` pairs the hooks before and after a tool call."""

    def __init__(self, session_id: str, settings: Settings, read_map: ReadMap) -> None:
        self._memory = GuardMemory(session_id)
        self._settings = settings
        self._read_map = read_map

    def before_edit(self, call_id: str, file: Path) -> str | None:
        """Why the edit is denied, if it is."""
        if (located := self._locate(file)) is None:
            return None
        top, path = located
        found = self._find(top, [path])
        for folder in found.unclaimed:
            may_deny = not self._memory.has("denied", top, folder) and not is_ignored(top, path)
            if may_deny and self._memory.first("denied", top, folder):
                return wording.denial(top, folder, path)
        # So that an edit opens the store once.
        self._memory.leave(call_id, found.touched)
        return None

    def after_edit(self, call_id: str, file: Path) -> str | None:
        if (located := self._locate(file)) is None:
            return None
        top, path = located
        if (touched := self._memory.collect(call_id)) is None:
            touched = self._find(top, [path]).touched
        return self._tell(top, Findings(touched, {}))

    def before_command(self, call_id: str, directory: Path) -> None:
        if (top := top_of(directory)) and (before := trees.look_at(top)):
            self._memory.leave(call_id, before)

    def after_command(self, call_id: str) -> str | None:
        if (left := self._memory.collect(call_id)) is None:
            return None
        before = trees.TreeSnapshot(*left)
        paths = [one for one in trees.changed_since(before) if not is_exempt(one, self._settings)]
        top = Path(before.top)
        return self._tell(top, self._find(top, paths)) if paths else None

    def _locate(self, file: Path) -> tuple[Path, str] | None:
        """Its working tree and its path there, unless it is no concern of the map."""
        file = Path(os.path.realpath(file))
        if (top := top_of(file.parent)) is None:
            return None
        path = file.relative_to(top).as_posix()
        return None if is_exempt(path, self._settings) else (top, path)

    def _find(self, top: Path, paths: Sequence[str]) -> Findings:
        found = Findings({}, {})
        if (touched := self._read_map(top, paths)) is None:
            return found
        for area, entries in touched.areas.items():
            hits = [one for one in entries if one.id in touched.entries]
            found.touched.update({one.id: wording.entry_line(one) for one in hits})
            others = [one.id for one in entries if one.id not in touched.entries]
            found.touched[area] = wording.area_line(area, others)
        if touched.unclaimed and not is_scratch(top, self._settings):
            found.unclaimed.update({one: wording.folder_line(one) for one in touched.unclaimed})
        return found

    def _tell(self, top: Path, found: Findings) -> str | None:
        """What this session has not heard yet. Lines that do not fit wait for a later change."""
        memory = self._memory
        # A folder's name ends with a slash, and no entry's or area's does.
        lines = found.touched | found.unclaimed
        news = (k for k in lines if not any(memory.has(how, top, k) for how in ("told", "denied")))
        if not (told := [k for k in islice(news, LINES_TOLD) if memory.first("told", top, k)]):
            return None
        touched, unclaimed = ([part[key] for key in told if key in part] for part in found)
        return wording.notice(top, touched, unclaimed, has_more=any(news))
