"""What each reader does, and how lines of JSON are read."""

import json
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from aidememo_store.activity.history.drafts import ConversationDraft
from aidememo_store.base.store_files import open_binary
from aidememo_store.base.times import is_in_calendar

Record = dict[str, Any]


class Transcript(NamedTuple):
    path: str
    stamp: str
    """It differs once the transcript has changed."""
    changed_at: int
    """In milliseconds."""
    part: str = ""
    """Which conversation, in a database that holds many."""


@dataclass(slots=True)
class Reading:
    conversations: list[ConversationDraft] = field(default_factory=list)
    resume_at: int = 0
    """Where the next reading may start: at the line with the last prompt. 0 reads all again."""
    broken: int = 0
    """How many records could not be read."""

    def each_line(
        self, lines: Iterable[bytes], take: Callable[[Record, int], None], start: int = 0
    ) -> None:
        """Give `take` each record and its offset. One of an unexpected shape counts as broken."""
        for line in lines:
            try:
                if line.strip():
                    take(json.loads(line), start)
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                # A last line without its end is still being written.
                self.broken += line.endswith(b"\n")
            start += len(line)

    def each_record(self, path: str, take: Callable[[Record, int], None], start: int = 0) -> None:
        """As `each_line`, for a file from this offset on."""
        with open_binary(Path(path)) as file:
            file.seek(start)
            self.each_line(file, take, start)


class Reader(ABC):
    """Reads one client's transcripts, and never changes them."""

    names_branches = True
    """False if its transcripts do not tell whether a conversation ran in git."""

    @abstractmethod
    def home(self) -> Path:
        """Where the client keeps them."""

    @abstractmethod
    def transcripts(self, place: Path) -> Iterable[Transcript]:
        """List those in its home, in any other folder or in one file, without reading them."""

    def oldest_first(self, found: list[Transcript]) -> list[Transcript]:
        """Order them so that a fork follows what it copies. Most files are named by their time."""
        return sorted(found, key=lambda one: os.path.basename(one.path))  # noqa: PTH119

    @abstractmethod
    def read(self, transcript: Transcript, start: int) -> Reading:
        """Read a transcript from 0, or from the `resume_at` of an earlier reading."""


def files_below(place: Path, is_wanted: Callable[[str], bool]) -> Iterator[Transcript]:
    """The file itself, or the files below a folder that have a wanted name."""
    named = ((folder, name) for folder, _, names in os.walk(place) for name in names)
    paths = (f"{folder}{os.sep}{name}" for folder, name in named if is_wanted(name))
    for path in paths if place.is_dir() else [str(place)]:
        try:
            found = os.stat(path)  # noqa: PTH116
        except FileNotFoundError:
            continue
        yield Transcript(path, f"{found.st_size} {found.st_mtime_ns}", found.st_mtime_ns // 10**6)


def moment(text: object) -> int:
    """An RFC 3339 time in milliseconds, or 0."""
    try:
        read = datetime.fromisoformat(str(text))
    except ValueError:
        return 0
    at = int((read if read.tzinfo else read.replace(tzinfo=UTC)).timestamp() * 1000)
    return at if at > 0 and is_in_calendar(at) else 0
