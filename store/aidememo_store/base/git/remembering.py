"""Remembers an answer of git's for as long as the files that decide it are unchanged.

Running git takes longer than all else in a hook that the daemon answers.
"""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

Lines = list[str] | None
Stamp = tuple[int, ...]

_KEPT = 512
# A file's time is coarse, so one that has just changed could do so again unseen.
_SETTLED_NS = 2_000_000_000

_answers: dict[object, tuple[object, list[str]]] = {}


def remembered(question: object, files: Sequence[Path], ask: Callable[[], Lines]) -> Lines:
    """Ask, unless these files are as they were. A folder stands for the names in it and below."""
    found = [*files, *(Path(folder) for file in files for folder, _, _ in os.walk(file))]
    stamps = [stamp(path) for path in found]
    if (known := _answers.get(question)) and known[0] == stamps:
        return list(known[1])
    is_settled = time.time_ns() > settled_at(stamps)
    if (answer := ask()) is not None and is_settled:
        if len(_answers) >= _KEPT:
            _answers.clear()
        _answers[question] = stamps, list(answer)
    return answer


def settled_at(stamps: Iterable[Stamp]) -> int:
    """The time from which any further change to these files will show in their stamps."""
    return max(one[0] for one in stamps) + _SETTLED_NS


def stamp(path: Path | str) -> Stamp:
    """A value that changes with a file, or with the names in a folder. It ends with the size."""
    try:
        found = os.stat(path)  # noqa: PTH116  Making a Path takes longer than the call.
    except OSError:
        return (0,)
    # On Windows, ctime is when the file was made.
    return max(found.st_ctime_ns, found.st_mtime_ns), found.st_ctime_ns, found.st_ino, found.st_size
