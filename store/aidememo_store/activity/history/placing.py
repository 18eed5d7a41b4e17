"""Decides which source a conversation belongs to, by the folder in which it ran."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from aidememo_store.base.caller import Caller, WorkingFolder
from aidememo_store.base.git.checkout import main_checkout, top_of
from aidememo_store.base.settings import Settings
from aidememo_store.base.text import comma_separated

FolderSource = Callable[[Path, bool, str], WorkingFolder]
"""Gives the source of a folder, which may be gone. It is told whether that was in git, and the URL
of its remote."""


def excluded_folders(settings: Settings) -> list[Path]:
    named = comma_separated(settings.get("history", "exclude", default=""))
    return [Path(one).expanduser() for one in named]


def lies_in(named: str, patterns: Sequence[Path]) -> bool:
    """Whether it, or the main checkout of its worktree, is in a folder that fits a pattern."""
    if not is_known(named):
        return False
    folder = Path(named)
    places = {folder, Path(os.path.realpath(folder)), main_checkout(folder) or folder}
    around = {one for place in places for one in (place, *place.parents)}
    real = [Path(os.path.realpath(one)) for one in patterns if one.is_absolute()]
    return not around.isdisjoint([*patterns, *real]) or any(
        one.match(str(pattern)) for one in around for pattern in patterns
    )


@dataclass
class Placer:
    caller: Caller
    excluded: list[Path]
    source_of: FolderSource | None
    """None puts everything in the caller's source."""
    only_in: Path | None = None
    """The project whose conversations alone are wanted."""
    _answers: dict[object, bool] = field(default_factory=dict)
    _writers: dict[str, Caller] = field(default_factory=dict)

    def wants(self, folder: str) -> bool:
        """Whether a conversation that ran here is imported."""
        is_ours = not self.only_in or self._lies_in(folder, self.only_in)
        return is_ours and not self.excludes(folder)

    def excludes(self, folder: str) -> bool:
        return bool(self.excluded) and self._lies_in(folder, *self.excluded)

    def _lies_in(self, folder: str, *patterns: Path) -> bool:
        if (key := (folder, patterns)) not in self._answers:
            self._answers[key] = lies_in(folder, patterns)
        return self._answers[key]

    def writer(self, folder: str, was_in_git: bool = False, origin: str = "") -> Caller:
        """Who writes a conversation from this folder. It names no actor, since nobody wrote it."""
        if folder not in self._writers:
            top = top_of(Path(folder)) if is_known(folder) else None
            writer = Caller(self.caller.source_id, checkout=str(top or folder) or None)
            if self.source_of:
                found = self.source_of(Path(folder), was_in_git, origin)
                writer = replace(writer, source_id=found.source_id, folder=found)
            self._writers[folder] = writer
        return self._writers[folder]


def is_known(folder: str) -> bool:
    """Whether it can be a folder of this machine."""
    return Path(folder).is_absolute() and "\0" not in folder and len(folder) < 4096
